"""The rules for payouts and the ledger."""

from reconciliation.audit.invariant import Invariant

RULES = (
    Invariant(
        "payout_adds_up",
        "An automatic payout whose lines were checked is their sum, unless staff have had a case about it.",
        """SELECT o.payout_id FROM accounting_payout o LEFT JOIN (
            SELECT payout_id, sum(amount_minor - fee_minor) AS net FROM accounting_balancetransaction t
            WHERE NOT EXISTS (
                SELECT FROM accounting_payout own
                WHERE own.id = t.payout_id AND own.payout_id = t.source_id AND t.category = 'payout'
            ) GROUP BY payout_id
        ) line ON line.payout_id = o.id
        LEFT JOIN accounting_balancetransaction own ON own.source_id = o.payout_id AND own.category = 'payout'
        WHERE o.has_all_lines AND o.outcome <> 'waiting' AND o.status NOT IN ('failed', 'canceled')
        AND coalesce(line.net, 0) - coalesce(own.fee_minor, 0) <> o.amount_minor
        AND NOT EXISTS (
            SELECT FROM orders_reviewcase
            WHERE subject = o.payout_id COLLATE "default" AND (resolved_at IS NULL OR waived)
        )""",
    ),
    Invariant(
        "ledger_counts_once",
        "The closed months have each movement once. Any later row about it is a fee or a correction.",
        """SELECT key FROM accounting_ledgerentry WHERE kind NOT IN ('fee', 'correction')
        GROUP BY key HAVING count(*) > 1""",
    ),
    Invariant(
        "ledger_matches_records",
        "A stored row is in a closed month, with its payment's amount and its document's tax.",
        """SELECT e.key FROM accounting_ledgerentry e
        LEFT JOIN payments_payment p ON p.id = e.payment_id AND e.kind IN ('sale', 'other_payment')
        LEFT JOIN accounting_invoice i ON i.number = e.invoice
            AND e.kind IN ('sale', 'refund', 'refund_failed')
        WHERE date_trunc('month', e.date)
            > coalesce((SELECT max(month) FROM accounting_closedmonth), '-infinity')
        OR (e.gross_minor, e.currency) <> (p.amount_minor, p.currency) OR abs(e.tax_minor) <> i.tax_minor""",
    ),
)
