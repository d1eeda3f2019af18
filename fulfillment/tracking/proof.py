"""A transfer is complete only on recorded proof."""

from contextlib import suppress
from dataclasses import asdict
from datetime import timedelta

from django.utils import timezone

from catalog.models import Domain, StatusReason
from catalog.status import change_status
from core.outbox.lease import fenced
from fulfillment.custody.accounts import KeyRefused
from fulfillment.hand_over import steps
from fulfillment.hand_over.stages import (
    HAND_OVER,
    Stage,
    ask_staff,
    close_transfer_cases,
    move,
    updating,
    withhold_name_of,
)
from fulfillment.jobs import EraseCode
from fulfillment.models import Step, Transfer
from fulfillment.tracking import rdap
from fulfillment.tracking.rdap import Move, Registration
from orders import timeline
from orders.cases import close_all
from orders.evidence_kinds import Problem
from orders.mail import Milestone, notify
from orders.models import Order
from orders.reasons import Reason, Resolution
from orders.timeline import Cause
from orders.timeline_kinds import Entry
from payments.recording import facts_and_cases
from payments.refunds import send_waiting_refunds

Proof = Transfer.Proof

CODE_LIFETIME = timedelta(days=14)
# How long a record that is out of reach holds up somebody's word: staff's that a name is safe, on which
# money goes back, and the buyer's that it has arrived, which may be a slip of the finger.
PATIENCE, CLAIM_PATIENCE = timedelta(days=1), timedelta(hours=1)
_ASTRAY = {
    Move.ELSEWHERE: Problem.WENT_ELSEWHERE(),
    Move.DROPPED: Problem.DROPPED(),
}


def seek(seen: Transfer) -> Transfer:
    """Look at the registry, and at the registrar where only it can tell, and record what they show."""
    try:
        registration = rdap.ask(seen.order.domain_name)
        registry_is_silent = registration is None and seen.snapshot is not None
    except rdap.Unanswered:
        registration, registry_is_silent = None, True
    shown = _move_to(registration, seen) if registration else Move.UNCLEAR
    detail = {"before": seen.snapshot, "now": registration and asdict(registration)}
    push = seen.steps.filter(action=Step.Action.PUSH).last() if seen.account else None
    registry_denies = registration is not None and _denies_arrival(registration, shown, seen)
    only_a_claim = seen.claimed_at and (
        seen.way == Transfer.Way.PUSH or (shown in (Move.UNCLEAR, Move.NOT_MOVED) and not registry_denies)
    )
    asks_registrar = seen.account and (push or only_a_claim)
    still_ours = _is_still_ours(seen) if asks_registrar else None

    # Only the registry would show that the name left for another registrar instead.
    registry_may_differ = registry_is_silent and seen.snapshot is not None

    with updating(seen) as transfer:
        by_code = transfer.way == Transfer.Way.CODE
        if registration:
            transfer.move_pending = by_code and shown == Move.PENDING
        unanswered = registry_is_silent or (asks_registrar and still_ours is None)
        transfer.unanswered_since = (transfer.unanswered_since or timezone.now()) if unanswered else None
        can_go_by_claim = still_ours is False or not unanswered
        if shown != Move.UNCLEAR:
            _tell_those_recalling(transfer, shown)
        if shown in _ASTRAY:
            if transfer.stage != Stage.WITHDRAWING:
                ask_staff(transfer, Reason.WRONG_DESTINATION, blocking=True, problem=_ASTRAY[shown], **detail)
            withhold_name_of(transfer)
        elif transfer.order.domain.status == Domain.Status.SOLD:
            pass  # The other buyer's move would look the same, so only staff can say who has the name.
        elif by_code and shown == Move.DELIVERED:
            complete(transfer, Proof.RDAP, detail)
        elif push and push.outcome == Step.Outcome.DONE and still_ours is False and not registry_may_differ:
            # Leaving the account proves nothing by itself: it must follow a push that the registrar took.
            complete(transfer, Proof.REGISTRAR, {"push": push.detail, "recipient": transfer.recipient})
        elif seen.claimed_at and (still_ours or registry_denies):
            transfer.claimed_at, transfer.claim_doubted_at = None, timezone.now()
            timeline.record(transfer.order, HAND_OVER, Entry.ARRIVAL_DOUBTED)
        elif seen.claimed_at and (can_go_by_claim or timezone.now() >= seen.claimed_at + CLAIM_PATIENCE):
            complete(transfer, Proof.BUYER, {"confirmed_at": seen.claimed_at.isoformat(), **detail})
    return transfer


def _denies_arrival(now: Registration, shown: Move, transfer: Transfer) -> bool:
    has_stayed = shown == Move.NOT_MOVED and rdap.would_show_arrival(now, transfer.destination)
    return transfer.way == Transfer.Way.CODE and (has_stayed or shown == Move.PENDING)


def awaits_an_answer(transfer: Transfer) -> bool:
    """Somebody's word takes the place of a record only once that has been out of reach for long."""
    return transfer.unanswered_since is not None and timezone.now() < transfer.unanswered_since + PATIENCE


def has_left(seen: Transfer) -> bool:
    """Whether the name is known to be with somebody else, whoever that is."""
    if seen.account:
        return _is_still_ours(seen) is False
    with suppress(rdap.Unanswered):
        if seen.snapshot and (now := rdap.ask(seen.order.domain_name)):
            return _changed_registrar(Registration(**seen.snapshot), now)
    return False


def _changed_registrar(before: Registration, now: Registration) -> bool:
    return (before.registrar_id, before.registrar_name) != (now.registrar_id, now.registrar_name)


def _is_still_ours(transfer: Transfer) -> bool | None:
    try:
        holding = steps.holding_of(transfer)
    except KeyRefused:
        return None
    return None if holding and holding.movable is None else holding is not None


def _tell_those_recalling(transfer: Transfer, shown: Move) -> None:
    if recall := transfer.order.cases.open().filter(reason=Reason.RECALL).first():
        news = Problem.TRANSFER_PENDING() if shown == Move.PENDING else _ASTRAY.get(shown)
        evidence = {"task": recall.evidence["task"], **({"problem": news} if news else {})}
        ask_staff(transfer, Reason.RECALL, blocking=True, **evidence)


def _move_to(now: Registration, transfer: Transfer) -> Move:
    if transfer.snapshot is None:
        return rdap.without_snapshot(now, transfer.holder)
    before = Registration(**transfer.snapshot)
    shown = rdap.compare(before, now, transfer.destination)
    # A push stays within one registrar, so even a move to one that we cannot name is the wrong move.
    if transfer.way == Transfer.Way.PUSH and shown == Move.UNCLEAR and _changed_registrar(before, now):
        return Move.ELSEWHERE
    return shown


def complete(transfer: Transfer, proof: Transfer.Proof, detail: object, cause: Cause = HAND_OVER) -> None:
    """Call under the order's lock."""
    order, now = transfer.order, timezone.now()
    transfer.proof, transfer.proof_detail, transfer.move_pending = proof, detail, False
    move(transfer, Stage.COMPLETE, cause, proof=proof, detail=detail)
    order.fulfilled_at, order.in_hand_over = now, False
    _mark_sold(order)
    close_transfer_cases(order, Resolution.TRANSFER_COMPLETE)
    moot = [Reason.RECALL, Reason.RESTORED, Reason.RELEASE_APPROVAL, Reason.NAME_GONE]
    close_all(order.cases.filter(reason__in=moot), Resolution.TRANSFER_COMPLETE)
    if order.money_returned or order.closed_as or not order.paid_at:
        order.closed_as = ""
        ask_staff(transfer, Reason.NAME_UNPAID)
    facts_and_cases.update(order)
    send_waiting_refunds(order, key="complete")
    notify(order, Milestone.COMPLETE, key="proof")
    EraseCode(order.pk).enqueue(order.number, due_at=now + CODE_LIFETIME)


def _mark_sold(order: Order) -> None:
    name = Domain.objects.filter(pk=order.domain_id)
    change_status(
        name, StatusReason.SOLD_HERE if order.livemode else StatusReason.SOLD_IN_TEST, f"order {order}"
    )
    name.update(status_note=f"Order {order}" if order.livemode else f"Sold in test mode, by order {order}")


def erase_code(order_id: int) -> None:
    with fenced():
        Transfer.objects.filter(order_id=order_id).update(encrypted_code="")
