"""One payment's totals and doubts, worked out afresh from its refunds and disputes, and never stored."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Self

from core.money import Money
from orders.reasons import Reason
from payments.models import Dispute, Payment, Refund, RefundIntent


@dataclass(frozen=True)
class Stop:
    """A reason not to release the name. Staff's approval waives exactly its evidence."""

    reason: Reason
    subject: str
    evidence: Mapping[str, object]
    # While this is false, the bank or Stripe has yet to decide, or the money is not there.
    approvable: bool = True
    due_at: datetime | None = None
    # What is at stake, if not the whole payment.
    amount: Money | None = None


def _cover(owed: dict[Refund | RefundIntent, int], which: list[Refund | RefundIntent], minor: int) -> None:
    for refund in reversed(which):
        covered = min(minor, owed[refund])
        owed[refund], minor = owed[refund] - covered, minor - covered


@dataclass(frozen=True)
class PaymentBalance:
    payment: Payment
    refunds: Sequence[Refund] = ()
    disputes: Sequence[Dispute] = ()
    intents: Sequence[RefundIntent] = ()

    @classmethod
    def of(cls, payment: Payment) -> Self:
        # Refunds and disputes come only from a refresh, and a refund is only asked for after one.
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
    def received(self) -> int:
        payment = self.payment
        return min(payment.amount_minor, payment.received_minor) if payment.read_at else payment.amount_minor

    @property
    def held(self) -> Money:
        return self._money(self.received - self.refunded - self.charged_back)

    @property
    def is_undecided(self) -> bool:
        """Neither the purchase, nor returned, nor expressly kept."""
        return not (self.payment.accepted or self.payment.kept or self.is_returned)

    @property
    def overpaid(self) -> int:
        """How far the payment is above its price. One that met no objection has the very price."""
        price = self.payment.price if self.payment.objection else None
        if price is None or price.currency != self.payment.currency:
            return 0
        return max(self.received - price.minor, 0)

    @property
    def excess(self) -> Money:
        """What we still hold above the price."""
        return self._money(self.overpaid - self.refunded - self.charged_back)

    @property
    def owes_excess(self) -> bool:
        return self.payment.accepted and not self.payment.excess_kept and self.excess.minor > 0

    @property
    def price_is_going_back(self) -> bool:
        """Returning an excess leaves the price paid, and so need not hold up the name."""
        return self.on_its_way_back > self.excess.minor

    @property
    def is_disputed(self) -> bool:
        return any(dispute.is_open for dispute in self.disputes)

    @property
    def is_in_chargeback(self) -> bool:
        """An inquiry takes no money, and leaves the payment refundable."""
        return any(dispute.is_open and not dispute.is_inquiry for dispute in self.disputes)

    @property
    def refundable(self) -> Money:
        return self._money(self.held.minor - self.on_its_way_back)

    @property
    def refunds_owed(self) -> dict[Refund | RefundIntent, Money]:
        """Each failed refund, with the part of it that no later refund or chargeback has made good."""
        settled: list[Refund | RefundIntent] = [
            *(refund for refund in self.refunds if not refund.is_pending),
            *(intent for intent in self.intents if intent.status == RefundIntent.Status.NOT_MADE),
        ]
        owed: dict[Refund | RefundIntent, int] = {}
        for refund in sorted(settled, key=lambda each: each.requested_at):
            earlier = [each for each in owed if each.failed_at and each.failed_at < refund.requested_at]
            _cover(owed, earlier, refund.amount_minor)
            if isinstance(refund, RefundIntent) or refund.has_failed:
                owed[refund] = refund.amount_minor
        for dispute in self.disputes:
            # Stripe's times are whole seconds.
            earlier = [
                each for each in owed if each.requested_at.replace(microsecond=0) <= dispute.created_at
            ]
            _cover(owed, earlier, dispute.amount_minor if dispute.is_charged_back else 0)
        # An excess has a case of its own, which holds up no name.
        in_excess = self.excess.minor if self.payment.accepted else 0
        return {refund: self._money(minor) for refund, minor in owed.items() if minor > in_excess}

    @property
    def is_borne_out(self) -> bool:
        """Whether the provider, when last asked, showed the payment that was announced."""
        payment = self.payment
        if payment.read_at is None:
            return True
        made_for_order = bool(payment.objection) or (
            payment.order is not None and payment.metadata_order == payment.order.number
        )
        return (
            payment.reported_status == "succeeded" and payment.received == payment.amount and made_for_order
        )

    def stops(self) -> Iterator[Stop]:
        payment = self.payment
        if not self.is_borne_out:
            seen = {
                "status": payment.reported_status,
                "received": payment.received,
                "for": payment.metadata_order,
            }
            yield Stop(Reason.STRIPE_DISAGREES, payment.payment_id, seen, approvable=False)
        if self.refunded > self.overpaid:
            refunded = self._money(self.refunded)
            yield Stop(Reason.PARTIAL_REFUND, payment.payment_id, {"refunded": refunded})
        for refund, owed in self.refunds_owed.items():
            why: dict[str, object] = (
                {"status": refund.status} if isinstance(refund, Refund) else {"why": refund.problem}
            )
            # One refresh brought both, so we cannot tell whether the other was meant in this one's place.
            if others := [
                r.amount for r in self.refunds if r != refund and r.requested_at == refund.failed_at
            ]:
                why["maybe_replaced_by"] = others
            yield Stop(Reason.REFUND_FAILED, str(refund.id), {"amount": refund.amount, **why}, amount=owed)
        for dispute in self.disputes:
            claim = {"amount": dispute.amount, "status": dispute.status, "claim": dispute.reason}
            due_at = dispute.due_by if dispute.is_open else None
            yield Stop(Reason.DISPUTE, dispute.id, claim, not dispute.is_open, due_at, dispute.amount)
        for warning in payment.fraud_warnings:
            yield Stop(Reason.FRAUD_WARNING, warning, {"warning": warning})
        if payment.review_id:
            status = payment.review_status
            yield Stop(
                Reason.RADAR_REVIEW, payment.review_id, {"status": status}, approvable=status != "open"
            )

    def _money(self, minor: int) -> Money:
        return Money(max(minor, 0), self.payment.currency)
