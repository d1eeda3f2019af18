"""Paging whose cost does not grow with the table."""

import json
from functools import cached_property
from typing import Any

from django.core.paginator import Paginator
from django.db.models import QuerySet


def estimate_rows(queryset: QuerySet[Any]) -> int:
    """PostgreSQL's guess from its statistics. No row is read."""
    return int(json.loads(queryset.order_by().explain(format="json"))[0]["Plan"]["Plan Rows"])


class BoundedPaginator(Paginator[Any]):
    """Counts, and so pages through, the first `limit` rows only. Filters and search reach the rest.

    In the admin, also set `show_full_result_count = False` and `show_facets = ShowFacets.NEVER`.
    """

    limit = 10_000

    @cached_property
    def count(self) -> int:
        assert isinstance(self.object_list, QuerySet)
        return self.object_list.order_by().values("pk")[: self.limit].count()

    @property
    def is_capped(self) -> bool:
        """Whether there may be more rows than `count`."""
        return self.count == self.limit
