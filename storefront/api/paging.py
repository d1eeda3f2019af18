"""Paging by position. With no count and no offset, the last page is as quick as the first."""

from typing import Any

from django.db.models import QuerySet, Subquery
from django.utils.translation import gettext as _
from rest_framework import serializers
from rest_framework.exceptions import NotFound
from rest_framework.pagination import BasePagination
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from core.api import query_of

DEFAULT_LIMIT, MAX_LIMIT = 50, 200


class PageQuery(serializers.Serializer[None]):
    limit = serializers.IntegerField(min_value=1, max_value=MAX_LIMIT, default=DEFAULT_LIMIT)


class KeysetPagination(BasePagination):
    """The queryset's last sort key must be unique. `after` names a row by the view's `lookup_field`."""

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> list[Any]:
        limit = query_of(request, PageQuery)["limit"]
        if after := request.query_params.get("after"):
            queryset = _beyond(queryset, view.lookup_field, after)
        rows = list(queryset[: limit + 1])
        self.next = None
        if len(rows) > limit:
            last = getattr(rows[limit - 1], view.lookup_field)
            self.next = replace_query_param(request.build_absolute_uri(), "after", last)
        return rows[:limit]

    def get_paginated_response(self, data: Any) -> Response:
        return Response({"next": self.next, "results": data})

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        following = {"type": ["string", "null"], "format": "uri", "description": "Null on the last page."}
        return {
            "type": "object",
            "required": ["next", "results"],
            "properties": {"next": following, "results": schema},
        }

    def get_schema_operation_parameters(self, view: Any) -> list[dict[str, Any]]:
        size = {"type": "integer", "minimum": 1, "maximum": MAX_LIMIT, "default": DEFAULT_LIMIT}
        return [
            {"name": "limit", "in": "query", "description": "Rows on a page.", "schema": size},
            {"name": "after", "in": "query", "description": "Set by `next`.", "schema": {"type": "string"}},
        ]


def _beyond(queryset: QuerySet[Any], field: str, after: str) -> QuerySet[Any]:
    sort = str(queryset.query.order_by[-1])
    column = sort.removeprefix("-")
    try:
        if "\0" in after:
            raise ValueError("PostgreSQL's text holds no NUL")
        named = queryset.model.objects.filter(**{field: after})
    except ValueError as error:
        raise NotFound(_("There is no such page. Follow `next` from the first one.")) from error
    position = after if column == field else Subquery(named.values(column)[:1])
    return queryset.filter(**{f"{column}__{'gt' if sort == column else 'lt'}": position})
