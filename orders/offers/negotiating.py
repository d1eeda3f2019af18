"""What buyer and seller do in a negotiation, through the pages, the admin or the API."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import F, Q
from django.utils import timezone
from django.utils.translation import gettext as _

from catalog.models import Domain, Interest
from core.money import Money
from orders.errors import NotForSale, Refusal, Stale
from orders.locks import lock_buyer, lock_domain
from orders.models import PrivateLink
from orders.offers import rules
from orders.offers.models import Move, MoveKind, Offer, OfferStatus, Party
from orders.offers.moves import append
from orders.offers.settling import settle
from orders.people import mailbox_of
from orders.sealing import no_agreed_price
from seller.settings import shop_settings

# Or a buyer would withdraw from a counter-offer, begin again, and get the floor.
SELLER_STAYS_IN_FOR = timedelta(days=30)


@dataclass(frozen=True)
class OfferRequest:
    domain_name: str
    amount: Money
    message: str = ""
    name: str = ""
    company: str = ""
    phone: str = ""
    language: str = "en"


@transaction.atomic
def make_offer(buyer: User, request: OfferRequest) -> Offer:
    """Open a negotiation, or change the amount in one that the seller has not answered.

    The same amount again adds nothing. A bad amount or currency is a `ValidationError`.
    """
    lock_buyer(buyer)
    domain = lock_domain(request.domain_name)
    if domain is None or not User.objects.filter(pk=buyer.pk, is_active=True).exists():
        raise NotForSale(_("This name is not for sale here."))
    settle(domain)
    if offer := Offer.objects.live().filter(domain=domain, buyer=buyer).first():
        last_offered = offer.moves.filter(by=Party.BUYER, kind=MoveKind.OFFER).latest("pk")
        if last_offered.amount == request.amount and request.message in ("", last_offered.message):
            return offer
        if offer.status != OfferStatus.OPEN or offer.currency != request.amount.currency:
            raise rules.AlreadyNegotiating(offer)
    rules.check_takes_offers(domain, buyer.pk)
    rules.check_currency(domain, request.amount.currency)
    rules.check_amount(domain, request.amount, Party.BUYER)
    offer = offer or Offer.objects.create(
        domain=domain,
        buyer=buyer,
        language=request.language,
        mailbox=mailbox_of(buyer.email),
        buyer_name=request.name,
        company=request.company,
        phone=request.phone,
        amount_minor=request.amount.minor,
        currency=request.amount.currency,
        expires_at=timezone.now(),
    )
    _bid(offer, request.amount.minor, request.message)
    return offer


@transaction.atomic
def make_move(
    offer: Offer,
    kind: MoveKind,
    version: int,
    *,
    staff: User | None = None,
    amount_minor: int = 0,
    message: str = "",
) -> Offer:
    """The seller's move if `staff` make it, and otherwise the buyer's. `version` is what its maker saw."""
    by = Party.SELLER if staff else Party.BUYER
    lock_buyer(offer.buyer)
    lock_domain(offer.domain.name)
    offer = Offer.objects.select_related("buyer", "domain__account").get(pk=offer.pk)
    if offer.version != version:
        raise Stale(_("This offer changed after you last saw it, so nothing was done. Please read it again."))
    rules.check_move(offer, by, kind)
    if kind == MoveKind.OFFER:
        rules.check_amount(offer.domain, Money(amount_minor, offer.currency), by, offer)
    elif kind == MoveKind.MESSAGE and not message:
        raise ValidationError({"message": _("Write your message first.")})

    if by == Party.BUYER and kind == MoveKind.OFFER:
        _bid(offer, amount_minor, message)
        return offer
    if by == Party.BUYER and kind == MoveKind.MESSAGE:
        rules.check_pace(offer, kind)
    named = amount_minor if kind == MoveKind.OFFER else None
    append(offer, by, kind, amount_minor=named, message=message, staff=staff)
    if by == Party.BUYER and kind == MoveKind.ACCEPT:
        _count_interest(offer)
    return offer


def agreed_price_of(offer_id: int, domain_name: str) -> PrivateLink:
    """Sealing decides whether it still holds, and for whom."""
    if link := PrivateLink.objects.filter(offer=offer_id, domain__name=domain_name).first():
        return link
    raise no_agreed_price()


def agreed_for_less(buyer: User, domain: Domain) -> Offer | None:
    """So that Buy now never asks more than this buyer has agreed."""
    agreed = Offer.objects.filter(domain=domain, buyer=buyer, status=OfferStatus.ACCEPTED)
    return agreed.filter(
        expires_at__gt=timezone.now(), currency=domain.currency, amount_minor__lt=domain.price_minor or 0
    ).first()


def _bid(offer: Offer, amount_minor: int, message: str) -> None:
    rules.check_pace(offer, MoveKind.OFFER)
    append(offer, Party.BUYER, MoveKind.OFFER, amount_minor=amount_minor, message=message)
    _count_interest(offer)
    # The floor comes last, so an amount that is not accepted costs the same work on either side of it.
    if shop_settings().accept_floor and _is_left_to_the_shop(offer) and _reaches_floor(offer):
        append(offer, Party.SHOP, MoveKind.ACCEPT)


def _is_left_to_the_shop(offer: Offer) -> bool:
    """Not once the seller has answered this buyer about the name, or has unlisted it."""
    lately = Q(offer__mailbox=offer.mailbox, at__gt=timezone.now() - SELLER_STAYS_IN_FOR)
    answers = Move.objects.filter(Q(offer=offer) | lately, offer__domain=offer.domain_id, by=Party.SELLER)
    if offer.domain.status != Domain.Status.LISTED or answers.exists():
        return False
    with suppress(Refusal):
        rules.check_can_be_sold(offer)
        # Everybody's amounts count, or each new mailbox would bring three more tries at the floor.
        return rules.amounts_today(offer.domain).count() <= rules.OFFERS_A_DAY
    return False


def _reaches_floor(offer: Offer) -> bool:
    floor = offer.domain.floor
    return floor is not None and floor.currency == offer.currency and offer.amount_minor >= floor.minor


def _count_interest(offer: Offer) -> None:
    """The shop knows no exchange rates. So the best changes its currency only to the name's own."""
    totals = Interest.objects.filter(domain=offer.domain_id)
    if offer.version == 1:
        totals.update(offers=F("offers") + 1)
    is_beaten = Q(best_offer_currency__in=("", offer.currency), best_offer_minor__lt=offer.amount_minor)
    if offer.currency == rules.currency_for(offer.domain):
        is_beaten |= ~Q(best_offer_currency=offer.currency)
    totals.filter(is_beaten).update(best_offer_minor=offer.amount_minor, best_offer_currency=offer.currency)
