"""Paging whose cost does not grow with the table."""

import json
from contextlib import suppress
from functools import cached_property
from typing import Any, TypeVar, cast

from django.contrib import admin
from django.contrib.admin.views.main import PAGE_VAR, SEARCH_VAR, ChangeList
from django.core.paginator import Page, Paginator
from django.db.models import F, Model, QuerySet
from django.http import HttpRequest
from django.utils.html import format_html
from django.utils.safestring import SafeString

from core.submissions.editing import CheckedAdmin

FEW_ROWS = 20_000
_UNINDEXED = F("pk") * 0
_CHECKBOX = (
    '<input type="checkbox" name="_selected_action" value="{}" class="action-select"'
    ' aria-label="Select this object for an action - {}">'
)
Row = TypeVar("Row", bound=Model)


def estimate_rows(queryset: QuerySet[Any]) -> int:
    """PostgreSQL's guess from its statistics. No row is read."""
    return int(json.loads(queryset.order_by().explain(format="json"))[0]["Plan"]["Plan Rows"])


def ready_for_paging(ordered: QuerySet[Row], few: int = FEW_ROWS) -> QuerySet[Row]:
    """The same rows in the same order, fetched in whichever way suits their number.

    For one page, PostgreSQL likes to walk the ordering's index, trusting that matches are spread evenly
    along it. It would read nearly every name to reach "zebra". When matches are few, a leading sort key
    that is always zero, and that no index has, makes it collect them first and sort them after.
    """
    if estimate_rows(ordered) > few:
        return ordered
    return ordered.order_by(_UNINDEXED, *ordered.query.order_by)


def has_few_rows(ready: QuerySet[Any]) -> bool:
    """As `ready_for_paging` has found."""
    return _UNINDEXED in ready.query.order_by


class BoundedPaginator(Paginator[Any]):
    """Counts, and so pages through, the first `limit` rows only. Filters and search reach the rest."""

    object_list: QuerySet[Any]
    limit = 10_000
    step = 1000
    collects = False

    def count_just_past(self, page: str | None) -> None:
        """For a search, whose rows cost more to count. The limit moves on as the reader does."""
        reached = self.per_page
        with suppress(ValueError):
            reached *= max(int(page or 1), 1)
        self.limit = min(self.limit, (reached // self.step + 1) * self.step)

    @cached_property
    def _keys(self) -> list[Any] | None:
        """Where finding the matches is most of the work, that is done once, for both count and page."""
        if not self.collects and not has_few_rows(self.object_list):
            return None
        return list(self.object_list.values_list("pk", flat=True)[: self.limit])

    @cached_property
    def count(self) -> int:
        if self._keys is not None:
            return len(self._keys)
        return self.object_list.order_by().values("pk")[: self.limit].count()

    def page(self, number: int | str) -> Page[Any]:
        page = super().page(number)
        if self._keys:
            shown = self._keys[page.start_index() - 1 : page.end_index()]
            page.object_list = self.object_list.filter(pk__in=shown)
        return page

    @property
    def is_capped(self) -> bool:
        """Whether there may be more rows than `count`."""
        return self.count == self.limit


class BoundedList(ChangeList):
    def get_results(self, request: HttpRequest) -> None:
        super().get_results(request)
        if not self.multi_page:  # Django would search again for the rows that were just counted.
            self.result_list = self.paginator.page(1).object_list


class BoundedAdmin(CheckedAdmin[Row]):
    """A list that never counts the whole table."""

    paginator = BoundedPaginator
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER
    list_per_page = 40
    search_is_indexed = False

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[ChangeList]:
        return BoundedList

    def action_checkbox(self, obj: Row) -> SafeString:
        """As Django draws it, but with no template for each row, which is a sixth of the page's time."""
        return format_html(_CHECKBOX, obj.pk, obj)

    def get_paginator(self, request: HttpRequest, *arguments: Any, **options: Any) -> BoundedPaginator:
        paginator = cast(BoundedPaginator, super().get_paginator(request, *arguments, **options))
        if request.GET.get(SEARCH_VAR):
            paginator.count_just_past(request.GET.get(PAGE_VAR))
            paginator.collects = not self.search_is_indexed
        return paginator
