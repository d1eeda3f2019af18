"""What a row says beside the listing: limits for offers, categories, cost and a sale elsewhere.

None of it is worth a row. A cell that cannot be read is left out with a remark, and the rest is imported.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from django.utils import timezone

from catalog.amounts import LIMITS
from catalog.categories import parse_categories
from catalog.models import MAX_REGISTRAR
from catalog.portfolio.cell_formats import signs_of
from catalog.portfolio.columns import Column, Layout
from catalog.portfolio.conventions import Conventions
from catalog.portfolio.formulas import unguard
from catalog.portfolio.headings import EXTRA_HEADINGS, SALE_DATES, currency_in, spelling
from catalog.portfolio.tables import Cell
from catalog.portfolio.words import BLANKS, NO, YES, plain
from seller.lease_terms import LONGEST_LEASE

# A column's amount and currency, as Domain names them. The limits share the price's currency.
_AMOUNTS = {
    "min_offer": ("min_offer_minor", "currency"),
    "floor": ("floor_minor", "currency"),
    "cost": ("cost_minor", "cost_currency"),
    "sale_price": ("sale_price_minor", "sale_currency"),
    "commission": ("commission_minor", "sale_currency"),
}
_CURRENCIES = {currency for _amount, currency in _AMOUNTS.values()}


class Extras(NamedTuple):
    values: dict[str, Any]
    remarks: list[str]


class ExtrasReader:
    def __init__(self, layout: Layout, conventions: Conventions, currency: str) -> None:
        self._conventions, self._default_currency = conventions, currency
        self._price_currency = layout.price_currency
        # Efty's Sold Date both takes the name off sale and dates the sale.
        columns = [
            column._replace(field="sale_date")
            if column.field == "hidden" and spelling(column.heading) in SALE_DATES
            else column
            for column in layout.columns
        ]
        self._columns = [
            (column, self._reader_of(column))
            for column in columns
            if column.field in EXTRA_HEADINGS and column.field not in _CURRENCIES
        ]

    def read(self, cells: list[Cell], text: dict[str, str], price_currency: str) -> Extras | None:
        """`text` is the row by field, and `price_currency` that of the price that the row sets, if any."""
        found = Extras({}, [])
        for column, reader in self._columns:
            cell = cells[column.number - 1]
            if cell == "" or plain(str(cell)) in BLANKS:
                continue
            currencies = text | {"currency": price_currency or text.get("currency", self._price_currency)}
            try:
                found.values.update(reader(cell, currencies | found.values))
            except ValueError as error:
                found.remarks.append(f"“{column.label}” was not read: {error}")
        return found if any(found) else None

    def _reader_of(self, column: Column) -> Callable[[Cell, dict[str, Any]], dict[str, Any]]:
        """It takes the cell, and what is known of the row so far."""
        match column.field:
            case "categories":
                return lambda cell, row: _categories(row.get("categories", ""), str(cell))
            case "featured":
                return lambda cell, _row: {"featured": _yes_or_no(str(cell))}
            case "max_lease_months":
                return lambda cell, _row: {"max_lease_months": _months(str(cell))}
            case "venue":
                return lambda cell, _row: {"venue": _venue(str(cell))}
            case "bought_on":
                return lambda cell, _row: {"bought_on": self._past_day(str(cell))}
            case "sale_date":
                return lambda cell, _row: {"sold_on": self._past_day(str(cell))}
        in_heading = currency_in(column.heading)
        return lambda cell, row: self._amount(column.field, cell, in_heading, row)

    def _amount(self, field: str, cell: Cell, in_heading: str, row: dict[str, Any]) -> dict[str, Any]:
        amount, currency = _AMOUNTS[field]
        stated = (*signs_of(cell), in_heading, row.get(currency, ""))
        default = row["currency"].upper() or self._default_currency
        money = self._conventions.price(cell, stated, default, is_charged=amount in LIMITS)
        return {amount: money.minor, currency: money.currency} if money else {}

    def _past_day(self, text: str) -> str:
        day = self._conventions.date(text)
        if (day - timezone.localdate()).days > 1:
            raise ValueError(f"{day} is in the future.")
        return day.isoformat()


def _categories(earlier: str, written: str) -> dict[str, str]:
    return {"categories": ", ".join(parse_categories([earlier, unguard(written)]))}


def _yes_or_no(written: str) -> bool:
    if plain(written) not in YES | NO:
        raise ValueError(f"“{written[:50]}” is neither yes nor no.")
    return plain(written) in YES


def _months(written: str) -> int:
    allowed = {str(months): months for months in (0, *range(2, LONGEST_LEASE + 1))}
    if (digits := written.strip().removesuffix(".0")) not in allowed:
        raise ValueError(f"“{written[:50]}” is neither 0 nor 2 to {LONGEST_LEASE} months.")
    return allowed[digits]


def _venue(written: str) -> str:
    if len(venue := unguard(written.replace("\0", ""))) > MAX_REGISTRAR:
        raise ValueError(f"It is longer than {MAX_REGISTRAR} characters.")
    return venue
