"""What staff can do in a hand-over. Nothing here gets a name to a buyer except through the release gate."""

import secrets
from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from catalog.models import Domain, RegistrarAccount
from fulfillment.actions.buyer import in_stage, refuse_if_locked, refusing_if_unreachable, set_destination
from fulfillment.custody.accounts import refuses_our_key
from fulfillment.hand_over import preparing, push, recalled_codes, unlocking, withdrawal
from fulfillment.hand_over.plan import canonical, holder_of, is_shared, way_between
from fulfillment.hand_over.stages import Stage, move, transfer_of
from fulfillment.hand_over.workflow import start_transfer
from fulfillment.models import Step, Transfer
from fulfillment.registrars.base import AuthCode
from fulfillment.release_gate import Gate, at_gate, is_paused
from fulfillment.tracking import proof
from orders import timeline
from orders.cases import close_cases
from orders.errors import Refusal
from orders.evidence_kinds import PushReceipt
from orders.lifecycle import resume
from orders.mail import Milestone, notify
from orders.reasons import Reason, Resolution
from orders.resolution import (
    Decision,
    Matter,
    Unfit,
    case_for,
    deciding,
    order_of,
    require,
    resolving_for_order,
)
from orders.timeline import Cause
from orders.timeline_kinds import Entry
from payments.decisions import require_no_refund, reread
from payments.recording import facts_and_cases

CLEARANCE = timedelta(hours=1)
Way = Transfer.Way

_BEFORE_THE_END = (Stage.DESTINATION, Stage.PREPARING, Stage.READY, Stage.RELEASED)


def _transfer_in(about: Matter, *stages: Transfer.Stage, way: str = "") -> Transfer:
    transfer: Transfer | None = getattr(about.order, "transfer", None)
    if transfer is None or transfer.stage not in stages or way not in ("", transfer.way):
        raise Unfit
    return transfer


def is_cleared_to_push(transfer: Transfer) -> bool:
    return transfer.clearance_until is not None and transfer.clearance_until > timezone.now()


def may_supply_code(about: Matter) -> None:
    case_for(about, Reason.MANUAL_TRANSFER)
    transfer = _transfer_in(about, Stage.PREPARING, way=Way.CODE)
    if is_shared(transfer.account, transfer.way) and unlocking.is_locked_again(transfer):
        raise Refusal("The shop has locked the name again. It unlocks it as soon as the order can go on.")


def supply_code(decision: Decision, code: str) -> None:
    """The buyer passes the gate to see it. A test card never buys a real name, so test mode swaps it."""
    with resolving_for_order(decision, may_supply_code, Resolution.CODE_SUPPLIED) as order:
        transfer, code = in_stage(order, Stage.PREPARING), code.strip()
        require(code, "Enter the code.")
        with refusing_if_unreachable():
            is_old = recalled_codes.is_among(code, recalled_codes.of_earlier_buyers(transfer))
        require(not is_old, "An earlier buyer has seen this code. Change it at the registrar first.")
        value = code if settings.LIVE else f"TEST-{secrets.token_hex(6)}"
        preparing.store_code(transfer, AuthCode(value), decision.cause)


def may_clear_push(about: Matter) -> None:
    case_for(about, Reason.MANUAL_TRANSFER)
    transfer = _transfer_in(about, Stage.PREPARING, way=Way.PUSH)
    require(not is_cleared_to_push(transfer), "Somebody is already cleared. The timeline says who.")
    require(not is_paused(), "Releases are paused, so do not push. Resume them on the home page first.")
    is_stopped = any(case.is_open and case.blocking for case in order_of(about).cases.all())
    require(not is_stopped, "Another case stops this order, so do not push.")


def clear_push(decision: Decision) -> None:
    """Pass the gate, so that staff may push by hand within the hour. From here a push is assumed possible."""
    decision.check(may_clear_push)
    with refusing_if_unreachable():
        preparing.look_before_release(in_stage(decision.order, Stage.PREPARING))
    with at_gate(decision.order, decision.cause) as (order, gate):
        if gate is Gate.OPEN:
            decision.check(may_clear_push)
            transfer, now = in_stage(order, Stage.PREPARING), timezone.now()
            transfer.exposed_at, transfer.clearance_until = transfer.exposed_at or now, now + CLEARANCE
            transfer.save()
            order.in_hand_over = True
            timeline.record(order, decision.cause, Entry.CLEARED_TO_PUSH, recipient=transfer.recipient)
            return
    why = {
        Gate.PAUSED: "Releases are paused.",
        Gate.STALE: "Stripe answered too slowly. Try again.",
        Gate.UNSURE: "A marketplace that may have sold the name does not answer. See its case.",
        Gate.SHUT: "The order's cases or its refund say why.",
    }
    raise Refusal(f"The name may not be released yet, so do not push. {why[gate]}")


def may_confirm_push(about: Matter) -> None:
    if case_for(about, Reason.MANUAL_TRANSFER, Reason.PUSH_UNKNOWN).reason == Reason.PUSH_UNKNOWN:
        _transfer_in(about, Stage.PUSHING)
    else:
        transfer = _transfer_in(about, Stage.PREPARING, way=Way.PUSH)
        require(is_cleared_to_push(transfer), "There is no clearance, or it has lapsed. Get clearance first.")


def confirm_push(decision: Decision) -> None:
    """Record that the push was sent: by hand, or by us with its reply lost."""
    with resolving_for_order(decision, may_confirm_push, Resolution.PUSH_SENT) as order:
        transfer = in_stage(order, Stage.PREPARING, Stage.PUSHING)
        unanswered = [Step.Outcome.PENDING, Step.Outcome.UNKNOWN]
        transfer.steps.filter(action=Step.Action.PUSH, outcome__in=unanswered).update(
            outcome=Step.Outcome.DONE, detail=PushReceipt.PUSH_CONFIRMED(staff=decision.staff.get_username())
        )
        push.mark_sent(transfer, decision.cause)


def may_confirm_no_push(about: Matter) -> None:
    case = case_for(about, Reason.PUSH_UNKNOWN, Reason.TRANSFER_PROBLEM, Reason.MANUAL_TRANSFER)
    stages = [Stage.PUSHING] if case.reason == Reason.PUSH_UNKNOWN else [Stage.PREPARING, Stage.RELEASED]
    require(_transfer_in(about, *stages, way=Way.PUSH).exposed_at)


def confirm_no_push(decision: Decision) -> None:
    """Staff are sure that no push is pending. A lost one is sent again; otherwise the buyer is asked."""
    with resolving_for_order(decision, may_confirm_no_push, Resolution.NO_PUSH_PENDING) as order:
        transfer = in_stage(order, Stage.PUSHING, Stage.PREPARING, Stage.RELEASED)
        push.rule_out(transfer)
        if transfer.stage == Stage.PUSHING:
            move(transfer, Stage.PREPARING, decision.cause)
        else:
            close_cases(Reason.MANUAL_TRANSFER, order.number, Resolution.BUYER_ASKED_AGAIN)
            preparing.ask_for_destination(transfer, decision.cause)


def may_confirm_recall(about: Matter) -> None:
    case_for(about, Reason.RECALL)
    transfer = _transfer_in(about, Stage.WITHDRAWING)
    if transfer.way == Way.CODE and proof.awaits_an_answer(transfer):
        raise Refusal(
            "The registry does not answer, so a transfer may be pending. "
            "After a day without an answer, your word is enough."
        )
    if transfer.move_pending and not transfer.unanswered_since:
        raise Refusal(
            "The registry shows a pending transfer. Reject it at the registrar first. "
            "The shop looks again within the hour."
        )


def confirm_recall(decision: Decision) -> None:
    """The name is locked, its code is changed, and no transfer or push is pending. The shop looks too."""
    decision.check(may_confirm_recall)
    seen, has_left, has_same_code = in_stage(decision.order, Stage.WITHDRAWING), False, False
    if seen.exposed_at:
        with refusing_if_unreachable():
            proof.seek(seen)
            has_left = proof.has_left(seen)
            has_same_code = recalled_codes.registrar_still_has(seen, [seen.recalled_code])
    with resolving_for_order(decision, may_confirm_recall, Resolution.NAME_SAFE) as order:
        if has_left and order.domain.status != Domain.Status.SOLD:
            raise Refusal(
                "The name has left. If the buyer has it, confirm the transfer complete. "
                "If somebody else has it, first mark it as sold elsewhere."
            )
        require(not has_same_code, "The registrar still has the code that the buyer saw. Change it first.")
        transfer = in_stage(order, Stage.WITHDRAWING)
        push.rule_out(transfer)
        withdrawal.finish(transfer, decision.cause)


def may_issue_new_code(about: Matter) -> None:
    case_for(about, Reason.TRANSFER_PROBLEM, Reason.SECRETS_UNREADABLE)
    _transfer_in(about, Stage.READY, Stage.RELEASED, way=Way.CODE)


def issue_new_code(decision: Decision) -> None:
    """Stop showing the stored code. The registrar's current one is read, or staff are asked for it."""
    reread(decision)
    with resolving_for_order(decision, may_issue_new_code, Resolution.NEW_CODE) as order:
        move(in_stage(order, Stage.READY, Stage.RELEASED), Stage.PREPARING, decision.cause)


def may_correct_destination(about: Matter) -> None:
    case_for(
        about, Reason.TRANSFER_PROBLEM, Reason.WRONG_DESTINATION, Reason.NAME_UNAVAILABLE, Reason.BUYER_SILENT
    )
    transfer = _transfer_in(about, *_BEFORE_THE_END)
    require(transfer.exposed_at is None or transfer.way == Way.CODE, "The name was already released by push.")
    require_no_refund(about)


def correct_destination(decision: Decision, registrar: str, recipient: str = "") -> None:
    with resolving_for_order(decision, may_correct_destination, Resolution.DESTINATION_CORRECTED) as order:
        transfer = in_stage(order, *_BEFORE_THE_END)
        if transfer.exposed_at is None:
            refuse_if_locked(transfer, registrar)
            set_destination(transfer, registrar, recipient, decision.cause)
        else:
            _expect_arrival_at(transfer, canonical(registrar), decision.cause)
        # Somebody may have talked staff into this, and only the buyer would know.
        where = {"destination": transfer.destination, "recipient": transfer.recipient}
        notify(order, Milestone.DESTINATION_CHANGED, key=str(transfer.revision), **where)


def _expect_arrival_at(transfer: Transfer, destination: str, cause: Cause) -> None:
    """A code works at any registrar, so after it is shown only what counts as arrival changes."""
    if Transfer.Way.PUSH in (transfer.way, way_between(transfer.holder, destination)) or not destination:
        raise Refusal("The name was already released, so the way that it travels cannot change.")
    transfer.destination = destination
    transfer.revision += 1
    transfer.save()
    timeline.record(transfer.order, cause, Entry.DESTINATION_CORRECTED, destination=destination)


def may_retry_hand_over(about: Matter) -> Transfer:
    case_for(about, Reason.NAME_UNAVAILABLE)
    transfer = _transfer_in(about, Stage.PREPARING, Stage.READY)
    require_no_refund(about)
    return transfer


def may_switch_to_by_hand(about: Matter) -> None:
    require(may_retry_hand_over(about).account_id)


def retry_hand_over(decision: Decision, *, by_hand: bool = False) -> None:
    """Try again, in whichever account the listing now names, or by hand. Custody is checked afresh."""
    reread(decision)
    precondition, resolution = (
        (may_switch_to_by_hand, Resolution.BY_HAND) if by_hand else (may_retry_hand_over, Resolution.RETRIED)
    )
    with resolving_for_order(decision, precondition, resolution) as order:
        transfer = in_stage(order, Stage.PREPARING, Stage.READY)
        _prepare_again(transfer, None if by_hand else order.domain.account, decision.cause)


def may_do_without_the_key(about: Matter) -> None:
    account = _transfer_in(about, Stage.PREPARING, Stage.READY).account
    require(account and refuses_our_key(account))
    require_no_refund(about)


def do_without_the_key(decision: Decision) -> None:
    """Go on by hand while the registrar refuses the account's key."""
    with deciding(decision, may_do_without_the_key) as order:
        timeline.record(order, decision.cause, Entry.SWITCHED_TO_BY_HAND)
        _prepare_again(in_stage(order, Stage.PREPARING, Stage.READY), None, decision.cause)
        resume(order)


def _prepare_again(transfer: Transfer, account: RegistrarAccount | None, cause: Cause) -> None:
    transfer.account, transfer.holder = account, holder_of(transfer.order.domain) or transfer.holder
    if transfer.exposed_at:
        move(transfer, Stage.PREPARING, cause)
    else:
        transfer.snapshot = None
        set_destination(transfer, transfer.destination, transfer.recipient, cause)


def may_confirm_not_handed_over(about: Matter) -> None:
    case_for(about, Reason.RESTORED)


def confirm_not_handed_over(decision: Decision) -> None:
    """After a restore: staff have checked that nothing happened at the registrar beyond what we know."""
    reread(decision)
    with resolving_for_order(decision, may_confirm_not_handed_over, Resolution.NOT_HANDED_OVER) as order:
        facts_and_cases.update(order)


def may_confirm_complete(about: Matter) -> None:
    """For a released name, or one whose release a restored backup has forgotten."""
    order = order_of(about)
    transfer: Transfer | None = getattr(order, "transfer", None)
    restored = any(case.is_open and case.reason == Reason.RESTORED for case in order.cases.all())
    forgotten = restored and order.holds_name and order.payments.all()
    require(not order.fulfilled_at and (forgotten or (transfer and transfer.exposed_at)))


def confirm_complete(decision: Decision) -> None:
    """Staff's word as proof."""
    with deciding(decision, may_confirm_complete) as order:
        transfer = transfer_of(order) or start_transfer(order, automatic=False)
        detail = {"staff": decision.staff.get_username(), "note": decision.note}
        proof.complete(transfer, Transfer.Proof.STAFF, detail, decision.cause)
