"""Actions on a case itself, or on the background work that it is about."""

from accounting.analytics import sending
from orders import resolution
from payments import decisions
from reconciliation.admin import forms, routine_actions
from reconciliation.admin.actions.action import DECIDE, WORK, Action

RETRY = (
    Action(
        "retry_job",
        "Try it again",
        WORK,
        resolution.may_retry_job,
        lambda sent: resolution.retry_job(sent.decision),
        "Gives it a fresh start. If it keeps failing, a new case opens.",
        "It will be tried again shortly.",
        forms.OptionalNoteForm,
    ),
    Action(
        "drop_job",
        "Give it up",
        WORK,
        resolution.may_drop_job,
        lambda sent: resolution.drop_job(sent.decision),
        "For work that can never succeed, such as an e-mail to an address that does not exist.",
        "It will not be tried again.",
    ),
    Action(
        "resend_export",
        "Send the event again",
        WORK,
        sending.may_resend,
        lambda sent: sending.resend(sent.decision),
        "Only if the receiver does not have it. Otherwise it is counted twice there.",
        "The event is being sent again.",
    ),
)

CLOSE = (
    Action(
        "dismiss",
        "Dismiss",
        WORK,
        resolution.may_dismiss,
        lambda sent: resolution.dismiss(sent.decision),
        "Closes the case and does nothing else. New evidence opens a new one.",
        "The case is dismissed.",
    ),
    Action(
        "settled",
        "Mark as dealt with",
        DECIDE,
        decisions.may_mark_dealt_with,
        lambda sent: decisions.mark_dealt_with(sent.decision),
        "No name waits on this money. Say what was done about it. New evidence opens a new case.",
        "The case is closed.",
    ),
)

ROUTINE = (
    Action(
        "check",
        "Check with Stripe",
        WORK,
        routine_actions.may_check,
        lambda sent: routine_actions.check_with_stripe(sent.decision),
        done="Checked with Stripe. This page shows what it says now.",
        form=forms.ActionForm,
        decides=False,
    ),
    Action(
        "assign",
        "Assign",
        WORK,
        routine_actions.may_assign,
        lambda sent: routine_actions.assign(sent.decision, sent.data["assignee"]),
        done="The assignee is changed.",
        form=forms.AssignForm,
        decides=False,
    ),
    Action(
        "note",
        "Add note",
        WORK,
        routine_actions.may_add_note,
        lambda sent: routine_actions.add_note(sent.decision),
        done="The note is added.",
        decides=False,
    ),
    Action(
        "resend",
        "Send again",
        WORK,
        routine_actions.mails_to_resend,
        lambda sent: routine_actions.resend(sent.decision, sent.data["mail"], sent.key),
        done="The e-mail is on its way.",
        form=forms.ResendForm,
        decides=False,
    ),
)
