"""The rules for offers and agreed prices."""
# ruff: noqa: S608 (the fragments are constants)

from orders.offers.jobs import SettleOffers, WatchOffer
from reconciliation.audit.invariant import Invariant

RULES = (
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
)
