"""A push cannot be undone or safely repeated. One that may have happened is never sent again."""

from datetime import datetime, timedelta

from django.utils import timezone

from fulfillment.hand_over import steps
from fulfillment.hand_over.stages import HAND_OVER, Stage, ask_staff, move, unchanged, updating
from fulfillment.models import Step, Transfer
from fulfillment.release_gate import Gate, at_gate
from orders.cases import close_cases
from orders.mail import Milestone, notify
from orders.reasons import Reason, Resolution
from orders.timeline import Cause

# How long an unknown push is read back before staff are asked.
PATIENCE = timedelta(minutes=15)
READ_BACK_PAUSE = timedelta(minutes=3)
SLOW_READ_BACK = timedelta(hours=1)
LONGEST_PAUSE = timedelta(hours=6)


def send(seen: Transfer) -> datetime | None:
    with at_gate(seen.order, HAND_OVER) as (order, gate):
        if gate is not Gate.OPEN:
            return gate.try_again_at()
        transfer = unchanged(seen, order)
        transfer.exposed_at = timezone.now()
        move(transfer, Stage.PUSHING, recipient=transfer.recipient)
        step = steps.intend(transfer, Step.Action.PUSH)
    steps.carry_out(step)
    return timezone.now()


def follow(seen: Transfer) -> datetime | None:
    """Act on the recorded answer to the push. With no answer, only the name's leaving tells us anything."""
    steps.wait_for_calls_in_flight(seen)
    step = seen.steps.filter(action=Step.Action.PUSH).latest("id")
    if step.outcome in (Step.Outcome.NOT_DONE, Step.Outcome.REFUSED):
        with updating(seen) as transfer:
            transfer.exposed_at = None
            move(transfer, Stage.PREPARING)
            if step.outcome == Step.Outcome.REFUSED:
                ask_staff(transfer, Reason.NAME_UNAVAILABLE, blocking=True, problem=step.detail)
        # Each try passes the gate, which spends Stripe's rationed reads.
        return timezone.now() + min(READ_BACK_PAUSE * seen.steps.count() ** 2, LONGEST_PAUSE)
    if step.outcome == Step.Outcome.DONE or steps.holding_of(seen) is None:
        with updating(seen) as transfer:
            mark_sent(transfer)
        return timezone.now()
    if timezone.now() < step.intended_at + PATIENCE:
        return timezone.now() + READ_BACK_PAUSE
    with updating(seen) as transfer:
        sent_at = step.intended_at.isoformat(timespec="seconds")
        ask_staff(transfer, Reason.PUSH_UNKNOWN, blocking=True, recipient=transfer.recipient, sent_at=sent_at)
    return timezone.now() + SLOW_READ_BACK


def mark_sent(transfer: Transfer, cause: Cause = HAND_OVER) -> None:
    move(transfer, Stage.RELEASED, cause)
    close_cases(Reason.PUSH_UNKNOWN, transfer.order.number, Resolution.NAME_LEFT)
    notify(transfer.order, Milestone.PUSH_SENT, key=str(transfer.revision))


def rule_out(transfer: Transfer) -> None:
    """Staff have made sure that no push is pending. Only this allows another."""
    transfer.steps.filter(action=Step.Action.PUSH).update(outcome=Step.Outcome.RULED_OUT)
    transfer.exposed_at = transfer.clearance_until = None
