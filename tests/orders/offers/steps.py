"""Each step takes the offer as its maker saw it, and gives it as it then is."""

from catalog.models import Domain
from core.money import Money
from orders.offers.models import MoveKind, Offer
from orders.offers.negotiating import OfferRequest, make_move, make_offer
from orders.people import user_for
from tests.support.shop import NAME

BUYER, RIVAL = "buyer@example.com", "rival@example.com"
OFFERED, FLOOR = 90_000, 123_400
LIMITS = {"min_offer_minor": 50_000, "floor_minor": FLOOR, "offer_currency": "EUR"}


def offer(shop, minor=OFFERED, email=BUYER, name=NAME, currency="EUR", details=None):
    if not Domain.objects.filter(name=name).exists():
        shop.list(name, **LIMITS)
    return make_offer(user_for(email), OfferRequest(name, Money(minor, currency), **details or {}))


def seller(shop, seen, kind, minor=0, message=""):
    return make_move(
        seen, MoveKind(kind), seen.version, staff=shop.staff(), amount_minor=minor, message=message
    )


def buyer(seen, kind, minor=0, message=""):
    return make_move(seen, MoveKind(kind), seen.version, amount_minor=minor, message=message)


def accepted(shop):
    return seller(shop, offer(shop), "accept")


def ordered_as_agreed(shop):
    return shop.order(private_link=accepted(shop).agreed_price)


def fresh(seen):
    return Offer.objects.get(pk=seen.pk)


def told(shop, email):
    """The subjects of their mail about offers, without the name."""
    shop.drain()
    mails = [mail for mail in shop.inbox() if mail.to == [email] and "/offers/" in mail.body]
    return [mail.subject.partition(": ")[2] for mail in mails]
