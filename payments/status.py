"""The first of the buyer's two facts: where their money is."""

from collections.abc import Sequence

from orders.models import Order
from orders.reasons import Reason
from orders.states import PaymentStatus
from payments.balance import PaymentBalance
from payments.models import Attempt


def payment_status(order: Order, balances: Sequence[PaymentBalance]) -> PaymentStatus:
    purchase = next((balance for balance in balances if balance.payment.accepted), None)
    if purchase and not purchase.is_returned:
        if purchase.is_disputed:
            return PaymentStatus.DISPUTED
        # Money that came back to a closed order buys nothing until staff reinstate it.
        counts = purchase.is_borne_out and not order.closed_as
        return PaymentStatus.CONFIRMED if counts else PaymentStatus.UNDER_REVIEW
    if any(balance.is_disputed and not balance.is_returned for balance in balances):
        return PaymentStatus.DISPUTED
    if any(balance.is_undecided for balance in balances):
        return PaymentStatus.UNDER_REVIEW
    if purchase:
        return _returned([purchase])
    if order.cases.blocking().filter(reason__in=[Reason.UNEXPECTED_STATUS, Reason.RESTORED]).exists():
        return PaymentStatus.UNDER_REVIEW
    if order.attempts.filter(status=Attempt.Status.PROCESSING).exists():
        return PaymentStatus.PROCESSING
    if any(balance.held.minor for balance in balances):
        return PaymentStatus.KEPT
    returned = [balance for balance in balances if balance.is_returned]
    return _returned(returned) if returned and order.closed_as else PaymentStatus.UNPAID


def _returned(returned: Sequence[PaymentBalance]) -> PaymentStatus:
    by_us = all(balance.refunded >= balance.payment.amount_minor for balance in returned)
    return PaymentStatus.REFUNDED if by_us else PaymentStatus.CHARGED_BACK
