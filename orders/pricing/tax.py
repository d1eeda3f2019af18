"""How much tax a price bears."""

from dataclasses import replace
from decimal import ROUND_HALF_UP, Decimal

from orders.pricing.quote import Quote
from orders.pricing.tax_rules import Taxation


def with_tax(quote: Quote, taxation: Taxation, *, included: bool) -> Quote:
    """It is rounded once, on the whole price, and the instalments share it."""
    exact = Decimal(quote.subtotal.minor) * taxation.percent / (100 + (taxation.percent if included else 0))
    tax = int(exact.to_integral_value(ROUND_HALF_UP))
    return replace(quote.taxed(tax, included=included and tax > 0), taxation=taxation)
