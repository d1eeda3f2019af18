"""Bringing an order's money facts and cases into line with its payments. Running it again changes nothing."""

from collections.abc import Sequence

from django.utils import timezone

from catalog.models import Domain, StatusReason
from catalog.status import FOUND_LOST
from core import sql
from orders.cases import close_all, close_cases, open_case
from orders.lifecycle import resume
from orders.models import Order, ReviewCase
from orders.reasons import Reason, Resolution, Urgency
from payments import schedule
from payments.balance import PaymentBalance, Stop
from payments.collecting import attempts
from payments.models import Payment, RefundIntent
from payments.status import payment_status


def update(order: Order) -> None:
    """Call under the order's lock, after any change to its payments or attempts, or to its name."""
    # In a fixed order, since the first purchase bears the case about the name.
    payments = sql.raw(Payment, "SELECT * FROM payments_payment WHERE order_id = %s ORDER BY id", order.pk)
    balances = [PaymentBalance.of(payment) for payment in payments]
    purchases = [balance for balance in balances if balance.payment.accepted]
    now, owed = timezone.now(), schedule.unpaid(order, (each.payment for each in purchases))
    order.first_paid_at = (order.first_paid_at or now) if purchases else None
    order.paid_at = None if owed else order.paid_at or now
    order.money_returned = bool(purchases) and all(each.is_returned for each in purchases)
    for balance in balances:
        review(balance, order, purchases)
    attempts.close_if_over(order)
    order.payment_status = payment_status(order, balances)


def review(balance: PaymentBalance, order: Order | None, purchases: Sequence[PaymentBalance] = ()) -> None:
    """Every payment is a purchase, returned, expressly kept, or under an open case."""
    payment = balance.payment
    guards_name = payment.accepted and order is not None and not _is_earned(order)
    _close_settled_refund_questions(balance)
    # While other instalments stand, one that has gone back is a part of the price that is missing.
    leaves_a_gap = order and guards_name and not (order.money_returned or order.closed_as)
    if balance.is_returned and not leaves_a_gap:
        _review_returned(balance, order)
        return
    if order and guards_name and balance is purchases[0] and name_has_gone(order):
        evidence: dict[str, object] = {"status": order.domain.status, "why": order.domain.status_reason}
        evidence |= _sale_elsewhere(order)
        _open(Stop(Reason.NAME_GONE, payment.payment_id, evidence), payment, order, blocking=True)
    if objection := _objection(payment, order):
        evidence = {"paid": payment.amount, "session": payment.session_id, "name": payment.domain_name}
        if payment.session_id == payment.payment_id:  # The shop's own intents have no session.
            del evidence["session"]
        evidence |= _sale_elsewhere(order) if order and objection == Reason.NAME_OFF_SALE else {}
        # Once a purchase has gone back, another payment may yet take its place, so the name waits for it.
        is_extra = not payment.accepted and any(
            each.payment.overlaps(payment.covers) and not each.is_returned for each in purchases
        )
        blocking = order is not None and not is_extra and not order.fulfilled_at
        _open(Stop(objection, payment.payment_id, evidence), payment, order, blocking=blocking)
    for stop in balance.stops():
        if _matters(stop, balance, guards_name=guards_name):
            _open(stop, payment, order, blocking=guards_name)
    if balance.refunds and not (balance.refunded > balance.overpaid and guards_name):
        close_cases(Reason.PARTIAL_REFUND, payment.payment_id, Resolution.PAID_OR_GONE)
    if order and balance.overpaid:
        _review_excess(balance, order)


def _is_earned(order: Order) -> bool:
    """The order's purchases are the seller's, and no name waits on them any more."""
    return order.fulfilled_at is not None or order.has_ended_early


def name_has_gone(order: Order) -> bool:
    """For a paid order. Once its hand-over has begun, that asks the registrar in place of the sync."""
    domain = order.domain
    by_staff = domain.status == Domain.Status.SOLD or domain.status_reason == StatusReason.BY_STAFF
    return (by_staff or (domain.status_reason in FOUND_LOST and not order.cleared_at)) and not order.closed_as


def _sale_elsewhere(order: Order) -> dict[str, object]:
    """So that one case shows both sales."""
    domain = order.domain
    return {"venue": domain.venue, "sold_for": domain.sale_price} if domain.venue else {}


def _review_excess(balance: PaymentBalance, order: Order) -> None:
    payment = balance.payment
    if balance.owes_excess and (order.has_ended_early or not order.closed_as):
        evidence = {"paid": payment.amount, "price": payment.price}
        excess = Stop(Reason.EXCESS_PAYMENT, payment.payment_id, evidence, amount=balance.excess)
        _open(excess, payment, order, blocking=False)
    else:
        close_cases(Reason.EXCESS_PAYMENT, payment.payment_id, Resolution.NO_EXCESS)


def _review_returned(balance: PaymentBalance, order: Order | None) -> None:
    """The money has gone back, which ends every doubt. But a dispute can still cost the seller."""
    payment = balance.payment
    handed_over = payment.accepted and order is not None and order.fulfilled_at is not None
    returned_twice = balance.refunded > 0 and balance.refunded + balance.charged_back > payment.amount_minor
    costly = {dispute.id for dispute in balance.disputes if dispute.is_open or handed_over or returned_twice}
    cases = ReviewCase.objects.filter(payment_id=payment.payment_id)
    close_all(
        cases.exclude(subject__in=costly).exclude(reason=Reason.REFUND_UNKNOWN), Resolution.MONEY_RETURNED
    )
    for stop in balance.stops():
        if stop.subject in costly:
            _open(stop, payment, order, blocking=False)


def _objection(payment: Payment, order: Order | None) -> Reason | None:
    if payment.accepted:
        # A refund failed, or a lost dispute was won, after the order had closed.
        return Reason.LATE_PAYMENT if order and order.closed_as and not _is_earned(order) else None
    return None if payment.kept else Reason(payment.objection)


def _matters(stop: Stop, balance: PaymentBalance, *, guards_name: bool) -> bool:
    payment = balance.payment
    if stop.reason == Reason.RADAR_REVIEW and payment.review_status == "approved":
        # Approved before we ever looked is no doubt at all. Once a case is open, staff end it.
        return ReviewCase.objects.open().filter(reason=stop.reason, subject=stop.subject).exists()
    if stop.reason == Reason.REFUND_FAILED and payment.kept and not balance.received:
        return False  # Nothing came, so nothing is owed.
    if guards_name or stop.reason in (Reason.DISPUTE, Reason.REFUND_FAILED):
        return True
    return stop.reason != Reason.PARTIAL_REFUND and not payment.kept


def _open(stop: Stop, payment: Payment, order: Order | None, *, blocking: bool) -> None:
    bank_has_decided = stop.reason == Reason.DISPUTE and stop.approvable
    case = open_case(
        stop.reason,
        stop.subject,
        evidence=stop.evidence,
        order=order,
        blocking=blocking,
        payment_id=payment.payment_id,
        amount=stop.amount or payment.amount,
        due_at=stop.due_at,
        urgency=(Urgency.HIGH if blocking else Urgency.NORMAL) if bank_has_decided else None,
        # Approval given while Stripe showed something else does not cover a return to this.
        waivable=stop.approvable or not blocking,
    )
    if case and order and blocking and order.cleared_at:
        resume(order, key=f"stop:{case.pk}")


def _close_settled_refund_questions(balance: PaymentBalance) -> None:
    for intent in balance.intents:
        if intent.status == RefundIntent.Status.MADE:
            close_cases(Reason.REFUND_UNKNOWN, str(intent.id), Resolution.REFUND_FOUND)
            close_cases(Reason.REFUND_TO_SEND, str(intent.id), Resolution.REFUND_SENT)
    if balance.refunds or balance.intents:
        failures = ReviewCase.objects.filter(
            reason=Reason.REFUND_FAILED, payment_id=balance.payment.payment_id
        )
        owed = [str(refund.id) for refund in balance.refunds_owed]
        close_all(failures.exclude(subject__in=owed), Resolution.NOTHING_OWED)
