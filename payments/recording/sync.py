"""Asking the provider, then recording. No lock is held while it is asked."""

import json
from dataclasses import replace

import structlog

from core import sql
from core.outbox.lease import fenced
from orders.models import Order, PaymentMethod
from orders.timeline import Cause
from payments.jobs import FollowCashEvent
from payments.models import Attempt, Event, Payment
from payments.providers.directory import channel_of
from payments.providers.reports import AttemptReport
from payments.recording import refresh
from payments.recording.recorder import Origin, is_ours, locked_money, mark_processed, record
from payments.signals import payout_changed
from payments.stripe import gateway, intents
from payments.stripe.objects import STRIPE, Session, id_of
from payments.stripe.webhooks.events import CASH_EVENT, INTENT_EVENTS, PAYOUT_EVENTS, SESSION_EVENTS


def process_event(event_id: str, delivered: bool) -> None:
    (event,) = sql.raw(Event, "SELECT * FROM payments_event WHERE id = %s", event_id)
    if event.outcome != Event.Outcome.WAITING:
        return
    source = Payment.Source.WEBHOOK if delivered else Payment.Source.SWEEP
    origin = Origin(source, Cause.stripe(event.type, event.id), event.id)
    with structlog.contextvars.bound_contextvars(event_id=event.id):
        if event.type in SESSION_EVENTS:
            # A paid session never becomes unpaid, so Stripe's signed snapshot is enough.
            session = Session.from_stripe(json.loads(event.body)["data"]["object"])
            if session.is_paid and not session.states_amount:
                # A payment's amount is recorded for good, so it is never guessed.
                session = gateway.read_session(session.id)
            failed = event.type == "checkout.session.async_payment_failed"
            session = replace(session, intent_status="requires_payment_method") if failed else session
            record(session.report, origin)
        elif event.type in PAYOUT_EVENTS:
            with fenced():
                payout_id = json.loads(event.body)["data"]["object"]["id"]
                payout_changed.send(Event, payout_id=payout_id, event_id=event.id)
                mark_processed(origin, Event.Outcome.APPLIED)
        elif event.type in INTENT_EVENTS:
            # An intent can go back and forth until it is paid, so this is only a hint to read it.
            record(intents.read(event.payment_id).report, origin)
        elif event.type == CASH_EVENT:
            _follow_cash(event, origin, delivered=delivered)
        elif not (
            (payment_id := event.payment_id or _through_charge(event)) and sync_payment(payment_id, origin)
        ):
            mark_processed(origin, Event.Outcome.NOT_OURS)


def _follow_cash(event: Event, origin: Origin, *, delivered: bool) -> None:
    customer = id_of(json.loads(event.body)["data"]["object"].get("customer"))
    order = Order.objects.filter(customer=customer, payment_method=PaymentMethod.BANK_TRANSFER).first()
    with fenced():
        if order:
            FollowCashEvent(order.pk, delivered).enqueue(event.id)
        mark_processed(origin, Event.Outcome.APPLIED if order else Event.Outcome.NOT_OURS)


def _through_charge(event: Event) -> str:
    """A refund, dispute or fraud signal may name only its charge."""
    charge_id = id_of((json.loads(event.body).get("data") or {}).get("object", {}).get("charge"))
    if not charge_id:
        return ""
    known = Payment.objects.filter(charge_id=charge_id).values_list("payment_id", flat=True).first()
    payment_id = known or gateway.payment_id_of(charge_id)
    Event.objects.filter(pk=event.pk).update(payment_id=payment_id)
    return payment_id


def sync_payment(payment_id: str, origin: Origin) -> bool:
    """Read the payment with its refunds, disputes and fraud signals, and say whether it is ours."""
    if known := Payment.objects.filter(payment_id=payment_id).select_related("order").first():
        fetched = refresh.fetch(known)
        with locked_money(known.order, payment_id, origin.cause) as order:
            refresh.apply(Payment.objects.get(pk=known.pk), fetched, order, origin.cause)
            mark_processed(origin, Event.Outcome.APPLIED)
        return True
    # A reversal can be announced before its payment. Both are then recorded in one transaction.
    # Only Stripe can know of a payment that we do not.
    session = gateway.session_of(payment_id)
    report = session.report if session else _without_checkout(payment_id)
    if report is None or not is_ours(report):
        return False
    unrecorded = Payment(provider=STRIPE, payment_id=payment_id)
    return record(report, origin, refresh.fetch(unrecorded) if report.receipt else None)


def sync_order(order: Order, origin: Origin) -> None:
    """Everything that the providers know about the order."""
    unpaid = order.attempts.exclude(status__in=[Attempt.Status.PAID, Attempt.Status.EXPIRED])
    for attempt in unpaid.exclude(session_id=None):
        record(channel_of(attempt).read(attempt), origin)
    for payment_id in order.payments.values_list("payment_id", flat=True):
        sync_payment(payment_id, origin)


def _without_checkout(payment_id: str) -> AttemptReport | None:
    """A PaymentIntent that no session made."""
    intent = intents.read(payment_id)
    return intent.report if intent.receipt else None
