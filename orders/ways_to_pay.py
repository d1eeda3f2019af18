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
    # Only a card can be charged every month.
    is_one_payment = len(payments) == 1
    by_transfer = suits_stripe and shop.takes_transfer_in(total.currency)
    offered = {
        PaymentMethod.CARD: suits_stripe and shop.takes_card_for(total),
        PaymentMethod.BANK_TRANSFER: is_one_payment and by_transfer,
        PaymentMethod.WIRE: is_one_payment and bool(shop.wire_details.strip()),
    }
    return [way for way, is_offered in offered.items() if is_offered]


def how_one_pays(price: Money | None) -> str:
    """For public pages: "card", "bank" or "either". With no price, it is what the shop as a whole takes."""
    ways = ways_to_pay(price) if price else []
    if not ways:
        return "either" if shop_settings().takes_banks else "card"
    return "bank" if PaymentMethod.CARD not in ways else "card" if len(ways) == 1 else "either"


def hold_for(way: PaymentMethod) -> timedelta:
    if way == PaymentMethod.CARD:
        return timedelta(minutes=settings.CHECKOUT_MINUTES)
    return timedelta(days=shop_settings().bank_hold_days)
