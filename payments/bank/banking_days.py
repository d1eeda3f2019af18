"""For how long a bank can take an ACH transfer back: five of the Federal Reserve's banking days."""

from calendar import MONDAY, SATURDAY, THURSDAY
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

REVERSAL_DAYS = 5
_NEW_YORK, _DAY = ZoneInfo("America/New_York"), timedelta(days=1)
# As month and day. One that falls on a Sunday closes the Monday.
_FIXED_HOLIDAYS = {(1, 1), (6, 19), (7, 4), (11, 11), (12, 25)}
# As month, weekday and the earliest day on which it can fall.
_MOVING_HOLIDAYS = [
    (1, MONDAY, 15),
    (2, MONDAY, 15),
    (5, MONDAY, 25),
    (9, MONDAY, 1),
    (10, MONDAY, 8),
    (11, THURSDAY, 22),
]


def end_of_reversals(arrived_at: datetime) -> datetime:
    """The midnight in New York that ends the fifth banking day after the day of arrival."""
    day, left = arrived_at.astimezone(_NEW_YORK).date(), REVERSAL_DAYS
    while left:
        day += _DAY
        left -= _is_banking_day(day)
    return datetime.combine(day + _DAY, time(), _NEW_YORK)


def _is_banking_day(day: date) -> bool:
    observed = [day, day - _DAY] if day.weekday() == MONDAY else [day]
    return not (
        day.weekday() >= SATURDAY
        or any((each.month, each.day) in _FIXED_HOLIDAYS for each in observed)
        or any(
            (day.month, day.weekday()) == (month, weekday) and first <= day.day < first + 7
            for month, weekday, first in _MOVING_HOLIDAYS
        )
    )
