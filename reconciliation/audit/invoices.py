"""The rules for invoices and credit notes."""
# ruff: noqa: S608 (the fragments are constants)

from accounting.jobs import IssueInvoices
from reconciliation.audit.invariant import Invariant

_BEING_INVOICED = f"""EXISTS (
    SELECT FROM job WHERE kind = '{IssueInvoices.kind}' AND args ->> 'payment_pk' = p.id::text
)"""

RULES = (
    Invariant(
        "invoice_numbers_have_no_gap",
        "Each series of invoices and credit notes is numbered from one, with no gap.",
        "SELECT series FROM accounting_invoice GROUP BY series HAVING count(*) <> max(position)",
    ),
    Invariant(
        "purchase_has_its_invoice",
        "Every purchase of an invoiced order has an invoice for its price and its tax, or a job to issue it.",
        f"""SELECT p.payment_id FROM payments_payment p JOIN price ON price.payment_id = p.id
        JOIN orders_billing b ON b.order_id = p.order_id AND b.is_invoiced
        LEFT JOIN accounting_invoice i ON i.payment_id = p.id AND i.occasion = 'payment'
        WHERE p.accepted AND NOT {_BEING_INVOICED} AND (
            i.id IS NULL OR p.objection = '' AND (i.total_minor, i.tax_minor) <> (price.minor, price.tax)
        )""",
    ),
    Invariant(
        "credit_notes_follow_refunds",
        "Credit notes take back what was refunded of an invoice, and with the last of it all of its tax.",
        f"""SELECT p.payment_id FROM payment p JOIN (
            SELECT payment_id, sum(sign * total_minor) AS total, sum(sign * tax_minor) AS tax,
                sum(total_minor) FILTER (WHERE occasion = 'payment') AS invoiced,
                sum(total_minor) FILTER (WHERE refund_id IN (
                    SELECT id FROM payments_refund WHERE status NOT IN ('succeeded', 'failed', 'canceled')
                )) AS bounced
            FROM (SELECT *, CASE kind WHEN 'invoice' THEN 1 ELSE -1 END AS sign FROM accounting_invoice) d
            GROUP BY payment_id
        ) s ON s.payment_id = p.id
        WHERE s.tax NOT BETWEEN 0 AND s.total OR NOT {_BEING_INVOICED} AND (
            s.total > p.amount_minor - p.paid_back
            OR p.accepted AND s.invoiced = p.amount_minor
                AND s.total + coalesce(s.bounced, 0) <> s.invoiced - p.paid_back
        )""",
    ),
)
