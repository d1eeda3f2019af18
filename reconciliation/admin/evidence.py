"""Stored evidence as labelled lines that a person can read."""

from collections.abc import Mapping

from django.utils.dateparse import parse_datetime
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _

from catalog.models import StatusReason
from fulfillment.models import Transfer
from fulfillment.registrars.directory import KNOWN
from reconciliation.admin.lists import moment
from reconciliation.audit import INVARIANTS
from reconciliation.wording import say, say_status

_LABELS = {
    "amount": _("Amount"),
    "before": _("Registry before release"),
    "buyer_says": _("The buyer says"),
    "claim": _("The cardholder's claim"),
    "confirmed_at": _("Confirmed at"),
    "count": _("Count"),
    "day": _("Day"),
    "destination": _("Destination"),
    "error": _("Error"),
    "examples": _("For example"),
    "export": _("Export number"),
    "first_sent_at": _("First sent"),
    "for": _("Order that Stripe names"),
    "job": _("Task number"),
    "kind": _("Kind of work"),
    "locked_until": _("Locked until"),
    "maybe_replaced_by": _("Seen at the same time, and perhaps made in its place: a refund of"),
    "message": _("Event id"),
    "name": _("Name"),
    "needs": _("Needs"),
    "note": _("Note"),
    "now": _("Registry now"),
    "order": _("Order"),
    "paid": _("Paid"),
    "payment": _("Payment"),
    "payment_status": _("Payment status"),
    "price": _("Price"),
    "problem": _("Problem"),
    "push": _("Push"),
    "received": _("Received"),
    "recipient": _("Buyer's account"),
    "refunded": _("Refunded"),
    "registered_on": _("Registered on"),
    "registrar": _("Registrar"),
    "registrar_id": _("Registrar id"),
    "registrar_name": _("Registrar name"),
    "registry_status": _("Registry status"),
    "reported_at": _("Reported at"),
    "risks": _("Why a person decides"),
    "rule": _("Rule"),
    "sent_at": _("Sent at"),
    "session": _("Checkout Session"),
    "since": _("Waiting since"),
    "staff": _("Staff"),
    "staff_note": _("Note"),
    "stage": _("Stage"),
    "status": _("Status"),
    "task": _("Task"),
    "transfer_pending": _("Transfer pending"),
    "warning": _("Stripe's warning"),
    "way": _("Goes by"),
    "weeks": _("Weeks, at least"),
    "why": _("Why"),
    "window_hours": _("Hours for which repeats are recognised"),
    "withheld": _("Withheld"),
}
_CHOICES: dict[str, Mapping[str, object]] = {
    "way": dict(Transfer.Way.choices),
    "stage": dict(Transfer.Stage.choices),
    "why": dict(StatusReason.choices),
    "destination": {key: known.label for key, known in KNOWN.items()},
    "rule": {invariant.key: invariant.rule for invariant in INVARIANTS},
}
_MOMENTS = ("confirmed_at", "first_sent_at", "reported_at", "sent_at")
_CODE_WORDS = ("payment_status", "claim")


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
    if key == "status":
        return [plain(say_status(value))]
    if isinstance(value, Mapping) and ("code" in value or "minor" in value):
        return [say(value)]
    if isinstance(value, Mapping):
        return [f"{label}: {', '.join(lines)}" for label, lines in in_words(value)]
    if isinstance(value, list):
        return [line for item in value for line in _lines(key, item)]
    if isinstance(value, bool):
        return [str(_("Yes") if value else _("No"))]
    text = str(value)
    if key in _MOMENTS:
        return [moment(parse_datetime(text)) or text]
    return [plain(text) if key in _CODE_WORDS else str(_CHOICES.get(key, {}).get(text, text))]
