"""CSV that is safe to open in a spreadsheet, made a line at a time."""

import csv
import io
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import cast

from django.db.models import QuerySet

from catalog.models import Domain, DomainQuerySet
from catalog.portfolio.formulas import guard
from core.money import Money

_FIELDS = {
    "domain": "name",
    "price": "price_minor",
    "currency": "currency",
    "status": "status",
    "description": "description",
    "account": "account__name",
    "registrar": "registrar",
    "expires_on": "expires_on",
    "transfer_locked_until": "transfer_locked_until",
    "status_note": "status_note",
    "hidden": "hidden",
    "status_reason": "status_reason",
    "hold": "hold",
}
_CHUNK_SIZE = 64_000


def export_csv(domains: QuerySet[Domain]) -> Iterator[str]:
    """Oldest first, so that an import of the file keeps the order in which the names were added."""
    stored = (
        cast(DomainQuerySet, domains)
        .with_hold()
        .order_by("pk")
        .values_list(*_FIELDS.values())
        .iterator(chunk_size=2000)
    )
    rows = (
        (name, minor and Money(minor, currency).decimal, currency, *rest, "Y" if hidden else "", reason, hold)
        for name, minor, currency, *rest, hidden, reason, hold in stored
    )
    return as_csv(chain([tuple(_FIELDS)], rows))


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
