"""What staff can do in a hand-over. Nothing here gets a name to a buyer except through the release gate."""

import secrets
from datetime import timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.utils import timezone
from django.utils.translation import gettext as _

from fulfillment import preparing, proof, push, withdrawal
from fulfillment.accounts import refuses_our_key
from fulfillment.buyer import in_stage, refusing_if_unreachable, set_destination
from fulfillment.hand_over import start_transfer
from fulfillment.models import Step, Transfer
from fulfillment.plan import canonical, holder_of, way_between
from fulfillment.registrars.base import AuthCode
from fulfillment.release_gate import Gate, at_gate
from fulfillment.stages import Stage, move, transfer_of
from orders import timeline
from orders.cases import close_cases
from orders.catalog.models import RegistrarAccount
from orders.errors import Refusal
from orders.lifecycle import changing, resume
from orders.mail import Milestone, notify
from orders.models import Order
from orders.reasons import Reason
from orders.resolution import Decision, current_case, resolving_for_order
from orders.timeline import Cause
from payments.decisions import reread

CLEARANCE = timedelta(hours=1)


def supply_code(decision: Decision, code: str) -> None:
    """The buyer passes the gate to see it. A test card never buys a real name, so test mode swaps it."""
    with resolving_for_order(decision, [Reason.MANUAL_TRANSFER], "code supplied") as order:
        transfer = in_stage(order, Stage.PREPARING)
        if transfer.way != Transfer.Way.CODE or not code.strip():
            raise Refusal(_("This needs a transfer by code, and the code."))
        value = code.strip() if settings.LIVE else f"TEST-{secrets.token_hex(6)}"
        preparing.store_code(transfer, AuthCode(value), decision.cause)


def clear_push(decision: Decision) -> None:
    """Pass the gate, so that staff may push by hand within the hour. From here a push is assumed possible."""
    if decision.case.order is None or decision.case.reason != Reason.MANUAL_TRANSFER:
        raise Refusal(_("That action does not fit this case."))
    with refusing_if_unreachable():
        preparing.look_before_release(in_stage(decision.case.order, Stage.PREPARING))
    with at_gate(decision.case.order, decision.cause) as (order, gate):
        if gate is Gate.OPEN:
            current_case(decision)
            transfer, now = in_stage(order, Stage.PREPARING), timezone.now()
            if transfer.way != Transfer.Way.PUSH:
                raise Refusal(_("This transfer goes by code."))
            if transfer.clearance_until and transfer.clearance_until > now:
                raise Refusal(_("Somebody is already cleared to push this name. The timeline says who."))
            transfer.exposed_at, transfer.clearance_until = transfer.exposed_at or now, now + CLEARANCE
            transfer.save()
            order.in_hand_over = True
            timeline.record(order, decision.cause, "Cleared to push by hand", recipient=transfer.recipient)
            return
    raise Refusal(_("The release gate did not pass, so do not push. The order's cases say why."))


def confirm_push(decision: Decision) -> None:
    """Record that the push was sent: by hand, or by us with its reply lost."""
    with resolving_for_order(decision, [Reason.MANUAL_TRANSFER, Reason.PUSH_UNKNOWN], "push sent") as order:
        transfer = in_stage(order, Stage.PREPARING, Stage.PUSHING)
        cleared = transfer.clearance_until is not None and transfer.clearance_until > timezone.now()
        if transfer.stage == Stage.PREPARING and not cleared:
            raise Refusal(_("There is no clearance, or it has lapsed. Get clearance first."))
        unanswered = [Step.Outcome.PENDING, Step.Outcome.UNKNOWN]
        transfer.steps.filter(action=Step.Action.PUSH, outcome__in=unanswered).update(
            outcome=Step.Outcome.DONE, detail=f"confirmed by {decision.staff}"
        )
        push.mark_sent(transfer, decision.cause)


def confirm_no_push(decision: Decision) -> None:
    """Staff are sure that no push is pending. A lost one is sent again; otherwise the buyer is asked."""
    fits = [Reason.PUSH_UNKNOWN, Reason.TRANSFER_PROBLEM, Reason.MANUAL_TRANSFER]
    was_lost = decision.case.reason == Reason.PUSH_UNKNOWN
    with resolving_for_order(decision, fits, "no push is pending") as order:
        transfer = in_stage(order, *([Stage.PUSHING] if was_lost else [Stage.PREPARING, Stage.RELEASED]))
        if transfer.way != Transfer.Way.PUSH or transfer.exposed_at is None:
            raise Refusal(_("No push was sent or cleared for this transfer."))
        push.rule_out(transfer)
        if was_lost:
            move(transfer, Stage.PREPARING, decision.cause)
        else:
            close_cases(Reason.MANUAL_TRANSFER, order.number, "the buyer is asked again")
            preparing.ask_for_destination(transfer, decision.cause)


def confirm_recall(decision: Decision) -> None:
    """The name is locked, its code is changed, and no transfer or push is pending."""
    seen = decision.case.order and transfer_of(decision.case.order)
    if seen and seen.stage == Stage.WITHDRAWING and seen.exposed_at:
        with refusing_if_unreachable():
            proof.seek(seen)
    with resolving_for_order(decision, [Reason.RECALL], "name is safe") as order:
        transfer = in_stage(order, Stage.WITHDRAWING)
        if transfer.move_pending:
            raise Refusal(_("The registry shows a pending transfer. Reject it at the registrar first."))
        push.rule_out(transfer)
        withdrawal.finish(transfer, decision.cause)


def issue_new_code(decision: Decision) -> None:
    """Stop showing the stored code. The registrar's current one is read, or staff are asked for it."""
    reread(decision)
    with resolving_for_order(decision, [Reason.TRANSFER_PROBLEM], "new code") as order:
        transfer = in_stage(order, Stage.READY, Stage.RELEASED)
        if transfer.way != Transfer.Way.CODE:
            raise Refusal(_("This transfer goes by push."))
        move(transfer, Stage.PREPARING, decision.cause)


def correct_destination(decision: Decision, registrar: str, recipient: str = "") -> None:
    fits = [Reason.TRANSFER_PROBLEM, Reason.WRONG_DESTINATION, Reason.NAME_UNAVAILABLE, Reason.BUYER_SILENT]
    with resolving_for_order(decision, fits, "destination corrected") as order:
        transfer = in_stage(order, Stage.DESTINATION, Stage.PREPARING, Stage.READY, Stage.RELEASED)
        if transfer.exposed_at is None:
            set_destination(transfer, registrar, recipient, decision.cause)
        else:
            _expect_arrival_at(transfer, canonical(registrar), decision.cause)
        # Somebody may have talked staff into this, and only the buyer would know.
        where = {"destination": transfer.destination_label, "recipient": transfer.recipient}
        notify(order, Milestone.DESTINATION_CHANGED, key=str(transfer.revision), **where)


def _expect_arrival_at(transfer: Transfer, destination: str, cause: Cause) -> None:
    """A code works at any registrar, so after it is shown only what counts as arrival changes."""
    if Transfer.Way.PUSH in (transfer.way, way_between(transfer.holder, destination)) or not destination:
        raise Refusal(_("The name was already released, so the way that it travels cannot change."))
    transfer.destination = destination
    transfer.revision += 1
    transfer.save()
    timeline.record(transfer.order, cause, "Destination corrected", destination=destination)


def retry_hand_over(decision: Decision, *, by_hand: bool = False) -> None:
    """Try again, in whichever account the listing now names, or by hand. Custody is checked afresh."""
    reread(decision)
    with resolving_for_order(
        decision, [Reason.NAME_UNAVAILABLE], "by hand" if by_hand else "retried"
    ) as order:
        transfer = in_stage(order, Stage.PREPARING, Stage.READY)
        _prepare_again(transfer, None if by_hand else order.domain.account, decision.cause)


def do_without_the_key(order: Order, staff: User, note: str) -> None:
    """Go on by hand while the registrar refuses the account's key."""
    cause = Cause.staff(staff, note)
    with changing(order, cause) as order:
        transfer = in_stage(order, Stage.PREPARING, Stage.READY)
        if not (transfer.account and refuses_our_key(transfer.account)):
            raise Refusal(_("This hand-over is not waiting for a key."))
        entry = timeline.record(order, cause, "Switched to a hand-over by hand")
        _prepare_again(transfer, None, cause)
        resume(order, key=f"entry:{entry.pk}")


def _prepare_again(transfer: Transfer, account: RegistrarAccount | None, cause: Cause) -> None:
    transfer.account, transfer.holder = account, holder_of(transfer.order.domain) or transfer.holder
    if transfer.exposed_at:
        move(transfer, Stage.PREPARING, cause)
    else:
        transfer.snapshot = None
        set_destination(transfer, transfer.destination, transfer.recipient, cause)


def confirm_not_handed_over(decision: Decision) -> None:
    """After a restore: staff have checked that nothing happened at the registrar beyond what we know."""
    reread(decision)
    with resolving_for_order(decision, [Reason.RESTORED], "nothing was handed over"):
        pass


def confirm_complete(order: Order, staff: User, note: str) -> None:
    """Staff's word as proof, for a released name, or one whose release a restored backup has forgotten."""
    cause = Cause.staff(staff, note)
    with changing(order, cause) as order:
        transfer = transfer_of(order)
        if order.fulfilled_at:
            raise Refusal(_("This transfer is already complete."))
        restored = order.holds_name and order.cases.open().filter(reason=Reason.RESTORED).exists()
        if not ((restored and order.payments.exists()) or (transfer and transfer.exposed_at)):
            raise Refusal(_("The name has not been released, so its transfer cannot be complete."))
        detail = {"staff": staff.get_username(), "note": note}
        proof.complete(
            transfer or start_transfer(order, automatic=False), Transfer.Proof.STAFF, detail, cause
        )
