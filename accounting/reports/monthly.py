"""The money taken in each of the last twelve months, here and elsewhere, for each currency by itself."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date, datetime, time, tzinfo
from typing import NamedTuple

from django.db import connection

from accounting.reports.takings import Ledger, Takings

MONTHS = 12

# Each month is one range of an index. That is far quicker than sorting every payment into its month.
_FIGURES = """
    SELECT place, taken.*, false
    FROM generate_series(1, %(months)s) place, LATERAL (
        SELECT currency, count(*), sum(amount_minor) FROM payments_payment
        WHERE accepted AND coalesce(charged_at, recorded_at) >= (%(starts)s)[place]
        AND coalesce(charged_at, recorded_at) < (%(starts)s)[place + 1] GROUP BY currency
    ) taken
    UNION ALL
    SELECT width_bucket(p.paid_at, %(starts)s), p.currency, 0, -least(back.minor, p.amount_minor), false
    FROM (
        SELECT payment_id, sum(amount_minor) AS minor FROM (
            SELECT payment_id, amount_minor FROM payments_refund
            WHERE status = 'succeeded' AND created_at >= (%(starts)s)[1]
            UNION ALL
            SELECT payment_id, amount_minor FROM payments_dispute
            WHERE (status = 'lost' OR funds_withdrawn) AND created_at >= (%(starts)s)[1]
        ) reversal GROUP BY payment_id
    ) back, LATERAL (
        SELECT coalesce(charged_at, recorded_at) AS paid_at, currency, amount_minor FROM payments_payment
        WHERE id = back.payment_id AND accepted LIMIT 1
    ) p
    UNION ALL
    SELECT width_bucket(sold_on, %(days)s), sale_currency, 1, sale_price_minor, true FROM catalog_domain
    WHERE status_reason = 'sold_elsewhere' AND sale_currency <> '' AND sold_on >= (%(days)s)[1]
"""
_BY_MONTH = f"""
    SELECT place, currency, sum(number)::int, sum(minor)::bigint, is_elsewhere
    FROM ({_FIGURES}) figure (place, currency, number, minor, is_elsewhere)
    WHERE place BETWEEN 1 AND %(months)s GROUP BY place, currency, is_elsewhere
"""  # noqa: S608 (the fragment is a constant)


class _Figure(NamedTuple):
    place: int
    currency: str
    number: int
    minor: int
    is_elsewhere: bool


@dataclass(frozen=True)
class Sales:
    ledger: Ledger
    """Each month is under its first day, whether or not it had a sale."""
    elsewhere_minor: int


def sales_by_month(now: datetime, zone: tzinfo) -> list[Sales]:
    """The currency with the most payments comes first. Each instalment counts in its own month."""
    today = now.astimezone(zone).date()
    next_month = today.year * 12 + today.month
    days = [date(n // 12, n % 12 + 1, 1) for n in range(next_month - MONTHS, next_month + 1)]
    starts = [datetime.combine(day, time.min, zone) for day in days]
    by_currency = defaultdict(list)
    with connection.cursor() as cursor:
        cursor.execute(_BY_MONTH, {"months": MONTHS, "days": days, "starts": starts})
        for figure in map(_Figure._make, cursor):
            by_currency[figure.currency].append(figure)
    found = [
        Sales(
            Ledger(
                _added(code, own),
                {month: _added(code, own, place) for place, month in enumerate(days[:MONTHS], start=1)},
            ),
            sum(figure.minor for figure in own if figure.is_elsewhere),
        )
        for code, own in sorted(by_currency.items())
    ]
    return sorted(found, key=lambda sales: -sales.ledger.total.purchases)


def _added(currency: str, figures: list[_Figure], place: int | None = None) -> Takings:
    chosen = [figure for figure in figures if place in (None, figure.place)]
    return Takings(currency, sum(each.number for each in chosen), sum(each.minor for each in chosen))
