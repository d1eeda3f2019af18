"""The one place where a provider's word changes an order: find the owner, lock, decide, write.

The webhook worker, the sweep, the buyer's return and the staff button all end in `record`.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from django.utils import timezone

from catalog.models import StatusReason
from catalog.status import withhold
from core import sql
from core.locks import lock_subject
from core.outbox.lease import fenced
from orders import timeline
from orders.cases import open_case
from orders.evidence_kinds import Problem
from orders.lifecycle import changing
from orders.mail import Milestone, notify
from orders.models import Order, Shop
from orders.reasons import Reason
from orders.timeline import Cause
from orders.timeline_kinds import Entry
from payments import schedule
from payments.balance import PaymentBalance
from payments.collecting import attempts
from payments.models import Attempt, Event, Payment, Refund
from payments.providers.reports import AttemptReport, FetchedPayment, Metadata, Receipt
from payments.recording import facts_and_cases, refresh
from payments.recording.seal_check import Seal, objection_to
from payments.signals import payment_accepted
from payments.stripe.account import current_shop

_ORDER_OF_SESSION = """
    SELECT * FROM orders_order WHERE id = (SELECT order_id FROM payments_attempt WHERE session_id = %s)
"""
_IS_RECORDED = "SELECT 1 FROM payments_payment WHERE payment_id = %s"
_ATTEMPT_OF_SESSION = """
    SELECT * FROM payments_attempt
    WHERE order_id = %s AND (session_id = %s OR session_id IS NULL AND id = %s) ORDER BY session_id
"""
_NEWS_OF = {Reason.SECOND_PAYMENT: Milestone.EXTRA_PAYMENT, Reason.REFUND_RETURNED: Milestone.UPDATE}


@dataclass(frozen=True)
class Origin:
    """How we came to look at this payment."""

    source: Payment.Source
    cause: Cause
    event_id: str = ""


def record(report: AttemptReport, origin: Origin, fetched: FetchedPayment | None = None) -> bool:
    """Record what the report shows, and say whether it is ours. Repeating it changes nothing more."""
    shop, receipt = current_shop(), report.receipt
    order = _owner(report, shop)
    if order is None and not (report.metadata.shop == str(shop.uuid) and receipt):
        mark_processed(origin, Event.Outcome.NOT_OURS)
        return False
    with locked_money(order, receipt.payment_id if receipt else "", origin.cause) as order:
        record_under_lock(report, shop, order, origin, fetched)
        mark_processed(origin, Event.Outcome.APPLIED)
    return True


def record_under_lock(
    report: AttemptReport, shop: Shop, order: Order | None, origin: Origin, fetched: FetchedPayment | None
) -> None:
    """The same inside `locked_money`, for a provider whose word is written in that very transaction."""
    attempt = _attempt(order, report, origin) if order else None
    if report.receipt is None:
        return
    if sql.rows(_IS_RECORDED, report.receipt.payment_id):
        payment = Payment.objects.get(payment_id=report.receipt.payment_id)
    else:
        payment = _new_payment(report, report.receipt, shop, order, attempt, origin)
    if payment.order_id != (order and order.pk):
        _claimed_twice(report, payment, order)
    elif fetched:
        refresh.apply(payment, fetched, order, origin.cause)


@contextmanager
def locked_money(order: Order | None, payment_id: str, cause: Cause) -> Iterator[Order | None]:
    """Change a payment under its order's lock, or its own if it has none. Its cases follow at the end."""
    if order:
        with changing(order, cause) as locked:
            yield locked
            facts_and_cases.update(locked)
    else:
        with fenced():
            lock_subject(payment_id)
            yield None
            for orphan in Payment.objects.filter(payment_id=payment_id, order=None):
                facts_and_cases.review(PaymentBalance.of(orphan), None)


def is_ours(report: AttemptReport) -> bool:
    names_this_shop = report.metadata.shop == str(current_shop().uuid)
    return names_this_shop or Attempt.objects.filter(session_id=report.id).exists()


def mark_processed(origin: Origin, outcome: Event.Outcome) -> None:
    if origin.event_id:
        processed = "UPDATE payments_event SET outcome = %s, processed_at = %s WHERE id = %s"
        sql.write(processed, outcome, timezone.now(), origin.event_id)


def accept(order: Order, payment: Payment, cause: Cause) -> None:
    """Announce that the payment has become a purchase. Call under the order's lock."""
    timeline.record(order, cause, Entry.PAYMENT_ACCEPTED, payment.payment_id, amount=payment.amount)
    if schedule.unpaid(order, [*schedule.purchases_of(order), payment]):
        notify(order, Milestone.INSTALMENT_PAID, key=payment.payment_id, amount=payment.amount)
        notify(order, Milestone.LEASE_NEWS, key="begun")
    else:
        notify(order, Milestone.PAYMENT_CONFIRMED, key=payment.payment_id)
        notify(order, Milestone.SALE, key=payment.payment_id)
    payment_accepted.send(Payment, payment=payment)


def _owner(report: AttemptReport, shop: Shop) -> Order | None:
    """The provider's id for the attempt decides. Our metadata counts only when no attempt has that id."""
    order = sql.first(Order, _ORDER_OF_SESSION, report.id)
    if order is None and report.metadata.shop == str(shop.uuid):
        by_attempt = Order.objects.filter(attempts=report.metadata.attempt)
        return by_attempt.first() or Order.objects.filter(number=report.metadata.order).first()
    return order


def _attempt(order: Order, report: AttemptReport, origin: Origin) -> Attempt | None:
    """Update and give the attempt that this is about. An event can outrun our saving of its id."""
    attempt = sql.first(Attempt, _ATTEMPT_OF_SESSION, order.pk, report.id, report.metadata.attempt)
    if attempt is None or not report.id:
        return None
    attempts.follow(order, attempt, report, origin.cause)
    return attempt


def _new_payment(
    report: AttemptReport,
    receipt: Receipt,
    shop: Shop,
    order: Order | None,
    attempt: Attempt | None,
    origin: Origin,
) -> Payment:
    payment = Payment(
        provider=receipt.provider,
        payment_id=receipt.payment_id,
        account=shop.stripe_account,
        order=order,
        attempt=attempt,
        session_id=report.id,
        domain_name=report.metadata.domain,
        amount_minor=receipt.amount.minor,
        currency=receipt.amount.currency,
        source=origin.source,
    )
    objection: Reason | None = Reason.UNKNOWN_ORDER
    if order:
        covers = attempt.covers if attempt else _meant_for(order, report)
        payment.instalment, payment.last_instalment = covers[0], covers[-1]
        objection = objection_to(receipt, report.metadata, _seal(order, attempt, covers, report))
    payment.objection, payment.accepted = objection or "", objection is None
    sql.create(payment)
    if order is None:
        # Somebody has paid for this name, and it may already be theirs.
        withhold(report.metadata.domain, StatusReason.UNKNOWN_PAYMENT, f"payment {payment.payment_id}")
    elif objection is None:
        accept(order, payment, origin.cause)
    else:
        timeline.record(
            order,
            origin.cause,
            Entry.PAYMENT_NOT_ACCEPTED,
            payment.payment_id,
            amount=payment.amount,
            reason=objection,
            session=report.id,
            mark=vars(report.metadata),
        )
        milestone = _NEWS_OF.get(objection, Milestone.UNDER_REVIEW)
        notify(order, milestone, key=payment.payment_id, amount=payment.amount)
    return payment


def _meant_for(order: Order, report: AttemptReport) -> range:
    """Money that no attempt brought is for the instalments that it or its attempt names, or the next."""
    named = order.attempts.filter(pk=report.metadata.attempt).first()
    covers = named.covers if named else schedule.labelled(order, report.metadata.instalments)
    return covers or schedule.next_to_pay(order)


def _seal(order: Order, attempt: Attempt | None, covers: range, report: AttemptReport) -> Seal:
    return Seal(
        amount=order.price_of(covers),
        metadata=Metadata.on(attempt.params) if attempt else None,
        already_paid=schedule.is_paid(order, covers),
        still_open=not (order.closed_as or order.money_returned),
        name_on_sale=not attempts.is_off_sale(order),
        refunds_to_come_back=_refunds_to_come_back(order) if report.id and not attempt else 0,
    )


def _refunds_to_come_back(order: Order) -> int:
    expired = Refund.objects.filter(payment__order=order, to_cash_balance=True)
    collected = order.payments.filter(objection=Reason.REFUND_RETURNED)
    return sum(each.amount_minor for each in expired) - sum(each.amount_minor for each in collected)


def _claimed_twice(report: AttemptReport, payment: Payment, order: Order | None) -> None:
    """No provider gives two attempts one payment, so this announcement cannot be true."""
    if order:
        evidence = {"payment": payment.payment_id, "problem": Problem.PAID_FOR_ANOTHER_ORDER()}
        open_case(
            Reason.UNEXPECTED_STATUS, report.id, evidence=evidence, order=order, blocking=not order.paid_at
        )
