"""The one job of a lease. It looks at the facts, does what is due, and says when to look again.

Any change to the order wakes it too. Wakings that agree on the next look share one job, named by that time.
"""

from collections.abc import Iterator
from datetime import datetime, timedelta

from django.utils import timezone

from fulfillment.jobs import RunLease
from fulfillment.leases import custody, nameservers
from orders.lifecycle import changing
from orders.models import Order
from orders.timeline import Cause
from orders.timeline_kinds import Why
from payments.leases import arrears, charging, ending, mandates
from payments.leases.position import Position, position_of
from payments.models import Mandate, Payment
from payments.stripe.saved_card import SavedCard

SOON, HOURLY, DAILY = timedelta(minutes=5), timedelta(hours=1), timedelta(days=1)
_CHECKING = Cause.shop(Why.LEASE_CHECK)


def wake(order: Order, key: str, **_signal: object) -> None:
    if order.is_lease:
        RunLease(order.pk).enqueue(f"{order.pk}:{key}")


def wake_after_payment(payment: Payment, **_signal: object) -> None:
    if payment.order:
        wake(payment.order, payment.payment_id)


def run_lease(order_id: int) -> None:
    order = Order.objects.get(pk=order_id)
    ending.finish(order)
    mandates.settle(position_of(order).order)
    position, doubt = position_of(order), ""
    buyer_is_paying = order.attempts.live().exclude(channel=SavedCard.name).exists()
    if (
        position.is_to_be_charged(timezone.now())
        and not buyer_is_paying
        and not (doubt := custody.doubt_about(position.order.domain))
    ):
        charging.charge(order)
    charging.call_back(order)
    with changing(order, _CHECKING) as order:
        looks = [arrears.chase(order), custody.warn_staff(order, doubt), *_looks(order, in_doubt=bool(doubt))]
        if nameservers.follow(order):
            looks.append(_next(SOON))
        if at := min(filter(None, looks), default=None):
            RunLease(order.pk).enqueue(f"{order.pk}:{at.isoformat()}", due_at=at)


def _looks(order: Order, *, in_doubt: bool) -> Iterator[datetime]:
    position, now = Position(order), timezone.now()
    if order.mandates.filter(status=Mandate.Status.PENDING).exists():
        yield _next(SOON)
    if not position.has_begun:
        return
    if position.is_to_be_charged(now) or (order.lease_ended_at and order.attempts.live().exists()):
        yield _next(HOURLY if in_doubt else SOON)
    at = position.charge_at or (position.next and position.next.due_at)
    yield at if at and at > now and not custody.is_watched(order) else _next(DAILY)
    if at and at > now:
        yield at


def _next(period: timedelta) -> datetime:
    now = timezone.now()
    return now + period - (now - datetime.min.replace(tzinfo=now.tzinfo)) % period
