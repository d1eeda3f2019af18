"""A name as visitors see it: free, reserved or sold."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from catalog.models import Domain
from catalog.names import is_look_alike, rules_for
from fulfillment.hand_over.plan import Plan, plan_for
from orders.models import Order
from orders.states import PaymentStatus
from payments.collecting.attempts import is_payable


@dataclass(frozen=True)
class Listing:
    domain: Domain
    hold: Order | None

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

    @property
    def plan(self) -> Plan:
        return plan_for(self.domain)

    @property
    def rules(self) -> list[str]:
        return rules_for(self.domain.ending)


def listings_of(domains: Iterable[Domain]) -> list[Listing]:
    domains = list(domains)
    holds = {order.domain_id: order for order in Order.objects.filter(domain__in=domains, holds_name=True)}
    for domain in domains:
        if domain.pk in holds:
            holds[domain.pk].domain = domain
    return [Listing(domain, holds.get(domain.pk)) for domain in domains]


def listing_of(domain: Domain) -> Listing:
    return listings_of([domain])[0]
