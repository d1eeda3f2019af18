"""Taking a hand-over back when the money falls into doubt. The name stays held until it is safe again."""

from datetime import datetime

from django.utils import timezone

from fulfillment.custody.accounts import KeyRefused, WrongMode
from fulfillment.hand_over import steps
from fulfillment.hand_over.plan import is_automatic, is_shared
from fulfillment.hand_over.preparing import ask_for_destination
from fulfillment.hand_over.stages import (
    HAND_OVER,
    Stage,
    ask_staff,
    close_transfer_cases,
    move,
    unchanged,
    updating,
    withhold_name_of,
)
from fulfillment.hand_over.unlocking import READ_BACK_PAUSE
from fulfillment.models import Step, Transfer
from fulfillment.registrars.base import Refused
from fulfillment.release_gate import Gate, at_gate, money_is_in_doubt
from orders.evidence_kinds import Problem, RecallTask
from orders.mail import Milestone, notify
from orders.messages import Message
from orders.reasons import Reason, Resolution
from orders.timeline import Cause
from payments.refunds import send_waiting_refunds

MAX_LOCKS = 10


def begin(seen: Transfer) -> Transfer:
    with updating(seen) as transfer:
        order = transfer.order
        if not money_is_in_doubt(order):
            return transfer
        buyer_was_told = transfer.stage == Stage.READY or transfer.exposed_at is not None
        if transfer.exposed_at and transfer.encrypted_code:
            transfer.recalled_code = transfer.encrypted_code
        transfer.encrypted_code, transfer.claimed_at, transfer.clearance_until = "", None, None
        move(transfer, Stage.WITHDRAWING)
        close_transfer_cases(order, Resolution.WITHDRAWN)
        if transfer.exposed_at and transfer.way == Transfer.Way.PUSH:
            _recall(transfer, RecallTask.CANCEL_PUSH())
        elif transfer.exposed_at:
            _recall(transfer, RecallTask.CHANGE_CODE())
        elif order.in_hand_over and not _shop_has_the_lock(transfer):
            _recall(transfer, RecallTask.LOCK_AGAIN())
        if buyer_was_told:
            notify(order, Milestone.WITHDRAWN, key=str(transfer.revision))
    return transfer


def secure(seen: Transfer) -> datetime | None:
    """Lock the name again. Gives a time if that is not certain yet."""
    try:
        if _must_lock(seen) and not _lock(seen):
            return timezone.now() + READ_BACK_PAUSE
    except KeyRefused as refusal:
        _leave_lock_to_staff(seen, Problem.KEY_REFUSED())
        return refusal.at
    except (Refused, WrongMode) as refusal:
        _leave_lock_to_staff(seen, refusal.problem)
    with updating(seen) as transfer:
        if not _is_recalled(transfer):
            steps.wait_for_calls_in_flight(transfer)
            finish(transfer)
    return None


def finish(transfer: Transfer, cause: Cause = HAND_OVER) -> None:
    transfer.order.in_hand_over, transfer.move_pending, transfer.unanswered_since = False, False, None
    move(transfer, Stage.WITHDRAWN, cause)
    send_waiting_refunds(transfer.order, key=f"withdrawn:{transfer.revision}")


def restart(seen: Transfer) -> datetime | None:
    """Begin again once the doubt is settled."""
    if money_is_in_doubt(seen.order) or seen.order.cases.blocking().exists():
        return None
    with at_gate(seen.order, HAND_OVER) as (order, gate):
        if gate is not Gate.OPEN:
            return gate.try_again_at()
        transfer = unchanged(seen, order)
        transfer.snapshot = None
        has_address = transfer.destination and (transfer.recipient or transfer.way == Transfer.Way.CODE)
        if has_address:
            move(transfer, Stage.PREPARING)
        else:
            ask_for_destination(transfer)
    return timezone.now()


def _shop_has_the_lock(transfer: Transfer) -> bool:
    return is_automatic(transfer.account, transfer.way) or is_shared(transfer.account, transfer.way)


def _must_lock(transfer: Transfer) -> bool:
    by_code = transfer.way == Transfer.Way.CODE and _shop_has_the_lock(transfer)
    unlocked_here = transfer.account is not None and transfer.steps.filter(action=Step.Action.UNLOCK).exists()
    return transfer.order.in_hand_over and (by_code or unlocked_here)


def _lock(seen: Transfer) -> bool:
    """A read can be older than our unlock, so "locked" is believed only after a lock that was accepted."""
    answered = seen.steps.filter(
        revision=seen.revision, outcome__in=[Step.Outcome.DONE, Step.Outcome.REFUSED]
    )
    if refused := answered.filter(outcome=Step.Outcome.REFUSED).first():
        raise Refused(refused.detail)
    if answered.exists() and _reads_as_safe(seen):
        return True
    if answered.count() >= MAX_LOCKS:
        raise Refused(Problem.STAYS_UNLOCKED())
    with updating(seen) as transfer:
        step = steps.intend(transfer, Step.Action.LOCK)
    if steps.carry_out(step) == Step.Outcome.REFUSED:
        raise Refused(step.detail)
    return _reads_as_safe(seen)


def _reads_as_safe(seen: Transfer) -> bool:
    holding = steps.holding_of(seen)
    if holding is None:
        with updating(seen) as transfer:
            withhold_name_of(transfer)
    return holding is None or holding.locked is not False


def _leave_lock_to_staff(seen: Transfer, problem: Message) -> None:
    with updating(seen) as transfer:
        if not _is_recalled(transfer):
            _recall(transfer, RecallTask.LOCK_FAILED(problem=problem))


def _recall(transfer: Transfer, task: Message) -> None:
    ask_staff(transfer, Reason.RECALL, blocking=True, task=task)


def _is_recalled(transfer: Transfer) -> bool:
    return transfer.order.cases.open().filter(reason=Reason.RECALL).exists()
