"""A trial that costs nothing, in either mode: make a session, expire it, and wait for that event.

The session belongs to no order and nobody is given its address, so its event is processed and ignored.
"""

import time
from dataclasses import dataclass
from datetime import timedelta
from enum import Enum, auto
from uuid import uuid4

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from catalog.models import Domain
from core.money import Money
from payments.models import Delivery, Event
from payments.providers.reports import Metadata
from payments.stripe import gateway, refusals
from payments.stripe.account import current_shop
from payments.stripe.checkout import session_params
from payments.stripe.objects import Json, Session
from payments.stripe.webhooks import counters
from payments.stripe.webhooks.counters import Trouble

EXPIRED = "checkout.session.expired"
ANY_PRICE = Money(10_000, "USD")
USUAL_WAIT = 30
PAUSE = 0.2
# The web server's clock and Stripe's need not agree with this host's.
SLACK = timedelta(hours=1)


class Link(Enum):
    """What an event passes on its way, in order."""

    STRIPE = auto()
    DELIVERY = auto()
    SIGNATURE = auto()
    STORAGE = auto()
    WORKER = auto()


@dataclass(frozen=True)
class RoundTrip:
    session: Session
    # The counts of trouble before it began.
    bad_signatures: int
    storage_failures: int

    def deliveries(self) -> QuerySet[Delivery]:
        """Only those that passed the signature check. An event that the sweep fetched has none."""
        recent = Event.objects.filter(type=EXPIRED, received_at__gt=timezone.now() - SLACK)
        return Delivery.objects.filter(event__in=recent.filter(body__contains=self.session.id))

    def wait(self, seconds: float, api_version: str | None = None, endpoints: int = 1) -> bool:
        """Whether the event came from so many endpoints, of this version if one is named, and is done."""
        done = self.deliveries().exclude(event__outcome=Event.Outcome.WAITING)
        done = done.filter(api_version=api_version) if api_version else done
        deadline = time.monotonic() + seconds
        while done.count() < endpoints:
            if time.monotonic() >= deadline:
                return False
            time.sleep(PAUSE)
        return True

    def broken_link(self) -> Link:
        """How far the event got, once waiting has been in vain."""
        if self.deliveries().exists():
            return Link.WORKER
        if counters.total(Trouble.STORAGE_FAILURE) > self.storage_failures:
            return Link.STORAGE
        if counters.total(Trouble.BAD_SIGNATURE) > self.bad_signatures:
            return Link.SIGNATURE
        return Link.DELIVERY if self.listed_event() else Link.STRIPE

    def listed_event(self) -> Json | None:
        since = int((timezone.now() - SLACK).timestamp())
        events = gateway.EVENTS.every({"type": EXPIRED, "created": {"gte": since}})
        return next((event for event in events if event["data"]["object"]["id"] == self.session.id), None)


def usual_prices() -> list[Money]:
    """The middle price in each of the catalogue's currencies. Which methods are offered depends on both."""
    priced = Domain.objects.filter(status=Domain.Status.LISTED).exclude(price_minor=None)
    usual = []
    for currency in priced.order_by("currency").values_list("currency", flat=True).distinct():
        amounts = (
            priced.filter(currency=currency).order_by("price_minor").values_list("price_minor", flat=True)
        )
        prices = [price for minor in amounts if minor and (price := Money(minor, currency)).is_chargeable]
        usual += prices[len(prices) // 2 :][:1]
    return usual


def start(price: Money | None = None) -> RoundTrip:
    price = price or next(iter(usual_prices()), ANY_PRICE)
    key = f"trial_{uuid4().hex}"
    metadata = Metadata(str(current_shop().uuid), order="trial", attempt=key, domain="trial.invalid")
    before = counters.total(Trouble.BAD_SIGNATURE), counters.total(Trouble.STORAGE_FAILURE)
    params = session_params(metadata, "A trial of the set-up", price, f"{settings.SITE_URL}/")
    session = gateway.create_session(params, key)
    refusals.clear()
    gateway.expire_session(session.id)
    return RoundTrip(session, *before)
