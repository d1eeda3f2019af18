"""A price with its discount, markup, tax and schedule. The buyer is shown the quote that is then sealed.

A rule, such as a lease's or a tax's, is a function from one quote to the next. It decides how much, and
the two methods here share that out, so that the instalments always add up to the cent.
"""

from calendar import monthrange
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Self

from core.money import Money
from orders.pricing.tax_rules import Taxation


@dataclass(frozen=True)
class Share:
    """One instalment. Its markup and its tax are parts of its amount."""

    number: int
    amount: Money
    markup: Money
    tax: Money

    def due_at(self, start: datetime) -> datetime:
        """Monthly on the day of `start`, or on the last day of a month that has no such day."""
        year, month = divmod(start.year * 12 + start.month - 1 + self.number - 1, 12)
        return start.replace(year, month + 1, min(start.day, monthrange(year, month + 1)[1]))


@dataclass(frozen=True)
class Quote:
    list_price: Money
    discount_minor: int = 0
    months: int = 1
    markup_minor: int = 0
    tax_minor: int = 0
    # The seller's prices include tax, so it adds nothing to the total.
    tax_included: bool = False
    taxation: Taxation = field(default_factory=Taxation)

    def over(self, months: int, markup_minor: int = 0) -> Self:
        return replace(self, months=months, markup_minor=markup_minor)

    def taxed(self, tax_minor: int, *, included: bool = False) -> Self:
        return replace(self, tax_minor=tax_minor, tax_included=included)

    @property
    def discount(self) -> Money:
        return self._money(self.discount_minor)

    @property
    def markup(self) -> Money:
        return self._money(self.markup_minor)

    @property
    def subtotal(self) -> Money:
        """In the seller's own terms, net or gross: what tax is worked out from."""
        return self._money(self.list_price.minor - self.discount_minor + self.markup_minor)

    @property
    def tax(self) -> Money:
        return self._money(self.tax_minor)

    @property
    def total(self) -> Money:
        return self._money(self.subtotal.minor + (0 if self.tax_included else self.tax_minor))

    @property
    def first_instalment(self) -> Money:
        """No later one is higher."""
        return self._share(self.total.minor, 1)

    @property
    def schedule(self) -> list[Share]:
        sums = (self.total.minor, self.markup_minor, self.tax_minor)
        return [
            Share(number, *(self._share(minor, number) for minor in sums))
            for number in range(1, self.months + 1)
        ]

    def _share(self, minor: int, number: int) -> Money:
        """What does not divide goes to the first instalments, one unit each."""
        each, left = divmod(minor, self.months)
        return self._money(each + (number <= left))

    def _money(self, minor: int) -> Money:
        return Money(minor, self.list_price.currency)
