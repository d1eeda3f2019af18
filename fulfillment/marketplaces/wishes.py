"""Whether a name should be on sale elsewhere. That follows from its state, so a signal is only a hint."""

from uuid import uuid4

from django.db.models import Q, QuerySet

from catalog.claims import sales
from catalog.models import Domain
from fulfillment.marketplaces.adapters.base import Seen
from fulfillment.marketplaces.jobs import AlignListing
from fulfillment.marketplaces.models import Listing, Marketplace, Wish
from orders.models import Order
from orders.models.order import PaymentMethod
from orders.offers.models import Offer
from orders.states import PaymentStatus, State

# Anybody can reserve a name by card, so that alone must not take it off sale anywhere.
_ONLY_RESERVED = Q(payment_method=PaymentMethod.CARD, payment_status=PaymentStatus.UNPAID, in_hand_over=False)


def committed() -> set[int]:
    """The keys of the names that are promised to a buyer here, and not yet handed over."""
    return set(_commitments(Q()))


def _commitments(which: Q) -> list[int]:
    claims = sales().under_way().exclude(_ONLY_RESERVED), sales().promised()
    return [key for each in claims for key in each.filter(which).values_list("domain", flat=True)]


def wish_for(domain: Domain, marketplace: Marketplace) -> Wish:
    """Call it under the name's lock."""
    if domain.status == Domain.Status.SOLD:
        return Wish.AS_IT_IS if marketplace.is_venue_of(domain) else Wish.OFF
    if _commitments(Q(domain=domain)):
        return Wish.OFF
    # A withheld name may no longer be the seller's to list again.
    return Wish.ON if domain.status in Domain.ON_OFFER else Wish.AS_IT_IS


def follow(listings: QuerySet[Listing]) -> None:
    for key in listings.values_list("pk", flat=True):
        AlignListing(key).enqueue(str(uuid4()))


def follow_names(domains: QuerySet[Domain], **_signal: object) -> None:
    sold = Q(domain__status=Domain.Status.SOLD)
    follow(Listing.objects.filter(sold | ~Q(wanted=Wish.ON), domain__in=domains))


def follow_new_order(order: Order, **_signal: object) -> None:
    if order.payment_method != PaymentMethod.CARD:
        follow_order(order)


def follow_order(order: Order, **_signal: object) -> None:
    # Confirming a payment spends no query on this. Its job comes to the gate next, which sees to it.
    if order.state != State.PAYMENT_CONFIRMED:
        follow(Listing.objects.filter(domain=order.domain_id))


def follow_offer(offer: Offer, **_signal: object) -> None:
    follow(Listing.objects.filter(domain=offer.domain_id))


def follow_the_overlooked() -> None:
    """Listings that no job is working on, although their name's state has moved away from their wish."""
    idle, promised = Listing.objects.filter(gap_since=None), committed()
    on_offer, sold = Q(domain__status__in=Domain.ON_OFFER), Q(domain__status=Domain.Status.SOLD)
    follow(idle.filter(~Q(wanted=Wish.OFF) & ~sold, domain__in=promised))
    follow(idle.filter(sold, wanted=Wish.ON))
    unusual = idle.exclude(wanted=Wish.ON)
    follow(unusual.filter(on_offer).exclude(domain__in=promised))
    follow(unusual.filter(wanted=Wish.OFF, seen=Seen.ON_SALE))
