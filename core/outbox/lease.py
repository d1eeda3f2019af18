"""Claiming a job, and keeping a worker that has lost its claim from writing."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import timedelta
from uuid import uuid4

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from core import sql
from core.outbox.errors import LeaseLost
from core.outbox.models import Job

_running: ContextVar[Job | None] = ContextVar("running_job", default=None)

# Time in which no worker came for a job is not time spent failing.
_CLAIM = """
    UPDATE outbox_job
    SET lease = %s, due_at = %s, attempts = attempts + 1, failing_since = failing_since + (%s - due_at)
    WHERE id = (
        SELECT id FROM outbox_job WHERE queue = %s AND finished_at IS NULL AND due_at <= %s
        ORDER BY due_at LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED
    ) RETURNING *
"""
_STILL_OURS = "SELECT 1 FROM outbox_job WHERE id = %s AND lease = %s FOR NO KEY UPDATE"


def duration() -> timedelta:
    return timedelta(seconds=settings.JOB_LEASE_SECONDS)


def claim(queue: str) -> Job | None:
    now = timezone.now()
    return sql.first(Job, _CLAIM, uuid4(), now + duration(), now, queue, now)


@contextmanager
def holding(job: Job) -> Iterator[None]:
    token = _running.set(job)
    try:
        yield
    finally:
        _running.reset(token)


@contextmanager
def fenced() -> Iterator[None]:
    """A transaction. Inside a job it starts only while the lease holds, and keeps others off the job."""
    with transaction.atomic():
        job = _running.get()
        if job and not sql.rows(_STILL_OURS, job.pk, job.lease):
            raise LeaseLost
        yield


def renew() -> None:
    """Extend the running job's lease. Long jobs call this between steps."""
    job = _running.get()
    if job and not Job.objects.filter(pk=job.pk, lease=job.lease).update(due_at=timezone.now() + duration()):
        raise LeaseLost
