"""Periodic work. Beat only ticks: each period's work is an outbox job, so it is done once, and survives."""

from django.utils import timezone

from core.outbox.job_types import periodic
from core.outbox.models import Job


def tick() -> None:
    now, periods = timezone.now().timestamp(), periodic()
    # Work that is failing is being retried already, and must not pile up.
    unfinished = Job.objects.unfinished().filter(kind__in=[job_type.kind for job_type in periods])
    under_way = set(unfinished.values_list("kind", flat=True))
    for job_type, period in periods.items():
        if job_type.kind not in under_way:
            job_type().enqueue(str(int(now // period.total_seconds())))
