"""What a case about a wire says in place of the usual runbook, which would send staff to Stripe."""

from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from orders.reasons import Reason

_MISTYPED = _("If the entry does not match the statement, reverse it and record the wire again.")
_REFUND = _("To give the money back, choose Refund. A case then asks you to send it from your bank.")

WIRE_RUNBOOKS: dict[str, tuple[StrOrPromise, ...]] = {
    Reason.AMOUNT_MISMATCH: (
        _("The wire has another amount than the price, so the order is not confirmed."),
        _MISTYPED,
        _("Banks on the way often take a fee. To sell at the amount that came, accept it."),
        _("Wires are never added up. If the rest has come too, record it, accept one and keep the other."),
        _REFUND,
    ),
    Reason.CURRENCY_MISMATCH: (
        _("The wire came in another currency than the order's."),
        _MISTYPED,
        _("If you are content with what it is worth, accept it."),
        _REFUND,
    ),
    Reason.SESSION_MISMATCH: (
        _("A wire was recorded for an order that was to be paid in another way."),
        _MISTYPED,
        _("If it is this buyer's payment, accept it."),
        _REFUND,
    ),
    Reason.RELEASE_APPROVAL: (
        _("Only the entry that staff made says that this wire came. A transfer cannot be undone."),
        _("Sign in at your bank yourself. Never go by a receipt or a screenshot from the buyer."),
        _("If the money is booked there with this amount and reference, approve the release."),
        _MISTYPED,
    ),
    Reason.REFUND_FAILED: (
        _("A refund was not sent, or came back, so the buyer has not had this money."),
        _("Ask the buyer whether their account is still open, and refund again."),
        _("If the wire itself never came, reverse its entry."),
    ),
}
