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
OFFERS = "/admin/offers/offer/"
A_NAME, AN_ORDER = 'href="/names/', "DS-"

SINGLE = {
    "Name page": _by("visitor", ("/names/{listed}/", "{listed}")),
    "Order page": _by("buyer", ("/orders/{number}/", "{number}"), ("/orders/{number}/receipt/", "{number}")),
    "Order API, one order": _by("token", ("/api/v1/orders/{number}/", "{number}")),
    "Case page": _by("staff", (CASES + "{case}/", AN_ORDER), (CASES + "{dispute}/", AN_ORDER)),
    "Order admin, one order": _by("staff", (ORDERS + "{order}/", "{number}")),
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
    "Buyer's orders": _by("buyer", ("/orders/", AN_ORDER)),
    "Order API, list": _by("token", ("/api/v1/orders/", AN_ORDER)),
    "Staff API": _by(
        "staff token",
        *((f"/api/v1/{records}/", AN_ORDER) for records in ("payments", "review-cases")),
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
            for part in ("a", "qx", "river", "porkbun", "ü")
        ),
    ),
    "Admin's home": _by("staff", ("/admin/", CASES)),
    "Offers": _by("staff", *((f"{OFFERS}?{query}", "/change/") for query in ("", "show=live", "show=ended"))),
    "Other admin lists": _by(
        "staff",
        ("/admin/storefront/enquiry/", "@example.com"),
        ("/admin/orders/privatelink/", "@example.com"),
        *(
            (f"{NAMES}?{query}", "/change/")
            for query in ("category=Travel", "state=unlisted", "state=for_sale")
        ),
        *((f"{NAMES}?dns={finding}", "/change/") for finding in FINDINGS),
        ("/admin/payments/payment/", "pi_"),
        ("/admin/payments/payment/?show=disputed", "pi_"),
        *((f"{NAMES}?{query}", "/change/") for query in ("", "q=river", "status__exact=sold&ending=ai")),
        *((f"{NAMES}?o={column}", "/change/") for column in (6, 7, -7, -8)),  # by expiry, visits and offers
        ("/admin/auth/user/", "@example.com"),
    ),
}

REPORTED = {
    "Report page, last 30 days": Visit("staff", REPORTS, "USD"),
    "Report page, all time": Visit("staff", REPORTS + "?start=2000-01-01", "USD"),
    "Money report as CSV, all time": Visit("staff", REPORTS + "?start=2000-01-01&csv=money", "USD"),
    "Counts report as CSV, all time": Visit("staff", REPORTS + "?start=2000-01-01&csv=counts", "pi_"),
}
