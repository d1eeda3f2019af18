"""Running jobs: each ends finished, rescheduled, or given up and reported."""

import time
from datetime import datetime, timedelta

import structlog
from celery import shared_task
from django.db import InterfaceError, OperationalError, close_old_connections
from django.utils import timezone

from core import locks, sql
from core.outbox import broker, lease
from core.outbox.errors import Hopeless, Later, LeaseLost, Outage
from core.outbox.job_types import HANDLERS, Handler, JobType
from core.outbox.jobs import ReportFailure
from core.outbox.models import Job
from core.outbox.queues import Queue

log = structlog.get_logger(__name__)

MAX_ATTEMPTS = 10
OUTAGE_PATIENCE = timedelta(days=3)
SHORTEST_WAIT, LONGEST_WAIT = timedelta(seconds=2), timedelta(minutes=15)
# A task hands its worker back this often, so that shutting down never waits for a backlog.
SHIFT_SECONDS = 2


def handle(job_type: type[JobType], handler: Handler) -> None:
    """Name the function that does these jobs, and make the Celery task that wakes a worker for them.

    The function runs at least once. It asks to run again by returning a time or raising `Later`.
    """

    def wake_up() -> None:
        broker.woken(job_type.queue)
        shift_ends = time.monotonic() + SHIFT_SECONDS
        while run_next(job_type.queue):
            if time.monotonic() > shift_ends:
                broker.wake(job_type.queue, job_type.kind)
                return

    HANDLERS[job_type.kind] = handler
    shared_task(name=job_type.kind, ignore_result=True)(wake_up)


def run_next(queue: Queue) -> bool:
    """Run the queue's oldest due job, and say whether there was one."""
    job = lease.claim(queue)
    if job is None:
        return False
    with structlog.contextvars.bound_contextvars(job=job.key, order_id=job.order_id), lease.holding(job):
        try:
            _run(job)
        except LeaseLost:
            log.warning("lease lost")
    return True


def _run(job: Job) -> None:
    if job.attempts > MAX_ATTEMPTS:
        _give_up(job, job.last_error or "The worker died each time that it ran this job.")
        return
    subject = {} if job.order_id is None else {"order_id": job.order_id}
    try:
        again = HANDLERS[job.kind](**subject, **job.args)
    except Later as later:
        _reschedule(job, later.at)
    except LeaseLost:
        raise
    except Hopeless as refusal:
        _give_up(job, str(refusal))
    except (Outage, OperationalError, InterfaceError) as outage:
        log.warning("job postponed by an outage", error=str(outage))
        close_old_connections()
        _retry(job, str(outage), attempts=0)
    except Exception as error:
        log.exception("job failed")
        _retry(job, type(error).__name__, attempts=job.attempts)
    else:
        if isinstance(again, datetime):
            _reschedule(job, again)
        else:
            _finish(job)


def _finish(job: Job) -> None:
    finish = "UPDATE outbox_job SET finished_at = %s, lease = NULL WHERE id = %s AND lease = %s"
    sql.run(finish, timezone.now(), job.pk, job.lease)


def _reschedule(job: Job, at: datetime) -> None:
    """Wait, and take over from waiting jobs that would do the same, so that an order is polled by one row."""
    with lease.fenced():
        if job.order_id is not None:
            same = Job.objects.unfinished().filter(
                order_id=job.order_id, kind=job.kind, args=job.args, lease=None
            )
            for twin in locks.unless_locked(same):
                at = min(at, twin.due_at)
                Job.objects.filter(pk=twin.pk).update(finished_at=timezone.now())
        Job.objects.filter(pk=job.pk).update(
            due_at=at, lease=None, attempts=0, failing_since=None, last_error=""
        )


def _retry(job: Job, error: str, attempts: int) -> None:
    now = timezone.now()
    since = job.failing_since or now
    if now - since > OUTAGE_PATIENCE:
        _give_up(job, error)
        return
    # Waiting as long again as it has been failing doubles the wait each time.
    wait = min(max(now - since, SHORTEST_WAIT), LONGEST_WAIT)
    Job.objects.filter(pk=job.pk, lease=job.lease).update(
        due_at=now + wait, lease=None, attempts=attempts, failing_since=since, last_error=error
    )


def _give_up(job: Job, error: str) -> None:
    log.error("job given up", error=error)
    with lease.fenced():
        Job.objects.filter(pk=job.pk).update(
            finished_at=timezone.now(), lease=None, given_up=True, last_error=error
        )
        if job.kind != ReportFailure.kind:
            ReportFailure(job.pk, job.order_id).enqueue(str(job.lease))


def drop(job_id: int) -> None:
    Job.objects.filter(pk=job_id).update(given_up=False)


def revive(job_id: int) -> None:
    """Give a job that was given up a fresh start."""
    Job.objects.filter(pk=job_id, given_up=True).update(
        finished_at=None, given_up=False, attempts=0, failing_since=None, due_at=timezone.now()
    )
