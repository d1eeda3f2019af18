"""The first of the buyer's two facts: where their money is."""

from collections.abc import Sequence

from orders.models import Order, PaymentMethod
from orders.reasons import OBJECTIONS, Reason
from orders.states import PaymentStatus
from payments.balance import PaymentBalance
from payments.models import Attempt


def payment_status(order: Order, balances: Sequence[PaymentBalance]) -> PaymentStatus:
    purchases = [balance for balance in balances if balance.payment.accepted]
    if standing := [purchase for purchase in purchases if not purchase.is_returned]:
        if any(purchase.is_disputed for purchase in standing):
            return PaymentStatus.DISPUTED
        if order.has_ended_early:
            return _between_instalments(order)
        # Money that came back to a closed order buys nothing until staff reinstate it.
        if order.closed_as or not all(purchase.is_borne_out for purchase in standing):
            return PaymentStatus.UNDER_REVIEW
        return PaymentStatus.CONFIRMED if order.paid_at else _between_instalments(order)
    if any(balance.is_disputed and not balance.is_returned for balance in balances):
        return PaymentStatus.DISPUTED
    if any(balance.is_undecided for balance in balances):
        return PaymentStatus.UNDER_REVIEW
    if purchases:
        return _returned(purchases)
    if order.cases.blocking().filter(reason__in=[Reason.UNEXPECTED_STATUS, Reason.RESTORED]).exists():
        return PaymentStatus.UNDER_REVIEW
    if _is_processing(order):
        return PaymentStatus.PROCESSING
    if any(balance.held.minor for balance in balances):
        return PaymentStatus.KEPT
    returned = [balance for balance in balances if balance.is_returned]
    return _returned(returned) if returned and order.closed_as else PaymentStatus.UNPAID


def _between_instalments(order: Order) -> PaymentStatus:
    if order.cases.blocking().filter(reason__in=[*OBJECTIONS, Reason.UNEXPECTED_STATUS]).exists():
        return PaymentStatus.UNDER_REVIEW
    return PaymentStatus.PROCESSING if _is_processing(order) else PaymentStatus.PARTLY_PAID


def _is_processing(order: Order) -> bool:
    return order.attempts.filter(status=Attempt.Status.PROCESSING).exists()


def _returned(returned: Sequence[PaymentBalance]) -> PaymentStatus:
    by_us = all(balance.refunded >= balance.payment.amount_minor for balance in returned)
    return PaymentStatus.REFUNDED if by_us else PaymentStatus.CHARGED_BACK


def shown_status(order: Order) -> PaymentStatus:
    """The part of a short transfer is no payment yet, but nobody should read "Not paid" beside it."""
    status = PaymentStatus(order.payment_status)
    is_awaited = status == PaymentStatus.UNPAID and order.payment_method == PaymentMethod.BANK_TRANSFER
    is_short = is_awaited and any(each.is_live and each.part_received.minor for each in order.attempts.all())
    return PaymentStatus.PARTLY_PAID if is_short else status
