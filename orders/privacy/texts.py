"""The parts of stored evidence that may name a person: what they typed, and what others said about them."""

from typing import Any

PERSONAL_KEYS = frozenset(
    {
        "buyer_says",
        "destination",
        "error",
        "nameservers",
        "note",
        "recipient",
        "registrar_says",
        "staff_note",
        "stripe_says",
    }
)


def impersonal(value: Any) -> Any:
    """The same JSON with those texts emptied. Their keys stay, so that it can still be put into words."""
    if isinstance(value, dict):
        return {
            key: "" if key in PERSONAL_KEYS and isinstance(each, str) else impersonal(each)
            for key, each in value.items()
        }
    return [impersonal(each) for each in value] if isinstance(value, list) else value
