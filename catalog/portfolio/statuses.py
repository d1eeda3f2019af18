"""Whether a row puts its name on sale. Of all that its columns say, the least permissive holds."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from catalog.models import Domain
from catalog.portfolio import words
from catalog.portfolio.columns import Column, Layout
from catalog.portfolio.headings import SALE_HEADINGS
from catalog.portfolio.tables import Cell
from catalog.portfolio.words import either, plain, spellings

LISTED, UNLISTED = Domain.Status.LISTED.value, Domain.Status.UNLISTED.value
WITHHELD, SOLD = Domain.Status.WITHHELD.value, Domain.Status.SOLD.value
UNCHANGED = "unchanged"
MEANINGS = {
    LISTED: "On sale",
    UNLISTED: "Not on sale",
    SOLD: "Sold",
    UNCHANGED: "No change; a new name goes on sale",
}
"""What a seller can say that a word means."""
IF_NEW = "status_if_new"
"""Stated in place of a status that is only for a name that the catalogue lacks."""

_GONE, _UNSAID = "gone", "unsaid"
_STRICTEST_FIRST = [SOLD, WITHHELD, _GONE, UNLISTED, LISTED, _UNSAID, UNCHANGED]
_YES_AND_NO = {
    "for_sale": (LISTED, UNLISTED),
    "active": (UNCHANGED, UNLISTED),
    "hidden": (UNLISTED, UNCHANGED),
    "sold": (SOLD, UNCHANGED),
}
_MOST_WORDS, _LONGEST_WORD = 100, 300
_NOT_FOR_SALE = words.OFF_SALE | either("private, personal, reserved, in use, leased, rented")
# Registrars and marketplaces use the status to say whether the seller still has the name.
_IN_HAND = (words.FOR_SALE | words.ACTIVE | words.UNSOLD) | either(
    """ok, registered, locked, unlocked, parked, portfolio, owned, premium, featured, standard, approved,
    verified, buy now, bin, fixed price, make offer, renewed, expiring, expiring soon, add period,
    renew period, transfer period, registrado, registriert, enregistré, зареєстровано, делеговано,
    зарегистрирован, делегирован"""
)
_OUT_OF_HAND = re.compile(
    "|".join(
        spellings(
            """expired, redemption, grace, auto renew period, pending, awaiting, creating, verifying,
            verification, transferred, transfer out, ownership changed, cancel, delet, dropped, suspend, hold,
            held, inactive, disabled, failed, reserved, reverted, repossessed, confiscated, excluded, hosted,
            locked registr, locked abuse, locked copyright, locked super, sale stopped, sale processing,
            lease active, in escrow, in transfer, caducad, vencid, expirad, abgelaufen, gekündigt, gelöscht,
            scadut, verlopen, wygas, прострочен, видален, истек, просрочен, удален"""
        )
    )
    + "|^expiree?$"
)
# EPP's locks, alone or several in a cell, each perhaps with ICANN's link. They say nothing of a sale.
_LOCKS = re.compile(r"https?(?:www)?icannorgepp|(?:client|server)?(?:delete|renew|transfer|update)prohibited")


class UnknownWord(ValueError):
    pass


class Word(NamedTuple):
    written: str
    meaning: str
    """Empty if nobody has said."""
    is_chosen: bool


class StatusReader:
    def __init__(self, layout: Layout, meanings: Mapping[str, str]) -> None:
        self._columns = [column for column in layout.columns if column.field in SALE_HEADINGS]
        self._prices = [index for field in ("price", "buy_now") for index in layout.indexes.get(field, [])]
        self._chosen = {plain(word): meaning for word, meaning in meanings.items()}
        self._seen: dict[str, Word] = {}
        self._stated = lru_cache(maxsize=1024)(self._decide)  # most rows say what another has said

    @property
    def words(self) -> list[Word]:
        """The status words that were met, the unknown ones first."""
        return sorted(self._seen.values(), key=lambda word: bool(word.meaning))

    def read(self, cells: list[Cell]) -> Mapping[str, Any]:
        """Takes a cell for each column. Raises UnknownWord."""
        texts = tuple([str(cells[column.number - 1]) for column in self._columns])
        in_prices = tuple([said_for_a_price(cells[index]) for index in self._prices])
        return self._stated(texts, in_prices)

    def _decide(self, texts: tuple[str, ...], in_prices: tuple[str, ...]) -> dict[str, Any]:
        said = [
            (column, text, self._meaning(column, text))
            for column, text in zip(self._columns, texts, strict=True)
        ]
        for column, text, meaning in said:
            if not meaning:
                raise UnknownWord(f"“{text[:50]}” under “{column.label}” is unknown. Say what it means.")
        meanings = {meaning for _column, _text, meaning in said} | set(in_prices)
        status = next((each for each in _STRICTEST_FIRST if each in meanings), UNCHANGED)
        if status == _GONE:
            text = next(text for _column, text, meaning in said if meaning == _GONE)
            word = " ".join(text.replace("\0", "").lower().split())[:50]
            return {"status": UNLISTED, "status_note": f"An imported file gave its status as “{word}”."}
        if status in (WITHHELD, SOLD) and UNLISTED in meanings:
            return {"status": status, "hidden": True}
        if status == _UNSAID:
            return {IF_NEW: UNLISTED}
        return {} if status == UNCHANGED else {"status": status}

    def _meaning(self, column: Column, text: str) -> str:
        word = plain(text)
        if column.field != "status":
            yes, no = _YES_AND_NO[column.field]
            if word in words.YES or word in words.NO:
                return yes if word in words.YES else no
        if word in words.BLANKS:
            # Where only the names for sale are ticked, a blank is the way to say no.
            return _UNSAID if column.field in ("for_sale", "active") else UNCHANGED
        meaning = self._chosen.get(word) or _known(word)
        if column.field == "hidden" and word not in self._chosen:
            return UNCHANGED if word in words.FOR_SALE else UNLISTED
        if len(self._seen) < _MOST_WORDS:
            shown = UNLISTED if meaning == _GONE else meaning
            self._seen.setdefault(word, Word(text[:_LONGEST_WORD], shown, word in self._chosen))
        return meaning


def said_for_a_price(cell: Cell) -> str:
    """The status that stands where a price should, as in "not for sale"."""
    if not isinstance(cell, str) or not cell[:1].isalpha():
        return ""
    word = plain(cell)
    return SOLD if word in words.SOLD else UNLISTED if word in _NOT_FOR_SALE else ""


def _known(word: str) -> str:
    if word in Domain.Status.values:
        return word
    if word in words.SOLD:
        return SOLD
    rest = _LOCKS.sub("", word)
    if rest in _IN_HAND or not rest:
        return UNCHANGED
    if _OUT_OF_HAND.search(rest):
        return _GONE
    if len(word) > 1 and word.isalpha() and word in words.YES | words.NO:  # S or 1 may be a code for anything
        return UNCHANGED if word in words.YES else UNLISTED
    return UNLISTED if word in _NOT_FOR_SALE else ""
