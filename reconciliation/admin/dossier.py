"""Everything on record about one case, order or payment, read in a fixed number of queries."""

from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import Self

from django.db.models import Count, prefetch_related_objects

from core.submissions.seen import Facts
from fulfillment.actions.staff import is_cleared_to_push
from fulfillment.buyer_status.progress import Progress, progress_of, with_progress
from fulfillment.models import Transfer
from orders.models import Order, ReviewCase, TimelineEntry
from orders.resolution import Matter
from payments.balance import PaymentBalance
from payments.leases.position import Position
from payments.matters import balance_among, balances_of
from payments.models import Dispute, Event, Payment, Refund, RefundIntent
from reconciliation.admin.scheduled_work import Work, scheduled_work

LONGEST_TIMELINE = 500


@dataclass(frozen=True)
class Dossier(Matter):
    @classmethod
    def of(cls, record: ReviewCase | Order | Payment) -> Self:
        orders = with_progress(Order.objects.all())
        if isinstance(record, Order):
            return cls(orders.get(pk=record.pk))
        order = orders.get(pk=record.order_id) if record.order_id else None
        return cls(order, record if isinstance(record, ReviewCase) else None, record.payment_id)

    def reloaded(self) -> Self:
        order = self.order and with_progress(Order.objects.all()).get(pk=self.order.pk)
        return replace(self, order=order, case=self.case and ReviewCase.objects.get(pk=self.case.pk))

    @property
    def facts(self) -> Facts:
        order, transfer = self.order, self.transfer
        open_cases = order.cases.all() if order else []
        return {
            **super().facts,
            "money": sorted(_money_facts(balance) for balance in self.balances),
            "name": order and (order.domain.status, order.domain.status_reason, order.domain.account_id),
            "transfer": transfer and (transfer.revision, transfer.exposed_at, transfer.clearance_until),
            "cases": sorted(
                (case.pk, case.version)
                for case in open_cases
                if (case.blocking or case.payment_id) and case != self.case
            ),
        }

    @cached_property
    def balances(self) -> list[PaymentBalance]:
        found = balances_of(self)
        prefetch_related_objects([intent for balance in found for intent in balance.intents], "requested_by")
        return sorted(found, key=lambda each: (each.payment.payment_id != self.payment_id, each.payment.pk))

    @property
    def balance(self) -> PaymentBalance | None:
        return balance_among(self.balances, self)

    @property
    def transfer(self) -> Transfer | None:
        return getattr(self.order, "transfer", None)

    @property
    def cleared_until(self) -> datetime | None:
        """While somebody is cleared to push the name by hand."""
        return self.transfer.clearance_until if self.transfer and is_cleared_to_push(self.transfer) else None

    @cached_property
    def progress(self) -> Progress | None:
        return progress_of(self.order) if self.order else None

    @cached_property
    def position(self) -> Position | None:
        return Position(self.order) if self.order and self.order.is_lease else None

    @cached_property
    def other_cases(self) -> list[ReviewCase]:
        if not (self.order or self.payment_id):
            return []
        about = {"order": self.order} if self.order else {"payment_id": self.payment_id}
        cases = ReviewCase.objects.filter(**about).order_by("-resolved_at", "urgency", "pk")
        return [case for case in cases if case != self.case]

    @property
    def stopped_by(self) -> list[ReviewCase]:
        return [case for case in self.other_cases if case.is_open and case.blocking]

    @cached_property
    def timeline(self) -> list[TimelineEntry]:
        """Newest first."""
        if self.order is None:
            return []
        return list(self.order.timeline.select_related("particulars").reverse()[:LONGEST_TIMELINE])

    @cached_property
    def events(self) -> list[Event]:
        events = Event.objects.filter(
            payment_id__in=[balance.payment.payment_id for balance in self.balances]
        )
        return list(events.defer("body").annotate(times=Count("deliveries")).order_by("received_at"))

    @cached_property
    def scheduled_work(self) -> list[Work]:
        return scheduled_work(self.order) if self.order else []


def _money_facts(balance: PaymentBalance) -> tuple[object, ...]:
    """The first refresh of a payment changes none of these, unless it has news."""
    payment = balance.payment
    reversals: list[Refund | Dispute | RefundIntent] = [*balance.refunds, *balance.disputes, *balance.intents]
    return (
        payment.payment_id,
        (payment.accepted, payment.kept, payment.excess_kept, balance.is_borne_out, balance.received),
        (payment.fraud_warnings, payment.review_status == "open"),
        sorted((str(each.id), each.status) for each in reversals),
    )
