"""A name as visitors see it: free, reserved or sold."""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property, lru_cache
from zlib import crc32

from django.db.models import BooleanField
from django.db.models.expressions import RawSQL
from django.urls import reverse

from catalog.models import Domain
from catalog.names import is_look_alike, rules_for
from core import sql
from fulfillment.hand_over.plan import Plan, plan_for
from orders.models import Order
from orders.offers.models import Offer
from orders.states import PaymentStatus
from orders.ways_to_pay import how_one_pays
from payments.collecting.attempts import is_payable

# The stylesheet has a class for each of these.
TINTS = 8
LETTERS_AT_EACH_SIZE = (11, 14, 17, 22)
_HOLDS = "SELECT * FROM orders_order WHERE domain_id = ANY(%s::bigint[]) AND holds_name"
_OFFERS = "SELECT * FROM offers_offer WHERE domain_id = ANY(%s::bigint[]) AND holds_name"
# For a filter. The ORM takes longer to build these subqueries than PostgreSQL takes to run the whole query.
NOT_HELD = RawSQL(
    """NOT EXISTS (SELECT FROM orders_order WHERE domain_id = catalog_domain.id AND holds_name)
    AND NOT EXISTS (SELECT FROM offers_offer WHERE domain_id = catalog_domain.id AND holds_name)""",
    [],
    BooleanField(),
)


@lru_cache(maxsize=4096)
def path_of(page: str, *arguments: str) -> str:
    """`reverse`, which would otherwise be a large part of drawing a list."""
    return reverse(page, args=arguments)


@dataclass(frozen=True)
class Listing:
    domain: Domain
    order: Order | None
    offer: Offer | None = None

    @property
    def hold(self) -> Order | Offer | None:
        """What keeps the name for a buyer: their order, or their accepted offer."""
        return self.order or self.offer

    def seen_by(self, buyer_id: int | None) -> "Listing":
        """An accepted offer keeps the name from everybody else."""
        return replace(self, offer=None) if self.offer and self.offer.buyer_id == buyer_id else self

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
        is_bought = self.order is not None and self.order.payment_status == PaymentStatus.CONFIRMED
        return self.domain.status == Domain.Status.SOLD or is_bought

    @property
    def reserved_until(self) -> datetime | None:
        """None while a bank, Stripe or staff have yet to say how the order ends."""
        if self.order and (self.order.first_paid_at or not is_payable(self.order)):
            return None
        ends = [
            self.order.reserved_until if self.order else None,
            self.offer.expires_at if self.offer else None,
        ]
        return max(filter(None, ends), default=None)

    @property
    def is_look_alike(self) -> bool:
        return is_look_alike(self.domain.display_name)

    @cached_property
    def plan(self) -> Plan:
        return plan_for(self.domain)

    @property
    def paying(self) -> str:
        return how_one_pays(self.domain.price)

    @property
    def rules(self) -> list[str]:
        return rules_for(self.domain.ending)


def listings_of(domains: Iterable[Domain]) -> list[Listing]:
    domains = list(domains)
    keys = [domain.pk for domain in domains]
    holds = {order.domain_id: order for order in sql.raw(Order, _HOLDS, keys)}
    offers = {offer.domain_id: offer for offer in sql.raw(Offer, _OFFERS, keys)}
    for domain in domains:
        if domain.pk in holds:
            holds[domain.pk].domain = domain
    return [Listing(domain, holds.get(domain.pk), offers.get(domain.pk)) for domain in domains]


def listing_of(domain: Domain) -> Listing:
    return listings_of([domain])[0]
