"""The payments that a case, an order's page or a payment's page is about."""

from orders.resolution import Matter, Unfit
from payments.balance import PaymentBalance
from payments.models import Payment


def balances_of(about: Matter) -> list[PaymentBalance]:
    found = about.order.payments.all() if about.order else Payment.objects.filter(payment_id=about.payment_id)
    return [PaymentBalance.of(payment) for payment in found]


def balance_among(balances: list[PaymentBalance], about: Matter) -> PaymentBalance | None:
    """That of the payment that the matter is about, or else of its order's latest purchase."""
    if about.payment_id:
        return next((each for each in balances if each.payment.payment_id == about.payment_id), None)
    return max(purchases_among(balances), key=lambda each: each.payment.instalment, default=None)


def purchases_among(balances: list[PaymentBalance]) -> list[PaymentBalance]:
    return [each for each in balances if each.payment.accepted]


def balance_of(about: Matter) -> PaymentBalance:
    if balance := balance_among(balances_of(about), about):
        return balance
    raise Unfit
