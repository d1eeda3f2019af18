"""Which run is due. Stripe rations reads, so the longer a shop's history, the less often all is read."""

from datetime import datetime, timedelta

from django.utils import timezone

from reconciliation.jobs import EVENTS_EVERY
from reconciliation.models import Run
from reconciliation.sweep.runs import start_sweep

RECENT_EVERY = timedelta(hours=3)
FULL_SWEEP_PAGES_A_DAY = 50
# Stripe keeps events for 30 days. After a longer gap only a full sweep sees what became of old payments.
EVENT_REACH = timedelta(days=25)


def start_due_run() -> None:
    """Each kind includes the lesser ones. One that is stuck does not keep those from running."""
    now, finished = timezone.now(), Run.objects.finished()
    full = finished.full().first()
    full_every = timedelta(days=max(1, full.pages / FULL_SWEEP_PAGES_A_DAY if full else 0))
    due = {
        Run.Kind.FULL: _is_older(full, full_every, now) or _is_older(finished.first(), EVENT_REACH, now),
        Run.Kind.RECENT: _is_older(finished.sweeps().first(), RECENT_EVERY, now),
        Run.Kind.EVENTS: True,
    }
    under_way = set(Run.objects.unfinished().values_list("kind", flat=True))
    if kind := next((kind for kind in due if due[kind] and kind not in under_way), None):
        start_sweep("schedule", kind)


def _is_older(run: Run | None, age: timedelta, now: datetime) -> bool:
    # This is asked once a period, so a run that is nearly due must not wait a whole one more.
    return run is None or now - run.started_at > age - EVENTS_EVERY / 2
