"""The start of a list that may be very long."""

from typing import Any, NamedTuple

from django.db.models import QuerySet

SHOWN, MOST_COUNTED = 5, 999


class Preview(NamedTuple):
    first: list[Any]
    total: str
    """Such as "12" or "999+"."""


def preview(rows: QuerySet[Any]) -> Preview:
    keys = list(rows.values_list("pk", flat=True)[: MOST_COUNTED + 1])
    total = f"{MOST_COUNTED}+" if len(keys) > MOST_COUNTED else str(len(keys))
    return Preview(list(rows.filter(pk__in=keys[:SHOWN])), total)
