"""Everything that staff can do from a case, an order or a payment. Each action is one call to a use case."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.contrib.auth.models import User
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from accounting.analytics import sending
from fulfillment.actions import staff
from fulfillment.leases import nameservers
from orders import resolution
from orders.errors import Refusal
from orders.resolution import Decision, Matter, Precondition, Unfit, order_of, require
from payments import decisions, refunds
from payments.bank import waiting
from payments.leases import ending
from payments.wire import entries
from payments.wire.second_person import require_second_person
from reconciliation.admin import forms, routine_actions, wire_forms

WORK = "orders.work_cases"
APPROVE = "orders.approve_release"
DECIDE = "orders.decide_payments"
REFUND = "orders.refund_payments"
HAND_OVER = "orders.hand_over"


@dataclass(frozen=True)
class Submission:
    """A filled-in form, with its key."""

    decision: Decision
    data: Mapping[str, Any]
    key: UUID


@dataclass(frozen=True)
class Action:
    key: str
    label: StrOrPromise
    permission: str
    precondition: Precondition
    run: Callable[[Submission], object]
    # What it will do, and then what it has done.
    effect: StrOrPromise = ""
    done: StrOrPromise = ""
    form: type[forms.ActionForm] = forms.NoteForm
    needs_confirmation: bool = False
    # Raises `Refusal` if this person may not, whatever their permissions.
    for_person: Callable[[Matter, User], None] = lambda _about, _staff: None

    def refusal(self, about: Matter, staff: User) -> Refusal | None:
        if about.case and not about.case.is_open and self in DECISIONS:
            return Unfit()
        try:
            self.precondition(about)
            self.for_person(about, staff)
        except Refusal as refusal:
            return refusal
        return None


def _to_accept(*, closed: bool) -> Precondition:
    """One use case, under two names."""

    def precondition(about: Matter) -> None:
        require(bool(order_of(about).closed_as) == closed)
        decisions.may_accept(about)

    return precondition


DECISIONS = (
    Action(
        "approve",
        _("Approve release"),
        APPROVE,
        decisions.may_approve,
        lambda sent: decisions.approve_release(sent.decision),
        _("Waives exactly the evidence on this page. Anything newer stops the release again."),
        _("Approved. The sale goes on unless another case or a pause stops it."),
        for_person=require_second_person,
    ),
    Action(
        "accept",
        _("Accept the payment"),
        DECIDE,
        _to_accept(closed=False),
        lambda sent: decisions.accept_payment(sent.decision),
        _("Makes this payment the purchase, despite the difference. The checks before release still apply."),
        _("The payment is accepted."),
    ),
    Action(
        "reinstate",
        _("Reinstate the order"),
        DECIDE,
        _to_accept(closed=True),
        lambda sent: decisions.accept_payment(sent.decision),
        _("Reserves the name again, and makes this payment the purchase."),
        _("The order is reinstated."),
    ),
    Action(
        "ask_again",
        _("Ask for the instalment again"),
        DECIDE,
        decisions.may_ask_again,
        lambda sent: decisions.ask_again(sent.decision),
        _("The buyer owes it once more. The name moves only when it is paid."),
        _("The instalment is owed again."),
    ),
    Action(
        "end_lease",
        "End the lease",
        DECIDE,
        ending.may_end,
        lambda sent: ending.end_by_staff(sent.decision),
        "For good. Charges stop, you keep what was paid, and the name goes back on sale.",
        "Nothing more is charged. The order closes once no payment or case of it is open.",
    ),
    Action(
        "approve_nameservers",
        "Approve the nameservers",
        HAND_OVER,
        nameservers.may_approve,
        lambda sent: nameservers.approve(sent.decision),
        "The name's website and mail become the buyer's. The name itself stays yours.",
        "Approved. The shop sets them, or a new case asks you to.",
    ),
    Action(
        "decline_nameservers",
        "Decline",
        HAND_OVER,
        nameservers.may_decline,
        lambda sent: nameservers.decline(sent.decision),
        "Nothing changes. The buyer is told, but not your note.",
        "Declined.",
    ),
    Action(
        "nameservers_set",
        "I have set them",
        HAND_OVER,
        nameservers.may_confirm_set,
        lambda sent: nameservers.confirm_set(sent.decision),
        "The buyer is told that the name has their nameservers.",
        "The buyer is being told.",
    ),
    Action(
        "nameservers_restored",
        "I have put mine back",
        HAND_OVER,
        nameservers.may_confirm_restored,
        lambda sent: nameservers.confirm_restored(sent.decision),
        "The order lets the name go.",
        "The order no longer holds the name.",
    ),
    Action(
        "supply_code",
        _("Supply the code"),
        HAND_OVER,
        staff.may_supply_code,
        lambda sent: staff.supply_code(sent.decision, sent.data["code"]),
        _("The buyer sees it on the order page, after the payment has been checked once more."),
        _("The code is stored. The buyer is told as soon as they can show it."),
        forms.CodeForm,
    ),
    Action(
        "clear_push",
        _("Get clearance to push"),
        HAND_OVER,
        staff.may_clear_push,
        lambda sent: staff.clear_push(sent.decision),
        _("Checks the payment once more. Do not push before you are cleared."),
        _("You are cleared for one hour. Push the name, then confirm it here."),
    ),
    Action(
        "confirm_push",
        _("Confirm the push"),
        HAND_OVER,
        staff.may_confirm_push,
        lambda sent: staff.confirm_push(sent.decision),
        _("The registrar shows the push as sent. The buyer is asked to accept it."),
        _("The push is recorded as sent."),
    ),
    Action(
        "no_push",
        _("No push is pending"),
        HAND_OVER,
        staff.may_confirm_no_push,
        lambda sent: staff.confirm_no_push(sent.decision),
        _("You made sure at the registrar. A lost push is sent again; otherwise the buyer is asked where."),
        _("Recorded. The hand-over starts again."),
    ),
    Action(
        "confirm_recall",
        _("Confirm the name is safe"),
        HAND_OVER,
        staff.may_confirm_recall,
        lambda sent: staff.confirm_recall(sent.decision),
        _("It is locked, its code is changed, and no transfer or push is pending."),
        _("The hand-over is withdrawn."),
    ),
    Action(
        "new_code",
        _("Issue a new code"),
        HAND_OVER,
        staff.may_issue_new_code,
        lambda sent: staff.issue_new_code(sent.decision),
        _("Drops the stored code. The shop reads the registrar's current one, or asks you for it."),
        _("The old code is dropped, and a new one is being prepared."),
    ),
    Action(
        "retry_hand_over",
        _("Try the hand-over again"),
        HAND_OVER,
        staff.may_retry_hand_over,
        lambda sent: staff.retry_hand_over(sent.decision),
        _("Checks the name afresh, in whichever account its listing now names."),
        _("The hand-over is being tried again."),
    ),
    Action(
        "by_hand",
        _("Switch to a manual transfer"),
        HAND_OVER,
        staff.may_switch_to_by_hand,
        lambda sent: staff.retry_hand_over(sent.decision, by_hand=True),
        _("Leaves the registrar's API out. A new case guides you through the hand-over."),
        _("Switched. A case for the hand-over follows shortly."),
    ),
    Action(
        "without_key",
        _("Continue manually"),
        HAND_OVER,
        staff.may_do_without_the_key,
        lambda sent: staff.do_without_the_key(sent.decision),
        _("For when the registrar's key cannot be replaced. A new case guides you through the hand-over."),
        _("Switched. A case for the hand-over follows shortly."),
    ),
    Action(
        "correct_destination",
        _("Correct the destination"),
        HAND_OVER,
        staff.may_correct_destination,
        lambda sent: staff.correct_destination(sent.decision, sent.data["registrar"], sent.data["recipient"]),
        _("Take it only from the buyer's own e-mail address: whoever is named here gets the name."),
        _("The destination is corrected."),
        forms.DestinationForm,
    ),
    Action(
        "not_handed_over",
        _("Nothing was handed over"),
        HAND_OVER,
        staff.may_confirm_not_handed_over,
        lambda sent: staff.confirm_not_handed_over(sent.decision),
        _("The registrar shows nothing beyond the timeline, so the order goes on from where it is."),
        _("Recorded. The order goes on."),
    ),
    Action(
        "confirm_complete",
        _("Confirm transfer complete"),
        HAND_OVER,
        staff.may_confirm_complete,
        lambda sent: staff.confirm_complete(sent.decision),
        _("Your note becomes the proof, so say how you know. This cannot be undone."),
        _("The transfer is complete."),
    ),
    Action(
        "record_wire",
        _("Record a wire"),
        DECIDE,
        entries.may_record_wire,
        lambda sent: entries.record_wire(
            sent.decision.order, sent.data["line"], sent.decision.staff, sent.decision.note
        ),
        _("Copy it from your bank statement, never from the buyer's word. The release needs approval."),
        _("The wire is on record."),
        wire_forms.LineForm,
    ),
    Action(
        "record_refund",
        _("Record a refund that you sent"),
        REFUND,
        entries.refundable_by_hand,
        lambda sent: entries.record_refund(sent.decision, sent.data["payment"], sent.data["line"]),
        _("For money that has left your account. Before sending any, choose Refund to secure the name."),
        _("The refund is on record, and the buyer is being told."),
        wire_forms.SentRefundForm,
    ),
    Action(
        "reverse_entry",
        _("Reverse an entry"),
        DECIDE,
        entries.reversible_entries,
        lambda sent: entries.reverse(sent.decision, sent.data["entry"]),
        _("For a mistake, or money that the bank sent back. A hand-over that rests on it is taken back."),
        _("The entry is reversed. Its reference can be recorded again."),
        wire_forms.ReversalForm,
    ),
    Action(
        "refund_not_made",
        _("The refund was not made"),
        REFUND,
        decisions.may_confirm_refund_not_made,
        lambda sent: decisions.confirm_refund_not_made(sent.decision),
        _("No such refund has left your account. The amount becomes refundable again."),
        _("Recorded. The buyer has not had this money, so a case for the failed refund is open."),
    ),
    Action(
        "retry_job",
        _("Try it again"),
        WORK,
        resolution.may_retry_job,
        lambda sent: resolution.retry_job(sent.decision),
        _("Gives it a fresh start. If it keeps failing, a new case opens."),
        _("It will be tried again shortly."),
        forms.OptionalNoteForm,
    ),
    Action(
        "drop_job",
        _("Give it up"),
        WORK,
        resolution.may_drop_job,
        lambda sent: resolution.drop_job(sent.decision),
        _("For work that can never succeed, such as an e-mail to an address that does not exist."),
        _("It will not be tried again."),
    ),
    Action(
        "resend_export",
        _("Send the event again"),
        WORK,
        sending.may_resend,
        lambda sent: sending.resend(sent.decision),
        _("Only if the receiver does not have it. Otherwise it is counted twice there."),
        _("The event is being sent again."),
    ),
    Action(
        "refund",
        _("Refund"),
        REFUND,
        refunds.refundable_payments,
        lambda sent: refunds.request_refund(
            sent.decision, sent.data["payment"], sent.data["amount"], sent.key
        ),
        _("In full or in part. You confirm the amount on the next page."),
        _("The refund is requested. Reload this page in a moment to see its outcome."),
        forms.RefundForm,
        needs_confirmation=True,
    ),
    Action(
        "keep",
        _("Keep the money"),
        DECIDE,
        decisions.may_keep,
        lambda sent: decisions.keep_payment(sent.decision),
        _("It is neither a purchase nor refunded. The buyer is told that you settled it: say how."),
        _("The payment is kept."),
    ),
    Action(
        "keep_excess",
        _("Keep the excess"),
        DECIDE,
        decisions.may_keep_excess,
        lambda sent: decisions.keep_excess(sent.decision),
        _("Nothing is refunded. The buyer is told that it was settled with them: say how."),
        _("The excess is kept."),
    ),
    Action(
        "call_off",
        _("Call the sale off"),
        DECIDE,
        decisions.may_call_off,
        lambda sent: decisions.call_off(sent.decision),
        _("Cancels the order, and frees the name once it is safe. Repay the buyer yourself first."),
        _("The sale is called off."),
    ),
    Action(
        "end_order",
        _("End the unpaid order"),
        DECIDE,
        waiting.may_end,
        lambda sent: waiting.end(sent.decision),
        _("Frees the name and tells the buyer. Money can still come, and would then get a case."),
        _("The order ends as soon as it is certain that it was not paid."),
    ),
    Action(
        "dismiss",
        _("Dismiss"),
        WORK,
        resolution.may_dismiss,
        lambda sent: resolution.dismiss(sent.decision),
        _("Closes the case and does nothing else. New evidence opens a new one."),
        _("The case is dismissed."),
    ),
    Action(
        "settled",
        _("Mark as dealt with"),
        DECIDE,
        decisions.may_mark_dealt_with,
        lambda sent: decisions.mark_dealt_with(sent.decision),
        _("No name waits on this money. Say what was done about it. New evidence opens a new case."),
        _("The case is closed."),
    ),
)
"""Each is refused if the facts have changed since the page was shown."""

ROUTINE_ACTIONS = (
    Action(
        "check",
        _("Check with Stripe"),
        WORK,
        routine_actions.may_check,
        lambda sent: routine_actions.check_with_stripe(sent.decision),
        done=_("Checked with Stripe. This page shows what it says now."),
        form=forms.ActionForm,
    ),
    Action(
        "assign",
        _("Assign"),
        WORK,
        routine_actions.may_assign,
        lambda sent: routine_actions.assign(sent.decision, sent.data["assignee"]),
        done=_("The assignee is changed."),
        form=forms.AssignForm,
    ),
    Action(
        "note",
        _("Add note"),
        WORK,
        routine_actions.may_add_note,
        lambda sent: routine_actions.add_note(sent.decision),
        done=_("The note is added."),
    ),
    Action(
        "resend",
        _("Send again"),
        WORK,
        routine_actions.mails_to_resend,
        lambda sent: routine_actions.resend(sent.decision, sent.data["mail"], sent.key),
        done=_("The e-mail is on its way."),
        form=forms.ResendForm,
    ),
)

ACTIONS = {action.key: action for action in (*DECISIONS, *ROUTINE_ACTIONS)}
