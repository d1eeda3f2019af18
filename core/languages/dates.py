"""Dates and times in the active language and time zone."""

from datetime import date, datetime

from babel.dates import format_date, get_timezone_location
from django.utils import timezone
from django.utils.translation import pgettext

from core.languages.active import active_language


def day_in_words(day: date) -> str:
    """A calendar date stays as it is. Of a moment, it is the date in the active zone."""
    if isinstance(day, datetime):
        day = timezone.localdate(day)
    # Unicode's own patterns end some dates with a full stop, which would double a sentence's.
    return format_date(day, pgettext("date pattern", "d MMMM y"), active_language())


def moment_in_words(moment: datetime) -> str:
    """Such as `2 January 2027, 18:46 (Kyiv, UTC+2)`. Few readers know a zone by its abbreviation."""
    local = timezone.localtime(moment)
    return f"{day_in_words(local)}, {local:%H:%M} {_zone_of(local)}"


def _zone_of(local: datetime) -> str:
    sign, hours, minutes = (digits := f"{local:%z}")[0], int(digits[1:3]), int(digits[3:5])
    offset = f"UTC{sign}{hours}:{minutes:02}".removesuffix(":00").removesuffix("+0")
    zone = timezone.get_current_timezone_name()
    if "/" not in zone or zone.startswith("Etc/"):
        return offset
    return f"({get_timezone_location(local, active_language(), return_city=True)}, {offset})"
