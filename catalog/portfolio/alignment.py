"""An unquoted 1,500 is two cells of a comma-separated file, and the first would pass for the price."""

import re

from catalog.portfolio.columns import Column, Layout
from catalog.portfolio.tables import Cell
from catalog.portfolio.words import plain

_PAIR = re.compile(r"(?P<number>\D*(?P<whole>\d[\d.'’\s]*),(?P<rest>\d+))(?P<tail>.*)", re.DOTALL)
_PRICE_TAIL = re.compile(r"(?:\.\d\d?)?\s?(?:[A-Z]{3}|[A-Z]{0,2}[^\w\s]|(?i:euros?|eur|usd|kr\.?|zł|[km]))?")
_LOWER_PRICE_HEADING = re.compile(
    r"offer|floor|min|reserve|bid|cost|fee|purchase|renewal|oferta|gebot|offre|plancher|мін|мин"
)
_NUMERIC_HEADING = re.compile(
    r"price|valu|estimate|apprais|views|visit|precio|valor|preis|wert|prix|prezzo|preco|prijs|cena|ціна|цена"
)


def why_misaligned(cells: list[Cell], layout: Layout, separator: str) -> str:
    """Why the cells may not be under their own headings, or nothing if they are."""
    width = len(layout.columns)
    overflows = any(cells[width:])
    for index in layout.indexes.get("price", []) if separator == "," else []:
        pair = _PAIR.fullmatch(",".join(map(str, cells[index : index + 2]))[:80])
        if not pair or "," in str(cells[index]):
            continue
        if len(cells) > width or (layout.has_headings and not layout.columns[index + 1].heading):
            overflows = True
        elif not _are_two_values(pair, layout.columns[index + 1]):
            return (
                f"“{pair['number']}” may be one price, split at its comma. If so, put it in quotation marks. "
                f"If not, write the price as {cells[index]}.00."
            )
    if overflows:
        return "The row has more cells than the header. Quote any value with a comma in it."
    return ""


def _are_two_values(pair: re.Match[str], column: Column) -> bool:
    """A row that leaves its last cells out is no wider for the split, so the cells' looks must tell."""
    whole, rest, tail = pair.group("whole", "rest", "tail")
    is_lower = _LOWER_PRICE_HEADING.search(plain(column.heading))
    is_numeric = is_lower or _NUMERIC_HEADING.search(plain(column.heading))
    goes_on = not _PRICE_TAIL.fullmatch(tail)
    if column.field == "domain" or len(rest) > 3 or re.search(r"\.\d\d?$", whole):
        return True
    if len(rest) < 3:  # cents, unless it is a date, a count or the 1 that says yes
        return bool(is_numeric or goes_on or (len(rest + tail) == 1 and column.field != "description"))
    if not (whole.isdecimal() and len(whole) <= 3):
        return True
    # A floor of 700 beside a price of 900 is as it should be. Beside 1 or 150 it is not, and nor is 000.
    price, other = int(whole), int(rest)
    return bool(is_numeric or goes_on) and min(price, other) >= 100 and not (is_lower and other > price)
