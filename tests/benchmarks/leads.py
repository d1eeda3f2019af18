"""What a large shop knows beside its sales: shelves, visits, offers, enquiries, private links and DNS."""

from tests.benchmarks.tables import rows

# Every fifth name has an order, and these leave those alone.
UPDATES = [
    """UPDATE catalog_domain SET featured = id % 2000 = 1,
        categories = CASE WHEN id % 1000 = 1 THEN '{Travel,Short}' ELSE ARRAY['Topic ' || id % 7] END
    WHERE id % 25 = 1""",
    "UPDATE catalog_domain SET status = 'unlisted' WHERE id % 100 = 2",
    """UPDATE catalog_interest SET visits = 1 + domain_id % 977, offers = 1, best_offer_minor = 20000,
        best_offer_currency = 'USD'
    WHERE domain_id % 25 = 4""",
]
_LEADS = "(SELECT *, domain - 1 AS wanted, n % 50 = 1 AS waits FROM sale WHERE n % 5 = 1) lead"

STATEMENTS = [
    rows(
        "offers.Offer",
        _LEADS,
        id="n",
        domain_id="wanted",
        buyer_id="buyer",
        mailbox="email",
        language="'en'",
        created_at="at",
        status="CASE WHEN waits THEN 'open' ELSE 'declined' END",
        version="1",
        amount_minor="10000 + n",
        currency="'USD'",
        expires_at="now() + interval '7 days'",
        waiting_since="CASE WHEN waits THEN at END",
    ),
    rows(
        "offers.Move", _LEADS, offer_id="n", kind="'offer'", by="'buyer'", amount_minor="10000 + n", at="at"
    ),
    rows(
        "outbox.Job",
        "offers_offer WHERE status = 'open'",
        key="'offers.watch_offer:' || id",
        kind="'offers.watch_offer'",
        queue="'payments'",
        args="jsonb_build_object('offer_id', id)",
        due_at="expires_at",
    ),
    rows(
        "storefront.Enquiry",
        _LEADS,
        domain_id="wanted",
        email="email",
        message="'Is it still for sale?'",
        created_at="at",
        answered="NOT waits",
    ),
    rows(
        "orders.PrivateLink",
        _LEADS,
        token_digest="tail",
        domain_id="wanted",
        price_minor="price",
        currency="currency",
        lead_email="email",
        created_at="at",
        expires_at="at + interval '14 days'",
    ),
    rows(
        "fulfillment.DnsCheck",
        "catalog_domain WHERE status = 'listed'",
        domain_id="id",
        at="now()",
        due_at="now() + interval '7 days'",
        points_here="CASE WHEN id % 500 <> 3 THEN id % 20 <> 3 END",
    ),
]
