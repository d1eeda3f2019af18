"""What the shop stores in place of a sentence: a code and its parameters, put into words only when shown.

Stored messages are compared, so they hold nothing that depends on a language or on how money is written.
"""

import re
from collections.abc import Callable, Mapping
from enum import StrEnum
from typing import Any, Self

from django.core.exceptions import ImproperlyConfigured
from django.utils.translation import gettext

from core.money import Money

Message = dict[str, Any]
"""Such as `{"code": "sealed", "amount": {"minor": 150000, "currency": "EUR"}}`."""


KINDS: dict[str, "MessageKind"] = {}


class MessageKind(StrEnum):
    """Each member is a code with its wording. The code is stored, so changing it needs a migration."""

    wording: str
    parameters: frozenset[str]

    def __new__(cls, code: str, wording: str = "") -> Self:
        kind = str.__new__(cls, code)
        kind._value_, kind.wording = code, wording
        kind.parameters = frozenset(re.findall(r"%\((\w+)\)s", wording))
        if KINDS.setdefault(code, kind) is not kind:
            raise ImproperlyConfigured(f"The message {code} is declared twice.")
        return kind

    def __call__(self, **parameters: object) -> Message:
        if parameters.keys() != self.parameters:
            raise TypeError(f"The message {self} takes exactly {sorted(self.parameters)}.")
        return {"code": self.value, **stored(parameters)}


def worded(value: object, words_for: Mapping[str, Callable[[Any], object]]) -> str:
    """A message or an amount in words. Anything else is somebody's text, and stays as it is.

    `words_for` has the parameters that are codes themselves.
    """
    match value:
        case {"code": code, **given}:
            kind = KINDS[code]
            return gettext(kind.wording) % {
                name: words_for[name](given[name]) if name in words_for else worded(given[name], words_for)
                for name in kind.parameters
            }
        case {"minor": minor, "currency": currency}:
            return str(Money(minor, currency))
        case Mapping() if not value:
            return ""
    return str(value)


def stored(facts: Mapping[str, object]) -> dict[str, Any]:
    """The facts as JSON holds them: each amount as its minor units and its currency."""
    return {name: _stored(value) for name, value in facts.items()}


def _stored(value: object) -> object:
    if isinstance(value, Money):
        return {"minor": value.minor, "currency": value.currency}
    return [_stored(each) for each in value] if isinstance(value, list) else value
