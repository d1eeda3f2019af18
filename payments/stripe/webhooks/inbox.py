"""Storing an authentic event: one statement commits the event, its delivery and its job."""

import json

from django.conf import settings
from django.utils import timezone

from core import sql
from core.outbox import broker
from payments.jobs import ProcessEvent
from payments.models import Event
from payments.stripe.webhooks.events import Envelope

# The insert decides who was first. A concurrent twin waits on the key, then adds only its delivery.
_STORE = f"""
    WITH event AS (
        INSERT INTO payments_event (id, type, payment_id, body, received_at, outcome)
        VALUES (%(id)s, %(type)s, %(payment_id)s, %(body)s, %(now)s, %(outcome)s)
        ON CONFLICT (id) DO NOTHING RETURNING id, outcome
    ), delivery AS (
        INSERT INTO payments_delivery (event_id, request_id, api_version, received_at)
        SELECT %(id)s, %(request_id)s::text, %(api_version)s::text, %(now)s WHERE %(request_id)s::text <> ''
    ), job AS (
        INSERT INTO outbox_job (key, kind, queue, args, created_at, due_at)
        SELECT %(key)s, '{ProcessEvent.kind}', '{ProcessEvent.queue}', %(args)s, %(now)s, %(now)s
        FROM event WHERE outcome = 'waiting' ON CONFLICT (key) DO NOTHING
    )
    SELECT count(*) FROM event
"""  # noqa: S608


def triage(envelope: Envelope) -> Event.Outcome:
    if envelope.is_thin:
        return Event.Outcome.THIN
    if envelope.livemode != settings.LIVE:
        return Event.Outcome.WRONG_MODE
    if envelope.connected_account:
        return Event.Outcome.NOT_OURS
    return Event.Outcome.WAITING if envelope.is_used else Event.Outcome.UNUSED_TYPE


def store(envelope: Envelope, request_id: str = "") -> bool:
    """Say whether the event is new. Without a request id it was fetched, not delivered. Needs autocommit."""
    outcome = triage(envelope)
    wanted = outcome == Event.Outcome.WAITING
    [(is_new,)] = sql.rows_by_name(
        _STORE,
        id=envelope.id,
        type=envelope.type,
        payment_id=envelope.payment_id if wanted else "",
        body=envelope.redacted_body if wanted else "",
        now=timezone.now(),
        outcome=outcome.value,
        request_id=request_id,
        api_version=envelope.api_version,
        args=json.dumps(vars(ProcessEvent(envelope.id, delivered=bool(request_id)))),
        key=ProcessEvent.key_for(envelope.id),
    )
    if is_new and wanted:
        broker.wake_soon(ProcessEvent.queue, ProcessEvent.kind)
    return bool(is_new)
