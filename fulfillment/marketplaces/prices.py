"""Keeping a marketplace's prices in step with the shop's, if the seller chooses to. Nothing is converted."""

from contextlib import suppress
from typing import Any

from django.db.models import Case, F, Q, QuerySet, TextChoices, Value, When
from django.db.models.lookups import GreaterThan

from catalog.models import Domain
from core.outbox.errors import Later
from fulfillment.marketplaces import accounts
from fulfillment.marketplaces.adapters.base import Market, Seen
from fulfillment.marketplaces.models import Listing, Marketplace, Wish
from fulfillment.marketplaces.sightings import look, under_lock
from fulfillment.registrars.base import Refused

# In each round of the watch. A price takes three calls, and the gate needs its share of the rate limit.
AT_A_TIME = 20


class Obstacle(TextChoices):
    CURRENCY = "currency", "It is in another currency there, and the shop converts nothing"
    CENTS = "cents", "The marketplace takes only whole amounts"
    TOO_LOW = "too_low", "It is below the floor or the minimum there"
    REFUSED = "refused", "The marketplace did not take this price"


def differences(marketplace: Marketplace) -> QuerySet[Any]:
    """Names with a price in both places, and not the same. Those with an `obstacle` stay as they are."""
    unit = 1 if marketplace.adapter and marketplace.adapter.takes_cents else 100
    ours = F("domain__price_minor")
    obstacle = Case(
        When(~Q(currency=F("domain__currency")), then=Value(Obstacle.CURRENCY.value)),
        When(GreaterThan(ours % unit, 0), then=Value(Obstacle.CENTS.value)),
        When(least_minor__gt=ours, then=Value(Obstacle.TOO_LOW.value)),
        When(refused_price_minor=ours, then=Value(Obstacle.REFUSED.value)),
        default=Value(""),
    )
    on_sale = Listing.objects.filter(
        marketplace=marketplace, wanted=Wish.ON, seen=Seen.ON_SALE, gap_since=None
    )
    priced = on_sale.filter(domain__status=Domain.Status.LISTED, domain__price_minor__gt=0, price_minor__gt=0)
    different = priced.filter(~Q(price_minor=ours) | ~Q(currency=F("domain__currency")))
    return different.annotate(obstacle=obstacle).select_related("domain").order_by("domain__name")


def send_prices(marketplace_id: int) -> None:
    marketplace = accounts.connected().filter(pk=marketplace_id, prices_in_step=True).first()
    if marketplace is None:
        return
    try:
        for listing in differences(marketplace).filter(obstacle="")[:AT_A_TIME]:
            with suppress(Later), accounts.turn_at(f"listing:{listing.pk}"):
                _send_price(accounts.connect(marketplace), marketplace, listing)
    except accounts.FAILURES as error:
        accounts.note_outcome(marketplace, "prices", error)
    else:
        accounts.note_outcome(marketplace, "prices")


def _send_price(market: Market, marketplace: Marketplace, seen: Listing) -> None:
    look(market, marketplace, seen.domain)
    listing = (
        differences(marketplace).filter(pk=seen.pk, obstacle="", marketplace__prices_in_step=True).first()
    )
    if listing is None:
        return
    price = listing.domain.price
    with suppress(Refused):
        market.set_price(listing.domain.name, listing.terms, price)
    refused = look(market, marketplace, listing.domain).price != price
    with under_lock(listing.domain):
        Listing.objects.filter(pk=listing.pk).update(refused_price_minor=price.minor if refused else None)
