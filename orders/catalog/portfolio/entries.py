"""What one row of a file says about one name."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext as _

from orders.catalog.models import MAX_DESCRIPTION, MAX_REGISTRAR, REHEARSED, Domain
from orders.catalog.names import Name, parse_name
from orders.catalog.portfolio.columns import Layout
from orders.catalog.portfolio.dates import parse_date
from orders.catalog.portfolio.formulas import unguard
from orders.catalog.portfolio.tables import Cell
from orders.catalog.prices import parse_price

_TEXT_LIMITS = {"description": MAX_DESCRIPTION, "status_note": MAX_DESCRIPTION, "registrar": MAX_REGISTRAR}
_BLANKS = {"", "-", "--", "\u2013", "\u2014", "n/a", "na", "none", "null"}
_ON_REQUEST = {"on request", "price on request", "make offer", "poa"}
_YES = {"y", "yes", "true", "1", "on"}
_NO = {"n", "no", "false", "0", "off"}
_BUY_NOW = re.compile(r"buy ?now|fixed")
_SPLIT_PRICE = re.compile(
    r"\D{0,4}(?:(?P<thousands>\d{1,3}),(?P<rest>\d{3})(?:\.\d\d?)?|\d[\d ]*,\d\d)(?: ?[A-Z]{3}| ?[^\w\s])?"
)
_LOWER_PRICE_HEADING = re.compile(r"offer|floor|min|reserve|bid|cost|fee|purchase|renewal")
_NUMERIC_HEADING = re.compile(r"price|valu|estimate|apprais|views|visit")
_STATUSES = {status: status for status in Domain.Status.values}
# Registrars and marketplaces use the same column to say whether the seller still has the name.
_IN_HAND = {"active", "ok", "registered", "locked", "unlocked", "parked", "portfolio", "for sale", "forsale"}
_OUT_OF_HAND = re.compile(r"expired|redemption|grace|pending|transferred|cancel|delet|suspend|hold|inactive")


class RowError(ValueError):
    pass


@dataclass(frozen=True)
class Options:
    """What the seller says about a file, for where the file itself does not."""

    currency: str = ""
    account: str = ""
    decimal_mark: str = ""
    date_order: str = ""
    encoding: str = ""


@dataclass(frozen=True)
class EntryReader:
    layout: Layout
    options: Options
    accounts: Collection[str]
    live: bool
    comma_separated: bool

    def written_name(self, cells: list[Cell]) -> str:
        index = self.layout.columns["name"][0]
        return str(cells[index]) if index < len(cells) else ""

    def read(self, cells: list[Cell]) -> tuple[Name, dict[str, Any]]:
        """The name, and the fields that the row states. A blank states nothing. Raises ValueError."""
        self._check_width(cells)
        if self.comma_separated:
            self._check_split_price(cells)
        row = self._by_field(cells)
        text = {field: str(cell) for field, cell in row.items()}
        name = self._name(text)
        stated = self._price(row.get("price", ""), text) | _status(text)
        for field, limit in _TEXT_LIMITS.items():
            if field in text:
                if len(text[field]) > limit:
                    raise RowError(
                        _("The %(field)s is longer than %(limit)d characters.")
                        % {"field": field, "limit": limit}
                    )
                stated[field] = unguard(text[field].replace("\0", ""))
        for field in ("expires_on", "transfer_locked_until"):
            if field in text and _words(text[field]) not in _BLANKS:
                stated[field] = parse_date(text[field], self.options.date_order).isoformat()
        if account := unguard(text.get("account", self.options.account)):
            if account not in self.accounts:
                raise RowError(_("There is no registrar account named “%s”. Add it first.") % account[:50])
            stated["account"] = account
        if (
            self.live
            and stated.get("status") == "sold"
            and stated.get("status_note", "").startswith(REHEARSED)
        ):
            # The export of a shop in test mode. No name really left it.
            stated |= {"status": "unlisted" if stated.pop("hidden", False) else "listed", "status_note": ""}
        return name, stated

    def _check_width(self, cells: list[Cell]) -> None:
        """An unquoted 1,500 is two cells, and the first would pass for the price."""
        extra = cells[len(self.layout.headings) :]
        split_price = False
        for index in self.layout.columns.get("price", []):
            unheaded = index + 1 < len(self.layout.headings) and not self.layout.headings[index + 1]
            if extra or unheaded:
                pair = ",".join(map(str, cells[index : index + 2]))
                split_price |= bool(re.fullmatch(r"\D*\d[\d. ]*,\d.*", pair[:80]))
        if any(extra) or split_price:
            raise RowError(_("The row has more cells than the header. Quote any value with a comma in it."))

    def _check_split_price(self, cells: list[Cell]) -> None:
        """A row that leaves its last cells out is no wider for the split, so the cells' looks must tell."""
        headings = self.layout.headings
        for index in self.layout.columns.get("price", []):
            pair = ",".join(map(str, cells[index : index + 2]))[:80]
            split = _SPLIT_PRICE.fullmatch(pair) if index + 1 < min(len(cells), len(headings)) else None
            if split and not _are_two_numbers(split, _words(headings[index + 1])):
                message = _(
                    "“%(pair)s” may be one price, split at its comma. If so, put it in quotation marks. "
                    "If not, write the price as %(price)s.00."
                )
                raise RowError(message % {"pair": pair, "price": cells[index]})

    def _by_field(self, cells: list[Cell]) -> dict[str, Cell]:
        row: dict[str, Cell] = {}
        for field, indexes in self.layout.columns.items():
            for index in indexes:
                if index >= len(cells) or (cell := cells[index]) == "":
                    continue
                if (first := row.setdefault(field, cell)) != cell and _words(first) != _words(cell):
                    raise RowError(_("The columns headed “%s” disagree.") % self.layout.headings[index])
        return row

    def _name(self, text: dict[str, str]) -> Name:
        if "name" not in text:
            raise RowError(_("The row has no domain name."))
        name = parse_name(text["name"], allow_reserved=not self.live)
        other = text.get("other_form", "")
        if "." in other and parse_name(other, allow_reserved=not self.live) != name:
            raise RowError(_("The row also spells the name %s, which is another domain.") % other)
        return name

    def _price(self, cell: Cell, text: dict[str, str]) -> dict[str, Any]:
        words = _words(cell)
        if words in _ON_REQUEST:
            return {"price_minor": None, "currency": ""}
        buy_now = _words(text.get("buy_now", "yes"))
        if words in _BLANKS or not (buy_now in _YES or _BUY_NOW.match(buy_now)):
            return {}
        if words == "1" and self.layout.price_may_be_a_switch:
            raise RowError(_("“1” may mean yes. If it is the price, head its column “Buy Now Price”."))
        price = parse_price(
            cell,
            stated_currencies=[text.get("currency", ""), self.layout.price_currency],
            default_currency=self.options.currency,
            decimal_mark=self.options.decimal_mark,
        )
        return {"price_minor": price.minor, "currency": price.currency} if price else {}


def _are_two_numbers(split: re.Match[str], next_heading: str) -> bool:
    """A floor of 700 beside a price of 900 is as it should be. Beside 1 or 150 it is not, and nor is 000."""
    is_lower = _LOWER_PRICE_HEADING.search(next_heading)
    if not (is_lower or _NUMERIC_HEADING.search(next_heading)):
        return False
    if split["thousands"] is None:
        return True
    price, other = int(split["thousands"]), int(split["rest"])
    return min(price, other) >= 100 and not (is_lower and other > price)


def _words(cell: Cell) -> str:
    """For comparing with keywords, whatever the letter case and the kind of space."""
    return " ".join(unicodedata.normalize("NFKC", str(cell)).lower().split())


def _status(text: dict[str, str]) -> dict[str, Any]:
    word, hidden = _words(text.get("status", "")), _words(text.get("hidden", ""))
    is_hidden = hidden not in _NO and hidden not in _BLANKS
    if is_hidden and word in (Domain.Status.WITHHELD, Domain.Status.SOLD):
        return {"status": _STATUSES[word], "hidden": True}
    if word in _STATUSES:
        return {"status": _STATUSES[word]}
    if _OUT_OF_HAND.search(word):
        note = _("An imported file gave its status as “%s”.") % word[:50].replace("\0", "")
        return {"status": Domain.Status.UNLISTED.value, "status_note": note}
    if word not in _IN_HAND and word not in _BLANKS:
        raise RowError(_("The status “%s” is unknown. Use listed, unlisted or sold.") % word[:50])
    return {"status": Domain.Status.UNLISTED.value} if is_hidden else {}
