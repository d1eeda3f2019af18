"""Putting stored messages, amounts and timeline entries into the reader's words."""

from collections.abc import Callable, Mapping
from typing import Any

from django.utils.translation import gettext as _

from core.money import Money
from fulfillment.models import Step, Transfer
from orders.evidence_kinds import Problem, PushReceipt, RecallTask, Risk, SecretOwner
from orders.models import TimelineEntry
from orders.reasons import Reason, Resolution
from orders.states import State
from orders.timeline_kinds import Entry, Why
from payments.stripe.objects import UNKNOWN_TO_STRIPE
from reconciliation.sweep.differences import Difference

FAMILIES = (Entry, Why, Problem, Risk, RecallTask, PushReceipt, SecretOwner, Difference)
KINDS = {kind.value: kind for family in FAMILIES for kind in family}


def say(value: object) -> str:
    """A message or an amount in words. Anything else is somebody's text, and stays as it is."""
    match value:
        case {"code": code, **given}:
            kind = KINDS[code]
            return _(kind.wording) % {
                name: _WORDS_FOR.get(name, say)(given[name]) for name in kind.parameters
            }
        case {"minor": minor, "currency": currency}:
            return str(Money(minor, currency))
        case Mapping() if not value:
            return ""
    return str(value)


def say_status(status: object) -> str:
    return _("unknown to Stripe") if status == UNKNOWN_TO_STRIPE else say(status)


# Parameters that are codes themselves.
_WORDS_FOR: dict[str, Callable[[Any], object]] = {
    "dispute_status": lambda code: code.replace("_", " "),
    "outcome": lambda code: Step.Outcome(code).label.lower(),
    "reason": lambda code: Reason(code).label,
    "resolution": lambda code: Resolution(code).label,
    "stage": lambda code: Transfer.Stage(code).label,
    "state": lambda code: State(code).label,
    "status": say_status,
}


def what_of(entry: TimelineEntry) -> str:
    return say({**entry.evidence, "code": entry.kind}) if entry.kind else entry.what


def who_of(entry: TimelineEntry) -> str:
    return f"{entry.get_role_display()} {entry.username}".strip() if entry.kind else entry.actor


def why_of(entry: TimelineEntry) -> str:
    return say(entry.cause) if entry.kind else entry.why
