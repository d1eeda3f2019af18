"""Ending the offers that time or a sale has overtaken."""

from datetime import datetime, timedelta
from uuid import uuid4

from django.db.models import QuerySet
from django.utils import timezone

from catalog.models import Domain
from core.locks import lock_row
from core.outbox.lease import fenced
from orders.models import Order
from orders.offers.jobs import SettleOffers
from orders.offers.models import MoveKind, Offer, Party
from orders.offers.moves import append
from orders.offers.rules import is_being_bought

PAUSE = timedelta(hours=1)
_ANY_LIVE = """
    SELECT 1 FROM offers_offer WHERE domain_id = %s AND status IN ('open', 'countered', 'accepted') LIMIT 1
"""


def settle(domain: Domain) -> None:
    """The caller holds the name's lock."""
    paid = Order.objects.filter(domain=domain, first_paid_at__isnull=False)
    # One that reserves the name comes last, so that none is told that the name is free and then ended.
    for offer in (
        Offer.objects.live().filter(domain=domain).select_related("buyer").order_by("holds_name", "pk")
    ):
        if ending := _ending_of(offer, domain, paid):
            append(offer, *ending)


def _ending_of(offer: Offer, domain: Domain, paid: QuerySet[Order]) -> tuple[Party, MoveKind] | None:
    sale = paid.filter(holds_name=True).first()
    is_used = offer.agreed_price_id and paid.filter(private_link=offer.agreed_price_id).exists()
    if is_used or (sale and sale.buyer_id == offer.buyer_id):
        return Party.SHOP, MoveKind.BOUGHT
    if is_being_bought(offer):  # A bank may take longer than the price was good for.
        return None
    if sale or domain.status not in Domain.ON_OFFER:
        return Party.SHOP, MoveKind.LOST
    if not offer.buyer.is_active:
        return Party.BUYER, MoveKind.DECLINE
    return (Party.SHOP, MoveKind.EXPIRED) if offer.is_overdue else None


def settle_offers(domain_id: int) -> None:
    with fenced():
        settle(lock_row(Domain, domain_id))


def watch_offer(offer_id: int) -> datetime | None:
    """Gives the time at which to look again."""
    offer = Offer.objects.get(pk=offer_id)
    if offer.is_live and offer.is_overdue:
        settle_offers(offer.domain_id)
        offer.refresh_from_db()
    if not offer.is_live:
        return None
    return timezone.now() + PAUSE if offer.is_overdue else offer.expires_at


def settle_soon(offers: QuerySet[Offer]) -> None:
    for domain_id in set(offers.values_list("domain", flat=True)):
        SettleOffers(domain_id).enqueue(str(uuid4()))


def follow_names(domains: QuerySet[Domain], **_signal: object) -> None:
    settle_soon(Offer.objects.live().filter(domain__in=domains))


def follow_order(order: Order, key: str, **_signal: object) -> None:
    is_newly_paid = order.first_paid_at and not order.cleared_at
    if is_newly_paid or order.private_link_id:
        SettleOffers(order.domain_id).enqueue_if(f"{order.pk}:{key}", _ANY_LIVE, order.domain_id)
