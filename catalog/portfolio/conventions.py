"""Settling 3/4/2030 and 1,500 by the file's other rows. They are looked through only once one is met."""

from collections.abc import Iterator
from datetime import date
from functools import cached_property, lru_cache

from catalog.portfolio.dates import AmbiguousDate, DateError, order_in, parse_date, separator_in
from catalog.portfolio.header_row import Portfolio
from catalog.portfolio.tables import Cell
from catalog.prices import AmbiguousPrice, PriceError, decimal_mark_in, parse_price
from core.money import Money

DATE_FIELDS = ("expires_on", "transfer_locked_until")
# These are often pasted in from elsewhere, so they never settle or unsettle a price or an expiry.
_EXTRA_DATES = ("bought_on", "sale_date")
_EXTRA_AMOUNTS = ("min_offer", "floor", "cost", "sale_price", "commission")

Evidence = dict[str, int]
"""Each order or mark that the file shows, and the first row that does."""


class Conventions:
    def __init__(
        self, portfolio: Portfolio, date_order: str, decimal_mark: str, *, of_extras: bool = False
    ) -> None:
        self._dates = (*DATE_FIELDS, *_EXTRA_DATES) if of_extras else DATE_FIELDS
        self._amounts = ("price", *_EXTRA_AMOUNTS) if of_extras else ("price",)
        self._portfolio, self._date_order, self._decimal_mark = portfolio, date_order, decimal_mark
        self._settled: set[tuple[str, int]] = set()

    @property
    def notes(self) -> list[str]:
        sentences = {
            "dmy": "Dates were read with the day first, as row %d has it.",
            "mdy": "Dates were read with the month first, as row %d has it.",
            ".": "Prices were read with a decimal point, as row %d has it.",
            ",": "Prices were read with a decimal comma, as row %d has it.",
        }
        return [sentences[way] % row for way, row in sorted(self._settled)]

    def date(self, text: str) -> date:
        try:
            return parse_date(text, self._date_order)
        except AmbiguousDate as doubt:
            evidence = self._orders.get(separator_in(text), {})
            if len(evidence) != 1:
                raise DateError(f"{doubt}{_contradiction(evidence)}") from doubt
            return parse_date(text, self._settle(evidence))

    def price(
        self, cell: Cell, currencies: tuple[str, ...], default_currency: str, is_charged: bool = True
    ) -> Money | None:
        try:
            return _price(cell, currencies, default_currency, self._decimal_mark, is_charged)
        except AmbiguousPrice as doubt:
            if self._decimal_mark:
                raise
            if len(self._marks) != 1:
                message = (
                    "“%(text)s” is ambiguous. Write %(plain)s if that is meant, "
                    "or import with a decimal mark."
                )
                raise PriceError(message % doubt.words + _contradiction(self._marks)) from doubt
            self._decimal_mark = self._settle(self._marks)  # no row has the other, so it serves for all
            return _price(cell, currencies, default_currency, self._decimal_mark, is_charged)

    def _settle(self, evidence: Evidence) -> str:
        self._settled.update(evidence.items())
        return next(iter(evidence))

    @cached_property
    def _orders(self) -> dict[str, Evidence]:
        """By separator: in a list pasted together, 13.04.2030 says nothing of 3/4/2030."""
        found: dict[str, Evidence] = {}
        for row, text in self._texts(*self._dates):
            if order := order_in(text):
                found.setdefault(separator_in(text), {}).setdefault(order, row)
        return found

    @cached_property
    def _marks(self) -> Evidence:
        found: Evidence = {}
        for row, text in self._texts(*self._amounts):
            if not text.isdecimal() and (mark := decimal_mark_in(text)):
                found.setdefault(mark, row)
        return found

    def _texts(self, *fields: str) -> Iterator[tuple[int, str]]:
        indexes = [index for field in fields for index in self._portfolio.layout.indexes.get(field, [])]
        for row, cells in self._portfolio.rows():
            for index in indexes:
                if index < len(cells) and isinstance(cell := cells[index], str):
                    yield row, cell


@lru_cache(maxsize=8192)  # a portfolio has far fewer prices than names
def _price(
    cell: Cell, currencies: tuple[str, ...], default: str, mark: str, is_charged: bool
) -> Money | None:
    return parse_price(
        cell, stated_currencies=currencies, default_currency=default, decimal_mark=mark, is_charged=is_charged
    )


def _contradiction(evidence: Evidence) -> str:
    if not evidence:
        return ""
    one, other = evidence.values()
    return f" Rows {one} and {other} are written in opposite ways."
