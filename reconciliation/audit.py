"""What must always be true of the records. The rules are restated here in SQL, apart from the code that
keeps them, so that one mistake is unlikely to be made twice."""
# ruff: noqa: S608 (the fragments are constants)

from collections.abc import Iterator
from dataclasses import dataclass

from django.db import connection, transaction

from accounting.jobs import IssueInvoices
from fulfillment.jobs import ChangeNameservers
from orders.offers.jobs import SettleOffers, WatchOffer
from payments.jobs import ReviewOrder, WatchOrder
from reconciliation import audit_books


@dataclass(frozen=True)
class Invariant:
    key: str
    rule: str
    # Selects the name of each thing that breaks the rule.
    offenders: str


@dataclass(frozen=True)
class Violation:
    key: str
    rule: str
    subject: str

    def __str__(self) -> str:
        return f"{self.subject}: {self.rule} ({self.key})"


_VIEWS = f"""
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
_ENDED_EARLY = "(o.lease_ended_at IS NOT NULL AND o.closed_as = 'cancelled')"
_BEING_INVOICED = f"""EXISTS (
    SELECT FROM job WHERE kind = '{IssueInvoices.kind}' AND args ->> 'payment_pk' = p.id::text
)"""

INVARIANTS = (
    Invariant(
        "payment_is_accounted_for",
        "Every payment is a purchase of a held name or an ended lease, returned, under a case, or kept.",
        f"""SELECT p.payment_id FROM payment p LEFT JOIN orders_order o ON o.id = p.order_id
        WHERE NOT (p.accepted AND (o.holds_name OR {_ENDED_EARLY}) OR p.returned OR p.kept)
        AND NOT EXISTS (SELECT FROM open_case c WHERE c.payment_id = p.payment_id COLLATE "default")""",
    ),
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
            WHEN {_ENDED_EARLY} THEN payment_status IN ('partly_paid', 'processing', 'under_review')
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
        AND (payment_status = 'confirmed' OR payment_status = 'partly_paid' AND NOT {_ENDED_EARLY})""",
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
        "sold_name_stops_its_order",
        "A paid order whose name is marked as sold elsewhere is stopped, until its money has gone back.",
        """SELECT number FROM settled_order o JOIN catalog_domain d ON d.id = o.domain_id
        WHERE d.status = 'sold' AND state IN ('leasing', 'payment_confirmed', 'awaiting_fulfillment')""",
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
        "orphan_name_is_off_sale",
        "A name is not on sale while a payment for it that has no order is under review.",
        """SELECT d.name FROM payments_payment p JOIN catalog_domain d ON d.name = p.domain_name
        JOIN open_case c ON c.payment_id = p.payment_id COLLATE "default" AND c.reason = 'unknown_order'
        WHERE d.status = 'listed'""",
    ),
    Invariant(
        "fulfilled_has_proof",
        "A fulfilled order has proof of its transfer, and its name is marked as sold.",
        """SELECT number FROM orders_order o JOIN catalog_domain d ON d.id = o.domain_id
        LEFT JOIN fulfillment_transfer t ON t.order_id = o.id AND t.stage = 'complete' AND t.proof <> ''
        WHERE state = 'fulfilled' AND (t.id IS NULL OR d.status <> 'sold')""",
    ),
    Invariant(
        "transfer_status_agrees",
        "The transfer status that the buyer sees agrees with the transfer.",
        """SELECT number FROM orders_order o LEFT JOIN fulfillment_transfer t ON t.order_id = o.id
        WHERE (transfer_status = 'complete') <> (state = 'fulfilled') OR transfer_status <> CASE
            WHEN t.id IS NULL THEN 'not_started'
            WHEN t.stage = 'complete' THEN 'complete'
            WHEN t.stage IN ('withdrawing', 'withdrawn') THEN 'withdrawn'
            ELSE 'in_progress' END""",
    ),
    Invariant(
        "release_passed_gate",
        "No hand-over starts before the payment has been read again from its provider and found sound.",
        """SELECT number FROM orders_order o LEFT JOIN fulfillment_transfer t ON t.order_id = o.id
        LEFT JOIN (SELECT DISTINCT order_id FROM payments_payment WHERE read_at IS NOT NULL) was_read
            ON was_read.order_id = o.id
        WHERE (t.id IS NOT NULL OR in_hand_over) AND t.proof IS DISTINCT FROM 'staff'
        AND (t.id IS NULL OR cleared_at IS NULL OR was_read.order_id IS NULL)""",
    ),
    Invariant(
        "no_release_in_doubt",
        "No code was shown and no push sent while a case about the purchase blocked the order.",
        # The margin is for hosts whose clocks differ.
        """SELECT DISTINCT number FROM orders_order o JOIN fulfillment_transfer t ON t.order_id = o.id
        JOIN payments_payment p ON p.order_id = o.id AND p.accepted
        JOIN orders_reviewcase c ON c.payment_id = p.payment_id COLLATE "default" AND c.blocking
        WHERE c.opened_at + interval '5 seconds' < t.exposed_at
        AND t.exposed_at + interval '5 seconds' < coalesce(c.resolved_at, 'infinity')""",
    ),
    Invariant(
        "released_name_is_held",
        "A name that is unlocked or released stays held until it has arrived or is safe again.",
        """SELECT number FROM orders_order o JOIN fulfillment_transfer t ON t.order_id = o.id
        WHERE (in_hand_over OR t.exposed_at IS NOT NULL) AND t.stage <> 'complete'
        AND NOT (holds_name AND in_hand_over)""",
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
    Invariant(
        "failed_job_has_case",
        "Every background task that was given up has an open case, or is about to get one.",
        """SELECT j.key FROM outbox_job j WHERE given_up
        AND NOT EXISTS (SELECT FROM open_case WHERE subject = j.key)
        AND NOT EXISTS (SELECT FROM job WHERE args ->> 'job_id' = j.id::text AND NOT job.given_up)""",
    ),
    Invariant(
        "reserved_name_has_one_buyer",
        "No other buyer's order holds a name that an accepted offer reserves.",
        """SELECT o.number FROM offers_offer f JOIN orders_order o USING (domain_id)
        WHERE f.holds_name AND o.holds_name AND o.buyer_id <> f.buyer_id""",
    ),
    Invariant(
        "agreed_price_is_kept",
        "An order at an agreed price has its name, its amount and its buyer.",
        """SELECT o.number FROM orders_order o JOIN orders_privatelink l ON l.id = o.private_link_id
        WHERE (o.domain_id, o.list_price_minor, o.currency, o.buyer_id)
            <> (l.domain_id, l.price_minor, l.currency, coalesce(l.buyer_id, o.buyer_id))""",
    ),
    Invariant(
        "offer_was_agreed",
        "An offer's price is the last amount that one side named, accepted once and not by that side.",
        """SELECT 'offer ' || f.id FROM offers_offer f
        JOIN orders_privatelink l ON l.id = f.agreed_price_id LEFT JOIN (
            SELECT offer_id, count(*) FILTER (WHERE kind = 'accept') AS acceptances,
                (array_agg(kind ORDER BY id DESC))[1:2] AS kinds,
                (array_agg(by ORDER BY id DESC))[1:2] AS sides,
                (array_agg(amount_minor ORDER BY id DESC))[1:2] AS amounts
            FROM offers_move WHERE kind IN ('offer', 'accept') GROUP BY offer_id
        ) m ON m.offer_id = f.id
        WHERE (acceptances = 1 AND kinds = '{accept,offer}' AND (sides[1] = 'buyer') <> (sides[2] = 'buyer')
            AND l.price_minor = ALL(amounts) AND l.buyer_id = f.buyer_id
            AND NOT (f.holds_name AND sides[1] = 'shop')) IS NOT TRUE""",
    ),
    Invariant(
        "live_offer_is_watched",
        "Every live offer has a job that will end it, at once if its name has gone.",
        f"""SELECT 'offer ' || f.id FROM offers_offer f JOIN catalog_domain d ON d.id = f.domain_id
        LEFT JOIN orders_order o ON o.domain_id = d.id AND o.holds_name
        LEFT JOIN (SELECT DISTINCT args FROM job WHERE kind = '{WatchOffer.kind}') watch
            ON watch.args ->> 'offer_id' = f.id::text
        LEFT JOIN (SELECT DISTINCT args FROM job WHERE kind = '{SettleOffers.kind}') settle
            ON settle.args ->> 'domain_id' = d.id::text
        WHERE f.status IN ('open', 'countered', 'accepted') AND (watch.args IS NULL OR settle.args IS NULL
            AND (o.first_paid_at IS NOT NULL OR o.id IS NULL AND d.status IN ('sold', 'withheld')))""",
    ),
    Invariant(
        "listing_gap_has_job",
        "Every listing elsewhere that is to be taken off or put back has a job.",
        """SELECT d.name FROM marketplaces_listing l JOIN catalog_domain d ON d.id = l.domain_id
        WHERE gap_since IS NOT NULL
        AND NOT EXISTS (SELECT FROM job WHERE args ->> 'listing_id' = l.id::text)""",
    ),
    Invariant(
        "no_release_after_sale_elsewhere",
        "No name was released after a marketplace reported that it had sold it.",
        """SELECT o.number FROM marketplaces_reportedsale s JOIN catalog_domain d ON d.id = s.domain_id
        JOIN orders_order o ON o.domain_id = d.id JOIN fulfillment_transfer t ON t.order_id = o.id
        WHERE d.status_reason = 'sold_elsewhere' AND NOT s.cancelled AND NOT s.is_purchase
        AND s.recorded_at BETWEEN o.created_at AND t.exposed_at""",
    ),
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
    Invariant(
        "nameserver_change_is_attended",
        "Every change of nameservers that waits has a background task.",
        f"""SELECT d.name FROM fulfillment_nameserverchange c JOIN catalog_domain d ON d.id = c.domain_id
        WHERE c.state = 'waiting' AND c.account_id NOT IN (
            SELECT (args ->> 'account_id')::bigint FROM job WHERE kind = '{ChangeNameservers.kind}'
        )""",
    ),
    Invariant(
        "old_nameservers_are_kept",
        "New nameservers are sent only once the old ones are stored.",
        """SELECT d.name FROM fulfillment_nameserverchange c JOIN catalog_domain d ON d.id = c.domain_id
        WHERE (in_doubt OR accepted) AND NOT puts_back AND before IS NULL AND before_order IS NULL""",
    ),
    Invariant(
        "one_mode_and_account",
        "Every order and payment belongs to this database's mode and Stripe account.",
        """SELECT number FROM orders_order o, orders_shop s WHERE o.livemode <> s.livemode
        UNION ALL
        SELECT payment_id FROM payments_payment p, orders_shop s WHERE p.account <> s.stripe_account""",
    ),
    *(Invariant(*rule) for rule in audit_books.RULES),
)

# One statement sees one snapshot, so a change that commits meanwhile is never seen by halves.
_AUDIT = f"WITH {_VIEWS} " + " UNION ALL ".join(
    f'SELECT {place}, subject::text COLLATE "C" FROM ({invariant.offenders}) AS offender (subject)'
    for place, invariant in enumerate(INVARIANTS)
)


def violations() -> Iterator[Violation]:
    with connection.chunked_cursor() as cursor:
        with transaction.atomic(), connection.cursor() as planner:
            # Every join reads whole tables. Stale statistics must not make one of them quadratic.
            planner.execute("SET LOCAL enable_nestloop = off; SET LOCAL jit = off")
            cursor.execute(_AUDIT)
        # The commit left the result on the server, so a slow reader keeps no transaction open.
        while rows := cursor.fetchmany(1000):
            for place, subject in rows:
                yield Violation(INVARIANTS[place].key, INVARIANTS[place].rule, subject)
