"""Staff decisions on cases. Of two people who decide at once, one wins and the other is told."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from orders import timeline
from orders.errors import Refusal, StaleCase
from orders.lifecycle import changing, resume
from orders.models import Order, ReviewCase
from orders.outbox.broker import queue_of
from orders.outbox.worker import drop, revive
from orders.reasons import Reason
from orders.timeline import Cause


@dataclass(frozen=True)
class Decision:
    case: ReviewCase
    version_seen: int
    staff: User
    note: str

    @property
    def cause(self) -> Cause:
        return Cause.staff(self.staff, self.note)


def current_case(decision: Decision) -> ReviewCase:
    """Lock the case, and refuse if it is no longer what the person saw."""
    case = ReviewCase.objects.select_for_update(no_key=True).get(pk=decision.case.pk)
    if not case.is_open:
        raise StaleCase(
            _("This case was already closed by %(who)s: %(how)s.")
            % {"who": case.resolved_by or _("the shop"), "how": case.resolution}
        )
    if case.version != decision.version_seen:
        raise StaleCase(_("The evidence changed after you opened the page. Read it again, then decide."))
    return case


def _resolve(decision: Decision, fits: Collection[Reason], resolution: str, *, waive: bool) -> None:
    case = current_case(decision)
    if case.reason not in fits:
        raise Refusal(_("That action does not fit this case."))
    case.resolved_at, case.resolved_by, case.waived = timezone.now(), decision.staff, waive
    case.resolution, case.resolution_note = resolution, decision.note
    case.save()


@contextmanager
def resolving_for_order(
    decision: Decision, fits: Collection[Reason], resolution: str, *, waive: bool = False
) -> Iterator[Order]:
    """Close the case and give its locked order. A refusal raised inside leaves the case open."""
    case = decision.case
    if case.order is None:
        raise Refusal(_("That action needs an order, and this case has none."))
    with changing(case.order, decision.cause) as order:
        _resolve(decision, fits, resolution, waive=waive)
        what = f"Case closed ({resolution}): {case.get_reason_display()}"
        timeline.record(order, decision.cause, what, case.subject, case=case.pk, shown=case.evidence)
        yield order
        resume(order, key=f"case:{case.pk}")


@contextmanager
def resolving(
    decision: Decision, fits: Collection[Reason], resolution: str, *, waive: bool = False
) -> Iterator[None]:
    """The same for a case that may have no order."""
    if decision.case.order:
        with resolving_for_order(decision, fits, resolution, waive=waive):
            yield
    else:
        with transaction.atomic():
            _resolve(decision, fits, resolution, waive=waive)
            yield


def dismiss(decision: Decision) -> None:
    with resolving(decision, list(Reason), "dismissed", waive=True):
        if not ReviewCase.objects.get(pk=decision.case.pk).is_dismissible:
            raise Refusal(_("Money or a name hangs on this case, so it cannot be dismissed."))


def retry_job(decision: Decision) -> None:
    with resolving(decision, [Reason.JOB_FAILED], "retried"):
        revive(decision.case.evidence["job"])


def drop_job(decision: Decision) -> None:
    """Let an e-mail or an export go. Any other work can only be retried."""
    with resolving(decision, [Reason.JOB_FAILED], "dropped", waive=True):
        if not is_droppable(decision.case):
            raise Refusal(_("The shop depends on this job, so it can only be retried."))
        drop(decision.case.evidence["job"])


def is_droppable(case: ReviewCase) -> bool:
    kind = case.evidence["kind"]
    return queue_of(kind) == "notifications" or "export" in kind
