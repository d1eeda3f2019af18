"""Decisions about an order's money."""

from orders.resolution import Matter, Precondition, order_of, require
from payments import decisions, refunds
from payments.bank import waiting
from payments.wire import entries
from payments.wire.second_person import require_second_person
from reconciliation.admin import forms, wire_forms
from reconciliation.admin.actions.action import APPROVE, DECIDE, REFUND, Action


def _to_accept(*, closed: bool) -> Precondition:
    """One use case, under two names."""

    def precondition(about: Matter) -> None:
        require(bool(order_of(about).closed_as) == closed)
        decisions.may_accept(about)

    return precondition


GO_ON = (
    Action(
        "approve",
        "Approve release",
        APPROVE,
        decisions.may_approve,
        lambda sent: decisions.approve_release(sent.decision),
        "Waives exactly the evidence on this page. Anything newer stops the release again.",
        "Approved. The sale goes on unless another case or a pause stops it.",
        for_person=require_second_person,
    ),
    Action(
        "accept",
        "Accept the payment",
        DECIDE,
        _to_accept(closed=False),
        lambda sent: decisions.accept_payment(sent.decision),
        "Makes this payment the purchase, despite the difference. The checks before release still apply.",
        "The payment is accepted.",
    ),
    Action(
        "reinstate",
        "Reinstate the order",
        DECIDE,
        _to_accept(closed=True),
        lambda sent: decisions.accept_payment(sent.decision),
        "Reserves the name again, and makes this payment the purchase.",
        "The order is reinstated.",
    ),
    Action(
        "ask_again",
        "Ask for the instalment again",
        DECIDE,
        decisions.may_ask_again,
        lambda sent: decisions.ask_again(sent.decision),
        "The buyer owes it once more. The name moves only when it is paid.",
        "The instalment is owed again.",
    ),
)

RECORD = (
    Action(
        "record_wire",
        "Record a wire",
        DECIDE,
        entries.may_record_wire,
        lambda sent: entries.record_wire(
            sent.decision.order, sent.data["line"], sent.decision.staff, sent.decision.note
        ),
        "Copy it from your bank statement, never from the buyer's word. The release needs approval.",
        "The wire is on record.",
        wire_forms.LineForm,
    ),
    Action(
        "record_refund",
        "Record a refund that you sent",
        REFUND,
        entries.refundable_by_hand,
        lambda sent: entries.record_refund(sent.decision, sent.data["payment"], sent.data["line"]),
        "For money that has left your account. Before sending any, choose Refund to secure the name.",
        "The refund is on record, and the buyer is being told.",
        wire_forms.SentRefundForm,
    ),
    Action(
        "reverse_entry",
        "Reverse an entry",
        DECIDE,
        entries.reversible_entries,
        lambda sent: entries.reverse(sent.decision, sent.data["entry"]),
        "For a mistake, or money that the bank sent back. A hand-over that rests on it is taken back.",
        "The entry is reversed. Its reference can be recorded again.",
        wire_forms.ReversalForm,
    ),
    Action(
        "refund_not_made",
        "The refund was not made",
        REFUND,
        decisions.may_confirm_refund_not_made,
        lambda sent: decisions.confirm_refund_not_made(sent.decision),
        "No such refund has left your account. The amount becomes refundable again.",
        "Recorded. The buyer has not had this money, so a case for the failed refund is open.",
    ),
)

SETTLE = (
    Action(
        "refund",
        "Refund",
        REFUND,
        refunds.refundable_payments,
        lambda sent: refunds.request_refund(
            sent.decision, sent.data["payment"], sent.data["amount"], sent.key
        ),
        "In full or in part. You confirm the amount on the next page.",
        "The refund is requested. Reload this page in a moment to see its outcome.",
        forms.RefundForm,
        needs_confirmation=True,
    ),
    Action(
        "keep",
        "Keep the money",
        DECIDE,
        decisions.may_keep,
        lambda sent: decisions.keep_payment(sent.decision),
        "It is neither a purchase nor refunded. The buyer is told that you settled it: say how.",
        "The payment is kept.",
    ),
    Action(
        "keep_excess",
        "Keep the excess",
        DECIDE,
        decisions.may_keep_excess,
        lambda sent: decisions.keep_excess(sent.decision),
        "Nothing is refunded. The buyer is told that it was settled with them: say how.",
        "The excess is kept.",
    ),
    Action(
        "call_off",
        "Call the sale off",
        DECIDE,
        decisions.may_call_off,
        lambda sent: decisions.call_off(sent.decision),
        "Cancels the order, and frees the name once it is safe. Repay the buyer yourself first.",
        "The sale is called off.",
    ),
    Action(
        "end_order",
        "End the unpaid order",
        DECIDE,
        waiting.may_end,
        lambda sent: waiting.end(sent.decision),
        "Frees the name and tells the buyer. Money can still come, and would then get a case.",
        "The order ends as soon as it is certain that it was not paid.",
    ),
)
