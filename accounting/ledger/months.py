"""A month's rows. Its first export after it has ended stores them, with those of the months before it.

What is open is always the movements as they are known now, less what is stored. So nothing is counted twice
or lost, whatever is learnt late and whatever becomes of the time zone.
"""
# ruff: noqa: S608 (the fragments are constants)

import datetime
import re
from collections.abc import Iterator
from datetime import date, timedelta
from decimal import Decimal
from typing import Any, NamedTuple

from django.db import connection, transaction
from django.utils import timezone

from accounting.ledger.models import ClosedMonth
from accounting.ledger.movements import MOVEMENTS, streamed
from accounting.payouts.models import FEE_CATEGORIES, TRANSFER_REVERSAL
from accounting.payouts.statement import OF_A_PAYMENT
from core.locks import lock_subject
from core.money import Money
from payments.stripe.cash_balance import TRANSFER_REVERSED
from payments.wire.provider import SENT_BY_HAND, WIRE
from seller.settings import shop_settings


class Row(NamedTuple):
    """The fields are the columns. An amount that is not known, or does not apply, is None."""

    date: datetime.date
    kind: str
    invoice: str
    order: str
    domain: str
    buyer: str
    country: str
    currency: str
    net: Decimal
    tax: Decimal
    gross: Decimal
    fee: Decimal | None
    fee_currency: str
    payout: str
    cost: Decimal | None
    cost_currency: str
    settled: Decimal | None
    settled_currency: str
    provider: str
    reference: str
    moved_on: datetime.date


_AT_STRIPE = f"""
    booking AS (
        SELECT CASE t.category
                WHEN 'charge' THEN 'charge:' || t.payment_id
                WHEN '{TRANSFER_REVERSAL}' THEN 'dispute:' || (
                    SELECT min(d.id) FROM payments_dispute d JOIN payments_payment p ON p.id = d.payment_id
                    WHERE d.reason = '{TRANSFER_REVERSED}'
                    AND p.order_id IN (SELECT order_id FROM payments_payment WHERE payment_id = t.payment_id)
                )
                ELSE t.category || ':' || t.source_id END COLLATE "default" AS key,
            min(t.created_at) AS at, min(t.currency) AS currency, -sum(t.fee_minor) AS fee,
            sum(t.amount_minor - t.fee_minor) AS settled,
            max(o.payout_id COLLATE "default") AS payout, max(o.created_at) AS paid_out_at
        FROM accounting_balancetransaction t LEFT JOIN accounting_payout o ON o.id = t.payout_id
        WHERE t.category = ANY(%(of_a_payment)s) GROUP BY 1
    )
"""
_AT_THE_BANK = f"""
    statement AS (
        SELECT e.booked_on, e.reference, CASE
            WHEN e.kind = 'received' THEN 'charge:' || e.payment_id
            WHEN e.kind = 'refunded' THEN 'refund:{SENT_BY_HAND}' || e.id
            WHEN mistake.kind = 'received' THEN 'reversal:' || e.payment_id
            ELSE 'refund_failure:{SENT_BY_HAND}' || mistake.id END COLLATE "default" AS key
        FROM payments_wireentry e LEFT JOIN payments_wireentry mistake ON mistake.id = e.reverses_id
    )
"""
# The buyers' movements, and then the rows of the balance that belong to no payment.
_KNOWN = """
    known AS (
        SELECT key, m.kind,
            coalesce(CASE WHEN key NOT LIKE 'charge:%%' THEN b.at END, m.moved_at) AS moved_at,
            s.booked_on, m.payment_id, coalesce(s.reference, m.reference) AS reference, m.invoice, m.currency,
            m.gross, m.tax, coalesce(b.fee, m.fee) AS fee,
            coalesce(b.currency, nullif(m.fee_currency, ''), m.currency) AS fee_currency,
            b.settled, b.currency AS settled_currency, b.payout, b.paid_out_at
        FROM movement m LEFT JOIN booking b USING (key) LEFT JOIN statement s USING (key)
        UNION ALL
        SELECT t.id COLLATE "default", CASE
                WHEN is_fee THEN 'fee' WHEN t.category = 'payout' THEN 'payout'
                WHEN t.category = 'payout_reversal' THEN 'payout_failed' ELSE 'adjustment' END,
            t.created_at, NULL, NULL, t.id COLLATE "default", '', t.currency, 0, 0,
            CASE WHEN is_fee THEN t.amount_minor ELSE 0 END - t.fee_minor, t.currency,
            t.amount_minor - t.fee_minor, t.currency,
            CASE WHEN is_payout THEN t.source_id ELSE o.payout_id END COLLATE "default",
            CASE WHEN is_payout THEN t.created_at ELSE o.created_at END
        FROM accounting_balancetransaction t LEFT JOIN accounting_payout o ON o.id = t.payout_id,
            LATERAL (SELECT category = ANY(%(fees)s), category LIKE 'payout%%') AS sort (is_fee, is_payout)
        WHERE t.category <> ALL(%(of_a_payment)s)
        AND t.created_at >= (SELECT date_trunc('month', min(created_at)) FROM orders_order)
    )
"""
_CHANGES = """
    stored AS (
        SELECT key COLLATE "default", min(moved_at) AS moved_at, min(moved_on) AS moved_on,
            min(payment_id) AS payment_id, min(reference) AS reference, max(invoice) AS invoice,
            min(currency) AS currency, sum(gross_minor) AS gross, sum(tax_minor) AS tax,
            coalesce(sum(fee_minor), 0) AS fee, max(fee_currency) AS fee_currency
        FROM accounting_ledgerentry GROUP BY key
    ), change AS (
        SELECT key, s.key IS NULL AS is_new, k.kind, coalesce(s.moved_at, k.moved_at) AS moved_at,
            coalesce(s.moved_on, k.booked_on, (k.moved_at AT TIME ZONE %(zone)s)::date) AS moved_on,
            coalesce(k.payment_id, s.payment_id) AS payment_id,
            coalesce(k.reference, s.reference) AS reference,
            coalesce(k.invoice, s.invoice) AS invoice, s.invoice = '' AND k.invoice <> '' AS is_invoiced_late,
            coalesce(k.currency, s.currency) AS currency,
            coalesce(k.gross, 0) - coalesce(s.gross, 0) AS gross,
            coalesce(k.tax, 0) - coalesce(s.tax, 0) AS tax,
            CASE WHEN s.key IS NULL THEN k.fee ELSE coalesce(k.fee, 0) - s.fee END AS fee,
            coalesce(k.fee_currency, s.fee_currency) AS fee_currency,
            k.settled, k.settled_currency, k.payout, k.paid_out_at
        FROM known k FULL JOIN stored s USING (key)
    )
"""
_COLUMNS = """
    key, date, moved_on, moved_at, kind, payment_id, reference, invoice, currency, gross_minor, tax_minor,
    fee_minor, fee_currency, settled_minor, settled_currency, payout, cost_minor, cost_currency
"""
_OPEN = f"""
    WITH {MOVEMENTS}, {_AT_STRIPE}, {_AT_THE_BANK}, {_KNOWN}, {_CHANGES}, open_entry ({_COLUMNS}) AS (
        SELECT key, day, moved_on, moved_at, CASE
                WHEN is_new THEN kind
                WHEN gross = 0 AND tax = 0 AND fee <> 0 THEN 'fee' ELSE 'correction' END,
            c.payment_id, reference, invoice, c.currency, gross::bigint, tax::bigint, fee::bigint,
            CASE WHEN fee IS NULL THEN '' ELSE c.fee_currency END,
            CASE WHEN is_new THEN settled::bigint END,
            coalesce(CASE WHEN is_new THEN settled_currency END, ''),
            CASE WHEN paid_out_at AT TIME ZONE %(zone)s < date_trunc('month', day::timestamp) + '1 month'
                THEN payout ELSE '' END,
            d.cost_minor, coalesce(d.cost_currency, '')
        FROM change c
        CROSS JOIN (
            SELECT (max(month) + interval '1 month')::date AS first_open_day FROM accounting_closedmonth
        ) closed
        CROSS JOIN LATERAL (SELECT greatest(moved_on, first_open_day)) AS booked (day)
        LEFT JOIN payments_payment p ON p.id = c.payment_id AND is_new AND kind = 'sale' AND p.instalment = 1
        LEFT JOIN orders_order o ON o.id = p.order_id LEFT JOIN catalog_domain d ON d.id = o.domain_id
        WHERE is_new OR is_invoiced_late OR (gross, tax, fee) <> (0, 0, 0)
    )
"""
_CLOSE = f"""
    {_OPEN} INSERT INTO accounting_ledgerentry ({_COLUMNS}) SELECT * FROM open_entry WHERE date < %(end)s
"""
_STORED = f"SELECT {_COLUMNS} FROM accounting_ledgerentry"
_ROWS = """
    SELECT e.date, e.kind, e.invoice, coalesce(o.number, ''), coalesce(o.domain_name, p.domain_name, ''),
        coalesce(nullif(b.name, ''), o.buyer_email, ''), coalesce(b.country, ''), e.currency,
        e.gross_minor - e.tax_minor, e.tax_minor, e.gross_minor, e.fee_minor, e.fee_currency, e.payout,
        e.cost_minor, e.cost_currency, e.settled_minor, e.settled_currency,
        CASE WHEN strpos(e.key, %(sent_by_hand)s) > 0 THEN %(wire)s ELSE coalesce(p.provider, 'stripe') END,
        e.reference, e.moved_on
    FROM ({entries}) e LEFT JOIN payments_payment p ON p.id = e.payment_id
    LEFT JOIN orders_order o ON o.id = p.order_id LEFT JOIN orders_billing b ON b.order_id = o.id
    WHERE e.date >= %(start)s AND e.date < %(end)s
    ORDER BY e.date, date_trunc('second', e.moved_at), e.payment_id, e.key COLLATE "C"
"""
_CLOSED_ROWS = _ROWS.format(entries=_STORED)
# With the stored ones, in case the month ends and is closed at this very moment.
_OPEN_ROWS = _OPEN + _ROWS.format(entries=f"{_STORED} UNION ALL SELECT * FROM open_entry")

CURRENCY_OF = {
    **dict.fromkeys(("net", "tax", "gross"), "currency"),
    **{amount: f"{amount}_currency" for amount in ("fee", "cost", "settled")},
}
_AMOUNTS = [(Row._fields.index(amount), Row._fields.index(code)) for amount, code in CURRENCY_OF.items()]


def parse_month(text: str) -> date:
    if not (found := re.fullmatch(r"(2[0-9]{3})-(0[1-9]|1[0-2])", text)):
        raise ValueError("Give a month like 2027-01.")
    return date(int(found[1]), int(found[2]), 1)


def following(month: date) -> date:
    return (month + timedelta(days=31)).replace(day=1)


def this_month() -> date:
    return timezone.localdate(timezone=shop_settings().zone).replace(day=1)


def is_closed(month: date) -> bool:
    return ClosedMonth.objects.filter(month__gte=month).exists()


def rows_of(month: date) -> Iterator[Row]:
    """Closes the month if it has ended. The rows are read as they are asked for."""
    parameters: dict[str, Any] = {
        "start": month,
        "end": following(month),
        "zone": shop_settings().time_zone,
        "fees": list(FEE_CATEGORIES),
        "of_a_payment": OF_A_PAYMENT,
        "sent_by_hand": SENT_BY_HAND,
        "wire": WIRE,
    }
    if month < this_month():
        with transaction.atomic(), connection.cursor() as cursor:
            lock_subject("ledger")
            if not is_closed(month):
                cursor.execute("SET LOCAL enable_nestloop = off")
                cursor.execute(_CLOSE, parameters)
                ClosedMonth.objects.create(month=month)
    return map(
        _row, streamed(_CLOSED_ROWS if is_closed(month) else _OPEN_ROWS, parameters, whole_tables=True)
    )


def _row(stored: tuple[object, ...]) -> Row:
    cells = list(stored)
    for amount, currency in _AMOUNTS:
        if isinstance(minor := cells[amount], int):
            cells[amount] = Money(minor, str(cells[currency])).decimal
    return Row._make(cells)
