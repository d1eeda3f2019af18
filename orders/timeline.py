from dataclasses import dataclass
from uuid import uuid4

from django.contrib.auth.models import User
from django.utils import timezone

from core import sql
from orders.messages import Message, stored
from orders.models import Order, TimelineEntry
from orders.privacy.texts import impersonal
from orders.timeline_kinds import Entry, Why

Role = TimelineEntry.Role

_INSERT = """
    INSERT INTO orders_timelineentry
        (order_id, at, role, username, cause, kind, subject, evidence, particulars_id)
    SELECT order_id, at, role, username, cause, kind, subject, evidence, particulars_id
    FROM jsonb_populate_recordset(NULL::orders_timelineentry, %s)
"""
_INSERT_PARTICULARS = """
    INSERT INTO orders_particulars (id, order_id, note, evidence)
    SELECT id, order_id, note, evidence FROM jsonb_populate_recordset(NULL::orders_particulars, %s)
"""


@dataclass(frozen=True)
class Cause:
    """Who set a change off, and why."""

    role: TimelineEntry.Role
    why: Message
    username: str = ""

    @classmethod
    def staff(cls, user: User, why: Why, **parameters: object) -> "Cause":
        return cls(Role.STAFF, why(**parameters), user.get_username())

    @classmethod
    def buyer(cls, why: Why) -> "Cause":
        return cls(Role.BUYER, why())

    @classmethod
    def shop(cls, why: Why, **parameters: object) -> "Cause":
        return cls(Role.SHOP, why(**parameters))

    @classmethod
    def stripe(cls, event_type: str, event_id: str) -> "Cause":
        return cls(Role.STRIPE, Why.STRIPE_EVENT(type=event_type, id=event_id))


def record(order: Order, cause: Cause, kind: Entry, subject: str = "", /, **evidence: object) -> None:
    """`evidence` has the parameters of the kind's wording, and whatever else is worth keeping."""
    if missing := kind.parameters - evidence.keys():
        raise TypeError(f"The entry {kind} needs {sorted(missing)}.")
    whole, note, particulars = stored(evidence), cause.why.get("note", ""), None
    lasting = impersonal(whole)
    if note or lasting != whole:
        particulars = str(uuid4())
        sql.insert(_INSERT_PARTICULARS, id=particulars, order_id=order.pk, note=note, evidence=whole)
    sql.insert(
        _INSERT,
        order_id=order.pk,
        at=timezone.now(),
        role=cause.role,
        username=cause.username,
        cause=impersonal(cause.why),
        kind=kind,
        subject=subject,
        evidence=lasting,
        particulars_id=particulars,
    )
