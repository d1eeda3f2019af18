"""A plan in words, for the terminal and the preview."""

import re
from collections.abc import Iterator
from typing import Any

from django.utils.text import Truncator

from catalog.models import Domain
from catalog.portfolio.plan import DomainValues, Line, Outcome, Plan
from core.money import Money

_FIELDS = [
    "status",
    "description",
    "account",
    "registrar",
    "expires_on",
    "transfer_locked_until",
    "status_note",
    "hidden",
    "featured",
    "categories",
    "bought_on",
    "venue",
    "sold_on",
    "max_lease_months",
]
_AMOUNTS = {
    "min_offer_minor": "offer_currency",
    "floor_minor": "offer_currency",
    "cost_minor": "cost_currency",
    "sale_price_minor": "sale_currency",
    "commission_minor": "sale_currency",
}


def summary(plan: Plan) -> str:
    counts = plan.counts
    return ", ".join(f"{counts[outcome]:,} {outcome.label}" for outcome in Outcome)


def detail(line: Line) -> str:
    """What the row does, or why it does nothing."""
    parts = list(_changes(line))
    return "; ".join([*parts, line.reason] if line.reason else parts)


def kinds_of_reason(lines: list[Line]) -> list[str]:
    """The first of each kind. Reasons of one kind differ only in what they quote, and in figures."""
    first: dict[str, str] = {}
    for line in lines:
        first.setdefault(re.sub(r"“.*?”|\d+", "", line.reason), line.reason)
    return list(first.values())


def _changes(line: Line) -> Iterator[str]:
    before, after, added = line.before, line.after, line.outcome == Outcome.ADDED
    if added:
        yield _price(after)
    elif before.price != after.price:
        yield f"{_price(before)} → {_price(after)}"
    for field in (*_FIELDS, *_AMOUNTS):
        old, new = _value(before, field), _value(after, field)
        if old != new:
            label = getattr(Domain, field).field.verbose_name
            yield f"{label}: {_short(new)}" if added else f"{label}: {_short(old)} → {_short(new)}"


def _value(listing: DomainValues, field: str) -> Any:
    value = getattr(listing, field)
    if value is None or field not in _AMOUNTS:
        return value
    amount = Money(value, getattr(listing, _AMOUNTS[field]))
    return f"{amount.decimal} {amount.currency}"


def _price(listing: DomainValues) -> str:
    # Plain digits and the code, so that no one has to wonder about a separator or a dollar sign.
    return f"{price.decimal} {price.currency}" if (price := listing.price) else "price on request"


def _short(value: str | int | None) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return str(value)
    if not value:
        return "none"
    return value if len(value) <= 60 else Truncator(value).chars(60)
