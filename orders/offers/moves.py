"""Adding a move: the only way in which an offer changes. The caller holds the name's lock."""

from datetime import timedelta

from django.contrib.auth.models import User
from django.utils import timezone

from orders.models import PrivateLink
from orders.offers.jobs import SendOfferMail, WatchOffer
from orders.offers.models import Move, MoveKind, Offer, OfferStatus, Party
from orders.offers.signals import name_reserved, reservation_ended

TIME_TO_ANSWER, TIME_TO_ORDER = timedelta(days=7), timedelta(days=3)

_STANDING = ("status", "version", "amount_minor", "expires_at", "waiting_since", "agreed_price", "holds_name")
# News of somebody else's offer changes no terms, so it makes no page stale.
_NEWS = (MoveKind.RESERVED_FOR_ANOTHER, MoveKind.RESERVATION_ENDED)


def append(
    offer: Offer,
    by: Party,
    kind: MoveKind,
    *,
    amount_minor: int | None = None,
    message: str = "",
    staff: User | None = None,
) -> Move:
    held = offer.holds_name
    offer.amount_minor = amount_minor or offer.amount_minor
    move = offer.moves.create(kind=kind, by=by, staff=staff, amount_minor=offer.amount_minor, message=message)
    if kind not in _NEWS:
        _follow(offer, move)
        offer.save(update_fields=_STANDING)
    for reader in readers_of(move):
        SendOfferMail(move.pk, reader.value).enqueue(f"{move.pk}:{reader}")
    # A later amount only puts the end off, which the first job finds. An agreement brings it nearer.
    if offer.version == 1 or kind == MoveKind.ACCEPT:
        WatchOffer(offer.pk).enqueue(f"{offer.pk}:{offer.version}", offer.expires_at)
    if offer.holds_name != held:
        _announce(offer)
    return move


def readers_of(move: Move) -> list[Party]:
    """The other side hears of each move. The buyer also gets a receipt, and the way to pay."""
    match move.by, move.kind:
        case _, MoveKind.BOUGHT:  # The order's own mail says so.
            return []
        case (Party.BUYER, MoveKind.OFFER | MoveKind.ACCEPT) | (
            Party.SHOP,
            MoveKind.ACCEPT | MoveKind.EXPIRED,
        ):
            return [Party.BUYER, Party.SELLER]
        case Party.BUYER, _:
            return [Party.SELLER]
    return [Party.BUYER]


def _follow(offer: Offer, move: Move) -> None:
    by_buyer = move.by == Party.BUYER
    offer.version += 1
    asks_for_answer = by_buyer and move.kind in (MoveKind.OFFER, MoveKind.MESSAGE)
    offer.waiting_since = (offer.waiting_since or move.at) if asks_for_answer else None
    match move.kind:
        case MoveKind.OFFER:
            offer.status = OfferStatus.OPEN if by_buyer else OfferStatus.COUNTERED
            offer.expires_at = move.at + TIME_TO_ANSWER
        case MoveKind.ACCEPT:
            _agree(offer, move)
        case MoveKind.DECLINE:
            _end(offer, OfferStatus.WITHDRAWN if by_buyer else OfferStatus.DECLINED)
        case MoveKind.EXPIRED | MoveKind.BOUGHT | MoveKind.LOST:
            _end(offer, OfferStatus(move.kind))


def _agree(offer: Offer, move: Move) -> None:
    offer.status, offer.expires_at = OfferStatus.ACCEPTED, move.at + TIME_TO_ORDER
    # Or anybody who guessed the floor could keep a name from sale, for nothing and unseen.
    offer.holds_name = move.by != Party.SHOP
    offer.agreed_price = PrivateLink.objects.create(
        domain=offer.domain,
        buyer=offer.buyer,
        price_minor=offer.amount_minor,
        currency=offer.currency,
        expires_at=offer.expires_at,
        created_by=move.staff,
    )


def _end(offer: Offer, status: OfferStatus) -> None:
    offer.status, offer.holds_name = status, False
    PrivateLink.objects.filter(pk=offer.agreed_price_id or 0).update(revoked_at=timezone.now())


def _announce(offer: Offer) -> None:
    (name_reserved if offer.holds_name else reservation_ended).send(Offer, offer=offer)
    if offer.status not in (OfferStatus.BOUGHT, OfferStatus.LOST):  # Then the others end too.
        news = MoveKind.RESERVED_FOR_ANOTHER if offer.holds_name else MoveKind.RESERVATION_ENDED
        for other in Offer.objects.live().filter(domain=offer.domain_id).exclude(pk=offer.pk):
            append(other, Party.SHOP, news)
