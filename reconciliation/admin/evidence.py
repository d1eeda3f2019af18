"""Stored evidence as labelled lines that a person can read."""

from collections.abc import Mapping

from django.utils.dateparse import parse_datetime
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _

from catalog.models import StatusReason
from fulfillment.models import Transfer
from reconciliation.admin.lists import moment

_LABELS = {
    "before": _("Registry before release"),
    "buyer_says": _("The buyer says"),
    "claim": _("The cardholder's claim"),
    "examples": _("For example"),
    "export": _("Export number"),
    "for": _("Order that Stripe names"),
    "job": _("Job number"),
    "kind": _("Kind of work"),
    "maybe_replaced_by": _("Seen at the same time, and perhaps made in its place: a refund of"),
    "message": _("Event id"),
    "now": _("Registry now"),
    "recipient": _("Buyer's account"),
    "risks": _("Why a person decides"),
    "session": _("Checkout Session"),
    "since": _("Waiting since"),
    "warning": _("Stripe's warning"),
    "way": _("Goes by"),
    "weeks": _("Weeks, at least"),
    "window_hours": _("Hours for which repeats are recognised"),
}
_CHOICES = {
    "way": dict(Transfer.Way.choices),
    "stage": dict(Transfer.Stage.choices),
    "why": dict(StatusReason.choices),
}
_CODE_WORDS = ("status", "payment_status", "claim")


def in_words(evidence: Mapping[str, object]) -> list[tuple[str, list[str]]]:
    """A label for each fact, with its lines."""
    return [
        (str(_LABELS.get(key) or plain(key)), _lines(key, value))
        for key, value in evidence.items()
        if value not in ("", None, [], {})
    ]


def plain(word: str) -> str:
    return capfirst(word.replace("_", " ").replace(".", ": "))


def _lines(key: str, value: object) -> list[str]:
    if isinstance(value, Mapping):
        return [f"{label}: {', '.join(lines)}" for label, lines in in_words(value)]
    if isinstance(value, list):
        return [line for item in value for line in _lines(key, item)]
    if isinstance(value, bool):
        return [str(_("Yes") if value else _("No"))]
    text = str(value)
    if key.endswith("_at"):
        return [moment(parse_datetime(text)) or text]
    return [plain(text) if key in _CODE_WORDS else str(_CHOICES.get(key, {}).get(text, text))]
