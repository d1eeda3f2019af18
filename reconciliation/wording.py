"""Putting stored messages, amounts and timeline entries into the reader's words."""

from collections.abc import Callable
from typing import Any

from fulfillment.dns.models import Hindrance
from fulfillment.models import Step, Transfer
from fulfillment.registrars.failures import Failure
from orders.evidence_kinds import NameTrouble, Problem, PushReceipt, RecallTask, Remark, Risk, SecretOwner
from orders.messages import worded
from orders.models import TimelineEntry
from orders.reasons import Reason, Resolution
from orders.states import State
from orders.timeline_kinds import Entry, Why
from payments.stripe.objects import UNKNOWN_TO_STRIPE
from reconciliation.sweep.differences import Difference

# Naming them here makes sure that each is declared in any process that shows one.
FAMILIES = (
    Entry,
    Why,
    Problem,
    Risk,
    RecallTask,
    PushReceipt,
    SecretOwner,
    Failure,
    Difference,
    Remark,
    NameTrouble,
    Hindrance,
)


def say(value: object) -> str:
    return worded(value, _WORDS_FOR)


def say_status(status: object) -> str:
    return "unknown to Stripe" if status == UNKNOWN_TO_STRIPE else say(status)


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
    if entry.particulars and entry.particulars.note:
        return entry.particulars.note
    return say(entry.cause) if entry.kind else entry.why
