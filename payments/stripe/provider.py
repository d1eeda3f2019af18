"""Stripe as the provider of a payment, whichever way it was collected."""

from datetime import datetime

from orders.evidence_kinds import Risk
from orders.messages import Message
from payments.models import Payment, RefundIntent
from payments.providers.base import Provider
from payments.providers.reports import FetchedPayment
from payments.stripe import gateway
from payments.stripe.objects import STRIPE


class Stripe(Provider):
    name = STRIPE

    def read(self, payment: Payment, began_at: datetime) -> FetchedPayment:
        return gateway.read_payment(payment.payment_id, began_at, payment.review_id)

    def refund(self, intent: RefundIntent) -> None:
        gateway.create_refund(intent.payment.payment_id, intent.amount.stripe_amount, str(intent.id))

    def risks(self, payment: Payment) -> list[Message]:
        method, result = payment.method, payment.three_d_secure
        if method != "card":
            return [Risk.NOT_A_CARD(method=method) if method else Risk.UNKNOWN_METHOD()]
        if result != "authenticated":
            return [Risk.NOT_AUTHENTICATED(result=result) if result else Risk.NO_3D_SECURE()]
        return []
