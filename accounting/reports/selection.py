"""Which payments a report is about."""

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from typing import Self

from django.db.models import Exists, OuterRef, Q, QuerySet

from payments.models import Event, Payment
from payments.models.payment import PAID_AT

REFERENCES_SHAPE = r"^[A-Za-z0-9_, \t\r\n-]*$"
MAX_REFERENCES_LENGTH = 4000


@dataclass(frozen=True)
class Selection:
    """Whole days in UTC, both included, and PaymentIntent ids or order numbers. Each is optional."""

    start: date | None = None
    end: date | None = None
    references: tuple[str, ...] = ()

    @classmethod
    def of(cls, start: date | None = None, end: date | None = None, payments: str = "") -> Self:
        if start and end:
            start, end = sorted([start, end])
        words = re.findall(r"[^,\s]+", payments)
        references = (word.upper() if word.upper().startswith("DS-") else word for word in words)
        return cls(start, end, tuple(dict.fromkeys(references)))

    def during(self, field: str) -> Q:
        since = Q(**{f"{field}__gte": datetime.combine(self.start, time.min, UTC)}) if self.start else Q()
        until = Q(**{f"{field}__lte": datetime.combine(self.end, time.max, UTC)}) if self.end else Q()
        return since & until

    def about(self, payment_field: str) -> Q:
        if not self.references:
            return Q()
        by_id = Payment.objects.filter(payment_id__in=self.references).values("pk")
        by_order = Payment.objects.filter(order__number__in=self.references).values("pk")
        return Q(**{f"{payment_field}__in": by_id.union(by_order)})

    def payments(self) -> QuerySet[Payment]:
        """A payment belongs to the day of its charge, even if the shop heard of it later."""
        dated = Payment.objects.alias(paid_at=PAID_AT)
        return dated.filter(self.during("paid_at"), self.about("pk"))

    def unrecorded_events(self) -> QuerySet[Event]:
        """Stored events that are still to be handled, about payments that have no record."""
        events = Event.objects.filter(self.during("received_at"), outcome=Event.Outcome.WAITING)
        if self.references:
            events = events.filter(payment_id__in=self.references)
        recorded = Payment.objects.filter(payment_id=OuterRef("payment_id"))
        return events.exclude(payment_id="").filter(~Exists(recorded))

    def unmatched(self) -> list[str]:
        """References that name no selected payment, so that a typing error is not taken for a zero."""
        if not self.references:
            return []
        found = {
            name for names in self.payments().values_list("payment_id", "order__number") for name in names
        }
        found.update(self.unrecorded_events().values_list("payment_id", flat=True))
        return [reference for reference in self.references if reference not in found]
