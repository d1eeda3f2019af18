"""One rule, and the views of the records that every rule may use."""
# ruff: noqa: S608 (the fragments are constants)

from dataclasses import dataclass

from payments.jobs import ReviewOrder


@dataclass(frozen=True)
class Invariant:
    key: str
    rule: str
    # Selects the name of each thing that breaks the rule.
    offenders: str


VIEWS = f"""
    refunded AS (
        SELECT payment_id, sum(amount_minor) FILTER (WHERE status = 'succeeded') AS paid_back,
            sum(amount_minor) FILTER (WHERE status NOT IN ('failed', 'canceled')) AS promised
        FROM payments_refund GROUP BY payment_id
    ), disputed AS (
        SELECT payment_id, bool_or(status NOT IN ('won', 'lost', 'warning_closed', 'prevented')) AS open,
            sum(amount_minor) FILTER (WHERE status = 'lost' OR status = 'prevented' AND funds_withdrawn)
                AS lost
        FROM payments_dispute GROUP BY payment_id
    ), payment AS NOT MATERIALIZED (
        SELECT p.*, r.promised, coalesce(r.paid_back, 0) AS paid_back, d.open AS disputed,
            CASE WHEN p.read_at IS NULL THEN p.amount_minor ELSE least(p.amount_minor, p.received_minor) END
                - coalesce(r.paid_back, 0) - coalesce(d.lost, 0) AS held,
            coalesce(r.paid_back, 0) + coalesce(d.lost, 0) >= p.amount_minor AS returned
        FROM payments_payment p
        LEFT JOIN refunded r ON r.payment_id = p.id LEFT JOIN disputed d ON d.payment_id = p.id
    ), bought AS (
        -- An order's purchases together. `sound` and `disputed` leave out those that have gone back.
        SELECT order_id, sum(last_instalment - instalment + 1) AS instalments, bool_and(returned) AS returned,
            bool_and(paid_back >= p.amount_minor) AS refunded, bool_or(disputed AND NOT returned) AS disputed,
            bool_and(returned OR read_at IS NULL OR (
                stripe_status = 'succeeded' AND NOT has_unlisted_reversal
                AND received_minor = p.amount_minor AND received_currency IN ('', p.currency)
                AND (objection <> '' OR metadata_order = number)
            )) AS sound
        FROM payment p JOIN orders_order o ON o.id = p.order_id WHERE accepted GROUP BY order_id
    ), price AS (
        SELECT p.id AS payment_id, sum(i.amount_minor) AS minor, sum(i.tax_minor) AS tax
        FROM payments_payment p JOIN orders_instalment i
            ON i.order_id = p.order_id AND i.number BETWEEN p.instalment AND p.last_instalment
        GROUP BY p.id
    ), open_case AS NOT MATERIALIZED (
        SELECT * FROM orders_reviewcase WHERE resolved_at IS NULL
    ), job AS (
        -- One that was given up still counts: `failed_job_has_case` makes sure that staff have it.
        SELECT key, kind, queue, args, order_id, given_up FROM outbox_job
        WHERE finished_at IS NULL OR given_up
    ), settled_order AS NOT MATERIALIZED (
        -- After a change of its name, or an upgrade, an order gets its cases and its status from a job.
        SELECT * FROM orders_order o
        WHERE NOT EXISTS (SELECT FROM job WHERE order_id = o.id AND kind = '{ReviewOrder.kind}')
    )
"""
ENDED_EARLY = "(o.lease_ended_at IS NOT NULL AND o.closed_as = 'cancelled')"
