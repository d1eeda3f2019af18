"""Bringing an order's money facts and cases into line with its payments. Running it again changes nothing."""

from django.utils import timezone

from orders import sql
from orders.cases import close_all, close_cases, open_case
from orders.lifecycle import resume
from orders.mail import Milestone, notify
from orders.models import Order, ReviewCase
from orders.reasons import Reason
from orders.states import PaymentStatus
from payments import attempts
from payments.books import Books, Stop
from payments.models import Attempt, Payment, RefundIntent


def update(order: Order) -> None:
    """Call under the order's lock, after any change to its payments or attempts."""
    all_books = [Books.of(payment) for payment in sql.where(Payment, "order_id = %s", order.pk)]
    purchase = next((books for books in all_books if books.payment.accepted), None)
    order.paid_at = (order.paid_at or timezone.now()) if purchase else None
    order.money_returned = purchase is not None and purchase.is_returned
    for books in all_books:
        review(books, order)
    attempts.close_if_over(order)
    order.payment_status = _purchase_status(purchase) if purchase else _unpaid_status(order, all_books)
    if order.payment_status == PaymentStatus.DISPUTED and not order.fulfilled_at:
        notify(order, Milestone.DISPUTED, key="first")


def review(books: Books, order: Order | None) -> None:
    """Every payment is a purchase, returned, expressly kept, or under an open case."""
    payment = books.payment
    if payment.accepted and payment.read_at is None and order and not order.closed_as:
        return
    guards_name = payment.accepted and order is not None and order.fulfilled_at is None
    _close_settled_refund_questions(books)
    if books.is_returned:
        _review_returned(books, order)
        return
    if objection := _objection(payment, order):
        evidence = {"paid": str(payment.amount), "session": payment.session_id, "name": payment.domain_name}
        blocking = (
            order is not None and (payment.accepted or order.paid_at is None) and not order.fulfilled_at
        )
        _open(Stop(objection, payment.payment_id, dict(evidence)), payment, order, blocking=blocking)
    for stop in books.stops():
        if _matters(stop, books, guards_name=guards_name):
            _open(stop, payment, order, blocking=guards_name)
    if books.refunds and not (books.refunded and guards_name):
        close_cases(Reason.PARTIAL_REFUND, payment.payment_id, "the refund failed, or the name has gone")


def _review_returned(books: Books, order: Order | None) -> None:
    """The money has gone back, which ends every doubt. But a dispute can still cost the seller."""
    payment = books.payment
    name_has_gone = payment.accepted and order is not None and order.fulfilled_at is not None
    returned_twice = books.refunded > 0 and books.refunded + books.charged_back > payment.amount_minor
    costly = {dispute.id for dispute in books.disputes if dispute.is_open or name_has_gone or returned_twice}
    cases = ReviewCase.objects.filter(payment_id=payment.payment_id)
    close_all(cases.exclude(subject__in=costly).exclude(reason=Reason.REFUND_UNKNOWN), "money returned")
    for stop in books.stops():
        if stop.subject in costly:
            _open(stop, payment, order, blocking=False)


def _objection(payment: Payment, order: Order | None) -> Reason | None:
    if payment.accepted:
        # A refund failed, or a lost dispute was won, after the order had closed.
        return Reason.LATE_PAYMENT if order and order.closed_as and not order.fulfilled_at else None
    return None if payment.kept else Reason(payment.objection)


def _matters(stop: Stop, books: Books, *, guards_name: bool) -> bool:
    payment = books.payment
    if stop.reason == Reason.RADAR_REVIEW and payment.review_status == "approved":
        # Approved before we ever looked is no doubt at all. Once a case is open, staff end it.
        return ReviewCase.objects.open().filter(reason=stop.reason, subject=stop.subject).exists()
    if guards_name or stop.reason in (Reason.DISPUTE, Reason.REFUND_FAILED):
        return True
    return stop.reason != Reason.PARTIAL_REFUND and not payment.kept


def _open(stop: Stop, payment: Payment, order: Order | None, *, blocking: bool) -> None:
    case = open_case(
        stop.reason,
        stop.subject,
        evidence=stop.evidence,
        order=order,
        blocking=blocking,
        payment_id=payment.payment_id,
        amount=payment.amount,
        due_at=stop.due_at,
        # Approval given while Stripe showed something else does not cover a return to this.
        waivable=stop.approvable or not blocking,
    )
    if case and order and blocking and order.cleared_at:
        resume(order, key=f"stop:{case.pk}")


def _close_settled_refund_questions(books: Books) -> None:
    for intent in books.intents:
        if intent.status == RefundIntent.Status.MADE:
            close_cases(Reason.REFUND_UNKNOWN, str(intent.id), "the refund was found")


def _purchase_status(purchase: Books) -> PaymentStatus:
    if purchase.is_returned:
        return PaymentStatus.REFUNDED
    if purchase.is_disputed:
        return PaymentStatus.DISPUTED
    return PaymentStatus.CONFIRMED if purchase.is_borne_out else PaymentStatus.UNDER_REVIEW


def _unpaid_status(order: Order, all_books: list[Books]) -> PaymentStatus:
    if order.cases.blocking().exists():
        return PaymentStatus.UNDER_REVIEW
    if order.attempts.filter(status=Attempt.Status.PROCESSING).exists():
        return PaymentStatus.PROCESSING
    if order.closed_as and all_books and all(books.is_returned for books in all_books):
        return PaymentStatus.REFUNDED
    return PaymentStatus.UNPAID
