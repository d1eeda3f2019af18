"""Placing an order: the terms are fixed and the name is reserved before Stripe hears of it."""

import hashlib
import json
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from catalog.availability import Obstacle, Sale, obstacle_to
from catalog.models import DiscountCode, DiscountError, Domain
from core.money import Money
from orders import timeline
from orders.errors import BadDiscount, KeyReused, NameTaken, NotForSale, PriceChanged
from orders.limits import hits, holds
from orders.locks import lock_buyer, lock_discount, lock_domain
from orders.mail import Milestone, notify
from orders.models import Order, PrivateLink, Terms
from orders.signals import order_sealed
from orders.states import PaymentStatus
from orders.timeline import Cause
from orders.timeline_kinds import Entry, Why


@dataclass(frozen=True)
class OrderRequest:
    domain_name: str
    discount_code: str = ""
    # What the buyer was shown: the price before or after the discount.
    price_seen: Money | None = None
    private_link: PrivateLink | None = None
    # One integration orders for many buyers, so its IP address is not counted.
    by_api: bool = False
    # Of the order's mail and its payment page. It is no part of the bargain, so a repeat may differ in it.
    language: str = "en"

    def digest(self) -> str:
        seen = self.price_seen and [self.price_seen.minor, self.price_seen.currency]
        link = self.private_link and self.private_link.pk
        return _sha256(json.dumps([self.domain_name, self.discount_code, seen, link]))


@hits.noting_refusals()
@transaction.atomic
def place_order(buyer: User, request: OrderRequest, idempotency_key: str, ip: str | None = None) -> Order:
    """Seal an order, or give the one that this key already made. `domain_name` is an A-label."""
    lock_buyer(buyer)
    if earlier := Order.objects.filter(buyer=buyer, idempotency_key=idempotency_key).first():
        if earlier.request_hash != request.digest():
            raise KeyReused(_("This Idempotency-Key was already used for a different order."))
        return earlier

    now = timezone.now()
    domain = lock_domain(request.domain_name)
    if domain is None:
        raise NotForSale(_("This name is not for sale here."))
    _refuse_if_held(domain, buyer)
    price = buy_now_price(domain, request.private_link)
    discount, reduction = _redeem(request, price, now)
    amount = Money(price.minor - reduction.minor, price.currency)
    if request.price_seen not in (None, price, amount):
        raise PriceChanged(_("The price is now %s. Nothing was ordered.") % amount, amount)

    terms = Terms(digest=_sha256(settings.SHOP_TERMS), text=settings.SHOP_TERMS)
    Terms.objects.bulk_create([terms], ignore_conflicts=True)
    order = Order.objects.create(
        buyer=buyer,
        buyer_email=buyer.email,
        buyer_ip=ip,
        language=request.language,
        domain=domain,
        domain_name=domain.name,
        list_price_minor=price.minor,
        discount=discount,
        discount_code=discount.code if discount else "",
        discount_minor=reduction.minor,
        amount_minor=amount.minor,
        currency=amount.currency,
        livemode=settings.LIVE,
        terms=terms,
        private_link=request.private_link,
        idempotency_key=idempotency_key,
        request_hash=request.digest(),
        reserved_until=now + timedelta(minutes=settings.CHECKOUT_MINUTES),
    )
    holds.admit(order, by_api=request.by_api)
    timeline.record(order, Cause.buyer(Why.ORDERED), Entry.SEALED, amount=amount)
    order_sealed.send(Order, order=order)
    notify(order, Milestone.RESERVED, key="sealed")
    return order


@transaction.atomic
def quote(domain: Domain, request: OrderRequest) -> Money:
    """What the order would come to now. Nothing is reserved."""
    price = buy_now_price(domain, request.private_link)
    _discount, reduction = _redeem(request, price, timezone.now())
    return Money(price.minor - reduction.minor, price.currency)


def buy_now_price(domain: Domain, link: PrivateLink | None = None) -> Money:
    """The price at which the name can be ordered if nobody holds it. Raises `NotForSale` with the reason."""
    obstacle = obstacle_to(Sale.PRIVATE if link else Sale.PUBLIC, domain)
    if obstacle is Obstacle.SOLD:
        raise NameTaken(_("This name has been sold."))
    if obstacle is Obstacle.OTHER_MODE:
        raise NotForSale(
            _("This name is held in a registrar account of the other mode, so it cannot be sold.")
        )
    if obstacle:
        raise NotForSale(_("This name is not for sale at the moment."))
    if link and not PrivateLink.objects.get(pk=link.pk, domain=domain).is_usable():
        raise NotForSale(_("This link has expired, was withdrawn or was already used. Ask the seller."))
    price = link.price if link else domain.price
    if price is None or not price.is_chargeable:
        raise NotForSale(_("This name cannot be bought online. Ask the seller about it."))
    return price


def _refuse_if_held(domain: Domain, buyer: User) -> None:
    if holder := Order.objects.filter(domain=domain, holds_name=True).first():
        if holder.buyer_id == buyer.pk:
            raise NameTaken(_("You already have order %s for this name.") % holder.number, holder)
        if holder.payment_status == PaymentStatus.CONFIRMED:
            raise NameTaken(_("This name has been sold."))
        raise NameTaken(_("This name is reserved for another buyer."))


def _redeem(request: OrderRequest, price: Money, now: datetime) -> tuple[DiscountCode | None, Money]:
    code = request.discount_code.strip().upper()
    if not code:
        return None, Money(0, price.currency)
    if request.private_link:
        raise BadDiscount(_("A discount code cannot be added to an agreed price."))
    discount = lock_discount(code)
    if discount is None:
        raise BadDiscount(_("We do not know this discount code."))
    if discount.max_uses is not None and discount.orders.filter(holds_name=True).count() >= discount.max_uses:
        raise BadDiscount(_("This discount code has been used up."))
    try:
        reduction = discount.reduction(price, now)
    except DiscountError as error:
        raise BadDiscount(str(error)) from error
    if not Money(price.minor - reduction.minor, price.currency).is_chargeable:
        raise BadDiscount(_("This discount code leaves too little to charge for this name."))
    return discount, reduction


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
