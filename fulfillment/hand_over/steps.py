"""Calls to a registrar: commit the intent, call, record the answer. A timeout is unknown, not failed."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from core.outbox import lease
from core.outbox.errors import Later, Outage
from fulfillment.custody.accounts import WrongMode, using
from fulfillment.hand_over.stages import HAND_OVER, updating
from fulfillment.models import Step, Transfer
from fulfillment.registrars.base import Busy, Holding, NotSent, Refused, Registrar, RegistrarError, Unknown
from fulfillment.registrars.failures import Failure
from orders import timeline
from orders.evidence_kinds import Problem, PushReceipt
from orders.lifecycle import changing
from orders.messages import Message
from orders.timeline_kinds import Entry

BUSY_PAUSE, BUSY_PATIENCE = timedelta(minutes=1), timedelta(minutes=15)


@contextmanager
def registrar_of(transfer: Transfer, *, privileged: bool = False) -> Iterator[Registrar]:
    """A failure to get an answer becomes an outage, which the outbox waits out. A refusal passes through."""
    if transfer.account is None:
        raise WrongMode(Failure.NO_ACCOUNT())
    try:
        with using(transfer.account, privileged=privileged) as registrar:
            yield registrar
    except (NotSent, Unknown) as error:
        raise Outage(f"{transfer.account}: {error}") from None
    except Busy:
        # Only time tells a passing refusal from a lasting one.
        with updating(transfer) as current:
            since = current.busy_since = current.busy_since or timezone.now()
        if timezone.now() < since + BUSY_PATIENCE:
            raise Later(timezone.now() + BUSY_PAUSE) from None
        raise


def holding_of(transfer: Transfer) -> Holding | None:
    with registrar_of(transfer) as registrar:
        return registrar.holding(transfer.order.domain_name)


def wait_for_calls_in_flight(transfer: Transfer) -> None:
    """One call at a time, so that a slow unlock cannot land after the lock that was meant to undo it."""
    since = timezone.now() - lease.duration()
    in_flight = Q(outcome=Step.Outcome.PENDING)
    if transfer.stage == Transfer.Stage.WITHDRAWING:
        # We have stopped waiting for its answer, but the registrar may still be working on it.
        in_flight |= Q(outcome=Step.Outcome.UNKNOWN, action=Step.Action.UNLOCK)
    if transfer.steps.filter(in_flight, intended_at__gt=since).exists():
        raise Later(timezone.now() + lease.duration() / 10)


def intend(transfer: Transfer, action: Step.Action) -> Step:
    """Call under the order's lock."""
    wait_for_calls_in_flight(transfer)
    transfer.order.in_hand_over = True
    return Step.objects.create(transfer=transfer, action=action, revision=transfer.revision)


def carry_out(step: Step) -> Step.Outcome:
    """Make the call once. Gives done or refused; any other outcome is recorded, and then raised as a wait."""
    transfer, outcome, detail = step.transfer, Step.Outcome.NOT_DONE, Message()
    try:
        with registrar_of(transfer, privileged=True) as registrar:
            try:
                outcome, detail = Step.Outcome.DONE, _call(registrar, step)
            except (RegistrarError, Outage) as error:
                outcome, detail = _outcome_of(error, step), _problem_of(error)
                if outcome != Step.Outcome.REFUSED:
                    raise
    except Busy:
        outcome = Step.Outcome.REFUSED
    except (Later, Outage):
        _record(step, outcome, detail)
        raise
    _record(step, outcome, detail)
    return outcome


def _outcome_of(error: Exception, step: Step) -> Step.Outcome:
    if isinstance(error, Unknown):
        return Step.Outcome.UNKNOWN
    may_pass = isinstance(error, Busy) and step.action != Step.Action.PUSH
    return Step.Outcome.REFUSED if isinstance(error, Refused) and not may_pass else Step.Outcome.NOT_DONE


def _problem_of(error: Exception) -> Message:
    return error.problem if isinstance(error, RegistrarError) else Problem.ERROR(error=str(error))


def _call(registrar: Registrar, step: Step) -> Message:
    name = step.transfer.order.domain_name
    if step.action == Step.Action.PUSH:
        return PushReceipt.PUSH_REFERENCE(reference=registrar.push(name, step.transfer.recipient))
    registrar.set_locked(name, step.action == Step.Action.LOCK)
    return {}


def _record(step: Step, outcome: Step.Outcome, detail: Message) -> None:
    step.outcome, step.detail = outcome, detail
    with changing(step.transfer.order, HAND_OVER) as order:
        Step.objects.filter(pk=step.pk, outcome=Step.Outcome.PENDING).update(outcome=outcome, detail=detail)
        timeline.record(
            order, HAND_OVER, Entry.REGISTRAR_CALLED, action=step.action, outcome=outcome, detail=detail
        )
