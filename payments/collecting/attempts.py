"""An attempt only moves forward, and its end closes that attempt only. Called under the order's lock."""

from datetime import timedelta

from django.utils import timezone

from catalog.availability import Sale, obstacle_to
from core import sql
from orders import timeline
from orders.cases import close_cases, open_case
from orders.lifecycle import resume
from orders.mail import Milestone, notify
from orders.models import Order
from orders.reasons import Reason, Resolution
from orders.states import PaymentStatus, State
from orders.timeline import Cause
from orders.timeline_kinds import Entry
from payments import schedule
from payments.models import Attempt
from payments.providers.directory import channel_of
from payments.providers.reports import AttemptReport

Status = Attempt.Status

GRACE = timedelta(days=1)


def follow(order: Order, attempt: Attempt, report: AttemptReport, cause: Cause) -> None:
    """Bring the attempt up to what the report shows. News that is older than the attempt changes nothing."""
    status, was_live = report.status, attempt.is_live
    if attempt.session_id is None:
        attempt.session_id = report.id
        attempt.save(update_fields=["session_id"])
    if was_live and report.instructions not in ({}, attempt.instructions):
        keep_instructions(order, attempt, report, cause)
    if status in (attempt.status, Status.OPEN) or not (was_live or status == Status.PAID):
        return
    if attempt.status == Status.PROCESSING:
        close_cases(Reason.UNEXPECTED_STATUS, report.id, Resolution.NO_LONGER_PROCESSING)
    move(order, attempt, status, cause)
    if status == Status.PAID:
        return
    if schedule.is_paid(order, attempt.covers):
        if status == Status.FAILED:
            notify(order, Milestone.UPDATE, key=attempt.pk)
    elif status == Status.PROCESSING:
        order.cancel_requested_at = None  # It came too late, and the buyer is told so.
        notify(order, Milestone.PROCESSING, key=attempt.pk)
    elif status == Status.FAILED:
        # Once only, so that failing again and again holds no name for ever.
        if not (order.had_grace_day or order.first_paid_at):
            order.had_grace_day, order.reserved_until = (
                True,
                max(order.reserved_until, timezone.now() + GRACE),
            )
        if not order.first_paid_at:  # A lease's buyer hears of it as arrears.
            notify(order, Milestone.PAYMENT_FAILED, key=attempt.pk)
        resume(order, key=f"failed:{attempt.pk}")
    elif status == Status.EXPIRED and not (order.had_grace_day or order.first_paid_at):
        order.reserved_until = min(order.reserved_until, timezone.now())
    elif status == Status.UNEXPECTED:
        open_case(Reason.UNEXPECTED_STATUS, report.id, evidence=report.evidence, order=order, blocking=True)


def keep_instructions(order: Order, attempt: Attempt, report: AttemptReport, cause: Cause) -> None:
    before, attempt.instructions = attempt.part_received, report.instructions
    attempt.save(update_fields=["instructions"])
    if attempt.part_received != before:
        timeline.record(order, cause, Entry.PART_RECEIVED, attempt.pk, amount=attempt.part_received)
        notify(order, Milestone.UPDATE)


def move(order: Order, attempt: Attempt, status: Attempt.Status, cause: Cause, **evidence: object) -> None:
    attempt.status = status
    sql.run("UPDATE payments_attempt SET status = %s WHERE id = %s", status, attempt.pk)
    kind = channel_of(attempt).changed_entry
    timeline.record(order, cause, kind, attempt.pk, status=status, session=attempt.session_id, **evidence)


def is_over(order: Order) -> bool:
    """Whether the order should take no more payments."""
    if order.paid_at or order.closed_as or order.money_returned:
        return True
    if order.first_paid_at:
        return order.lease_ended_at is not None or is_off_sale(order)
    return order.reserved_until <= timezone.now() or _is_called_off(order)


def is_needless(order: Order, attempt: Attempt) -> bool:
    return is_over(order) or schedule.is_paid(order, attempt.covers)


def is_payable(order: Order) -> bool:
    is_processing = order.payment_status == PaymentStatus.PROCESSING
    return order.state in (State.AWAITING_PAYMENT, State.LEASING) and not (is_processing or is_over(order))


def _is_called_off(order: Order) -> bool:
    return order.cancel_requested_at is not None or is_off_sale(order)


def is_off_sale(order: Order) -> bool:
    return obstacle_to(Sale.PLACED, order.domain) is not None


def close_if_over(order: Order) -> None:
    """Close an unpaid order, but only once nothing of it can be paid any more."""
    if order.first_paid_at or order.closed_as or order.fulfilled_at or not is_over(order):
        return
    if not order.attempts.live().exists() and not order.cases.blocking().exists():
        order.closed_as = State.CANCELLED if _is_called_off(order) else State.EXPIRED
