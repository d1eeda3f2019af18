"""Every movement of a buyer's money, worked out from the shop's own records. The ledger and reports share it.

`billed` is the part of `gross` that an invoice or a credit note is for, and `tax` is a part of that. Both are
the document's. Where there is none, or none yet, they are shares of the sealed schedule.
"""
# ruff: noqa: S608 (the fragments are constants)

from collections.abc import Iterator, Mapping
from typing import Any

from django.db import connection, transaction

from accounting.invoices.issuing import DELAYED

_PAID = f"""
    paid AS NOT MATERIALIZED (
        SELECT p.*, coalesce(CASE WHEN p.method NOT IN {DELAYED} THEN p.charged_at END, p.recorded_at)
                AS paid_at,
            p.accepted OR i.id IS NOT NULL AS is_sale,
            coalesce(i.number, '') AS invoice, i.home_tax_minor AS home_tax, i.home_currency,
            coalesce(i.total_minor, CASE WHEN p.accepted THEN least(p.amount_minor, due.total) END, 0)
                AS billed,
            coalesce(
                i.tax_minor,
                CASE WHEN p.accepted THEN round(due.tax * least(p.amount_minor, due.total) / due.total) END,
                0
            ) AS tax
        FROM payments_payment p
        LEFT JOIN accounting_invoice i ON i.payment_id = p.id AND i.occasion = 'payment'
        LEFT JOIN LATERAL (
            SELECT sum(amount_minor) AS total, sum(tax_minor) AS tax FROM orders_instalment
            WHERE i.id IS NULL AND order_id = p.order_id AND number BETWEEN p.instalment AND p.last_instalment
        ) due ON true
    )
"""

_PAYMENTS = """
    SELECT 'charge:' || payment_id COLLATE "default", CASE WHEN is_sale THEN 'sale' ELSE 'other_payment' END,
        paid_at, id, payment_id COLLATE "default", is_sale, invoice, currency, amount_minor, billed, tax,
        home_tax, home_currency, -fee_minor, fee_currency
    FROM paid
"""

# Stripe takes a refund from the balance at once, even while it is pending. An excess goes back first.
_REFUNDS = """
    SELECT 'refund:' || r.id, 'refund', r.created_at, p.id, r.id, p.is_sale, coalesce(note.number, ''),
        r.currency, -r.amount_minor, -coalesce(note.total_minor, credited.after - credited.before),
        -coalesce(
            note.tax_minor,
            round(p.tax * credited.after / nullif(p.billed, 0))
                - round(p.tax * credited.before / nullif(p.billed, 0)),
            0
        ),
        -note.home_tax_minor, note.home_currency, 0, ''
    FROM payments_refund r JOIN paid p ON p.id = r.payment_id
    LEFT JOIN accounting_invoice note ON note.refund_id = r.id AND note.occasion = 'refund'
    CROSS JOIN LATERAL (SELECT p.amount_minor - p.billed) AS above (price)
    CROSS JOIN LATERAL (
        SELECT
            greatest(sum(amount_minor) FILTER (WHERE id <> r.id) - above.price, 0) AS before,
            greatest(sum(amount_minor) - above.price, 0) AS after
        FROM payments_refund
        WHERE payment_id = p.id AND status NOT IN ('failed', 'canceled')
        AND (created_at, requested_at, id) <= (r.created_at, r.requested_at, r.id)
    ) credited
"""

_FAILED_REFUNDS = """
    SELECT 'refund_failure:' || r.id, 'refund_failed', coalesce(r.failed_at, r.created_at), p.id, r.id,
        p.is_sale, coalesce(i.number, ''), r.currency, r.amount_minor,
        coalesce(i.total_minor, note.total_minor, 0),
        coalesce(i.tax_minor, note.tax_minor, 0), i.home_tax_minor, i.home_currency, 0, ''
    FROM payments_refund r JOIN paid p ON p.id = r.payment_id
    LEFT JOIN accounting_invoice note ON note.refund_id = r.id AND note.occasion = 'refund'
    LEFT JOIN accounting_invoice i ON i.refund_id = r.id AND i.occasion = 'refund_failed'
    WHERE r.status IN ('failed', 'canceled')
"""


def _last_news_of(subject: str) -> str:
    return f"(SELECT max(at) FROM orders_timelineentry WHERE order_id = p.order_id AND subject = {subject})"


# A dispute has a fee, if only of zero, from the moment that it first moves money.
_TAKEN = "(d.funds_withdrawn OR d.status = 'lost')"
_DISPUTES = f"""
    SELECT 'dispute:' || d.id, 'dispute', d.created_at, p.id, d.id, p.is_sale, '', d.currency,
        -d.amount_minor, 0, 0, NULL, NULL,
        CASE WHEN d.reason = 'transfer_reversed' THEN 0 ELSE -d.fee_minor END, d.fee_currency
    FROM payments_dispute d JOIN paid p ON p.id = d.payment_id WHERE {_TAKEN} OR d.fee_minor IS NOT NULL
    UNION ALL
    SELECT 'dispute_reversal:' || d.id, 'dispute_won', coalesce({_last_news_of("d.id")}, p.read_at), p.id,
        d.id, p.is_sale, '', d.currency, d.amount_minor, 0, 0, NULL, NULL, 0, ''
    FROM payments_dispute d JOIN paid p ON p.id = d.payment_id WHERE NOT {_TAKEN} AND d.fee_minor IS NOT NULL
"""

# The provider no longer shows all that was recorded, or an invoice was taken back without a refund.
# They are few, and the array makes PostgreSQL find them before it reads any payment's notes.
_REVERSALS = """
    SELECT 'reversal:' || p.payment_id COLLATE "default",
        CASE WHEN p.received_minor = p.amount_minor THEN 'correction' ELSE 'reversal' END,
        coalesce(notes.at, p.read_at), p.id, p.payment_id COLLATE "default", p.is_sale,
        coalesce(notes.number, ''), p.currency,
        CASE WHEN p.read_at IS NULL THEN 0 ELSE p.received_minor - p.amount_minor END,
        coalesce(notes.total, 0), coalesce(notes.tax, 0), notes.home_tax, p.home_currency, 0, ''
    FROM paid p LEFT JOIN LATERAL (
        SELECT max(issued_at) AS at, max(number) AS number, sum(sign * total_minor) AS total,
            sum(sign * tax_minor) AS tax, sum(sign * home_tax_minor) AS home_tax
        FROM accounting_invoice, LATERAL (SELECT CASE kind WHEN 'invoice' THEN 1 ELSE -1 END AS sign) way
        WHERE payment_id = p.id AND occasion IN ('payment_undone', 'accepted_again')
    ) notes ON true
    WHERE p.id = ANY(ARRAY(
        SELECT id FROM payments_payment WHERE read_at IS NOT NULL AND received_minor <> amount_minor
        UNION SELECT payment_id FROM accounting_invoice WHERE occasion = 'payment_undone'
    ))
"""

# A key begins with the category of the balance transaction that Stripe makes for the same movement.
MOVEMENTS = f"""
    {_PAID}, movement (
        key, kind, moved_at, payment_id, reference, is_sale, invoice, currency, gross, billed, tax,
        home_tax, home_currency, fee, fee_currency
    ) AS NOT MATERIALIZED (
        {" UNION ALL ".join([_PAYMENTS, _REFUNDS, _FAILED_REFUNDS, _DISPUTES, _REVERSALS])}
    )
"""


def streamed(query: str, parameters: Mapping[str, Any], *, whole_tables: bool = False) -> Iterator[Any]:
    """The rows of one statement, and so of one moment, in flat memory."""
    with connection.chunked_cursor() as cursor:
        with transaction.atomic(), connection.cursor() as planner:
            if whole_tables:  # Stale statistics must not make a join quadratic.
                planner.execute("SET LOCAL enable_nestloop = off")
            cursor.execute(query, parameters)
        # The commit left the result on the server, so a slow reader keeps no transaction open.
        while rows := cursor.fetchmany(1000):
            yield from rows
