"""In which ways a price can be paid, and how long each holds the name."""

from datetime import timedelta

from django.conf import settings

from core.money import CURRENCIES, Money
from orders.models import PaymentMethod
from orders.pricing.quote import Quote
from seller.settings import shop_settings


def ways_to_pay(price: Money | Quote) -> list[PaymentMethod]:
    """The quickest first. Stripe has a floor and a ceiling for one payment, and the seller's bank neither."""
    if isinstance(price, Quote):
        total, payments = price.total, [share.amount for share in price.schedule]
    else:
        total, payments = price, [price]
    if total.currency not in CURRENCIES or min(each.minor for each in payments) <= 0:
        return []
    shop, suits_stripe = shop_settings(), all(each.is_chargeable for each in payments)
    offered = {
        PaymentMethod.CARD: suits_stripe,
        PaymentMethod.WIRE: bool(shop.wire_details.strip()),
    }
    return [way for way, is_offered in offered.items() if is_offered]


def hold_for(way: PaymentMethod) -> timedelta:
    if way == PaymentMethod.CARD:
        return timedelta(minutes=settings.CHECKOUT_MINUTES)
    return timedelta(days=7)
