"""Stripe as the provider of a payment, whichever way it was collected."""

from datetime import datetime

from orders.evidence_kinds import Risk
from orders.messages import Message
from payments.models import Payment, RefundIntent
from payments.providers.base import Provider
from payments.providers.reports import FetchedPayment
from payments.stripe import gateway
from payments.stripe.cash_balance import CUSTOMER_BALANCE, CashBalance
from payments.stripe.objects import STRIPE


class Stripe(Provider):
    name = STRIPE

    def read(self, payment: Payment, began_at: datetime) -> FetchedPayment:
        fetched = gateway.read_payment(payment.payment_id, began_at, payment.review_id)
        if (intent := fetched.intent) and intent.method == CUSTOMER_BALANCE:
            return CashBalance(gateway.cash_movements(intent.customer_id)).added_to(fetched, intent)
        return fetched

    def refund(self, intent: RefundIntent) -> None:
        gateway.create_refund(intent.payment.payment_id, intent.amount.stripe_amount, str(intent.id))

    def risks(self, payment: Payment) -> list[Message]:
        method, result = payment.method, payment.three_d_secure
        if method == CUSTOMER_BALANCE:
            return []  # The gate waits until it can no longer be reversed.
        if method != "card":
            return [Risk.NOT_A_CARD(method=method) if method else Risk.UNKNOWN_METHOD()]
        if result != "authenticated":
            return [Risk.NOT_AUTHENTICATED(result=result) if result else Risk.NO_3D_SECURE()]
        return []
