"""The pages that are timed. `{…}` is filled from one sale; a page without its text voids the run."""

from typing import NamedTuple

from fulfillment.dns.admin.showing import FINDINGS


class Visit(NamedTuple):
    who: str
    path: str
    text: str


def _by(who, *pages):
    return [Visit(who, *page) for page in pages]


ORDERS, CASES = "/admin/orders/order/", "/admin/orders/reviewcase/"
NAMES, REPORTS = "/admin/catalog/domain/", "/admin/reconciliation/report/"
OFFERS, LEASES = "/admin/offers/offer/", "/admin/reconciliation/lease/"
INVOICES, PAYOUTS = "/admin/accounting/invoice/", "/admin/accounting/payout/"
LEDGER, MARKETPLACES = "/admin/accounting/closedmonth/", "/admin/marketplaces/marketplace/"
A_NAME, AN_ORDER = 'href="/names/', "DS-"
# In the small shop and the large: a sale to the buyer who has the most, a lease, a wire and two cases.
ORDER, LEASE, WIRE, APPROVAL, DISPUTE = 291, 355, 303, 356, 358

SINGLE = {
    "Name page": _by("visitor", ("/names/{listed}/", "{listed}")),
    "Order page": [
        *_by("buyer", ("/orders/{number}/", "{number}"), ("/orders/{number}/receipt/", "{number}")),
        Visit("lessee", "/orders/{lease}/", "{lease}"),
        Visit("payer by wire", "/orders/{wire}/", "{wire}"),
    ],
    "Order API, one order": _by("token", ("/api/v1/orders/{number}/", "{number}")),
    "Case page": _by("staff", (CASES + "{case}/", AN_ORDER), (CASES + "{dispute}/", AN_ORDER)),
    "Order admin, one order": _by("staff", *((f"{ORDERS}{key}/", AN_ORDER) for key in (ORDER, LEASE, WIRE))),
    "An offer, a name and the settings in the admin": _by(
        "staff",
        (OFFERS + "1/change/", "Offer for"),
        (NAMES + "1/change/", "{listed}"),
        ("/admin/seller/shopsettings/", "Settings"),
    ),
}

LISTS = {
    "Storefront": _by(
        "visitor",
        *((f"/?sort={sort}", A_NAME) for sort in ("name", "length", "price", "-price", "newest")),
        ("/", A_NAME),
        ("/categories/Travel/", A_NAME),
        ("/?page=400", A_NAME),
        ("/?sort=-price&page=150", A_NAME),
        ("/api/v1/domains/", "display_name"),
    ),
    "Search": _by(
        "visitor",
        *((f"/?q={words}", A_NAME) for words in ("zebra", "harbor+light", "a", "qu", "ar", "münchen", ".io")),
        ("/?q=nothingisnamedso", "nothingisnamedso"),
        *((f"/?q={words}", A_NAME) for words in ("munchen", "memorable", "business+zebra")),
        ("/?q=qx", 'value="qx"'),
        ("/?q=7", 'value="7"'),
        ("/?q=sun&sort=-price", A_NAME),
        ("/?q=ze&sort=length", A_NAME),
        ("/?q=com&sort=newest&page=40", A_NAME),
        ("/?q=cloud&ending=de&sort=price", A_NAME),
        ("/?ending=xyz&sort=-price", A_NAME),
        ("/?ending=com&max_length=5&sort=price", A_NAME),
        ("/?currency=GBP&min_price=500&max_price=2000", A_NAME),
        ("/?currency=USD&min_price=10000&sort=newest", A_NAME),
        ("/?q=e&currency=EUR&max_price=900&max_length=9&ending=com&sort=length", A_NAME),
        ("/api/v1/domains/?q=wild", "display_name"),
    ),
    "Buyer's orders": _by("buyer", ("/orders/", AN_ORDER), ("/offers/", 'href="/offers/')),
    "Buyer's lists in the API": _by(
        "token", ("/api/v1/orders/", AN_ORDER), ("/api/v1/invoices/", AN_ORDER), ("/api/v1/offers/", "domain")
    ),
    "Staff API": _by(
        "staff token",
        *((f"/api/v1/{records}/", AN_ORDER) for records in ("payments", "review-cases", "invoices")),
        ("/api/v1/payments/?order={number}", "{number}"),
        *((f"/api/v1/sales/?{query}", AN_ORDER) for query in ("", "state=refunded", "buyer_email={email}")),
        *((f"/api/v1/{records}/", "domain") for records in ("offers", "enquiries", "private-links")),
        *((f"/api/v1/portfolio/?{query}", "display_name") for query in ("", "q=wild", "status=unlisted")),
    ),
    "Review queue": _by(
        "staff",
        *((f"{CASES}?{query}", AN_ORDER) for query in ("", "p=4", "show=closed", "show=all&reason=dispute")),
        (CASES + "?show=overdue&urgency=high&assigned=nobody", AN_ORDER),
        (CASES + "?q={email}", AN_ORDER),
        (CASES + "?show=all&reason=recall", "recall"),
    ),
    "Order admin": _by(
        "staff",
        *((f"{ORDERS}?{query}", AN_ORDER) for query in ("", "p=15", "state=refunded", "q={email}")),
        *((f"{ORDERS}?q={{{key}}}", "{number}") for key in ("number", "name", "intent", "event")),
    ),
    "Admin searches for part of a word": _by(
        "staff",
        *(
            (f"{records}?q={part}", f'value="{part}"')
            for records in (ORDERS, CASES, "/admin/payments/payment/", "/admin/auth/user/", OFFERS)
            for part in ("a", "xq", "river", "porkbun", "ü")
        ),
    ),
    "Admin's home": _by("staff", ("/admin/", CASES)),
    "Offers": _by("staff", *((f"{OFFERS}?{query}", "/change/") for query in ("", "show=live", "show=ended"))),
    "Leases": _by(
        "staff", *((f"{LEASES}?{query}", AN_ORDER) for query in ("", "standing=overdue", "q=a", "q={email}"))
    ),
    "Invoices, payouts and the ledger": _by(
        "staff",
        *((f"{INVOICES}?{query}", ".pdf") for query in ("", "kind__exact=credit_note", "q={number}")),
        (PAYOUTS, "po_"),
        (PAYOUTS + "100/", AN_ORDER),
        (LEDGER, ".xlsx"),
    ),
    "Marketplaces and DNS": _by(
        "staff",
        (MARKETPLACES, "Afternic"),
        *((f"{NAMES}?elsewhere={venue}", "/change/") for venue in (1, "none")),
        *((f"{NAMES}?dns={finding}", "/change/") for finding in FINDINGS),
        (NAMES + "dns/", "Point names at the shop"),
    ),
    "Other admin lists": _by(
        "staff",
        ("/admin/storefront/enquiry/", "@example.com"),
        ("/admin/orders/privatelink/", "@example.com"),
        *(
            (f"{NAMES}?{query}", "/change/")
            for query in ("category=Travel", "state=unlisted", "state=for_sale")
        ),
        ("/admin/payments/payment/", "pi_"),
        ("/admin/payments/payment/?show=disputed", "pi_"),
        *(
            (f"{NAMES}?{query}", "/change/")
            for query in ("", "q=river", "q=a", "q=xq", "status__exact=sold&ending=ai")
        ),
        *((f"{NAMES}?o={column}", "/change/") for column in (6, 7, -7, -8)),  # by expiry, visits and offers
        ("/admin/auth/user/", "@example.com"),
    ),
}

REPORTED = {
    "Report page, last 30 days": Visit("staff", REPORTS, "USD"),
    "Report page, all time": Visit("staff", REPORTS + "?start=2000-01-01", "USD"),
    "Money report as CSV, all time": Visit("staff", REPORTS + "?start=2000-01-01&csv=money", "USD"),
    "Counts report as CSV, all time": Visit("staff", REPORTS + "?start=2000-01-01&csv=counts", "pi_"),
    "Tax report as CSV, all time": Visit("staff", REPORTS + "?start=2000-01-01&csv=tax", "USD"),
    "Profit report as CSV, all time": Visit("staff", REPORTS + "?start=2000-01-01&csv=profit", "USD"),
    "The data of the buyer who has the most orders": Visit("buyer", "/accounts/data/", "{number}"),
    "A marketplace's prices": Visit("staff", MARKETPLACES + "1/prices/", "Sedo"),
    "Page of files for marketplaces": Visit("staff", MARKETPLACES + "files/", "Sedo"),
    "File for Sedo": Visit("staff", MARKETPLACES + "files/?layout=sedo", "BUY_NOW"),
}
