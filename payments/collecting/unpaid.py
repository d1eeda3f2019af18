"""Following an unpaid order to its end. Its name is freed only once nothing of it can be paid."""

from contextlib import suppress
from datetime import datetime, timedelta

from django.core.cache import cache
from django.utils import timezone
from django.utils.translation import gettext as _

from orders import timeline
from orders.cases import open_case
from orders.errors import Refusal
from orders.evidence_kinds import Problem
from orders.lifecycle import changing, resume
from orders.models import Order
from orders.reasons import Reason
from orders.states import PaymentStatus, State
from orders.timeline import Cause
from orders.timeline_kinds import Entry, Why
from payments.collecting import attempts
from payments.collecting.starting import CALL_LIFETIME
from payments.jobs import WatchOrder
from payments.models import Attempt, Payment
from payments.providers.directory import channel_of
from payments.providers.errors import ProviderUnavailable
from payments.recording import facts_and_cases
from payments.recording.recorder import Origin, record
from payments.signals import buyer_came_back

LONGEST_POLL = timedelta(hours=6)
# No delayed method is documented to take this long.
SLOWEST_PAYMENT = timedelta(days=21)
RETURN_CHECKS, RETURN_CHECK_SECONDS, DAY_SECONDS = 3, 10, 24 * 3600


class NotCancellable(Refusal):
    code = "not_cancellable"


def watch_for_expiry(order: Order, **_signal: object) -> None:
    WatchOrder(order.pk).enqueue(f"sealed:{order.pk}", due_at=order.reserved_until)


def watch_if_unpaid(order: Order, key: str, **_signal: object) -> None:
    if order.holds_name and not (order.paid_at or order.cleared_at):
        WatchOrder(order.pk).enqueue(key)


def watch_order(order_id: int) -> datetime | None:
    """Poll the live attempt, so that lost webhooks only cost time. End it when the order is over."""
    return _follow(
        Order.objects.get(pk=order_id), Origin(Payment.Source.SWEEP, Cause.shop(Why.SCHEDULED_CHECK))
    )


def buyer_returned(order: Order) -> None:
    """The browser proves nothing: its return is only a reason to ask Stripe now."""
    buyer_came_back.send(Order, order=order)
    attempt = order.attempts.filter(status=Attempt.Status.OPEN).first()
    if attempt and attempt.session_id and _may_read_again(attempt):
        origin = Origin(Payment.Source.RETURN, Cause.buyer(Why.RETURNED))
        with suppress(ProviderUnavailable):
            record(channel_of(attempt).read(attempt), origin)


def _may_read_again(attempt: Attempt) -> bool:
    """Stripe rations reads, so reloading the page must not spend them."""
    turns = (cache.add(f"returned:{attempt.pk}:{turn}", 1, DAY_SECONDS) for turn in range(RETURN_CHECKS))
    return cache.add(f"returned:{attempt.pk}", 1, RETURN_CHECK_SECONDS) and any(turns)


def cancel(order: Order, cause: Cause) -> Order:
    """Give the order as it then is: cancelled, or waiting for Stripe to confirm that it cannot be paid."""
    with changing(order, cause) as order:
        if order.state in (State.CANCELLED, State.EXPIRED):
            return order
        _refuse_if_paid(order)
        if not order.cancel_requested_at:
            order.cancel_requested_at = timezone.now()
            timeline.record(order, cause, Entry.CANCELLATION_REQUESTED)
            resume(order)
    with suppress(ProviderUnavailable):
        _follow(order, Origin(Payment.Source.RETURN, cause))
    order = Order.objects.get(pk=order.pk)
    if order.state != State.CANCELLED:
        _refuse_if_paid(order)
    return order


def _refuse_if_paid(order: Order) -> None:
    if order.payment_status == PaymentStatus.PROCESSING:
        raise NotCancellable(_("Your payment is already processing, so the order cannot be cancelled."))
    if order.state == State.NEEDS_REVIEW and not order.payments.exists():
        raise NotCancellable(_("A person is checking this order, so it cannot be cancelled just now."))
    if order.state != State.AWAITING_PAYMENT:
        raise NotCancellable(_("A payment has already arrived for this order, so it was not cancelled."))


def _follow(order: Order, origin: Origin) -> datetime | None:
    attempt = order.attempts.live().first()
    if attempt and attempt.session_id:
        must_end = attempt.status == Attempt.Status.OPEN and attempts.is_needless(order, attempt)
        channel = channel_of(attempt)
        record((channel.cancel if must_end else channel.read)(attempt), origin)
    elif attempt is None and (order.first_paid_at or order.closed_as):
        return None

    with changing(order, origin.cause) as order:
        attempt = order.attempts.live().first()
        if attempt and not attempt.session_id and _is_lost(order, attempt):
            attempts.move(order, attempt, Attempt.Status.ABANDONED, origin.cause)
            attempt = None
        facts_and_cases.update(order)
        return _next_look(order, attempt)


def _is_lost(order: Order, attempt: Attempt) -> bool:
    """For an attempt that never started. Between instalments, no end of a reservation would close it."""
    has_no_caller = order.first_paid_at and timezone.now() - attempt.created_at > CALL_LIFETIME
    return bool(has_no_caller) or attempts.is_needless(order, attempt)


def _next_look(order: Order, attempt: Attempt | None) -> datetime | None:
    now = timezone.now()
    if attempt is None:
        return None if order.first_paid_at or attempts.is_over(order) else order.reserved_until
    interval = channel_of(attempt).poll_interval
    if attempt.status == Attempt.Status.PROCESSING:
        age = now - attempt.created_at
        if age > SLOWEST_PAYMENT:
            evidence = {"problem": Problem.STILL_PROCESSING(days=SLOWEST_PAYMENT.days)}
            open_case(Reason.UNEXPECTED_STATUS, str(attempt.session_id), evidence=evidence, order=order)
        return now + min(max(age / 2, interval), LONGEST_POLL)
    if attempts.is_needless(order, attempt):
        return now + timedelta(seconds=5)
    return now + interval if order.first_paid_at else min(now + interval, order.reserved_until)
