"""Everything that staff can do from a case, an order or a payment. Each action is one call to a use case."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from django.contrib.auth.models import User
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from fulfillment import staff
from orders import resolution
from orders.models import Order, ReviewCase
from orders.reasons import NOTICES, STOPS, Reason
from orders.resolution import Decision
from payments import decisions, refunds
from reconciliation.admin import chores, forms
from reconciliation.admin import fitting as when
from reconciliation.admin.dossier import Dossier
from reconciliation.admin.fitting import Stage, Way, all_of, any_of, case_of, transfer_in, unless
from reconciliation.analytics import sending

WORK = "orders.work_cases"
APPROVE = "orders.approve_release"
DECIDE = "orders.decide_payments"
REFUND = "orders.refund_payments"
HAND_OVER = "orders.hand_over"


@dataclass(frozen=True)
class Submission:
    """A filled-in form, with who sent it and from which page."""

    dossier: Dossier
    staff: User
    version_seen: int
    data: Mapping[str, Any]

    @property
    def note(self) -> str:
        return str(self.data.get("note", ""))

    @property
    def case(self) -> ReviewCase:
        if self.dossier.case is None:
            raise LookupError("This action is offered only on a case.")
        return self.dossier.case

    @property
    def order(self) -> Order:
        if self.dossier.order is None:
            raise LookupError("This action is offered only where there is an order.")
        return self.dossier.order

    @property
    def decision(self) -> Decision:
        return Decision(self.case, self.version_seen, self.staff, self.note)


@dataclass(frozen=True)
class Action:
    key: str
    label: StrOrPromise
    permission: str
    fits: when.Fit
    run: Callable[[Submission], object]
    # What it will do, and then what it has done.
    effect: StrOrPromise = ""
    done: StrOrPromise = ""
    form: type[forms.ActionForm] = forms.NoteForm
    needs_confirmation: bool = False


_NO_REFUND = unless(when.money_on_its_way_back)
_MANUAL_PUSH = all_of(case_of(Reason.MANUAL_TRANSFER), transfer_in(Stage.PREPARING, way=Way.PUSH))
_UNKNOWN_PUSH = all_of(case_of(Reason.PUSH_UNKNOWN), transfer_in(Stage.PUSHING))
_UNAVAILABLE = all_of(case_of(Reason.NAME_UNAVAILABLE), transfer_in(Stage.PREPARING, Stage.READY), _NO_REFUND)
_PROBLEM = case_of(Reason.TRANSFER_PROBLEM)

DECISIONS = (
    Action(
        "approve",
        _("Approve release"),
        APPROVE,
        all_of(when.approvable, _NO_REFUND),
        lambda sent: decisions.approve_release(sent.decision),
        _("Waives exactly the evidence on this page. Anything newer stops the release again."),
        _("Approved. The sale goes on unless another case stops it."),
    ),
    Action(
        "accept",
        _("Accept the payment"),
        DECIDE,
        all_of(when.acceptable, unless(when.order_is_closed)),
        lambda sent: decisions.accept_payment(sent.decision),
        _("Makes this payment the purchase, despite the difference. The release gate still applies."),
        _("The payment is accepted."),
    ),
    Action(
        "reinstate",
        _("Reinstate the order"),
        DECIDE,
        all_of(when.acceptable, when.order_is_closed),
        lambda sent: decisions.accept_payment(sent.decision),
        _("Reserves the name again, if it is still free, and makes this payment the purchase."),
        _("The order is reinstated."),
    ),
    Action(
        "supply_code",
        _("Supply the code"),
        HAND_OVER,
        all_of(case_of(Reason.MANUAL_TRANSFER), transfer_in(Stage.PREPARING, way=Way.CODE)),
        lambda sent: staff.supply_code(sent.decision, sent.data["code"]),
        _("The buyer sees it on the order page, after the payment has been checked once more."),
        _("The code is stored, and the buyer is being told."),
        forms.CodeForm,
    ),
    Action(
        "clear_push",
        _("Get clearance to push"),
        HAND_OVER,
        all_of(_MANUAL_PUSH, unless(when.cleared_to_push)),
        lambda sent: staff.clear_push(sent.decision),
        _("Checks the payment once more. Do not push before you are cleared."),
        _("You are cleared for one hour. Push the name, then confirm it here."),
    ),
    Action(
        "confirm_push",
        _("Confirm the push"),
        HAND_OVER,
        any_of(all_of(_MANUAL_PUSH, when.cleared_to_push), _UNKNOWN_PUSH),
        lambda sent: staff.confirm_push(sent.decision),
        _("The registrar shows the push as sent. The buyer is asked to accept it."),
        _("The push is recorded as sent."),
    ),
    Action(
        "no_push",
        _("No push is pending"),
        HAND_OVER,
        any_of(
            _UNKNOWN_PUSH,
            all_of(case_of(Reason.TRANSFER_PROBLEM, Reason.MANUAL_TRANSFER), when.push_is_out),
        ),
        lambda sent: staff.confirm_no_push(sent.decision),
        _("You made sure at the registrar. A lost push is sent again; otherwise the buyer is asked where."),
        _("Recorded. The hand-over starts again."),
    ),
    Action(
        "confirm_recall",
        _("Confirm the name is safe"),
        HAND_OVER,
        case_of(Reason.RECALL),
        lambda sent: staff.confirm_recall(sent.decision),
        _("It is locked, its code is changed, and no transfer or push is pending."),
        _("The hand-over is withdrawn."),
    ),
    Action(
        "new_code",
        _("Issue a new code"),
        HAND_OVER,
        all_of(_PROBLEM, transfer_in(Stage.READY, Stage.RELEASED, way=Way.CODE)),
        lambda sent: staff.issue_new_code(sent.decision),
        _("Drops the stored code. The shop reads the registrar's current one, or asks you for it."),
        _("The old code is dropped, and a new one is being prepared."),
    ),
    Action(
        "retry_hand_over",
        _("Try the hand-over again"),
        HAND_OVER,
        _UNAVAILABLE,
        lambda sent: staff.retry_hand_over(sent.decision),
        _("Checks the name afresh, in whichever account its listing now names."),
        _("The hand-over is being tried again."),
    ),
    Action(
        "by_hand",
        _("Switch to by hand"),
        HAND_OVER,
        all_of(_UNAVAILABLE, when.has_account),
        lambda sent: staff.retry_hand_over(sent.decision, by_hand=True),
        _("Leaves the registrar's API out. A new case guides you through the hand-over."),
        _("Switched. A case for the hand-over follows shortly."),
    ),
    Action(
        "without_key",
        _("Go on by hand"),
        HAND_OVER,
        all_of(transfer_in(Stage.PREPARING, Stage.READY), when.key_is_refused, _NO_REFUND),
        lambda sent: staff.do_without_the_key(sent.order, sent.staff, sent.note),
        _("For when the registrar's key cannot be replaced. A new case guides you through the hand-over."),
        _("Switched. A case for the hand-over follows shortly."),
    ),
    Action(
        "correct_destination",
        _("Correct the destination"),
        HAND_OVER,
        all_of(
            case_of(
                Reason.TRANSFER_PROBLEM,
                Reason.WRONG_DESTINATION,
                Reason.NAME_UNAVAILABLE,
                Reason.BUYER_SILENT,
            ),
            when.destination_can_change,
            _NO_REFUND,
        ),
        lambda sent: staff.correct_destination(sent.decision, sent.data["registrar"], sent.data["recipient"]),
        _("Take it only from the buyer's own e-mail address: whoever is named here gets the name."),
        _("The destination is corrected."),
        forms.DestinationForm,
    ),
    Action(
        "not_handed_over",
        _("Nothing was handed over"),
        HAND_OVER,
        case_of(Reason.RESTORED),
        lambda sent: staff.confirm_not_handed_over(sent.decision),
        _("The registrar shows nothing beyond the timeline, so the order goes on from where it is."),
        _("Recorded. The order goes on."),
    ),
    Action(
        "confirm_complete",
        _("Confirm transfer complete"),
        HAND_OVER,
        when.may_have_arrived,
        lambda sent: staff.confirm_complete(sent.order, sent.staff, sent.note),
        _("Your note becomes the proof, so say how you know. This cannot be undone."),
        _("The transfer is complete."),
    ),
    Action(
        "refund_not_made",
        _("The refund was not made"),
        REFUND,
        case_of(Reason.REFUND_UNKNOWN),
        lambda sent: decisions.confirm_refund_not_made(sent.decision),
        _("Stripe's dashboard shows no such refund. The amount becomes refundable again."),
        _("Recorded. The buyer has not had this money, so a case for the failed refund is open."),
    ),
    Action(
        "retry_job",
        _("Retry the job"),
        WORK,
        case_of(Reason.JOB_FAILED),
        lambda sent: resolution.retry_job(sent.decision),
        _("Gives it a fresh start. If it keeps failing, a new case opens."),
        _("The job will run again shortly."),
        forms.OptionalNoteForm,
    ),
    Action(
        "drop_job",
        _("Drop the job"),
        WORK,
        all_of(case_of(Reason.JOB_FAILED), when.droppable),
        lambda sent: resolution.drop_job(sent.decision),
        _("For work that can never succeed, such as an e-mail to an address that does not exist."),
        _("The job is dropped."),
    ),
    Action(
        "resend_export",
        _("Send the event again"),
        WORK,
        case_of(Reason.EXPORT_UNKNOWN),
        lambda sent: sending.resend(sent.decision),
        _("Only if the receiver does not have it. Otherwise it is counted twice there."),
        _("The event is being sent again."),
    ),
    Action(
        "refund",
        _("Refund"),
        REFUND,
        when.refundable,
        lambda sent: refunds.request_refund(
            sent.data["payment"], sent.data["amount"], sent.staff, sent.note, sent.data["intent"]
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
        all_of(when.objection, _NO_REFUND),
        lambda sent: decisions.keep_payment(sent.decision),
        _("The payment is neither a purchase nor refunded. Say how it was settled with the payer."),
        _("The payment is kept."),
    ),
    Action(
        "call_off",
        _("Call the sale off"),
        DECIDE,
        all_of(case_of(*decisions.ENDS_WITHOUT_REFUND), when.may_call_off),
        lambda sent: decisions.call_off(sent.decision),
        _("Cancels the order with no refund. The name goes back on sale once it is safe."),
        _("The sale is called off."),
    ),
    Action(
        "dismiss",
        _("Dismiss"),
        WORK,
        case_of(*NOTICES),
        lambda sent: resolution.dismiss(sent.decision),
        _("Closes the case and does nothing else. New evidence opens a new one."),
        _("The case is dismissed."),
    ),
    Action(
        "settled",
        _("Mark as dealt with"),
        DECIDE,
        all_of(case_of(*STOPS, Reason.NAME_UNPAID), when.dismissible),
        lambda sent: decisions.mark_dealt_with(sent.decision),
        _("No name waits on this money. Say what was done about it. New evidence opens a new case."),
        _("The case is closed."),
    ),
)
"""Each is refused if the case has changed since the page was shown."""

CHORES = (
    Action(
        "check",
        _("Check with Stripe"),
        WORK,
        when.known_to_stripe,
        lambda sent: chores.check_with_stripe(sent.dossier.order, sent.dossier.payment_id, sent.staff),
        done=_("Checked with Stripe. This page shows what it says now."),
        form=forms.ActionForm,
    ),
    Action(
        "assign",
        _("Assign"),
        WORK,
        when.open_case,
        lambda sent: chores.assign(sent.case, sent.staff, sent.data["assignee"]),
        done=_("The assignee is changed."),
        form=forms.AssignForm,
    ),
    Action(
        "note",
        _("Add note"),
        WORK,
        when.has_case,
        lambda sent: chores.add_note(sent.case, sent.staff, sent.note),
        done=_("The note is added."),
    ),
    Action(
        "resend",
        _("Send again"),
        WORK,
        when.has_mail,
        lambda sent: chores.resend(sent.data["mail"], sent.staff, sent.data["key"]),
        done=_("The e-mail is on its way."),
        form=forms.ResendForm,
    ),
)

ACTIONS = {action.key: action for action in (*DECISIONS, *CHORES)}
