"""The one place where Stripe's word changes an order: find the owner, lock, decide, write.

The webhook worker, the sweep, the buyer's return and the staff button all end in `record_session`.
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
from payments.balance import PaymentBalance
from payments.collecting import attempts
from payments.models import Attempt, Event, Payment
from payments.recording import facts_and_cases, refresh
from payments.recording.seal_check import Seal, objection_to
from payments.signals import payment_accepted
from payments.stripe.account import current_shop
from payments.stripe.objects import FetchedPayment, Metadata, Session

_ORDER_OF_SESSION = """
    SELECT * FROM orders_order WHERE id = (SELECT order_id FROM payments_attempt WHERE session_id = %s)
"""
_IS_RECORDED = "SELECT 1 FROM payments_payment WHERE payment_id = %s"
_ATTEMPT_OF_SESSION = """
    SELECT * FROM payments_attempt
    WHERE order_id = %s AND (session_id = %s OR session_id IS NULL AND id = %s) ORDER BY session_id
"""


@dataclass(frozen=True)
class Origin:
    """How we came to look at this payment."""

    source: Payment.Source
    cause: Cause
    event_id: str = ""


def record_session(session: Session, origin: Origin, fetched: FetchedPayment | None = None) -> bool:
    """Record what the session shows, and say whether it is ours. Repeating it changes nothing more."""
    shop = current_shop()
    order = _owner(session, shop)
    if order is None and not (session.metadata.shop == str(shop.uuid) and session.is_paid):
        mark_processed(origin, Event.Outcome.NOT_OURS)
        return False
    with locked_money(order, session.payment_id, origin.cause) as order:
        attempt = _attempt(order, session, origin) if order else None
        if session.is_paid:
            if sql.rows(_IS_RECORDED, session.payment_id):
                payment = Payment.objects.get(payment_id=session.payment_id)
            else:
                payment = _record(session, shop, order, attempt, origin)
            if payment.order_id != (order and order.pk):
                _claimed_twice(session, payment, order)
            elif fetched:
                refresh.apply(payment, fetched, order, origin.cause)
        mark_processed(origin, Event.Outcome.APPLIED)
    return True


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


def is_ours(session: Session) -> bool:
    names_this_shop = session.metadata.shop == str(current_shop().uuid)
    return names_this_shop or Attempt.objects.filter(session_id=session.id).exists()


def mark_processed(origin: Origin, outcome: Event.Outcome) -> None:
    if origin.event_id:
        processed = "UPDATE payments_event SET outcome = %s, processed_at = %s WHERE id = %s"
        sql.write(processed, outcome, timezone.now(), origin.event_id)


def accept(order: Order, payment: Payment, cause: Cause) -> None:
    """Make the payment the order's purchase. Call under the order's lock."""
    timeline.record(order, cause, Entry.PAYMENT_ACCEPTED, payment.payment_id, amount=payment.amount)
    notify(order, Milestone.PAYMENT_CONFIRMED, key=payment.payment_id)
    notify(order, Milestone.SALE, key=payment.payment_id)
    payment_accepted.send(Payment, payment=payment)


def _owner(session: Session, shop: Shop) -> Order | None:
    """The session id decides. Our metadata counts only when no attempt has that id."""
    order = sql.first(Order, _ORDER_OF_SESSION, session.id)
    if order is None and session.metadata.shop == str(shop.uuid):
        by_attempt = Order.objects.filter(attempts=session.metadata.attempt)
        return by_attempt.first() or Order.objects.filter(number=session.metadata.order).first()
    return order


def _attempt(order: Order, session: Session, origin: Origin) -> Attempt | None:
    """Update and give the attempt that made this session. An event can outrun our saving of its id."""
    attempt = sql.first(Attempt, _ATTEMPT_OF_SESSION, order.pk, session.id, session.metadata.attempt)
    if attempt is None or not session.id:
        return None
    attempts.follow(order, attempt, session, origin.cause)
    return attempt


def _record(
    session: Session, shop: Shop, order: Order | None, attempt: Attempt | None, origin: Origin
) -> Payment:
    objection = objection_to(session, _seal(order, attempt)) if order else Reason.UNKNOWN_ORDER
    payment = Payment(
        payment_id=session.payment_id,
        account=shop.stripe_account,
        order=order,
        attempt=attempt,
        session_id=session.id,
        domain_name=session.metadata.domain,
        amount_minor=session.amount.minor,
        currency=session.currency,
        source=origin.source,
        objection=objection or "",
        accepted=objection is None,
    )
    with sql.prepared():
        payment.save(force_insert=True)
    if order is None:
        # Somebody has paid for this name, and it may already be theirs.
        withhold(session.metadata.domain, StatusReason.UNKNOWN_PAYMENT, f"payment {payment.payment_id}")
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
            session=session.id,
            mark=vars(session.metadata),
        )
        milestone = Milestone.EXTRA_PAYMENT if objection == Reason.SECOND_PAYMENT else Milestone.UNDER_REVIEW
        notify(order, milestone, key=payment.payment_id, amount=payment.amount)
    return payment


def _seal(order: Order, attempt: Attempt | None) -> Seal:
    return Seal(
        amount=order.amount,
        metadata=Metadata.on(attempt.params) if attempt else None,
        already_paid=order.paid_at is not None,
        still_open=not order.closed_as,
        name_on_sale=not attempts.is_off_sale(order),
    )


def _claimed_twice(session: Session, payment: Payment, order: Order | None) -> None:
    """Stripe never gives two sessions one PaymentIntent, so this announcement cannot be true."""
    if order:
        evidence = {"payment": payment.payment_id, "problem": Problem.PAID_FOR_ANOTHER_ORDER()}
        open_case(
            Reason.UNEXPECTED_STATUS, session.id, evidence=evidence, order=order, blocking=not order.paid_at
        )
