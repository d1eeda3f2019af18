"""The one shape of every error under /api/: a `code` for programs and a `detail` for people."""

from typing import Any

import structlog
from django.core.exceptions import SuspiciousOperation
from django.db import InterfaceError, OperationalError
from django.http import Http404, HttpRequest, JsonResponse
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt
from rest_framework import exceptions

from orders.billing.taxing import VatCheckUnavailable
from orders.errors import KeyReused, NameTaken, NotForSale, PriceChanged, Refusal
from orders.offers.rules import AlreadyNegotiating
from payments.collecting.checkout import CheckoutUnavailable

log = structlog.get_logger(__name__)

_REFUSAL_STATUS = {NotForSale: 404, KeyReused: 422, CheckoutUnavailable: 503, VatCheckUnavailable: 503}


def respond(error: Exception, context: dict[str, Any]) -> JsonResponse:
    method = context["request"].method
    if method not in context["view"].allowed_methods:
        # No token would help, so this comes before any complaint about one.
        error = exceptions.MethodNotAllowed(method)
    match error:
        case Refusal():
            return _error(_REFUSAL_STATUS.get(type(error), 409), error.code, error, **_particulars(error))
        case exceptions.ValidationError():
            fields = error.detail if isinstance(error.detail, dict) else {"non_field_errors": error.detail}
            flat = {field: _messages(detail) for field, detail in fields.items()}
            return _error(400, "invalid", _("The request is not valid. See `fields`."), fields=flat)
        case exceptions.APIException():
            # DRF adds the wait before it translates. Retry-After has it anyway.
            detail = error.default_detail if isinstance(error, exceptions.Throttled) else error.detail
            response = _error(error.status_code, error.default_code, detail)
            for header, attribute in (("WWW-Authenticate", "auth_header"), ("Retry-After", "wait")):
                if value := getattr(error, attribute, None):
                    response[header] = value
            return response
        case Http404():
            return _error(404, "not_found", _("Not found."))
        case SuspiciousOperation():
            return _error(400, "invalid", _("The request is too large or malformed."))
        case OperationalError() | InterfaceError():
            log.error("api cannot reach the database", error=type(error).__name__)
            return unavailable()
    log.error("api request failed", exc_info=error)
    return _error(500, "server_error", _("Something went wrong on our side. It is safe to try again."))


def unavailable() -> JsonResponse:
    return _error(503, "unavailable", _("The shop is briefly unavailable. Please try again."))


@csrf_exempt
def no_such_endpoint(request: HttpRequest) -> JsonResponse:
    detail = _("There is no such endpoint. Paths end with a slash, and /api/v1/docs/ lists them.")
    return _error(404, "not_found", detail)


def _error(status: int, code: str, detail: object, **more: object) -> JsonResponse:
    """JSON whatever the view would have rendered: the schema is YAML, and the docs are HTML."""
    return JsonResponse({"code": code, "detail": str(detail), **more}, status=status)


def _messages(detail: Any) -> list[str]:
    """One list for a field, also if it is a list or an object with faults in its parts."""
    if isinstance(detail, dict):
        return [f"{part}: {message}" for part, inner in detail.items() for message in _messages(inner)]
    return (
        [message for inner in detail for message in _messages(inner)]
        if isinstance(detail, list)
        else [detail]
    )


def _particulars(refusal: Refusal) -> dict[str, object]:
    if isinstance(refusal, PriceChanged):
        return {"amount_minor": refusal.price.minor, "currency": refusal.price.currency}
    if isinstance(refusal, AlreadyNegotiating):
        return {"offer": refusal.offer.pk}
    if isinstance(refusal, NameTaken) and refusal.own_order:
        return {"order": refusal.own_order.number}
    return {}
