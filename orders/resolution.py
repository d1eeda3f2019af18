"""Staff decisions. Each is checked under the lock, against what its maker saw and its precondition."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Self

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone
from django.utils.text import get_text_list
from django.utils.translation import gettext as _

from core.outbox.job_types import DECLARED
from core.outbox.worker import drop, revive
from core.submissions.seen import Facts, changed_since
from orders import cases
from orders.errors import Refusal, Stale
from orders.evidence_kinds import NameTrouble
from orders.lifecycle import changing, resume
from orders.locks import lock_case
from orders.models import Order, ReviewCase
from orders.reasons import NOTICES, Reason, Resolution
from orders.timeline import Cause
from orders.timeline_kinds import Entry, Why


@dataclass(frozen=True)
class Matter:
    """What a page is about, as it was when it was read: a case, an order or a payment."""

    order: Order | None
    case: ReviewCase | None = None
    payment_id: str = ""

    def reloaded(self) -> Self:
        order, case = self.order, self.case
        return replace(
            self,
            order=order and Order.objects.get(pk=order.pk),
            case=case and ReviewCase.objects.get(pk=case.pk),
        )

    @property
    def facts(self) -> Facts:
        """What a decision rests on. A page that shows more adds to these."""
        order = self.order
        return {
            "evidence": self.case and self.case.version,
            "order": order and (order.state, order.closed_as, order.holds_name),
        }


Precondition = Callable[[Matter], object]
"""Raises `Refusal` unless its action is possible. The button and the use case ask the very same one."""


class Unfit(Refusal):
    """The action has nothing to do with this matter, so a page need not explain its absence."""

    def __init__(self) -> None:
        super().__init__(_("That action does not fit as things stand."))


def require(condition: object, otherwise: str = "") -> None:
    if not condition:
        raise Refusal(otherwise) if otherwise else Unfit()


def case_for(about: Matter, *reasons: Reason) -> ReviewCase:
    if about.case is None or about.case.reason not in reasons:
        raise Unfit
    return about.case


def order_of(about: Matter) -> Order:
    if about.order is None:
        raise Unfit
    return about.order


@dataclass(frozen=True)
class Decision:
    about: Matter
    # The token of the facts that the page showed.
    seen: str
    staff: User
    note: str

    @property
    def cause(self) -> Cause:
        return Cause.staff(self.staff, Why.STAFF_NOTE, note=self.note)

    @property
    def case(self) -> ReviewCase:
        return case_for(self.about, *Reason)

    @property
    def order(self) -> Order:
        return order_of(self.about)

    def check(self, precondition: Precondition) -> None:
        """Its answer holds for as long as the caller holds the lock."""
        now = self.about.reloaded()
        if now.case and not now.case.is_open:
            raise Stale(
                _("This case was already closed by %(who)s: %(how)s.")
                % {"who": now.case.resolved_by or _("the shop"), "how": now.case.get_resolution_display()}
            )
        if changed := changed_since(self.seen, now.facts):
            text = _("The %s changed after you opened the page. Read it again, then decide.")
            raise Stale(text % get_text_list(list(changed), _("and")))
        precondition(now)


@contextmanager
def deciding(decision: Decision, precondition: Precondition) -> Iterator[Order]:
    """Give the locked order, for a decision that closes no case."""
    with changing(decision.order, decision.cause) as order:
        decision.check(precondition)
        yield order


def _resolve(
    decision: Decision, precondition: Precondition, resolution: Resolution, *, waive: bool
) -> ReviewCase:
    case = lock_case(decision.case)
    decision.check(precondition)
    case.resolved_at, case.resolved_by, case.waived = timezone.now(), decision.staff, waive
    case.resolution, case.resolution_note = resolution, decision.note
    case.save()
    return case


@contextmanager
def resolving_for_order(
    decision: Decision, precondition: Precondition, resolution: Resolution, *, waive: bool = False
) -> Iterator[Order]:
    """Close the case and give its locked order. A refusal raised inside leaves the case open."""
    case = decision.case
    with changing(decision.order, decision.cause) as order:
        closed = _resolve(decision, precondition, resolution, waive=waive)
        cases.note(closed, Entry.CASE_CLOSED, decision.cause)
        yield order
        resume(order, key=f"case:{case.pk}")


@contextmanager
def resolving(
    decision: Decision, precondition: Precondition, resolution: Resolution, *, waive: bool = False
) -> Iterator[None]:
    """The same for a case that may have no order."""
    if decision.about.order:
        with resolving_for_order(decision, precondition, resolution, waive=waive):
            yield
    else:
        with transaction.atomic():
            _resolve(decision, precondition, resolution, waive=waive)
            yield


def may_dismiss(about: Matter) -> None:
    case = case_for(about, *NOTICES)
    # Any other trouble holds the lease up, and its buyer has been told that a person is checking.
    require(case.reason != Reason.LEASED_NAME or case.evidence["problem"] == NameTrouble.EXPIRING())


def dismiss(decision: Decision) -> None:
    with resolving(decision, may_dismiss, Resolution.DISMISSED, waive=True):
        pass


def may_retry_job(about: Matter) -> None:
    case_for(about, Reason.JOB_FAILED)


def retry_job(decision: Decision) -> None:
    with resolving(decision, may_retry_job, Resolution.RETRIED):
        revive(decision.case.evidence["job"])


def may_drop_job(about: Matter) -> None:
    kind = case_for(about, Reason.JOB_FAILED).evidence["kind"]
    require(
        kind in DECLARED and DECLARED[kind].is_optional,
        _("The shop depends on this task, so it can only be retried."),
    )


def drop_job(decision: Decision) -> None:
    with resolving(decision, may_drop_job, Resolution.DROPPED, waive=True):
        drop(decision.case.evidence["job"])
