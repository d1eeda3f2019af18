"""Unlocking a name for its buyer, and locking it again if that came to nothing. Both are safe to repeat."""

from contextlib import suppress
from datetime import timedelta

from django.utils import timezone

from core.outbox.errors import Later
from fulfillment.custody.accounts import WrongMode
from fulfillment.hand_over import steps
from fulfillment.hand_over.stages import HAND_OVER, unchanged, updating
from fulfillment.models import Step, Transfer
from fulfillment.registrars.base import Holding, Refused
from fulfillment.release_gate import Gate, at_gate, money_is_in_doubt
from orders.evidence_kinds import Problem

Action, Outcome = Step.Action, Step.Outcome

# Registrars' reads lag, and one of them allows five calls for a name in five minutes.
READ_BACK_PAUSE = timedelta(minutes=2)
MAX_UNLOCKS = 10


def unlock(seen: Transfer) -> None:
    """For a name whose code only the shop can give out. Raises `Later` until reads show it unlocked."""
    with updating(seen) as transfer:
        if money_is_in_doubt(transfer.order):
            raise Later(timezone.now())
        step = _intend_unlock(transfer)
    _carry_out(step)


def unlock_at_gate(seen: Transfer, holding: Holding) -> bool:
    """The same before a push, or before staff fetch the code. False if the gate is shut."""
    last = _last_change(seen)
    if holding.locked is False and not is_locked_again(seen):
        return True
    if holding.locked is None and last and (last.action, last.outcome) == (Action.UNLOCK, Outcome.DONE):
        return True
    with at_gate(seen.order, HAND_OVER) as (order, gate):
        step = _intend_unlock(unchanged(seen, order)) if gate is Gate.OPEN else None
    if again := gate.try_again_at():
        raise Later(again)
    if step:
        _carry_out(step)
    return step is not None


def is_locked_again(transfer: Transfer) -> bool:
    """Whether our last word to the registrar was a lock. A read can be older than that."""
    last = _last_change(transfer)
    return last is not None and last.action == Action.LOCK


def _last_change(transfer: Transfer) -> Step | None:
    changes = transfer.steps.filter(action__in=[Action.LOCK, Action.UNLOCK])
    return changes.exclude(outcome__in=[Outcome.NOT_DONE, Outcome.REFUSED]).last()


def _intend_unlock(transfer: Transfer) -> Step:
    if transfer.steps.filter(revision=transfer.revision, outcome=Outcome.DONE).count() >= MAX_UNLOCKS:
        raise Refused(Problem.STAYS_LOCKED())
    return steps.intend(transfer, Action.UNLOCK)


def _carry_out(unlock: Step) -> None:
    if steps.carry_out(unlock) == Outcome.REFUSED:
        raise Refused(unlock.detail)
    read_back = steps.holding_of(unlock.transfer)
    if read_back is None or read_back.locked:
        raise Later(timezone.now() + READ_BACK_PAUSE)


def undo(seen: Transfer) -> None:
    """Staff may take days, and a name that we unlocked for nothing should not wait for them unlocked."""
    tried = seen.steps.exclude(outcome=Outcome.NOT_DONE)
    # A push that was refused has moved the transfer on since its unlock.
    if not (seen.way == Transfer.Way.PUSH and seen.account and seen.exposed_at is None):
        tried = tried.filter(revision=seen.revision)
    last_unlock = tried.filter(action=Action.UNLOCK).exclude(outcome=Outcome.REFUSED).last()
    locks = tried.filter(action=Action.LOCK, outcome__in=[Outcome.DONE, Outcome.REFUSED])
    if last_unlock and not locks.filter(pk__gt=last_unlock.pk).exists():
        with suppress(WrongMode):
            lock(seen)


def lock(seen: Transfer) -> None:
    with updating(seen) as transfer:
        step = steps.intend(transfer, Action.LOCK)
    steps.carry_out(step)
