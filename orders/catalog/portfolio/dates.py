"""Reading a date as registrars and spreadsheets write it."""

import re
from contextlib import suppress
from datetime import date, datetime
from functools import lru_cache

from django.utils.translation import gettext as _

_TIME = re.compile(r"(?:T|,? )[0-9]{1,2}:[0-9]{2}.*")
_COMPACT = re.compile(r"^([0-9]{4})([0-9]{2})([0-9]{2})$")
_SEPARATORS = re.compile(r"[-/., ]+")
_CERTAIN = ["%Y %m %d", "%b %d %Y", "%B %d %Y", "%d %b %Y", "%d %B %Y", "%d %b %y"]
_ORDERED = {"dmy": ["%d %m %Y", "%d %m %y"], "mdy": ["%m %d %Y", "%m %d %y"]}
_LONGEST = 50


class DateError(ValueError):
    pass


@lru_cache(maxsize=8192)
def parse_date(text: str, order: str = "") -> date:
    """`order` is "dmy" or "mdy". Without it, 02/04/2027 is refused and 13/04/2027 is read."""
    text = " ".join(text[:_LONGEST].split())
    day = _TIME.sub("", text)
    parts = _SEPARATORS.sub(" ", _COMPACT.sub(r"\1 \2 \3", day))
    readings = _readings(parts, _CERTAIN + (_ORDERED[order] if order else ["%d %m %Y", "%m %d %Y"]))
    if len(readings) == 1:
        return readings.pop()
    if not order and _readings(parts, _ORDERED["dmy"] + _ORDERED["mdy"]):
        raise DateError(_("The date “%s” is ambiguous. Write it like 2027-04-02, or state the order.") % text)
    raise DateError(_("“%s” is not a date. Write it like 2027-04-02.") % text)


def _readings(text: str, layouts: list[str]) -> set[date]:
    found = set()
    for layout in layouts:
        with suppress(ValueError):
            found.add(datetime.strptime(text, layout).date())  # noqa: DTZ007
    return found
