"""What a page showed, short enough for a hidden field: a digest of each fact, under its name."""

import json
from collections.abc import Mapping

from django.utils import translation
from django.utils.crypto import salted_hmac

Facts = Mapping[str, object]


def digest(value: object) -> str:
    """Keyed, since the value may be a password or a hidden fact. It is the same in every language."""
    with translation.override(None):
        text = json.dumps(value, default=str)
    return salted_hmac(__name__, text, algorithm="sha256").hexdigest()[:24]


def token_of(facts: Facts) -> str:
    return " ".join(_mark(name, value) for name, value in facts.items())


def changed_since(token: str, facts: Facts) -> list[str]:
    """The names of the facts that the page did not show as they are now. With no token, that is all."""
    shown = set(token.split())
    return [name for name, value in facts.items() if _mark(name, value) not in shown]


def _mark(name: str, value: object) -> str:
    return f"{name}:{digest(value)}"
