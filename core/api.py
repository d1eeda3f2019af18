"""What an endpoint was sent, once a serializer has accepted it."""

from typing import Any

from rest_framework.request import Request
from rest_framework.serializers import Serializer


def query_of(request: Request, form: type[Serializer[Any]]) -> dict[str, Any]:
    return _accepted(form(data=request.query_params.dict()))


def body_of(request: Request, form: type[Serializer[Any]], *, partial: bool = False) -> dict[str, Any]:
    return _accepted(form(data=request.data, partial=partial))


def _accepted(given: Serializer[Any]) -> dict[str, Any]:
    given.is_valid(raise_exception=True)
    return dict(given.validated_data)
