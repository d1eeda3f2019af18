"""Stripe's webhook: verify, store, acknowledge. It calls nobody and decides nothing."""

import json
import secrets
from http import HTTPStatus

import structlog
from django.conf import settings
from django.db import Error as DatabaseError
from django.http import HttpRequest, HttpResponse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from payments.models import Event
from payments.stripe import gateway
from payments.stripe.webhooks import counters, inbox
from payments.stripe.webhooks.counters import Trouble
from payments.stripe.webhooks.events import Envelope, NotAnEvent

log = structlog.get_logger(__name__)

MAX_BODY = 1024 * 1024


class NotAuthentic(Exception):
    """Its text is a category, safe to log."""


@csrf_exempt
@require_POST
def stripe_webhook(request: HttpRequest) -> HttpResponse:
    request_id = secrets.token_hex(8)
    raw = request.read(MAX_BODY + 1)
    if len(raw) > MAX_BODY:
        return _refuse(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, request_id, "too_large")
    try:
        body = verified(raw, request.META.get("HTTP_STRIPE_SIGNATURE", ""))
    except NotAuthentic as refusal:
        counters.count(Trouble.BAD_SIGNATURE)
        return _refuse(HTTPStatus.BAD_REQUEST, request_id, str(refusal))

    # From here on, Stripe wrote these bytes. Nothing above has parsed or stored them.
    try:
        envelope = Envelope.of(json.loads(body))
    except (NotAnEvent, ValueError, RecursionError):
        return _refuse(HTTPStatus.BAD_REQUEST, request_id, "not_an_event")
    try:
        is_new = inbox.store(envelope, request_id)
    except DatabaseError:
        counters.count(Trouble.STORAGE_FAILURE)
        return _refuse(HTTPStatus.SERVICE_UNAVAILABLE, request_id, "storage_failure")

    if (outcome := inbox.triage(envelope)) in (Event.Outcome.WRONG_MODE, Event.Outcome.THIN):
        counters.count(Trouble.MISCONFIGURED)
        log.error(
            "webhook misconfigured", request_id=request_id, event_id=envelope.id, category=outcome.value
        )
    log.info(
        "event stored" if is_new else "duplicate suppressed", request_id=request_id, event_id=envelope.id
    )
    return _answer(HTTPStatus.OK, request_id, "stored" if is_new else "duplicate")


def verified(raw: bytes, signature: str) -> str:
    if not signature:
        raise NotAuthentic("missing_signature")
    if not signature.isascii():
        raise NotAuthentic("malformed_signature")
    try:
        body = raw.decode()
    except UnicodeDecodeError:
        raise NotAuthentic("not_utf8") from None
    if not any(gateway.is_signed(body, signature, secret) for secret in settings.STRIPE_WEBHOOK_SECRETS):
        raise NotAuthentic("wrong_or_stale_signature")
    return body


def _refuse(status: HTTPStatus, request_id: str, category: str) -> HttpResponse:
    mode = "live" if settings.LIVE else "test"
    log.warning("webhook refused", request_id=request_id, mode=mode, category=category, status=status.value)
    return _answer(status, request_id, category)


def _answer(status: HTTPStatus, request_id: str, text: str) -> HttpResponse:
    return HttpResponse(text, status=status, content_type="text/plain", headers={"X-Request-ID": request_id})
