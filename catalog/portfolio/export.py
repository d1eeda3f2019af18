"""CSV that is safe to open in a spreadsheet, made a line at a time."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from itertools import chain
from operator import attrgetter
from typing import Any, cast

from django.db.models import QuerySet

from catalog import amounts
from catalog.models import Domain, DomainQuerySet
from catalog.portfolio.formulas import guard
from core.money import Money

# By heading, a field of Domain or how the cell is made. Programs may count on the places of the first ones.
_COLUMNS: dict[str, str | Callable[[Any], object]] = {
    "domain": "name",
    "price": lambda row: _amount(row.price_minor, row.currency),
    "currency": lambda row: row.currency or row.offer_currency,
    "status": "status",
    "description": "description",
    "account": "account__name",
    "registrar": "registrar",
    "expires_on": "expires_on",
    "transfer_locked_until": "transfer_locked_until",
    "status_note": "status_note",
    "hidden": lambda row: "Y" if row.hidden else "",
    "status_reason": "status_reason",
    "min_offer": lambda row: _amount(row.min_offer_minor, row.offer_currency),
    "floor": lambda row: _amount(row.floor_minor, row.offer_currency),
    "featured": lambda row: "Y" if row.featured else "N",
    "categories": lambda row: ", ".join(row.categories),
    "cost": lambda row: _amount(row.cost_minor, row.cost_currency),
    "cost_currency": "cost_currency",
    "bought_on": "bought_on",
    "sale_price": lambda row: _amount(row.sale_price_minor, row.sale_currency),
    "commission": lambda row: _amount(row.commission_minor, row.sale_currency),
    "sale_currency": "sale_currency",
    "venue": "venue",
    "sale_date": "sold_on",
    "max_lease_months": "max_lease_months",
    "hold": "hold",
}
_READ = {*amounts.FIELDS, "hidden", "featured", "categories"} | {
    field for field in _COLUMNS.values() if isinstance(field, str)
}
_CHUNK_SIZE = 64_000
_SECRET = ("floor", "cost", "cost_currency", "commission")


def export_csv(domains: QuerySet[Domain], *, with_secrets: bool = True) -> Iterator[str]:
    """Oldest first, so that an import of the file keeps the order in which the names were added."""
    stored = (
        cast(DomainQuerySet, domains)
        .with_hold()
        .order_by("pk")
        .values_list(*_READ, named=True)
        .iterator(chunk_size=2000)
    )
    columns = {name: cell for name, cell in _COLUMNS.items() if with_secrets or name not in _SECRET}
    cells = [attrgetter(cell) if isinstance(cell, str) else cell for cell in columns.values()]
    return as_csv(chain([list[object](columns)], ([cell(row) for cell in cells] for row in stored)))


def _amount(minor: int | None, currency: str) -> Decimal | None:
    return None if minor is None else Money(minor, currency).decimal


def as_csv(rows: Iterable[Iterable[object]]) -> Iterator[str]:
    buffer = io.StringIO()
    writer = csv.writer(buffer)
    for row in rows:
        writer.writerow([guard(cell) if cell and isinstance(cell, str) else cell for cell in row])
        if buffer.tell() > _CHUNK_SIZE:
            yield buffer.getvalue()
            buffer.seek(0)
            buffer.truncate()
    yield buffer.getvalue()
