"""Visits and offers in the list of names, and visits on a name's page."""

from collections.abc import Iterable, Iterator
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.template.loader import render_to_string
from django.utils import timezone

from catalog.admin.cells import NOTHING
from catalog.models import Domain
from catalog.visits import visits_by_day

DAYS_SHOWN = 90
CHART_HEIGHT = 120
_TOTALS = "interest__"
_BEST_OFFER, _ITS_CURRENCY = f"{_TOTALS}best_offer_minor", f"{_TOTALS}best_offer_currency"


@admin.display(description="year's visits", ordering=f"{_TOTALS}visits")
def visits(domain: Domain) -> str:
    return f"{domain.interest.visits:,}"


@admin.display(ordering=f"{_TOTALS}offers")
def offers(domain: Domain) -> str:
    return f"{domain.interest.offers:,}"


@admin.display(ordering=_BEST_OFFER)
def best_offer(domain: Domain) -> str:
    return best.short if (best := domain.interest.best_offer) else NOTHING


COLUMNS = (visits, offers, best_offer)


def currencies_apart(ordering: Iterable[Any]) -> Iterator[Any]:
    """Amounts compare only within a currency."""
    for key in ordering:
        if key in (_BEST_OFFER, f"-{_BEST_OFFER}"):
            yield key.replace(_BEST_OFFER, _ITS_CURRENCY)
        yield key


def along_an_index(names: QuerySet[Domain]) -> QuerySet[Domain]:
    """Sorted by a total or by expiry, most names tie. Only the index's own way to order those is quick."""
    for key in names.query.order_by[:1]:
        if isinstance(key, str) and (column := key.removeprefix("-")) != "name":
            direction = key.removesuffix(column)
            if column.startswith(_TOTALS):
                keys = names.query.order_by[: 2 if column == _ITS_CURRENCY else 1]
                return names.filter(interest__isnull=False).order_by(*keys, f"{direction}{_TOTALS}domain")
            return names.order_by(key, f"{direction}id")
    return names


def chart(domain: Domain) -> str:
    days = visits_by_day(domain, timezone.localdate(), DAYS_SHOWN)
    most = max(days.values())
    bars: list[dict[str, Any]] = []
    for place, (day, count) in enumerate(days.items()):
        height = max(2, round(CHART_HEIGHT * count / most)) if count else 0
        bars.append(
            {"day": day, "visits": count, "x": 10 * place, "y": CHART_HEIGHT - height, "height": height}
        )
    context = {
        "domain": domain,
        "bars": bars,
        "most": most,
        "last_30_days": sum(list(days.values())[-30:]),
        "width": 10 * DAYS_SHOWN,
        "height": CHART_HEIGHT,
    }
    return render_to_string("admin/catalog/visits.html", context)
