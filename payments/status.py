"""The first of the buyer's two facts: where their money is."""

from collections.abc import Sequence

from orders.models import Order
from orders.reasons import Reason
from orders.states import PaymentStatus
from payments.books import Books
from payments.models import Attempt


def payment_status(order: Order, all_books: Sequence[Books]) -> PaymentStatus:
    purchase = next((books for books in all_books if books.payment.accepted), None)
    if purchase and not purchase.is_returned:
        if purchase.is_disputed:
            return PaymentStatus.DISPUTED
        # Money that came back to a closed order buys nothing until staff reinstate it.
        counts = purchase.is_borne_out and not order.closed_as
        return PaymentStatus.CONFIRMED if counts else PaymentStatus.UNDER_REVIEW
    if any(books.is_disputed and not books.is_returned for books in all_books):
        return PaymentStatus.DISPUTED
    if any(books.is_undecided for books in all_books):
        return PaymentStatus.UNDER_REVIEW
    if purchase:
        return _returned([purchase])
    if order.cases.blocking().filter(reason__in=[Reason.UNEXPECTED_STATUS, Reason.RESTORED]).exists():
        return PaymentStatus.UNDER_REVIEW
    if order.attempts.filter(status=Attempt.Status.PROCESSING).exists():
        return PaymentStatus.PROCESSING
    if any(books.held.minor for books in all_books):
        return PaymentStatus.KEPT
    returned = [books for books in all_books if books.is_returned]
    return _returned(returned) if returned and order.closed_as else PaymentStatus.UNPAID


def _returned(returned: Sequence[Books]) -> PaymentStatus:
    by_us = all(books.refunded >= books.payment.amount_minor for books in returned)
    return PaymentStatus.REFUNDED if by_us else PaymentStatus.CHARGED_BACK
