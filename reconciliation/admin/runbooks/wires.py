"""What a case about a wire says in place of the usual runbook, which would send staff to Stripe."""

from orders.reasons import Reason
from reconciliation.admin.runbooks.steps import Runbook

_MISTYPED = "If the entry does not match the statement, reverse it and record the wire again."
_REFUND = "To give the money back, choose Refund. A case then asks you to send it from your bank."

RUNBOOKS: dict[str, Runbook] = {
    Reason.AMOUNT_MISMATCH: (
        "The wire has another amount than the price, so the order is not confirmed.",
        _MISTYPED,
        "Banks on the way often take a fee. To sell at the amount that came, accept it.",
        "If the rest has come too, reverse this entry and record the sum as one wire, with both references. "
        "Only the accepted entry is invoiced.",
        _REFUND,
    ),
    Reason.CURRENCY_MISMATCH: (
        "The wire came in another currency than the order's.",
        _MISTYPED,
        "If you are content with what it is worth, accept it.",
        _REFUND,
    ),
    Reason.SESSION_MISMATCH: (
        "A wire was recorded for an order that was to be paid in another way.",
        _MISTYPED,
        "If it is this buyer's payment, accept it.",
        _REFUND,
    ),
    Reason.RELEASE_APPROVAL: (
        "Only the entry that staff made says that this wire came. A transfer cannot be undone.",
        "Sign in at your bank yourself. Never go by a receipt or a screenshot from the buyer.",
        "If the money is booked there with this amount and reference, approve the release.",
        _MISTYPED,
    ),
    Reason.REFUND_FAILED: (
        "A refund was not sent, or came back, so the buyer has not had this money.",
        "Ask the buyer whether their account is still open, and refund again.",
        "If the wire itself never came, reverse its entry.",
    ),
}
