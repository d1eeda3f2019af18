"""The only way to change an order: lock it, write facts, and let the facts decide the state."""

from collections.abc import Iterator
from contextlib import contextmanager
from uuid import uuid4

import structlog

from core import sql
from core.outbox.lease import fenced
from orders import timeline
from orders.locks import lock_order
from orders.mail import Milestone, notify
from orders.models import Order
from orders.signals import order_resumed
from orders.states import CLOSED, Facts, State, state_of
from orders.timeline import Cause
from orders.timeline_kinds import Entry

log = structlog.get_logger(__name__)

_COLUMNS = [field.attname for field in Order._meta.concrete_fields]
_BLOCKING_CASES = "SELECT 1 FROM orders_reviewcase WHERE order_id = %s AND blocking AND resolved_at IS NULL"
_UPDATE = "UPDATE orders_order SET {} WHERE id = %s"
_CLOSING_MAIL = {State.CANCELLED: Milestone.CANCELLED, State.EXPIRED: Milestone.EXPIRED}


@contextmanager
def changing(order: Order, cause: Cause) -> Iterator[Order]:
    """Give the locked, current order. Its facts, state, timeline and next work commit together."""
    with fenced(), sql.writing_together():
        order = lock_order(order)
        before = [getattr(order, column) for column in _COLUMNS]
        yield order
        _follow_facts(order, cause)
        changed = [c for c, old in zip(_COLUMNS, before, strict=True) if getattr(order, c) != old]
        if changed:
            values = [sql.for_database(order, column) for column in changed]
            sql.write(_UPDATE.format(", ".join(f"{column} = %s" for column in changed)), *values, order.pk)


def facts_of(order: Order) -> Facts:
    return Facts(
        transferred=order.fulfilled_at is not None,
        blocked=bool(sql.rows(_BLOCKING_CASES, order.pk)),
        money_returned=order.money_returned,
        closed_as=order.closed_as,
        cleared=order.cleared_at is not None,
        partly_paid=order.first_paid_at is not None,
        paid=order.paid_at is not None,
    )


def resume(order: Order, key: str = "") -> None:
    """Have the order carried on from here. Whichever job does that looks at the facts afresh.

    `key` names a cause that may be met again. One that happens just once needs none.
    """
    order_resumed.send(Order, order=order, key=key or str(uuid4()))


def _follow_facts(order: Order, cause: Cause) -> None:
    state, previous = state_of(facts_of(order)), order.state
    if state != previous:
        move = order.move_to(state)
        timeline.record(order, cause, Entry.STATE_CHANGED, previous=previous, state=state)
        log.info("order changed state", order=order.number, move=move, previous=previous, state=state.value)
    if state in CLOSED and order.holds_name and not (order.in_hand_over or order.is_lent):
        order.holds_name, order.closed_as = False, state
        timeline.record(order, cause, Entry.NAME_FREED)
        if state in _CLOSING_MAIL:
            notify(order, _CLOSING_MAIL[state])
    if state != previous:
        resume(order)
