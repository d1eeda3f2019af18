"""The rules for orders: their states, schedules and holds."""
# ruff: noqa: S608 (the fragments are constants)

from reconciliation.audit.invariant import ENDED_EARLY, Invariant

RULES = (
    Invariant(
        "order_is_attended",
        "Every unfinished order, or closed one with a name, has work to come or a case.",
        """SELECT number FROM orders_order o
        WHERE state <> 'fulfilled' AND (holds_name OR state = 'needs_review')
        AND NOT EXISTS (SELECT FROM job WHERE order_id = o.id AND queue IN ('payments', 'fulfillment'))
        AND NOT EXISTS (SELECT FROM open_case WHERE order_id = o.id)""",
    ),
    Invariant(
        "state_follows_facts",
        "An order's state is the one that its facts decide.",
        """SELECT number FROM orders_order o
        LEFT JOIN (SELECT DISTINCT order_id FROM open_case WHERE blocking) blocked ON blocked.order_id = o.id
        WHERE state <> CASE
            WHEN fulfilled_at IS NOT NULL THEN 'fulfilled'
            WHEN blocked.order_id IS NOT NULL THEN 'needs_review'
            WHEN money_returned THEN 'refunded'
            WHEN closed_as <> '' THEN closed_as
            WHEN paid_at IS NULL AND first_paid_at IS NULL THEN 'awaiting_payment'
            WHEN paid_at IS NULL THEN 'leasing'
            WHEN cleared_at IS NULL THEN 'payment_confirmed'
            ELSE 'awaiting_fulfillment' END""",
    ),
    Invariant(
        "facts_follow_purchase",
        "An order counts as partly paid, paid or paid back exactly when its purchases say so.",
        """SELECT number FROM orders_order o LEFT JOIN bought b ON b.order_id = o.id
        WHERE (first_paid_at IS NULL) <> (b.order_id IS NULL)
        OR (paid_at IS NOT NULL) <> coalesce(b.instalments = instalment_count, false)
        OR money_returned <> coalesce(b.returned, false)""",
    ),
    Invariant(
        "schedule_adds_up",
        "An order's instalments are numbered from one, and add up to its total, its markup and its tax.",
        """SELECT o.number FROM orders_order o LEFT JOIN (
            SELECT order_id, count(*) AS count, max(number) AS last,
                sum(amount_minor) AS amount, sum(markup_minor) AS markup, sum(tax_minor) AS tax
            FROM orders_instalment GROUP BY order_id
        ) i ON i.order_id = o.id
        WHERE (i.count, i.last, i.amount, i.markup, i.tax)
            IS DISTINCT FROM (instalment_count, instalment_count, amount_minor, markup_minor, tax_minor)""",
    ),
    Invariant(
        "lent_name_is_held",
        "A name that may have a buyer's nameservers is not on sale.",
        "SELECT number FROM orders_order WHERE is_lent AND NOT holds_name",
    ),
    Invariant(
        "returned_instalment_stops_its_order",
        "While other instalments stand, one that has gone back stops the order until staff have decided.",
        """SELECT p.payment_id FROM settled_order o JOIN payment p ON p.order_id = o.id
        WHERE p.accepted AND p.returned AND state IN ('leasing', 'payment_confirmed', 'awaiting_fulfillment')
        AND NOT EXISTS (
            SELECT FROM orders_reviewcase c WHERE c.payment_id = p.payment_id COLLATE "default"
            AND blocking AND waived AND reason IN ('partial_refund', 'dispute')
        )""",
    ),
    Invariant(
        "payment_status_agrees",
        "The payment status that the buyer sees agrees with the purchases.",
        f"""SELECT number FROM settled_order o LEFT JOIN bought b ON b.order_id = o.id
        WHERE NOT CASE
            WHEN b.order_id IS NULL THEN payment_status NOT IN ('confirmed', 'partly_paid')
            WHEN b.returned AND payment_status IN ('under_review', 'disputed') THEN EXISTS (
                SELECT FROM payments_payment WHERE order_id = o.id AND NOT accepted
            )
            WHEN b.refunded THEN payment_status = 'refunded'
            WHEN b.returned THEN payment_status = 'charged_back'
            WHEN b.disputed THEN payment_status = 'disputed'
            WHEN {ENDED_EARLY} THEN payment_status IN ('partly_paid', 'processing', 'under_review')
            WHEN closed_as <> '' OR NOT b.sound THEN payment_status = 'under_review'
            WHEN b.instalments = instalment_count THEN payment_status = 'confirmed'
            ELSE payment_status IN ('partly_paid', 'processing', 'under_review') END""",
    ),
    Invariant(
        "held_money_is_shown",
        "A buyer whose money we hold never reads “not paid”, nor “refunded” while any of it is undecided.",
        """SELECT DISTINCT number FROM settled_order o JOIN payment p ON p.order_id = o.id AND p.held > 0
        WHERE payment_status = 'unpaid' OR payment_status IN ('refunded', 'charged_back') AND NOT p.kept""",
    ),
    Invariant(
        "review_has_case",
        "A buyer who waits while their payment is under review has a case, or work that is about to end it.",
        """SELECT number FROM orders_order o WHERE payment_status = 'under_review' AND fulfilled_at IS NULL
        AND NOT EXISTS (SELECT FROM open_case WHERE order_id = o.id)
        AND NOT EXISTS (SELECT FROM job WHERE order_id = o.id AND queue = 'payments')""",
    ),
    Invariant(
        "promised_name_is_held",
        "Only the order that holds a name reads “Payment confirmed”, so at most one buyer is promised it.",
        f"""SELECT number FROM settled_order o WHERE NOT holds_name
        AND (payment_status = 'confirmed' OR payment_status = 'partly_paid' AND NOT {ENDED_EARLY})""",
    ),
    Invariant(
        "sold_name_stops_its_order",
        "A paid order whose name is marked as sold elsewhere is stopped, until its money has gone back.",
        """SELECT number FROM settled_order o JOIN catalog_domain d ON d.id = o.domain_id
        WHERE d.status = 'sold' AND state IN ('leasing', 'payment_confirmed', 'awaiting_fulfillment')""",
    ),
    Invariant(
        "failed_job_has_case",
        "Every background task that was given up has an open case, or is about to get one.",
        """SELECT j.key FROM outbox_job j WHERE given_up
        AND NOT EXISTS (SELECT FROM open_case WHERE subject = j.key)
        AND NOT EXISTS (SELECT FROM job WHERE args ->> 'job_id' = j.id::text AND NOT job.given_up)""",
    ),
    Invariant(
        "one_mode_and_account",
        "Every order and payment belongs to this database's mode and Stripe account.",
        """SELECT number FROM orders_order o, orders_shop s WHERE o.livemode <> s.livemode
        UNION ALL
        SELECT payment_id FROM payments_payment p, orders_shop s WHERE p.account <> s.stripe_account""",
    ),
)
