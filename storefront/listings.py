"""A name as visitors see it: free, reserved or sold."""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, lru_cache
from zlib import crc32

from django.urls import reverse

from catalog.models import Domain
from catalog.names import is_look_alike, rules_for
from core import sql
from fulfillment.hand_over.plan import Plan, plan_for
from orders.models import Order
from orders.states import PaymentStatus
from payments.collecting.attempts import is_payable

# The stylesheet has a class for each of these.
TINTS = 8
LETTERS_AT_EACH_SIZE = (11, 14, 17, 22)
_HOLDS = "SELECT * FROM orders_order WHERE domain_id = ANY(%s::bigint[]) AND holds_name"


@lru_cache(maxsize=4096)
def path_of(page: str, *arguments: str) -> str:
    """`reverse`, which would otherwise be a large part of drawing a list."""
    return reverse(page, args=arguments)


@dataclass(frozen=True)
class Listing:
    domain: Domain
    hold: Order | None

    @property
    def path(self) -> str:
        return path_of("name", self.domain.name)

    @property
    def look(self) -> str:
        """The classes of its tile: a tint that it keeps for good, and a size at which it fits."""
        size = bisect_left(LETTERS_AT_EACH_SIZE, len(self.domain.display_name))
        return f"tint-{crc32(self.domain.name.encode()) % TINTS} size-{size}"

    @property
    def is_sold(self) -> bool:
        is_bought = self.hold is not None and self.hold.payment_status == PaymentStatus.CONFIRMED
        return self.domain.status == Domain.Status.SOLD or is_bought

    @property
    def reserved_until(self) -> datetime | None:
        """None while a bank, Stripe or staff have yet to say how the order ends."""
        return self.hold.reserved_until if self.hold and is_payable(self.hold) else None

    @property
    def is_look_alike(self) -> bool:
        return is_look_alike(self.domain.display_name)

    @cached_property
    def plan(self) -> Plan:
        return plan_for(self.domain)

    @property
    def rules(self) -> list[str]:
        return rules_for(self.domain.ending)


def listings_of(domains: Iterable[Domain]) -> list[Listing]:
    domains = list(domains)
    holds = {order.domain_id: order for order in sql.raw(Order, _HOLDS, [each.pk for each in domains])}
    for domain in domains:
        if domain.pk in holds:
            holds[domain.pk].domain = domain
    return [Listing(domain, holds.get(domain.pk)) for domain in domains]


def listing_of(domain: Domain) -> Listing:
    return listings_of([domain])[0]
