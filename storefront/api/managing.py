"""What the seller's endpoints share."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

from django.core.exceptions import ValidationError
from django.db.models import Model
from rest_framework import serializers
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.views import APIView
from rest_framework.viewsets import ReadOnlyModelViewSet

from catalog.names import InvalidName, parse_name
from core.api import query_of

Row = TypeVar("Row")
Stored = TypeVar("Stored", bound=Model)

ID_SHAPE = "[0-9]{1,18}"


def manages(request: Request) -> bool:
    return getattr(request.auth, "manage", False)


class HasManageToken(BasePermission):
    message = "This needs a token made with `api_token EMAIL --manage`."

    def has_permission(self, request: Request, view: APIView) -> bool:
        return manages(request)


class Strict(serializers.Serializer[Row]):
    """A misspelt field is refused, or a 200 would announce a change that did not happen."""

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, Mapping) and (unknown := data.keys() - self.fields.keys()):
            raise serializers.ValidationError(
                {ascii(name)[1:-1]: ["There is no such field."] for name in unknown}
            )
        return super().to_internal_value(data)


class OfDomain(serializers.Serializer[None]):
    domain = serializers.CharField(source="domain__name", required=False, help_text="Only this name's.")

    def validate_domain(self, name: str) -> str:
        try:
            return parse_name(name, allow_reserved=True).ascii
        except InvalidName as error:
            raise serializers.ValidationError(str(error)) from error


class Filtered(ReadOnlyModelViewSet[Stored]):
    """Its list takes the parameters of `query`, which name columns."""

    query: type[serializers.Serializer[None]]

    def filter_queryset(self, queryset: Any) -> Any:
        return queryset.filter(**query_of(self.request, self.query)) if self.action == "list" else queryset


@contextmanager
def objections_by_field(**renamed: str) -> Iterator[None]:
    """Answers a use case's objections with 400, under the names that the API has for its fields."""
    try:
        yield
    except ValidationError as error:
        fields = {renamed.get(field, field): messages for field, messages in error.message_dict.items()}
        raise serializers.ValidationError(fields) from error
