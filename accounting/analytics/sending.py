"""Sending one message. It is repeated only while the receiver would still recognise it."""

from datetime import datetime, timedelta

import structlog
from django.utils import timezone

from accounting.analytics import destinations
from accounting.jobs import SendExport
from accounting.models import Export
from core.money import Money
from core.outbox.lease import fenced
from orders.cases import open_case
from orders.lifecycle import changing
from orders.models import Order
from orders.reasons import Reason, Resolution
from orders.resolution import Decision, Matter, case_for, resolving
from orders.timeline import Cause
from orders.timeline_kinds import Why

log = structlog.get_logger(__name__)

# A repeat must arrive inside the window, not merely leave inside it.
TRAVEL_TIME = timedelta(minutes=5)


def schedule(export: Export, key: str) -> None:
    SendExport(export.pk).enqueue(key)


def send(export_id: int) -> None:
    export = Export.objects.select_related("payment__order").get(pk=export_id)
    if export.acknowledged_at:
        return
    destination = destinations.configured().get(export.destination)
    if destination is None:
        log.warning("export dropped: its destination is no longer configured", export=str(export))
        return
    in_doubt_since = export.first_sent_at
    if in_doubt_since is None:
        _write(export, first_sent_at=timezone.now())
    elif timezone.now() + TRAVEL_TIME > in_doubt_since + destination.window:
        _ask_staff(export, in_doubt_since, destination.window)
        return
    try:
        destination.send(export)
    except destinations.NotTaken:
        # This call left no doubt, but it does not settle an earlier one.
        _write(export, first_sent_at=in_doubt_since)
        raise
    _write(export, acknowledged_at=timezone.now())


def may_resend(about: Matter) -> None:
    case_for(about, Reason.EXPORT_UNKNOWN)


def resend(decision: Decision) -> None:
    """Staff have looked at the receiver and not found the message. If they find it, they dismiss the case."""
    with resolving(decision, may_resend, Resolution.RESENT):
        export = Export.objects.get(pk=decision.case.evidence["export"])
        _write(export, first_sent_at=None, resent=True)
        schedule(export, key=f"case:{decision.case.pk}")


def _write(export: Export, **facts: object) -> None:
    with fenced():
        Export.objects.filter(pk=export.pk).update(**facts)


def _ask_staff(export: Export, first_sent_at: datetime, window: timedelta) -> None:
    evidence = {
        "export": export.pk,
        "destination": export.destination,
        "message": export.message_id,
        "first_sent_at": first_sent_at.isoformat(timespec="seconds"),
        "window_hours": window // timedelta(hours=1),
    }
    amount = Money(export.amount_minor, export.currency)
    with changing(Order.objects.get(payments=export.payment), Cause.shop(Why.ANALYTICS_EXPORT)) as order:
        # With no payment id: a refund closes its payment's cases, and would not answer this one.
        open_case(Reason.EXPORT_UNKNOWN, str(export), evidence=evidence, order=order, amount=amount)
