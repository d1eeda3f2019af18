"""Noting that a limit was reached. The alerts tell the seller, at their own pace."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from django.utils import timezone

from core import sql
from orders.errors import TooManyOrders
from orders.limits.models import Hit, Limit


def note(limit: Limit, subject: str) -> None:
    hit = Hit(limit=limit, subject=subject, at=timezone.now())
    Hit.objects.bulk_create(
        [hit], update_conflicts=True, unique_fields=["limit"], update_fields=["subject", "at"]
    )


def forget_counts(networks: Sequence[str] = ()) -> None:
    """The cache's keys end in IP addresses, and Django removes a spent one only once the table is full."""
    endings = [f"%:{network.partition('/')[0]}" for network in networks]
    sql.run("DELETE FROM cache WHERE expires < %s OR cache_key LIKE ANY(%s)", timezone.now(), endings)


class OverLimit(TooManyOrders):
    def __init__(self, message: str, limit: Limit, subject: str) -> None:
        super().__init__(message)
        self.limit, self.subject = limit, subject


@contextmanager
def noting_refusals() -> Iterator[None]:
    """Put it around the transaction, which a refusal rolls back."""
    try:
        yield
    except OverLimit as refusal:
        note(refusal.limit, refusal.subject)
        raise
