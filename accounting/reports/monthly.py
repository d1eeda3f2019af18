"""What was sold in each of the last twelve months, here and elsewhere, for each currency by itself."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, time, tzinfo
from typing import Any

from django.db.models import Count, F, Func, IntegerField, QuerySet, Sum, Value

from accounting.reports.takings import Ledger, Takings
from catalog.models import Domain, StatusReason
from orders.models import Order

MONTHS = 12


@dataclass(frozen=True)
class Sales:
    ledger: Ledger
    """Each month is under its first day, whether or not it had a sale."""
    elsewhere_minor: int


def sales_by_month(now: datetime, zone: tzinfo) -> list[Sales]:
    """The currency with the most sales comes first. A sale that was undone has let its name go."""
    today = now.astimezone(zone).date()
    this_month = today.year * 12 + today.month - 1
    months = [date(n // 12, n % 12 + 1, 1) for n in range(this_month - MONTHS + 1, this_month + 1)]
    starts = [datetime.combine(month, time.min, zone) for month in months]
    here = Order.objects.filter(holds_name=True, paid_at__gte=starts[0])
    elsewhere = Domain.objects.filter(status_reason=StatusReason.SOLD_ELSEWHERE, sold_on__gte=months[0])
    rows = [
        *_by_month(here, "paid_at", starts, "amount_minor", "currency"),
        *_by_month(
            elsewhere.exclude(sale_currency=""), "sold_on", months, "sale_price_minor", "sale_currency"
        ),
    ]
    by_currency = defaultdict(list)
    for row in rows:
        by_currency[row["code"]].append(row)
    found = [
        Sales(
            Ledger(
                _added(code, own),
                {month: _added(code, own, place) for place, month in enumerate(months, start=1)},
            ),
            sum(int(row["minor"]) for row in own if row["model"] is Domain),
        )
        for code, own in sorted(by_currency.items())
    ]
    return sorted(found, key=lambda sales: -sales.ledger.total.purchases)


def _by_month(
    sales: QuerySet[Any], when: str, starts: list[Any], amount: str, currency: str
) -> Iterator[dict[str, Any]]:
    # Far quicker than turning each time into the shop's zone.
    place = Func(when, Value(starts), function="width_bucket", output_field=IntegerField())
    for row in sales.values(place=place, code=F(currency)).annotate(number=Count("*"), minor=Sum(amount)):
        yield row | {"model": sales.model}


def _added(currency: str, rows: list[dict[str, Any]], place: int | None = None) -> Takings:
    chosen = [row for row in rows if place in (None, row["place"])]
    return Takings(currency, sum(row["number"] for row in chosen), sum(int(row["minor"]) for row in chosen))
