"""Finding the header row, and which of its columns the shop reads."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice

from django.utils.translation import gettext as _

from orders.catalog.portfolio.tables import Cell, FileError, Table
from orders.catalog.prices import is_currency

HEADER_WITHIN_ROWS = 50

# Best first. A column that is not named here is never read, which is what keeps out floor prices,
# valuations, auth codes and personal data.
HEADINGS = {
    "name": ["domain", "domain name", "domains", "domain names", "name"],
    "other_form": ["domain name ace", "punycode", "international domain name"],
    "price": ["buy now price", "buy it now price", "bin price", "buy now", "bin", "asking price", "price"],
    "buy_now": ["price option", "show buy now option"],
    "currency": ["currency", "currency code"],
    "status": ["status", "domain status", "domain status at nc"],
    "hidden": ["hidden"],
    "status_note": ["status note"],
    "description": ["description"],
    "account": ["account", "registrar account"],
    "registrar": ["registrar"],
    "expires_on": [
        *["expires on", "expiration date", "domain expiration date", "expiry date"],
        *["expires", "expiration", "expiry"],
    ],
    "transfer_locked_until": ["transfer locked until"],
}
_SPELLINGS = {field: [heading.replace(" ", "") for heading in each] for field, each in HEADINGS.items()}
# Some files put the price under these, and others whether it is a fixed one.
_PRICE_OR_SWITCH = {"buynow", "bin"}
_WORD = re.compile(r"[^\W_]+\$?|[$€£¥]")


@dataclass(frozen=True)
class Layout:
    headings: list[Cell]
    columns: dict[str, list[int]]
    """Where each field is. A heading can be repeated, as Sedo's Currency is."""
    price_currency: str = ""
    """From a heading such as "Price (USD)"."""
    price_may_be_a_switch: bool = False

    @property
    def ignored(self) -> list[str]:
        read = set(chain(*self.columns.values()))
        return [str(text)[:40] for index, text in enumerate(self.headings) if text and index not in read]


def find_layout(tables: Iterable[Table]) -> tuple[Table, Layout, Iterator[tuple[int, list[Cell]]]]:
    """The table with the most convincing header, its layout, and the numbered rows below the header."""
    best, best_score, failure = None, 0.0, None
    for table in tables:
        rows = enumerate(table.rows, start=1)
        head: list[tuple[int, list[Cell]]] = []
        broken = None
        try:
            head.extend(islice((row for row in rows if any(row[1])), HEADER_WITHIN_ROWS))
        except FileError as error:
            broken = error  # it matters only if this turns out to be the right separator
        for index, (_number, cells) in enumerate(head):
            layout, below = _layout(cells), head[index + 1 :]
            is_a_name = len(cells) == 1 and re.fullmatch(r"[^\s,;|]+\.\w+", str(cells[0]))
            score: float = len(layout.columns) if "name" in layout.columns and not is_a_name else 0
            if index == 0 and is_a_name:
                layout, below, score = Layout([""], {"name": [0]}), head, 0.5  # a bare list of names
            if score > best_score:
                best, best_score, failure = (table, layout, chain(below, rows)), score, broken
        if best is None:
            failure = failure or broken
    if failure:
        raise failure
    if best is None:
        raise FileError(_("No column is headed “Domain”. Add a header row, such as: domain,price,currency"))
    return best


def _layout(headings: list[Cell]) -> Layout:
    spelled, signs = zip(*map(_spelling, headings), strict=True)
    columns = {}
    for field, spellings in _SPELLINGS.items():
        if found := next((spelling for spelling in spellings if spelling in spelled), None):
            columns[field] = [index for index, spelling in enumerate(spelled) if spelling == found]
    if "price" not in columns:
        return Layout(headings, columns)
    if len({signs[index] for index in columns["price"]}) > 1:
        raise FileError(_("The file has price columns in several currencies. Keep one."))
    first = columns["price"][0]
    in_doubt = spelled[first] in _PRICE_OR_SWITCH
    if in_doubt and {"price", "askingprice"} & set(spelled):
        message = _("Either “%s” or another column could be the price. Head the right one “Buy Now Price”.")
        raise FileError(message % headings[first])
    return Layout(headings, columns, signs[first], in_doubt)


def _spelling(heading: Cell) -> tuple[str, str]:
    """The heading's bare letters, and any currency that it names."""
    words = _WORD.findall(unicodedata.normalize("NFKC", str(heading)[:100]).lower())
    letters = "".join(word for word in words if word != "required" and not is_currency(word))
    return letters, next((word.upper() for word in words if is_currency(word)), "")
