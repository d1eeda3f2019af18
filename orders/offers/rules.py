"""Which moves may be made. The pages ask before they offer a button, and the use cases under the lock.

Nothing here reads the floor, so no refusal can betray it.
"""

from contextlib import suppress
from datetime import timedelta

from django.core.exceptions import ValidationError
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from catalog.availability import Sale, obstacle_to
from catalog.models import Domain
from core.money import CURRENCIES, Money
from orders.errors import NotForSale, Refusal
from orders.models import Order
from orders.offers.models import Move, MoveKind, Offer, OfferStatus, Party
from orders.sealing import buy_now_price, refuse_if_held_for_another

# More would let a buyer find the floor by small steps.
OFFERS_A_DAY = 3
# Over all names and with messages, since each is a mail to the seller.
MOVES_A_DAY = 100
MOST_MINOR = 10**13

BY_EITHER_SIDE = (MoveKind.OFFER, MoveKind.ACCEPT, MoveKind.DECLINE, MoveKind.MESSAGE)
_ACCEPTS = {OfferStatus.OPEN: Party.SELLER, OfferStatus.COUNTERED: Party.BUYER}


class MoveRefused(Refusal):
    code = "move_refused"


class TooManyOffers(Refusal):
    code = "too_many_offers"


class AlreadyNegotiating(Refusal):
    code = "already_negotiating"

    def __init__(self, offer: Offer) -> None:
        super().__init__(_("You already have an offer for this name. Nothing new was sent."))
        self.offer = offer


def currency_for(domain: Domain) -> str:
    """Empty if the seller has named no amount, and then the buyer chooses."""
    return domain.currency or domain.offer_currency


def check_takes_offers(domain: Domain, buyer_id: int | None) -> None:
    """A name that is about to expire does: an offer may be the reason to renew it."""
    if domain.status != Domain.Status.LISTED:
        is_sold = domain.has_public_page
        raise NotForSale(_("This name has been sold.") if is_sold else _("This name is not for sale here."))
    refuse_if_held_for_another(domain, buyer_id)


def check_move(offer: Offer, by: Party, kind: MoveKind) -> None:
    is_agreed = offer.status == OfferStatus.ACCEPTED
    if not offer.is_live or not offer.buyer.is_active or (offer.is_overdue and not is_being_bought(offer)):
        raise MoveRefused(_("This offer has ended."))
    if is_agreed and kind in (MoveKind.OFFER, MoveKind.ACCEPT):
        raise MoveRefused(_("The price is already agreed."))
    if kind == MoveKind.DECLINE and is_being_bought(offer):
        raise MoveRefused(_("The name has been ordered at this price. Cancel that order first."))
    if kind == MoveKind.ACCEPT:
        if _ACCEPTS[OfferStatus(offer.status)] != by:
            raise MoveRefused(_("Only the other side can accept this amount."))
        check_can_be_sold(offer)


def refusals(offer: Offer, by: Party) -> dict[str, str]:
    """Why each kind of move cannot be made now. Empty for one that can."""
    found = dict.fromkeys(map(str, BY_EITHER_SIDE), "")
    for kind in BY_EITHER_SIDE:
        try:
            check_move(offer, by, kind)
        except Refusal as refusal:
            found[kind] = str(refusal)
    return found


def is_being_bought(offer: Offer) -> bool:
    link = offer.agreed_price_id
    return link is not None and Order.objects.filter(private_link=link, holds_name=True).exists()


def check_can_be_sold(offer: Offer) -> None:
    refuse_if_held_for_another(offer.domain, offer.buyer_id)
    if obstacle_to(Sale.PRIVATE, offer.domain):
        raise MoveRefused(_("This name is not for sale at the moment."))


def check_amount(domain: Domain, amount: Money, by: Party, offer: Offer | None = None) -> None:
    """Raises a `ValidationError` for the field `amount`."""
    if objection := _to_any_amount(amount) or _to_asking(domain, amount, by) or _to_step(offer, amount, by):
        raise ValidationError({"amount": objection})


def check_currency(domain: Domain, currency: str) -> None:
    if currency not in (taken := [only] if (only := currency_for(domain)) else list(CURRENCIES)):
        raise ValidationError({"currency": _("Offers for this name are made in %s.") % ", ".join(taken)})


def _to_any_amount(amount: Money) -> str:
    least = Money(CURRENCIES[amount.currency].minimum_minor, amount.currency)
    if amount.minor < least.minor:
        return _("The lowest offer that the seller considers is %s.") % least.short
    return _("This amount is too large.") if amount.minor >= MOST_MINOR else ""


def _to_asking(domain: Domain, amount: Money, by: Party) -> str:
    if amount.currency != currency_for(domain):
        return ""
    if by == Party.BUYER and (least := domain.min_offer) and amount.minor < least.minor:
        return _("The lowest offer that the seller considers is %s.") % least.short
    with suppress(Refusal):
        price = buy_now_price(domain)
        # The seller may answer that the price stands.
        if amount.minor > price.minor or (amount == price and by == Party.BUYER):
            return _("This name can be bought now for %s, with no offer.") % price.short
    return ""


def _to_step(offer: Offer | None, amount: Money, by: Party) -> str:
    """Nobody means to outdo what they could simply accept: it is a slip of the finger."""
    if offer is None or _ACCEPTS[OfferStatus(offer.status)] != by:
        return ""
    if by == Party.BUYER and amount.minor >= offer.amount_minor:
        return _("The seller asks only %s. You can accept that.") % offer.amount.short
    if by == Party.SELLER and amount.minor <= offer.amount_minor:
        return f"The buyer already offers {offer.amount.short}. You can accept that."
    return ""


def check_pace(offer: Offer, kind: MoveKind) -> None:
    """For a buyer's amount or message. Every spelling of their mailbox counts."""
    theirs = Q(offer__mailbox=offer.mailbox)
    if kind == MoveKind.OFFER and amounts_today(offer.domain).filter(theirs).count() >= OFFERS_A_DAY:
        raise TooManyOffers(_("You have made three offers for this name in a day. Try again tomorrow."))
    if _moves_today().filter(theirs).count() >= MOVES_A_DAY:
        raise TooManyOffers(_("You have sent many offers and messages in a day. Try again tomorrow."))


def amounts_today(domain: Domain) -> QuerySet[Move]:
    return _moves_today().filter(kind=MoveKind.OFFER, offer__domain=domain)


def _moves_today() -> QuerySet[Move]:
    return Move.objects.filter(by=Party.BUYER, at__gt=timezone.now() - timedelta(days=1))
