import json
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.utils import timezone

from core import sql
from orders.models import Order

_INSERT = "INSERT INTO orders_timelineentry (order_id, at, actor, why, what, subject, evidence) VALUES {rows}"


@dataclass(frozen=True)
class Cause:
    """Who set a change off, and why."""

    actor: str
    why: str

    @classmethod
    def staff(cls, user: User, why: str) -> "Cause":
        return cls(f"staff {user.get_username()}", why)

    @classmethod
    def buyer(cls, why: str) -> "Cause":
        return cls("buyer", why)

    @classmethod
    def shop(cls, why: str) -> "Cause":
        return cls("shop", why)


def record(order: Order, cause: Cause, what: str, subject: str = "", /, **evidence: object) -> None:
    sql.insert(_INSERT, order.pk, timezone.now(), cause.actor, cause.why, what, subject, json.dumps(evidence))
