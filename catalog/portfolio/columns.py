"""Which of a file's columns the shop reads, by their headings and by what the seller chose."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from catalog.portfolio.headings import HEADINGS, IGNORE, SALE_HEADINGS, currency_in, is_secret, spelling
from catalog.portfolio.tables import FileError
from catalog.portfolio.words import plain

# Some files put the price under these, and others whether it is a fixed one.
_PRICE_OR_SWITCH = {"buynow", "bin"}
# Afternic's and GoDaddy's files have these. Their Listing Status is about their own marketplace.
_LISTED_ELSEWHERE = {"listingpage", "cashparking", "foldermemberships", "ownershipdate"}


class Column(NamedTuple):
    number: int
    heading: str
    key: str
    """What picks it out in a choice: its heading if no other has it, or else its number."""
    field: str
    is_chosen: bool

    @property
    def label(self) -> str:
        return self.heading or f"Column {self.number}"


class ColumnError(FileError):
    """The seller can settle it by saying what the columns hold."""

    def __init__(self, message: str, columns: list[Column]) -> None:
        super().__init__(message)
        self.columns = columns


@dataclass(frozen=True)
class Layout:
    columns: list[Column]
    indexes: dict[str, list[int]]
    """Where each field is. A heading can be repeated, as Sedo's Currency is."""
    price_currency: str
    """From a heading such as "Price (USD)"."""
    price_may_be_a_switch: bool

    @property
    def has_headings(self) -> bool:
        return any(column.heading for column in self.columns)

    @property
    def ignored(self) -> list[str]:
        unread = [column for column in self.columns if column.field == IGNORE]
        return [column.label for column in unread if column.heading or not self.has_headings]


def read_columns(headings: Sequence[str], choices: Mapping[str, str], named: Collection[int]) -> list[Column]:
    """`named` are the indexes of the columns in which domain names were seen."""
    keys = [plain(heading) for heading in headings]
    by_key = {plain(key): field for key, field in choices.items()}
    chosen = {
        index: field
        for index, key in enumerate(keys)
        if (field := by_key.get(str(index + 1)) or (not key.isdecimal() and by_key.get(key)))
    }
    spelled = {index: spelling(heading) for index, heading in enumerate(headings) if index not in chosen}
    fields = _recognised(spelled, set(chosen.values()), named) | chosen
    counts = Counter(keys)
    return [
        Column(
            number=index + 1,
            heading=headings[index],
            key=key if counts[key] == 1 and any(map(str.isalpha, key)) else str(index + 1),
            field=fields.get(index, IGNORE),
            is_chosen=index in chosen,
        )
        for index, key in enumerate(keys)
    ]


def _recognised(spelled: dict[int, str], taken: set[str], named: Collection[int]) -> dict[int, str]:
    if _LISTED_ELSEWHERE & set(spelled.values()):
        spelled = {index: text for index, text in spelled.items() if text != "listingstatus"}
    fields = {i: field for field, known in SALE_HEADINGS.items() for i in spelled if spelled[i] in known}
    for field in HEADINGS.keys() - taken:
        # "Name" may be over people's names, with the domains in another column.
        candidates = (
            {i: spelled[i] for i in named if i in spelled} if field == "domain" and named else spelled
        )
        present = set(candidates.values())
        best = next((text for text in HEADINGS[field] if text in present), None)
        read = HEADINGS[field] if field == "categories" else [best]
        fields |= {index: field for index, text in candidates.items() if text in read}
    return fields


def make_layout(columns: list[Column], choices: Mapping[str, str]) -> Layout:
    indexes: dict[str, list[int]] = {}
    for index, column in enumerate(columns):
        if column.field != IGNORE:
            indexes.setdefault(column.field, []).append(index)
    if objection := _objection(columns, choices):
        raise ColumnError(objection, columns)
    prices = [column for column in columns if column.field == "price"]
    return Layout(
        columns,
        indexes,
        price_currency=currency_in(prices[0].heading) if prices else "",
        price_may_be_a_switch=any(map(_may_be_a_switch, prices)),
    )


def _objection(columns: list[Column], choices: Mapping[str, str]) -> str:
    present = {key for column in columns for key in (plain(column.heading), str(column.number))}
    if missing := [key for key in choices if plain(key) not in present]:
        return f"The file has no column “{missing[0]}”."
    if secret := [column for column in columns if column.field != IGNORE and is_secret(column.heading)]:
        return f"The column “{secret[0].label}” holds secret codes, which are never imported."
    if all(column.field != "domain" for column in columns):
        return "No column is headed “Domain” and holds names. Say which column has them."
    prices = [column for column in columns if column.field == "price"]
    if len({currency_in(column.heading) for column in prices}) > 1:
        return "The file has price columns in several currencies. Say which one is the price."
    others = {spelling(column.heading) for column in columns if not column.is_chosen} - _PRICE_OR_SWITCH
    if any(map(_may_be_a_switch, prices)) and not others.isdisjoint(HEADINGS["price"]):
        return f"Either “{prices[0].label}” or another column could be the price. Say which one is."
    return ""


def _may_be_a_switch(column: Column) -> bool:
    return not column.is_chosen and spelling(column.heading) in _PRICE_OR_SWITCH
