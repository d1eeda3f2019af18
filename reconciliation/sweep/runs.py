"""Starting a run and taking it forward. A run's place is stored after each step, so anybody can go on."""

from datetime import datetime, timedelta

import structlog
from django.db import transaction
from django.db.models import F, Min
from django.utils import timezone

from core.outbox.lease import fenced
from orders.models import Order
from payments.stripe import gateway
from reconciliation.jobs import ContinueRun
from reconciliation.models import Run
from reconciliation.sweep.stages import STAGES, Step

log = structlog.get_logger(__name__)

# Each run reads back into the last one's time: clocks differ, and an event or a fee can appear late.
EVENT_OVERLAP, OBJECT_OVERLAP = timedelta(hours=1), timedelta(days=2)
WAIT_AFTER_OUTAGE = timedelta(minutes=2)


@transaction.atomic
def start_sweep(started_by: str, kind: Run.Kind = Run.Kind.FULL, due_at: datetime | None = None) -> Run:
    """Give a new run that a worker will carry out, or the unfinished one of this kind."""
    run, _ = Run.objects.get_or_create(
        kind=kind,
        finished_at=None,
        defaults={"started_by": started_by, "stage": STAGES[kind][0].name, **_windows(kind)},
    )
    ContinueRun(run.pk).enqueue(str(run.pk), due_at)
    return run


@transaction.atomic
def sweep_now(started_by: str) -> Run:
    """For somebody who is watching: a run that an outage stopped starts again at once, as theirs."""
    run = start_sweep(started_by)
    if (
        Run.objects.filter(pk=run.pk)
        .exclude(error="")
        .update(error="", started_by=started_by, started_at=timezone.now(), read=0, pages=0)
    ):
        rewind(run)
        ContinueRun(run.pk).enqueue(f"{run.pk}:{run.revision}")
    return run


def _windows(kind: Run.Kind) -> dict[str, datetime | None]:
    started = Run.objects.finished().values_list("started_at", flat=True)
    last_run = started.first() or Order.objects.aggregate(first=Min("created_at"))["first"] or timezone.now()
    last_sweep = started.exclude(kind=Run.Kind.EVENTS).first() or last_run
    return {
        "events_since": last_run - EVENT_OVERLAP,
        "objects_since": last_sweep - OBJECT_OVERLAP if kind == Run.Kind.RECENT else None,
    }


def rewind(run: Run) -> None:
    Run.objects.unfinished().filter(pk=run.pk).update(
        stage=STAGES[run.kind][0].name, cursor="", cursor_created=None, revision=F("revision") + 1
    )
    run.refresh_from_db()


def continue_run(run_id: int) -> datetime | None:
    """One step for each claim, so that a long run holds neither its lease nor its queue."""
    run = Run.objects.get(pk=run_id)
    try:
        advance(run)
    except gateway.StripeUnavailable:
        return timezone.now() + WAIT_AFTER_OUTAGE
    return None if run.finished_at else timezone.now()


def advance(run: Run) -> None:
    """Take one step, and bring `run` up to date. A failure is stored on the run and then raised."""
    if run.finished_at:
        return
    stages = STAGES[run.kind]
    place = [stage.name for stage in stages].index(Run.Stage(run.stage))
    try:
        step = stages[place].step(run)
    except Exception as error:
        from_stripe = isinstance(error, gateway.StripeUnavailable | gateway.StripeRefused)
        run.error = str(error) if from_stripe else type(error).__name__
        log.warning("reconciliation interrupted", run=run.pk, stage=run.stage, error=run.error)
        Run.objects.filter(pk=run.pk, revision=run.revision).update(error=run.error)
        raise
    following = stages[place if step.cursor else place + 1 :]
    _record(run, step, following[0].name if following else "")
    run.refresh_from_db()


def _record(run: Run, step: Step, next_stage: str) -> None:
    with fenced():
        was_ours = Run.objects.filter(pk=run.pk, revision=run.revision).update(
            revision=run.revision + 1,
            stage=next_stage,
            cursor=step.cursor,
            cursor_created=step.cursor_created,
            pages=run.pages + step.pages,
            read=run.read + step.read,
            error="",
            finished_at=None if next_stage else timezone.now(),
        )
        if was_ours and not next_stage:
            run.sightings.all().delete()
            log.info("reconciliation finished", run=run.pk, repaired=run.repaired, flagged=run.flagged)
