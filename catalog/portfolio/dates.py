"""Reading a date as registrars and spreadsheets write it."""

import re
from contextlib import suppress
from datetime import date, datetime
from functools import lru_cache

_TIME = re.compile(r"(?:T|,? )[0-9]{1,2}:[0-9]{2}.*")
_COMPACT = re.compile(r"^([0-9]{4})([0-9]{2})([0-9]{2})$")
_SEPARATORS = re.compile(r"[-/., ]+")
_CERTAIN = ("%Y %m %d", "%b %d %Y", "%B %d %Y", "%d %b %Y", "%d %B %Y", "%d %b %y")
_ORDERED = {"dmy": ("%d %m %Y", "%d %m %y"), "mdy": ("%m %d %Y", "%m %d %y")}
_LONGEST = 50


class DateError(ValueError):
    pass


class AmbiguousDate(DateError):
    """Only the order of day and month could settle it."""


@lru_cache(maxsize=8192)
def parse_date(text: str, order: str = "") -> date:
    """`order` is "dmy" or "mdy". Without it, 02/04/2027 is refused and 13/04/2027 is read."""
    parts = _parts(text)
    readings = _readings(parts, _CERTAIN + (_ORDERED[order] if order else ("%d %m %Y", "%m %d %Y")))
    if len(readings) == 1:
        return min(readings)
    shown = " ".join(text[:_LONGEST].split())
    if not order and _readings(parts, _ORDERED["dmy"] + _ORDERED["mdy"]):
        message = f"The date “{shown}” is ambiguous. Write it like 2027-04-02, or state the order."
        raise AmbiguousDate(message)
    raise DateError(f"“{shown}” is not a date. Write it like 2027-04-02.")


@lru_cache(maxsize=8192)
def order_in(text: str) -> str:
    """The order that this date can only have been written in, if it shows one. 27/04/13 shows none."""
    parts = _parts(text)
    orders = [order for order, layouts in _ORDERED.items() if _readings(parts, layouts)]
    return orders[0] if len(orders) == 1 and not _readings(parts, ("%y %m %d",)) else ""


def separator_in(text: str) -> str:
    return found[0].strip()[:1] if (found := _SEPARATORS.search(text)) else ""


def _parts(text: str) -> str:
    day = _TIME.sub("", " ".join(text[:_LONGEST].split()))
    return _SEPARATORS.sub(" ", _COMPACT.sub(r"\1 \2 \3", day))


@lru_cache(maxsize=32768)
def _readings(text: str, layouts: tuple[str, ...]) -> frozenset[date]:
    found = set()
    for layout in layouts:
        with suppress(ValueError):
            found.add(datetime.strptime(text, layout).date())  # noqa: DTZ007
    return frozenset(found)
