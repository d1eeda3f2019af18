"""Periodic work. Beat only ticks: each period's work is an outbox job, so it is done once, and survives."""

from datetime import timedelta

from django.utils import timezone

from orders.outbox.jobs import enqueue
from orders.outbox.models import Job
from reconciliation.sweep.timetable import EVENTS_EVERY

PERIODS = {
    "reconciliation.start_due_run": EVENTS_EVERY,
    "reconciliation.check_health": timedelta(minutes=5),
    "notifications.case_digest": timedelta(minutes=10),
    "reconciliation.check_endpoint": timedelta(hours=6),
    "reconciliation.audit": timedelta(days=1),
    "reconciliation.sync_custody": timedelta(days=1),
    "reconciliation.tidy_up": timedelta(days=1),
}


def tick() -> None:
    now = timezone.now().timestamp()
    # Work that is failing is being retried already, and must not pile up.
    under_way = set(Job.objects.unfinished().filter(kind__in=PERIODS).values_list("kind", flat=True))
    for kind, period in PERIODS.items():
        if kind not in under_way:
            enqueue(kind, key=str(int(now // period.total_seconds())))
