"""Stored evidence as labelled lines that a person can read."""

from collections.abc import Mapping

from django.utils.dateparse import parse_datetime
from django.utils.text import capfirst

from catalog.models import StatusReason
from fulfillment.models import Transfer
from fulfillment.registrars.directory import KNOWN
from reconciliation.admin.lists import moment
from reconciliation.audit import INVARIANTS
from reconciliation.wording import say, say_status

_LABELS = {
    "amount": "Amount",
    "before": "Registry before release",
    "buyer_says": "The buyer says",
    "claim": "The cardholder's claim",
    "confirmed_at": "Confirmed at",
    "count": "Count",
    "day": "Day",
    "destination": "Destination",
    "error": "Error",
    "examples": "For example",
    "export": "Export number",
    "first_sent_at": "First sent",
    "for": "Order that Stripe names",
    "job": "Task number",
    "kind": "Kind of work",
    "locked_until": "Locked until",
    "maybe_replaced_by": "Seen at the same time, and perhaps made in its place: a refund of",
    "message": "Event id",
    "name": "Name",
    "needs": "Needs",
    "note": "Note",
    "now": "Registry now",
    "order": "Order",
    "paid": "Paid",
    "payment": "Payment",
    "payment_status": "Payment status",
    "price": "Price",
    "problem": "Problem",
    "push": "Push",
    "received": "Received",
    "recipient": "Buyer's account",
    "refunded": "Refunded",
    "registered_on": "Registered on",
    "registrar": "Registrar",
    "registrar_id": "Registrar id",
    "registrar_name": "Registrar name",
    "registry_status": "Registry status",
    "reported_at": "Reported at",
    "risks": "Why a person decides",
    "rule": "Rule",
    "sent_at": "Sent at",
    "session": "Checkout Session",
    "since": "Waiting since",
    "staff": "Staff",
    "staff_note": "Note",
    "stage": "Stage",
    "status": "Status",
    "task": "Task",
    "transfer_pending": "Transfer pending",
    "warning": "Stripe's warning",
    "way": "Goes by",
    "weeks": "Weeks, at least",
    "why": "Why",
    "window_hours": "Hours for which repeats are recognised",
    "withheld": "Withheld",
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
        return [str("Yes" if value else "No")]
    text = str(value)
    if key in _MOMENTS:
        return [moment(parse_datetime(text)) or text]
    return [plain(text) if key in _CODE_WORDS else str(_CHOICES.get(key, {}).get(text, text))]
