"""The recorded statement as a provider and a channel. Neither calls anybody."""

from collections.abc import Mapping, Sequence
from datetime import datetime, time, timedelta
from typing import Any

from core.money import Money
from orders.evidence_kinds import Risk
from orders.messages import Message
from payments.models import Attempt, Payment, RefundIntent, WireEntry
from payments.providers.base import Channel, Provider
from payments.providers.errors import SendByHand
from payments.providers.reports import AttemptReport, FetchedPayment, Metadata, PaymentReport, RefundReport
from seller.settings import shop_settings

WIRE = "wire"
REVERSED = "reversed"
"""The status of a wire that was recorded by mistake."""
SENT_BY_HAND = "wire-refund:"
"""How the id of a refund from the seller's own account begins."""


class Wire(Provider):
    name = WIRE

    def read(self, payment: Payment, began_at: datetime) -> FetchedPayment:
        entries = list(WireEntry.objects.filter(payment_id=payment.payment_id).select_related("order"))
        mistakes = {entry.reverses_id for entry in entries}
        wire = next((entry for entry in entries if entry.kind == WireEntry.Kind.RECEIVED), None)
        if wire is None:
            return FetchedPayment(payment.payment_id, began_at, None)
        nothing, stands = Money(0, wire.currency), wire.pk not in mistakes
        report = PaymentReport(
            id=wire.payment_id,
            status="succeeded" if stands else REVERSED,
            received=wire.amount if stands else nothing,
            metadata=Metadata("", wire.order.number, "", wire.order.domain_name),
            method=WIRE,
            fee=nothing,
            charged_at=_moment(wire),
        )
        return FetchedPayment(payment.payment_id, began_at, report, refunds_among(entries))

    def refund(self, intent: RefundIntent) -> None:
        raise SendByHand

    def risks(self, payment: Payment) -> list[Message]:
        return [Risk.WIRE()]


def refunds_among(entries: Sequence[WireEntry]) -> tuple[RefundReport, ...]:
    mistakes = {entry.reverses_id for entry in entries}
    return tuple(
        RefundReport(
            id=f"{SENT_BY_HAND}{entry.pk}",
            payment_id=entry.payment_id,
            amount=entry.amount,
            status="failed" if entry.pk in mistakes else "succeeded",
            intent_id=str(entry.intent_id or ""),
            created=_moment(entry),
        )
        for entry in entries
        if entry.kind == WireEntry.Kind.REFUNDED
    )


def _moment(entry: WireEntry) -> datetime:
    """A statement gives only the day."""
    return min(datetime.combine(entry.booked_on, time(12), shop_settings().zone), entry.recorded_at)


class AwaitedWire(Channel):
    """An attempt is the wait for one wire. Ending it stops no bank, so money may still come late."""

    name = WIRE
    poll_interval = timedelta(days=1)

    def prepare(self, attempt: Attempt, metadata: Metadata) -> Mapping[str, Any]:
        return {"metadata": metadata.as_metadata()}

    def start(self, attempt: Attempt) -> AttemptReport:
        return self.read(attempt)

    def read(self, attempt: Attempt) -> AttemptReport:
        return AttemptReport(attempt.pk, Attempt.Status.OPEN, Metadata.on(attempt.params))

    def cancel(self, attempt: Attempt) -> AttemptReport:
        return AttemptReport(attempt.pk, Attempt.Status.EXPIRED, Metadata.on(attempt.params))
