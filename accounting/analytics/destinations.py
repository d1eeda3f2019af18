"""The receivers of exported purchases, and what each is told. Nothing here describes the buyer."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta

import httpx
from django.conf import settings
from django.utils import timezone
from standardwebhooks.webhooks import Webhook

from accounting.models import Export
from core import bulkhead
from core.money import Money
from core.outbox.errors import Outage

TIMEOUT_SECONDS = 10
AMPLITUDE_WINDOW = timedelta(days=7)


class NotTaken(Outage):
    """The receiver certainly does not have the message from this call."""


class OutcomeUnknown(Outage):
    """The receiver may have the message."""


@dataclass(frozen=True)
class Destination:
    send: Callable[[Export], None]
    # How long the receiver recognises an id that it has seen.
    window: timedelta


def configured() -> dict[str, Destination]:
    destinations = {}
    if settings.ANALYTICS_WEBHOOK_URL:
        window = timedelta(hours=settings.ANALYTICS_WEBHOOK_WINDOW_HOURS)
        destinations["webhook"] = Destination(_to_webhook, window)
    if settings.AMPLITUDE_API_KEY:
        destinations["amplitude"] = Destination(_to_amplitude, AMPLITUDE_WINDOW)
    return destinations


def _facts(export: Export) -> dict[str, object]:
    order = export.payment.order
    return {
        "id": export.message_id,
        "order": order and order.number,
        "payment_id": export.payment.payment_id,
        "domain": order and order.domain_name,
        "amount_minor": export.amount_minor,
        "currency": export.currency,
        "livemode": order and order.livemode,
    }


def _type(export: Export) -> str:
    """A lease is one purchase, however many payments bring its revenue."""
    is_later = export.kind == Export.Kind.PURCHASE and export.payment.instalment > 1
    return "instalment" if is_later else export.kind


def _to_webhook(export: Export) -> None:
    now = timezone.now()
    message = {"type": _type(export), "timestamp": export.occurred_at.isoformat(), "data": _facts(export)}
    body = json.dumps(message)
    headers = {
        "webhook-id": export.message_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Webhook(settings.ANALYTICS_WEBHOOK_SECRET).sign(export.message_id, now, body),
    }
    _post(settings.ANALYTICS_WEBHOOK_URL, body, headers)


def _to_amplitude(export: Export) -> None:
    facts = _facts(export)
    amount = float(Money(export.amount_minor, export.currency).decimal)
    revenue = -amount if export.kind == Export.Kind.REFUND else amount
    event = {
        # Amplitude drops a repeat only if both of these are the same.
        "insert_id": export.message_id,
        "device_id": facts["order"],
        "event_type": _type(export),
        "time": int(export.occurred_at.timestamp() * 1000),
        "productId": facts["domain"],
        "revenueType": _type(export),
        "price": revenue,
        "quantity": 1,
        "revenue": revenue,
        "currency": export.currency,
        "event_properties": facts,
    }
    _post(settings.AMPLITUDE_URL, json.dumps({"api_key": settings.AMPLITUDE_API_KEY, "events": [event]}), {})


def _post(url: str, body: str, headers: dict[str, str]) -> None:
    """The errors quote neither the address nor the reply, since either can hold a secret."""
    headers = {"content-type": "application/json", **headers}
    try:
        with (
            bulkhead.calling("The analytics receiver"),
            httpx.stream("POST", url, content=body, headers=headers, timeout=TIMEOUT_SECONDS) as reply,
        ):
            status = reply.status_code
    except bulkhead.NotCalled as error:
        raise NotTaken(str(error)) from error
    except (httpx.ConnectError, httpx.ConnectTimeout) as error:
        raise NotTaken("The analytics receiver cannot be reached.") from error
    except httpx.HTTPError as error:
        raise OutcomeUnknown(f"The analytics receiver did not answer ({type(error).__name__}).") from error
    if not reply.is_success:
        turned_away = reply.is_client_error or status == httpx.codes.SERVICE_UNAVAILABLE
        raise (NotTaken if turned_away else OutcomeUnknown)(f"The analytics receiver answered {status}.")
