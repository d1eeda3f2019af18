"""The geometry of the charts. Lengths across are percentages, so that text keeps its size on any screen."""

from collections import Counter
from dataclasses import dataclass
from datetime import date, timedelta

from django.utils.formats import date_format
from django.utils.translation import gettext as _

from accounting.reports.counts import Counts
from accounting.reports.selection import Selection
from accounting.reports.takings import Ledger
from core.money import Money

MAX_COLUMNS = 62
TOP, HEIGHT = 24, 150
ROW_HEIGHT = 46


@dataclass(frozen=True)
class Bar:
    label: str
    value: int
    y: int
    width: str


@dataclass(frozen=True)
class Column:
    """Money in stands on the zero line, and money out hangs from it."""

    x: str
    in_y: int
    in_height: int
    out_height: int
    title: str


@dataclass(frozen=True)
class Timeline:
    columns: list[Column]
    column_width: str
    zero_y: int
    most_in: Money
    most_out: Money
    first: str
    last: str


def count_bars(counts: Counts) -> list[Bar]:
    values = {
        _("Webhooks"): counts.deliveries,
        _("Unique events"): counts.events,
        _("Payments recorded"): counts.payments,
        _("Purchases"): counts.purchases,
        _("Purchases exported"): counts.exported,
    }
    longest = max(*values.values(), 1)
    return [
        Bar(label, value, row * ROW_HEIGHT, _percent(value / longest))
        for row, (label, value) in enumerate(values.items())
    ]


def timeline(ledger: Ledger, selection: Selection) -> Timeline:
    """One column for each day, or for each month or year when there are too many days."""
    first, last = min(ledger.days), max(ledger.days)
    if selection.start and selection.end and (selection.end - selection.start).days < MAX_COLUMNS * 30:
        first, last = selection.start, selection.end
    style, labels = _scale(first, last)
    money_in, money_out = Counter[str](), Counter[str]()
    for day, takings in ledger.days.items():
        label = date_format(day, style)
        money_in[label] += takings.in_minor
        money_out[label] += takings.out_minor
    most_in, most_out = max(money_in.values()), max(0, *money_out.values())
    currency, span, slot = ledger.total.currency, max(most_in + most_out, 1), 1 / len(labels)
    zero_y, width = TOP + round(HEIGHT * most_in / span), min(slot * 0.8, 0.08)

    def height(minor: int) -> int:
        return max(round(HEIGHT * minor / span), 1) if minor > 0 else 0

    columns = [
        Column(
            x=_percent((place + 0.5) * slot - width / 2),
            in_y=zero_y - height(money_in[label]),
            in_height=height(money_in[label]),
            out_height=height(money_out[label]),
            title=_("%(when)s: %(in)s in, %(out)s out")
            % {
                "when": label,
                "in": Money(money_in[label], currency),
                "out": Money(money_out[label], currency),
            },
        )
        for place, label in enumerate(labels)
        if label in money_in
    ]
    peaks = Money(most_in, currency), Money(most_out, currency)
    return Timeline(columns, _percent(width), zero_y, *peaks, labels[0], labels[-1])


def _scale(first: date, last: date) -> tuple[str, list[str]]:
    days = [first + timedelta(days=offset) for offset in range((last - first).days + 1)]
    style = "j M Y" if len(days) <= MAX_COLUMNS else "M Y" if len(days) <= MAX_COLUMNS * 30 else "Y"
    if len(days) > MAX_COLUMNS:
        days = [first, *(day for day in days if day.day == 1)]
    return style, list(dict.fromkeys(date_format(day, style) for day in days))


def _percent(share: float) -> str:
    return f"{share:.2%}"
