"""The only way to change an order: lock it, write facts, and let the facts decide the state."""

from collections.abc import Iterator
from contextlib import contextmanager

import structlog

from orders import sql, timeline
from orders.locks import lock_order
from orders.mail import Milestone, notify
from orders.models import Order
from orders.outbox.jobs import enqueue
from orders.outbox.lease import fenced
from orders.states import CLOSED, Facts, State, state_of
from orders.timeline import Cause

log = structlog.get_logger(__name__)

_COLUMNS = [field.attname for field in Order._meta.concrete_fields]
_BLOCKING_CASES = "SELECT 1 FROM orders_reviewcase WHERE order_id = %s AND blocking AND resolved_at IS NULL"
_CLOSING_MAIL = {State.CANCELLED: Milestone.CANCELLED, State.EXPIRED: Milestone.EXPIRED}


@contextmanager
def changing(order: Order, cause: Cause) -> Iterator[Order]:
    """Give the locked, current order. Its facts, state, timeline and next work commit together."""
    with fenced():
        order = lock_order(order)
        before = [getattr(order, column) for column in _COLUMNS]
        yield order
        _follow_facts(order, cause)
        changed = [c for c, old in zip(_COLUMNS, before, strict=True) if getattr(order, c) != old]
        if changed:
            sql.update(order, *changed)


def facts_of(order: Order) -> Facts:
    return Facts(
        transferred=order.fulfilled_at is not None,
        blocked=bool(sql.rows(_BLOCKING_CASES, order.pk)),
        money_returned=order.money_returned,
        closed_as=order.closed_as,
        cleared=order.cleared_at is not None,
        paid=order.paid_at is not None,
    )


def resume(order: Order, key: str) -> None:
    """Schedule whatever carries the order on from here. Each of these jobs looks at the facts afresh."""
    if order.cleared_at:
        enqueue("fulfillment.transfer_domain", key=key, order_id=order.pk)
    elif order.paid_at:
        enqueue("fulfillment.fulfil_order", key=key, order_id=order.pk)
    elif order.holds_name:
        enqueue("payments.watch_order", key=key, order_id=order.pk)


def _follow_facts(order: Order, cause: Cause) -> None:
    state, previous = state_of(facts_of(order)), order.state
    if state != previous:
        order.move_to(state)
        entry = timeline.record(order, cause, f"Order is now: {state.label}", previous=previous, state=state)
        log.info("order changed state", order=order.number, previous=previous, state=state.value)
    if state in CLOSED and order.holds_name and not order.in_hand_over:
        order.holds_name, order.closed_as = False, state
        freed = timeline.record(order, cause, "Name no longer reserved")
        if state in _CLOSING_MAIL:
            notify(order, _CLOSING_MAIL[state], key=f"entry:{freed.pk}")
    if state != previous:
        resume(order, key=f"entry:{entry.pk}")
