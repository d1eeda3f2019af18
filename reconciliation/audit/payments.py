"""The rules for payments, wires, refunds and disputes."""
# ruff: noqa: S608 (the fragments are constants)

from payments.jobs import ReviewOrder, WatchOrder
from reconciliation.audit.invariant import ENDED_EARLY, Invariant

RULES = (
    Invariant(
        "payment_is_accounted_for",
        "Every payment is a purchase of a held name or an ended lease, returned, under a case, or kept.",
        f"""SELECT p.payment_id FROM payment p LEFT JOIN orders_order o ON o.id = p.order_id
        WHERE NOT (p.accepted AND (o.holds_name OR {ENDED_EARLY}) OR p.returned OR p.kept)
        AND NOT EXISTS (SELECT FROM open_case c WHERE c.payment_id = p.payment_id COLLATE "default")""",
    ),
    Invariant(
        "money_is_for_an_instalment",
        "Every attempt and payment of an order is for instalments that the order has.",
        """SELECT a.id FROM payments_attempt a JOIN orders_order o ON o.id = a.order_id
        WHERE last_instalment > instalment_count
        UNION ALL
        SELECT payment_id COLLATE "default" FROM payments_payment p JOIN orders_order o ON o.id = p.order_id
        WHERE last_instalment > instalment_count""",
    ),
    Invariant(
        "instalment_is_charged_once",
        "The shop charges a saved card only for an instalment for which no money has come.",
        """SELECT a.id FROM payments_attempt a JOIN payments_payment p ON p.order_id = a.order_id
        WHERE a.channel = 'saved_card' AND a.instalment BETWEEN p.instalment AND p.last_instalment
        AND p.attempt_id IS DISTINCT FROM a.id AND a.status = 'paid' AND p.recorded_at < a.created_at""",
    ),
    Invariant(
        "charge_has_consent",
        "A saved card is charged only with its buyer's consent on record, and not after the lease has ended.",
        """SELECT a.id FROM payments_attempt a JOIN orders_order o ON o.id = a.order_id
        WHERE a.channel = 'saved_card' AND (a.created_at > o.lease_ended_at OR NOT EXISTS (
            SELECT FROM payments_mandate m WHERE m.order_id = o.id AND m.text <> ''
            AND m.card_id = a.params ->> 'payment_method' AND m.given_at IS NOT NULL
        ))""",
    ),
    Invariant(
        "excess_is_accounted_for",
        "What a purchase holds above its price is under an open case, or expressly kept.",
        """SELECT p.payment_id FROM settled_order o JOIN payment p ON p.order_id = o.id AND p.accepted
        JOIN price ON price.payment_id = p.id
        WHERE p.currency = o.currency AND p.held > price.minor AND NOT p.excess_kept
        AND NOT EXISTS (SELECT FROM open_case c WHERE c.subject = p.payment_id COLLATE "default")""",
    ),
    Invariant(
        "failed_refund_is_accounted_for",
        "A failed refund has an open case, was decided by staff, or may be covered by other money.",
        f"""SELECT r.id FROM payments_refund r JOIN payment p ON p.id = r.payment_id
        LEFT JOIN price ON price.payment_id = p.id
        WHERE r.status IN ('failed', 'canceled') AND NOT p.returned AND NOT p.kept
        AND p.held + p.paid_back = p.amount_minor
        AND NOT (p.accepted AND p.held > price.minor)
        AND NOT EXISTS (SELECT FROM job WHERE order_id = p.order_id AND kind = '{ReviewOrder.kind}')
        AND NOT EXISTS (
            SELECT FROM orders_reviewcase WHERE subject = r.id AND (resolved_at IS NULL OR waived)
        )
        AND NOT EXISTS (SELECT FROM payments_refund WHERE payment_id = p.id AND requested_at > r.failed_at)
        AND NOT EXISTS (
            SELECT FROM payments_refundintent WHERE payment_id = p.id AND requested_at > r.failed_at
        )""",
    ),
    Invariant(
        "purchase_matches_seal",
        "A purchase has its instalments' amount, currency and attempt, unless staff accepted it.",
        """SELECT p.payment_id FROM payments_payment p JOIN orders_order o ON o.id = p.order_id
        LEFT JOIN payments_attempt a ON a.order_id = o.id AND a.session_id = p.session_id
            AND (a.instalment, a.last_instalment) = (p.instalment, p.last_instalment)
        LEFT JOIN price ON price.payment_id = p.id
        WHERE p.accepted
        AND (a.id IS NULL OR (p.amount_minor, p.currency) IS DISTINCT FROM (price.minor, o.currency))
        AND NOT EXISTS (
            SELECT FROM orders_reviewcase c WHERE c.payment_id = p.payment_id COLLATE "default"
            AND resolution = 'accepted' AND resolved_by_id IS NOT NULL
        )""",
    ),
    Invariant(
        "wire_matches_statement",
        "Each wire on the recorded statement is one payment, and counts exactly while its entry stands.",
        """SELECT coalesce(p.payment_id, e.payment_id)
        FROM (SELECT * FROM payments_payment WHERE provider = 'wire') p
        FULL JOIN (SELECT * FROM payments_wireentry WHERE kind = 'received') e ON e.payment_id = p.payment_id
        LEFT JOIN payments_wireentry undone ON undone.reverses_id = e.id
        WHERE (p.order_id, p.amount_minor, p.currency, p.received_minor) IS DISTINCT FROM
            (e.order_id, e.amount_minor, e.currency, e.amount_minor - coalesce(undone.amount_minor, 0))
        OR p.accepted AND undone.id IS NOT NULL""",
    ),
    Invariant(
        "bank_reference_counts_once",
        "No line of the bank statement is recorded twice.",
        """SELECT reference FROM payments_wireentry e WHERE kind <> 'reversal'
        AND NOT EXISTS (SELECT FROM payments_wireentry WHERE reverses_id = e.id)
        GROUP BY kind, reference HAVING count(*) > 1""",
    ),
    Invariant(
        "wire_was_approved",
        "No hand-over starts on a wire that staff have not approved.",
        """SELECT DISTINCT number FROM orders_order o JOIN fulfillment_transfer t ON t.order_id = o.id
        JOIN payments_payment p ON p.order_id = o.id AND p.accepted AND p.provider = 'wire'
        WHERE t.proof <> 'staff' AND p.recorded_at <= t.created_at AND NOT EXISTS (
            SELECT FROM orders_reviewcase WHERE order_id = o.id AND reason = 'release_approval' AND waived
        )""",
    ),
    Invariant(
        "refunds_fit_payment",
        "A payment's refunds never add up to more than was paid.",
        "SELECT payment_id FROM payment WHERE promised > greatest(amount_minor, received_minor)",
    ),
    Invariant(
        "refund_is_made_once",
        "One decision to refund makes at most one refund.",
        """SELECT intent_id::text FROM payments_refund WHERE intent_id IS NOT NULL
        GROUP BY intent_id HAVING count(*) > 1""",
    ),
    Invariant(
        "dispute_has_case",
        "Staff have, or have decided, a case for each dispute that is open or over money still counted.",
        """SELECT d.id FROM payments_dispute d JOIN payment p ON p.id = d.payment_id
        WHERE (NOT p.returned OR d.status NOT IN ('won', 'lost', 'warning_closed', 'prevented'))
        AND NOT EXISTS (
            SELECT FROM orders_reviewcase WHERE subject = d.id AND (resolved_at IS NULL OR waived)
        )""",
    ),
    Invariant(
        "live_session_is_watched",
        "A session that can still be paid is being polled.",
        f"""SELECT a.id FROM payments_attempt a WHERE status IN ('open', 'processing')
        AND NOT EXISTS (SELECT FROM job WHERE order_id = a.order_id AND kind = '{WatchOrder.kind}')""",
    ),
    Invariant(
        "waiting_event_has_job",
        "Every event that waits has a background task.",
        """SELECT e.id FROM payments_event e WHERE outcome = 'waiting'
        AND NOT EXISTS (SELECT FROM job WHERE args ->> 'event_id' = e.id AND queue = 'payments')""",
    ),
    Invariant(
        "refund_intent_is_attended",
        "Every decision to refund that is not settled has a background task or an open case.",
        """SELECT i.id::text FROM payments_refundintent i WHERE i.status IN ('waiting', 'unknown')
        AND NOT EXISTS (SELECT FROM job WHERE args ->> 'intent_id' = i.id::text)
        AND NOT EXISTS (SELECT FROM open_case WHERE subject = i.id::text)""",
    ),
    Invariant(
        "reversible_money_waits",
        "No hand-over starts while a bank can still take back the transfer that paid for it.",
        """SELECT o.number FROM orders_order o JOIN payments_payment p ON p.order_id = o.id
        WHERE p.accepted AND p.recorded_at <= o.cleared_at AND o.cleared_at < p.reversible_until""",
    ),
    Invariant(
        "pending_refund_is_watched",
        "Every pending refund is being polled.",
        """SELECT r.id FROM payments_refund r WHERE status NOT IN ('succeeded', 'failed', 'canceled')
        AND NOT EXISTS (SELECT FROM job WHERE args ->> 'refund_id' = r.id AND queue = 'payments')""",
    ),
)
