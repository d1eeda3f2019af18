"""One payment's totals and doubts, worked out afresh from its refunds and disputes, and never stored."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Self

from orders.money import Money
from orders.reasons import Reason
from payments.models import Dispute, Payment, Refund, RefundIntent


@dataclass(frozen=True)
class Stop:
    """A reason not to release the name. Staff's approval waives exactly its evidence."""

    reason: Reason
    subject: str
    evidence: dict[str, object]
    # While this is false, the bank or Stripe has yet to decide, or the money is not there.
    approvable: bool = True
    due_at: datetime | None = None


@dataclass(frozen=True)
class Books:
    payment: Payment
    refunds: Sequence[Refund] = ()
    disputes: Sequence[Dispute] = ()
    intents: Sequence[RefundIntent] = ()

    @classmethod
    def of(cls, payment: Payment) -> Self:
        # Refunds and disputes come only from readings, and a refund is only asked for after one.
        if payment.read_at is None:
            return cls(payment)
        return cls(
            payment,
            list(payment.refunds.all()),
            list(payment.disputes.all()),
            list(payment.refund_intents.all()),
        )

    @property
    def refunded(self) -> int:
        return sum(refund.amount_minor for refund in self.refunds if refund.status == "succeeded")

    @property
    def charged_back(self) -> int:
        return sum(dispute.amount_minor for dispute in self.disputes if dispute.is_charged_back)

    @property
    def on_its_way_back(self) -> int:
        pending = sum(refund.amount_minor for refund in self.refunds if refund.is_pending)
        return pending + sum(intent.amount_minor for intent in self.intents if intent.is_unsettled)

    @property
    def is_returned(self) -> bool:
        return self.refunded + self.charged_back >= self.payment.amount_minor

    @property
    def is_disputed(self) -> bool:
        return any(dispute.is_open for dispute in self.disputes)

    @property
    def is_in_chargeback(self) -> bool:
        """An inquiry (`warning_…`) takes no money, and leaves the payment refundable."""
        return any(dispute.is_open and not dispute.status.startswith("warning_") for dispute in self.disputes)

    @property
    def refundable(self) -> Money:
        held = min(self.payment.amount_minor, self.payment.received_minor)
        return Money(
            max(held - self.refunded - self.charged_back - self.on_its_way_back, 0), self.payment.currency
        )

    @property
    def is_borne_out(self) -> bool:
        """Whether Stripe's API, when last asked, showed the payment that its event announced."""
        payment = self.payment
        if payment.read_at is None:
            return True
        made_for_order = bool(payment.objection) or (
            payment.order is not None and payment.marked_order == payment.order.number
        )
        return payment.stripe_status == "succeeded" and payment.received == payment.amount and made_for_order

    def stops(self) -> Iterator[Stop]:
        payment = self.payment
        if not self.is_borne_out:
            seen = {
                "status": payment.stripe_status,
                "received": str(payment.received),
                "for": payment.marked_order,
            }
            yield Stop(Reason.STRIPE_DISAGREES, payment.payment_id, dict(seen), approvable=False)
        if self.refunded:
            refunded = Money(self.refunded, payment.currency)
            yield Stop(Reason.PARTIAL_REFUND, payment.payment_id, {"refunded": str(refunded)})
        for refund in self.refunds:
            if refund.has_failed:
                yield Stop(
                    Reason.REFUND_FAILED, refund.id, {"amount": str(refund.amount), "status": refund.status}
                )
        for intent in self.intents:
            if intent.status == RefundIntent.Status.NOT_MADE:
                yield Stop(
                    Reason.REFUND_FAILED,
                    str(intent.id),
                    {"amount": str(intent.amount), "why": intent.problem},
                )
        for dispute in self.disputes:
            claim = {"amount": str(dispute.amount), "status": dispute.status, "claim": dispute.reason}
            yield Stop(Reason.DISPUTE, dispute.id, dict(claim), not dispute.is_open, dispute.due_by)
        for warning in payment.fraud_warnings:
            yield Stop(Reason.FRAUD_WARNING, warning, {"warning": warning})
        if payment.review_id:
            status = payment.review_status
            yield Stop(
                Reason.RADAR_REVIEW, payment.review_id, {"status": status}, approvable=status != "open"
            )
