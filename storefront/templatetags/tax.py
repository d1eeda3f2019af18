from django import template

from core.money import Money
from orders.billing import wording
from orders.models import Order
from orders.pricing.quote import Quote
from orders.pricing.tax_rules import Taxation, TaxReason
from seller.settings import shop_settings

register = template.Library()


@register.filter
def tax_lines(sale: Order | Quote | None) -> dict[str, object] | None:
    """Nothing if the sale is outside any tax."""
    if isinstance(sale, Quote):
        return _lines(sale.total, sale.tax_minor, sale.taxation, shop_settings().country)
    if isinstance(sale, Order) and (billing := getattr(sale, "sealed_billing", None)):
        return _lines(sale.amount, sale.tax_minor, billing.taxation, billing.seller_country)
    return None


def _lines(total: Money, tax: int, taxation: Taxation, seller_country: str) -> dict[str, object] | None:
    if taxation.reason == TaxReason.OFF:
        return None
    return {
        "net": Money(total.minor - tax, total.currency),
        "tax": Money(tax, total.currency),
        "label": wording.label_of(taxation, seller_country),
        "note": wording.note_on(taxation),
    }
