"""What one row of a file says about one name."""

import dataclasses
import re
from collections.abc import Collection, Mapping
from typing import Any

from catalog.models import MAX_DESCRIPTION, MAX_REGISTRAR, StatusReason
from catalog.names import Name, parse_name
from catalog.portfolio.alignment import why_misaligned
from catalog.portfolio.cell_formats import signs_of
from catalog.portfolio.conventions import DATE_FIELDS, Conventions
from catalog.portfolio.extras import ExtrasReader
from catalog.portfolio.formulas import unguard
from catalog.portfolio.header_row import Portfolio
from catalog.portfolio.headings import EXTRA_HEADINGS, SALE_HEADINGS
from catalog.portfolio.statuses import StatusReader, said_for_a_price
from catalog.portfolio.tables import Cell
from catalog.portfolio.words import BLANKS, ON_REQUEST, YES, plain
from catalog.prices import PriceError

_TEXT_LIMITS = {"description": MAX_DESCRIPTION, "status_note": MAX_DESCRIPTION, "registrar": MAX_REGISTRAR}
_BUY_NOW = re.compile(r"buynow|fixed|festpreis|sofortkauf")
# The export format of 0.1.0 has no `status_reason` column, and marks a test sale with this untranslated note.
_TEST_SALE_IN_OLD_EXPORT = "Sold in test mode"


class RowError(ValueError):
    pass


@dataclasses.dataclass(frozen=True)
class Options:
    """What the seller says about a file, for where the file itself does not."""

    currency: str = ""
    account: str = ""
    decimal_mark: str = ""
    date_order: str = ""
    encoding: str = ""
    columns: Mapping[str, str] = dataclasses.field(default_factory=dict)
    """The field that a column holds, by its heading or its number."""
    statuses: Mapping[str, str] = dataclasses.field(default_factory=dict)
    """What a status word means."""


def parse_choice(text: str, allowed: Collection[str]) -> tuple[str, str]:
    """One of `Options.columns` or `Options.statuses`, from text such as Precio=price."""
    subject, _sign, answer = (part.strip() for part in text.rpartition("="))
    if not subject or answer.lower() not in allowed:
        raise ValueError(f"“{text[:100]}” must be a word, then =, then one of: {', '.join(allowed)}.")
    return subject, answer.lower()


class EntryReader:
    def __init__(self, portfolio: Portfolio, options: Options, accounts: Collection[str], live: bool) -> None:
        self.portfolio, self.layout, self.options = portfolio, portfolio.layout, options
        self.accounts, self.live = accounts, live
        self.statuses = StatusReader(self.layout, options.statuses)
        self.conventions = Conventions(portfolio, options.date_order, options.decimal_mark)
        of_extras = Conventions(portfolio, options.date_order, options.decimal_mark, of_extras=True)
        self._extras = ExtrasReader(self.layout, of_extras, options.currency)
        read_apart = {*SALE_HEADINGS, *EXTRA_HEADINGS} - {"cost_currency", "sale_currency"}
        self._places = [
            (index, column.field)
            for index, column in enumerate(self.layout.columns)
            if column.field in self.layout.indexes and column.field not in read_apart
        ]

    def written_name(self, cells: list[Cell]) -> str:
        index = self.layout.indexes["domain"][0]
        return str(cells[index]) if index < len(cells) else ""

    def read(self, cells: list[Cell]) -> tuple[Name, dict[str, Any]]:
        """The name, and the fields that the row states. A blank states nothing. Raises ValueError."""
        if reason := why_misaligned(cells, self.layout, self.portfolio.table.separator):
            raise RowError(reason)
        cells += [""] * (len(self.layout.columns) - len(cells))
        row = self._by_field(cells)
        text = {field: str(cell) for field, cell in row.items()}
        name = self._name(text)
        stated = {**self.statuses.read(cells), **self._price(row.get("price", ""), text)}
        for field, limit in _TEXT_LIMITS.items():
            if field in text:
                if len(text[field]) > limit:
                    raise RowError(f"The {field} is longer than {limit} characters.")
                stated[field] = unguard(text[field].replace("\0", ""))
        for field in DATE_FIELDS:
            if field in text and plain(text[field]) not in BLANKS:
                stated[field] = self.conventions.date(text[field]).isoformat()
        if account := unguard(text.get("account", self.options.account)):
            if account not in self.accounts:
                raise RowError(f"There is no registrar account named “{account[:50]}”. Add it first.")
            stated["account"] = account
        if why := text.get("status_reason") or _reason_in_old_export(text):
            stated["status_reason"] = why
        if self.live and stated.get("status") == "sold" and why == StatusReason.SOLD_IN_TEST:
            # The export of a shop in test mode. No name really left it.
            stated |= {"status": "unlisted" if stated.pop("hidden", False) else "listed", "status_note": ""}
        if extras := self._extras.read(cells, text, stated.get("currency", "")):
            stated["extras"] = extras
        return name, stated

    def _by_field(self, cells: list[Cell]) -> dict[str, Cell]:
        row: dict[str, Cell] = {}
        for index, field in self._places:
            if (cell := cells[index]) == "":
                continue
            if (first := row.setdefault(field, cell)) is not cell and _folded(first) != _folded(cell):
                raise RowError(f"The columns headed “{self.layout.columns[index].label}” disagree.")
        return row

    def _name(self, text: dict[str, str]) -> Name:
        if "domain" not in text:
            raise RowError("The row has no domain name.")
        name = parse_name(text["domain"], allow_reserved=not self.live)
        other = text.get("punycode", "")
        if "." in other and parse_name(other, allow_reserved=not self.live) != name:
            raise RowError(f"The row also spells the name {other}, which is another domain.")
        return name

    def _price(self, cell: Cell, text: dict[str, str]) -> dict[str, Any]:
        written = text.get("price", "")
        word = written if written[:1].isdecimal() else plain(written)
        if word in ON_REQUEST:
            return {"price_minor": None, "currency": ""}
        buy_now = plain(text.get("buy_now", "yes"))
        if word in BLANKS or said_for_a_price(cell) or not (buy_now in YES or _BUY_NOW.match(buy_now)):
            return {}
        if word == "1" and self.layout.price_may_be_a_switch:
            raise RowError("“1” may mean yes. If it is the price, head its column “Buy Now Price”.")
        signs = signs_of(cell)
        stated = (*signs, text.get("currency", ""), self.layout.price_currency)
        try:
            price = self.conventions.price(cell, stated, self.options.currency)
        except PriceError as error:
            if signs:
                raise RowError(f"The cell's format shows “{' '.join(signs)}”. {error}") from error
            raise
        return {"price_minor": price.minor, "currency": price.currency} if price else {}


def _folded(cell: Cell) -> list[str]:
    return [*str(cell).lower().split(), *signs_of(cell)]


def _reason_in_old_export(text: dict[str, str]) -> str:
    is_test_sale = text.get("status_note", "").startswith(_TEST_SALE_IN_OLD_EXPORT)
    return StatusReason.SOLD_IN_TEST.value if is_test_sale else ""
