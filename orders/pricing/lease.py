"""A lease's length and markup."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from catalog.models import Domain
from orders.pricing.quote import Quote
from seller.models import ShopSettings

USUAL_TERMS = (3, 6, 12, 24, 36, 48)


@dataclass(frozen=True)
class LeaseTerms:
    # 0 if the name cannot be leased.
    longest: int
    # In percent, under the longest term that each is for.
    markups: Mapping[int, int]

    @classmethod
    def of(cls, domain: Domain, shop: ShopSettings) -> Self:
        own = domain.max_lease_months
        markups = {
            12: shop.lease_markup_12,
            24: shop.lease_markup_24,
            36: shop.lease_markup_36,
            60: shop.lease_markup_60,
        }
        return cls(shop.max_lease_months if own is None else own, markups)

    @property
    def choices(self) -> list[int]:
        """Those that pages offer. Any length up to the longest can be ordered."""
        return [months for months in USUAL_TERMS if months < self.longest] + [self.longest] * bool(
            self.longest
        )

    def allow(self, months: int) -> bool:
        return months == 1 or 1 < months <= self.longest

    def applied(self, quote: Quote, months: int) -> Quote:
        """The markup is on the price after any discount, and is rounded down."""
        if months == 1:
            return quote
        percent = next(percent for most, percent in self.markups.items() if months <= most)
        return quote.over(months, quote.subtotal.minor * percent // 100)
