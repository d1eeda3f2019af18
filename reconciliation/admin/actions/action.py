"""What an action is, and the permissions that one can ask for."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.contrib.auth.models import User

from orders.errors import Refusal
from orders.resolution import Decision, Matter, Precondition, Unfit
from reconciliation.admin import forms

WORK = "orders.work_cases"
APPROVE = "orders.approve_release"
DECIDE = "orders.decide_payments"
REFUND = "orders.refund_payments"
HAND_OVER = "orders.hand_over"


@dataclass(frozen=True)
class Submission:
    """A filled-in form, with its key."""

    decision: Decision
    data: Mapping[str, Any]
    key: UUID


@dataclass(frozen=True)
class Action:
    key: str
    label: str
    permission: str
    precondition: Precondition
    run: Callable[[Submission], object]
    # What it will do, and then what it has done.
    effect: str = ""
    done: str = ""
    form: type[forms.ActionForm] = forms.NoteForm
    needs_confirmation: bool = False
    # A decision is refused if the facts have changed since the page was shown.
    decides: bool = True
    # Raises `Refusal` if this person may not, whatever their permissions.
    for_person: Callable[[Matter, User], None] = lambda _about, _staff: None

    def refusal(self, about: Matter, staff: User) -> Refusal | None:
        if about.case and not about.case.is_open and self.decides:
            return Unfit()
        try:
            self.precondition(about)
            self.for_person(about, staff)
        except Refusal as refusal:
            return refusal
        return None
