"""Placing an order: the terms are fixed and the name is reserved before Stripe hears of it."""

import hashlib
import json
from dataclasses import dataclass, field
from datetime import datetime

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from catalog.availability import Obstacle, Sale, obstacle_to
from catalog.models import DiscountCode, DiscountError, Domain
from core.money import Money
from orders import timeline
from orders.billing import taxing
from orders.billing.details import Details
from orders.errors import BadDiscount, KeyReused, NameTaken, NotForSale, PriceChanged
from orders.limits import hits, holds
from orders.locks import lock_buyer, lock_discount, lock_domain
from orders.mail import Milestone, notify
from orders.models import Instalment, Order, PaymentMethod, PrivateLink, Terms
from orders.offers.models import Offer
from orders.pricing.lease import LeaseTerms
from orders.pricing.quote import Quote
from orders.signals import order_sealed
from orders.states import PaymentStatus
from orders.timeline import Cause
from orders.timeline_kinds import Entry, Why
from orders.ways_to_pay import hold_for, ways_to_pay
from seller import default_texts
from seller.settings import shop_settings

_CHOICES = ("payment_method", "months")


@dataclass(frozen=True)
class OrderRequest:
    domain_name: str
    discount_code: str = ""
    # What the buyer was shown: the list price or the total.
    price_seen: Money | None = None
    private_link: PrivateLink | None = None
    # One integration orders for many buyers, so its IP address is not counted.
    by_api: bool = False
    # Of the order's mail and its payment page. It is no part of the bargain, so a repeat may differ in it.
    language: str = "en"
    payment_method: PaymentMethod = PaymentMethod.CARD
    months: int = 1
    # From `taxing.checked`, if there is a VAT id.
    billing: Details = field(default_factory=Details)

    def digest(self) -> str:
        seen = self.price_seen and [self.price_seen.minor, self.price_seen.currency]
        link = self.private_link and self.private_link.pk
        # A choice that is left as it was adds nothing, so that keys stored before it existed still match.
        choices = [
            [name, vars(self)[name]] for name in _CHOICES if vars(self)[name] != getattr(OrderRequest, name)
        ]
        if self.billing.name:
            choices.append(["billing", self.billing.given])
        return _sha256(json.dumps([self.domain_name, self.discount_code, seen, link, *choices]))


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
    if (link := request.private_link) and link.buyer_id not in (None, buyer.pk):
        raise no_agreed_price()
    _refuse_if_held(domain, buyer)
    quoted, discount = _quote(domain, request, now)
    amount = quoted.total
    if request.by_api:
        taxing.refuse_doubtful_id(request.billing)
    if not _was_seen(quoted, request):
        raise PriceChanged(_("The price is now %s. Nothing was ordered.") % amount, amount)
    if request.payment_method not in ways_to_pay(quoted):
        raise NotForSale(_("This name cannot be paid for in that way. Ask the seller about it."))

    text = shop_settings().terms_in(request.language)
    if request.months > 1:
        text += "\n\n" + default_texts.lease_terms_in(request.language)
    terms = Terms(digest=_sha256(text), text=text)
    Terms.objects.bulk_create([terms], ignore_conflicts=True)
    order = Order.objects.create(
        buyer=buyer,
        buyer_email=buyer.email,
        buyer_ip=ip,
        language=request.language,
        domain=domain,
        domain_name=domain.name,
        list_price_minor=quoted.list_price.minor,
        discount=discount,
        discount_code=discount.code if discount else "",
        discount_minor=quoted.discount_minor,
        markup_minor=quoted.markup_minor,
        tax_minor=quoted.tax_minor,
        tax_included=quoted.tax_included,
        amount_minor=amount.minor,
        instalment_count=quoted.months,
        payment_method=request.payment_method,
        wire_details=shop_settings().wire_details.strip()
        if request.payment_method == PaymentMethod.WIRE
        else "",
        currency=amount.currency,
        livemode=settings.LIVE,
        terms=terms,
        private_link=link if link and link.price == quoted.list_price else None,
        idempotency_key=idempotency_key,
        request_hash=request.digest(),
        reserved_until=now + hold_for(request.payment_method),
    )
    _seal_schedule(order, quoted)
    taxing.seal_billing(order, request.billing, quoted.taxation)
    holds.admit(order, by_api=request.by_api)
    timeline.record(order, Cause.buyer(Why.ORDERED), Entry.SEALED, amount=amount)
    order_sealed.send(Order, order=order)
    # The mail about a transfer waits for the account that Stripe gives it.
    if order.payment_method != PaymentMethod.BANK_TRANSFER:
        notify(order, Milestone.RESERVED, key="sealed")
    return order


@transaction.atomic
def quote(domain: Domain, request: OrderRequest) -> Quote:
    """What the order would come to now. Nothing is reserved, and tax may leave no way to pay it."""
    return _quote(domain, request, timezone.now())[0]


def _quote(domain: Domain, request: OrderRequest, now: datetime) -> tuple[Quote, DiscountCode | None]:
    """Each rule of `orders.pricing` takes its turn here: the discount, then the term, and tax last."""
    price = buy_now_price(domain, request.private_link)
    discount, reduction = _redeem(request, price, now)
    lease = LeaseTerms.of(domain, shop_settings())
    if not lease.allow(request.months):
        raise NotForSale(_("This name cannot be leased for that long. Ask the seller about it."))
    quoted = lease.applied(Quote(price, reduction.minor), request.months)
    return taxing.taxed(quoted, request.billing), discount


def _was_seen(quoted: Quote, request: OrderRequest) -> bool:
    """A program may name the price before tax. A person never pays more than their page showed."""
    seen = request.price_seen
    if request.by_api:
        return seen in (None, quoted.list_price, quoted.subtotal, quoted.total)
    is_less = seen == quoted.list_price and quoted.total.minor < seen.minor and request.months == 1
    return seen in (None, quoted.total) or is_less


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
        if link.buyer_id:
            raise no_agreed_price()
        raise NotForSale(_("This link has expired, was withdrawn or was already used. Ask the seller."))
    price = link.price if link and not _is_undercut(link, domain) else domain.price
    if price is None or not ways_to_pay(price):
        raise NotForSale(_("This name cannot be bought online. Ask the seller about it."))
    return price


def _is_undercut(link: PrivateLink, domain: Domain) -> bool:
    """Whoever has negotiated pays no more than anybody else could, should the list price have dropped."""
    listed = domain.price
    if not (link.buyer_id and listed) or obstacle_to(Sale.PUBLIC, domain):
        return False
    return listed.currency == link.currency and listed.minor < link.price_minor and bool(ways_to_pay(listed))


def no_agreed_price() -> NotForSale:
    """One answer for all of these, so that nobody learns of another's offer."""
    return NotForSale(_("This offer gives you no agreed price for this name, or that price has ended."))


def _seal_schedule(order: Order, quoted: Quote) -> None:
    Instalment.objects.bulk_create(
        Instalment(
            order=order,
            number=share.number,
            due_at=share.due_at(order.created_at.astimezone(shop_settings().zone)),
            amount_minor=share.amount.minor,
            markup_minor=share.markup.minor,
            tax_minor=share.tax.minor,
        )
        for share in quoted.schedule
    )


def _refuse_if_held(domain: Domain, buyer: User) -> None:
    holder = Order.objects.filter(domain=domain, holds_name=True).first()
    if holder and holder.buyer_id == buyer.pk:
        raise NameTaken(_("You already have order %s for this name.") % holder.number, holder)
    _refuse_if_taken(domain, holder, buyer.pk)


def refuse_if_held_for_another(domain: Domain, buyer_id: int | None) -> None:
    """The buyer's own unpaid order is no obstacle, since they can cancel it."""
    holders = Order.objects.filter(domain=domain, holds_name=True)
    _refuse_if_taken(domain, holders.exclude(buyer=buyer_id, first_paid_at=None).first(), buyer_id)


def _refuse_if_taken(domain: Domain, holder: Order | None, buyer_id: int | None) -> None:
    if holder and holder.payment_status == PaymentStatus.CONFIRMED:
        raise NameTaken(_("This name has been sold."))
    if holder or Offer.objects.reserving().filter(domain=domain).exclude(buyer=buyer_id).exists():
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
    if not ways_to_pay(Money(price.minor - reduction.minor, price.currency)):
        raise BadDiscount(_("This discount code leaves too little to charge for this name."))
    return discount, reduction


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
