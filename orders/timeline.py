from dataclasses import dataclass

from django.contrib.auth.models import User

from orders import sql
from orders.models import Order, TimelineEntry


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


def record(order: Order, cause: Cause, what: str, subject: str = "", /, **evidence: object) -> TimelineEntry:
    entry = TimelineEntry(
        order_id=order.pk, actor=cause.actor, why=cause.why, what=what, subject=subject, evidence=evidence
    )
    return sql.insert(entry)
