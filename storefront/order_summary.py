"""Where an order stands, as its buyer's pages show it."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db.models import QuerySet

from fulfillment.buyer_status.next_steps import Turn
from fulfillment.buyer_status.progress import Progress, progress_of, with_progress
from fulfillment.models import Transfer
from orders.models import Order
from orders.states import PaymentStatus, TransferStatus

_TONES = {
    PaymentStatus.UNPAID: "idle",
    PaymentStatus.PROCESSING: "busy",
    PaymentStatus.UNDER_REVIEW: "busy",
    PaymentStatus.PARTLY_PAID: "busy",
    PaymentStatus.CONFIRMED: "done",
    TransferStatus.NOT_STARTED: "idle",
    TransferStatus.IN_PROGRESS: "busy",
    TransferStatus.COMPLETE: "done",
}


@dataclass(frozen=True)
class Fact:
    label: str
    tone: str


@dataclass(frozen=True)
class OrderSummary:
    order: Order
    transfer: Transfer | None
    progress: Progress

    @property
    def facts(self) -> list[Fact]:
        payment, transfer = self.progress.payment_shown, self.progress.transfer
        tones = _TONES | ({PaymentStatus.PARTLY_PAID: "stopped"} if self.order.has_ended_early else {})
        return [
            Fact(str(payment.label), tones.get(payment, "stopped")),
            Fact(self.progress.transfer_label, tones.get(transfer, "stopped")),
        ]

    @property
    def may_change(self) -> bool:
        return (
            self.progress.turn != Turn.NOTHING
            or self.order.transfer_status == TransferStatus.IN_PROGRESS
            or any(line.pending for line in self.progress.lines)
        )

    @property
    def shown(self) -> object:
        """All that the pages show and that can change."""
        transfer = self.transfer and (self.transfer.revision, self.transfer.claim_doubted_at)
        return self.order.number, self.progress, transfer, getattr(self.order, "releases_paused", None)


def orders_of(buyer: User) -> QuerySet[Order]:
    return with_progress(Order.objects.filter(buyer=buyer))


def summary_of(order: Order) -> OrderSummary:
    return OrderSummary(order, getattr(order, "transfer", None), progress_of(order))


def version_of(summaries: Iterable[OrderSummary]) -> str:
    """A page that polls sends this back, and is left alone while it is the same."""
    return hashlib.sha256(repr([summary.shown for summary in summaries]).encode()).hexdigest()[:16]
