"""The rules for releasing a name, its listings elsewhere and its nameservers."""
# ruff: noqa: S608 (the fragments are constants)

from fulfillment.jobs import ChangeNameservers
from reconciliation.audit.invariant import Invariant

RULES = (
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
)
