"""Opening and closing review cases. A case on an order is written inside `lifecycle.changing`."""

from calendar import SATURDAY
from collections.abc import Mapping
from datetime import datetime, timedelta

import structlog
from django.db import transaction
from django.utils import timezone

from core.locks import lock_subject, locked
from core.money import Money
from orders import timeline
from orders.messages import stored
from orders.models import Order, ReviewCase
from orders.models.case import CaseQuerySet
from orders.reasons import Reason, Resolution, Urgency, urgency_of
from orders.timeline import Cause
from orders.timeline_kinds import Entry, Why

log = structlog.get_logger(__name__)

_QUEUE = Cause.shop(Why.REVIEW_QUEUE)


def next_working_day(moment: datetime) -> datetime:
    moment += timedelta(days=1)
    while moment.weekday() >= SATURDAY:
        moment += timedelta(days=1)
    return moment


@transaction.atomic(savepoint=False)
def open_case(
    reason: Reason,
    subject: str,
    *,
    evidence: Mapping[str, object],
    order: Order | None = None,
    blocking: bool = False,
    payment_id: str = "",
    amount: Money | None = None,
    due_at: datetime | None = None,
    urgency: Urgency | None = None,
    waivable: bool = True,
) -> ReviewCase | None:
    """Make sure that staff see this evidence. Gives the open case, or None if they have waived it."""
    if order is None:
        lock_subject(f"case:{reason}:{subject}")
    cases, evidence = ReviewCase.objects.filter(reason=reason, subject=subject), stored(evidence)
    amount, urgency = amount or (order.amount if order else None), urgency or urgency_of(reason)
    if case := locked(cases.open()).first():
        if (case.evidence, case.blocking, case.amount, case.urgency) != (evidence, blocking, amount, urgency):
            # A deadline that the old urgency came with, such as the bank's, ends with it.
            old_deadline = case.due_at if case.urgency == urgency else next_working_day(timezone.now())
            case.evidence, case.blocking, case.urgency = evidence, blocking, urgency
            case.amount_minor, case.due_at = amount.minor if amount else None, due_at or old_deadline
            case.version += 1
            case.save()
            note(case, Entry.CASE_CHANGED)
        return case
    # Dismissing what stopped nothing at the time is no approval of a release.
    if waivable and cases.filter(waived=True, evidence=evidence, blocking__in={True, blocking}).exists():
        return None
    case = ReviewCase.objects.create(
        reason=reason,
        subject=subject,
        order=order,
        payment_id=payment_id,
        evidence=evidence,
        blocking=blocking,
        urgency=urgency,
        amount_minor=amount.minor if amount else None,
        currency=amount.currency if amount else "",
        due_at=due_at or next_working_day(timezone.now()),
    )
    log.info("case opened", reason=reason.value, subject=subject)
    note(case, Entry.CASE_OPENED)
    return case


def close_cases(reason: Reason, subject: str, resolution: Resolution) -> None:
    close_all(ReviewCase.objects.filter(reason=reason, subject=subject), resolution)


@transaction.atomic(savepoint=False)
def close_all(cases: CaseQuerySet, resolution: Resolution, *, waive: bool = False) -> None:
    """Close cases whose cause has gone. Unless they are waived, they return if the cause does."""
    for case in locked(cases.open()):
        case.resolved_at, case.resolution, case.waived = timezone.now(), resolution, waive
        case.save()
        note(case, Entry.CASE_CLOSED)


def note(case: ReviewCase, kind: Entry, cause: Cause = _QUEUE) -> None:
    if case.order:
        facts = {
            "case": case.pk,
            "reason": case.reason,
            "resolution": case.resolution,
            "shown": case.evidence,
        }
        timeline.record(case.order, cause, kind, case.subject, **facts)
