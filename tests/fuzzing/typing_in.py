"""What people type, and what they mean by it."""

import re
import unicodedata
from decimal import Decimal

from tests.seller.choices import picture

HOSTS = "ns1.new.example\nns2.new.example"
# With these, every form is accepted and changes something.
SENSIBLE = {
    **dict.fromkeys(("note", "message", "problem", "description", "headline", "wording"), "As agreed."),
    **dict.fromkeys(("name", "company", "address", "billing-name", "billing-address", "source"), "Kai"),
    **dict.fromkeys(("api_key", "api_secret", "username", "account_id", "token", "reference"), "K-1001"),
    **dict.fromkeys(("partner_id", "sign_key", "password"), "1001"),
    **dict.fromkeys(("price", "price-", "amount", "agreed_price"), "1300"),
    **dict.fromkeys(("terms", "understood"), "on"),
    "currency": "EUR",
    "billing-country": "DE",
    "place": "IT",
    "registrar": "porkbun",
    "code": "SPRING",
    "months": "12",
    "percent_off": "15",
    "rate": "1.1",
    "day": "2027-01-04",
    "category": "Sea",
    "email": "other@example.com",
    "hosts": HOSTS,
    "nameservers": HOSTS,
    "client_ip": "192.0.2.1",
    "file": b"Domain,Price\nelsewhere.example,1400 USD\n",
    "new_logo": picture(),
}
# Where a form's words match, these go before the above.
SENSIBLE_ON = {
    "taxrule": {"percent": "22"},
    "domain/add": {"name": "new.example"},
    "domain/<path:object_id>/change": {"name": None},
    "domain/ limit": {"floor": "1300"},
    "domain/ mark_sold": {"sale_price": "1300", "sale_currency": "EUR"},
    "domain/ remove_category": {"category": "Travel"},
    "privatelink/add": {"name": "a-free.example"},
    "user/add": {"address": "new@example.com"},
    "user/<path:object_id>/change": {"is_active": ""},
    "discountcode/<path:object_id>/change": {"code": None},
    "/ (accept|decline|message) ": {"amount": ""},
    "record_refund": {"amount": "1500"},
}

NUMBER_FIELD = re.compile(
    r"amount|price|floor|min_offer|cost|commission|percent|rate|months|days|markup|uses"
)
DATE_FIELD = re.compile(r"_on$|_until$|^day$|_at_0$")
# An empty set: nobody can say what is meant, so only a text field may take it.
NUMBERS = {
    "1.200": {("money", 1200), 1200, Decimal("1.2")},
    "1,200": {("money", 1200), 1200, Decimal("1.2")},
    **{
        typed: {("money", Decimal("1234.5")), Decimal("1234.5")}
        for typed in ("1 234,50", "1\u202f234,50", "1.234,50", "1,234.50", "1234,5", "1'234.50")
    },
    "17,5": {("money", Decimal("17.5")), Decimal("17.5")},
    "1e3": {("money", 1000), 1000},
    **{typed: set() for typed in ("1,23,4", "12 5", "1.2.3", "1-2", "1,200.000,5")},
}
DATES = {"02/04/2026": set(), "2.4.26": set(), "2 Apr 2026": {"2026-04-02"}, "2026-04-02": {"2026-04-02"}}


def filled_in(sending):
    words = str(sending)
    values = SENSIBLE | {
        k: v for at, own in SENSIBLE_ON.items() if re.search(at, words) for k, v in own.items()
    }
    found = {name: values.get(name.rstrip("0123456789")) for name in sending.kinds}
    return sending.having(**{name: value for name, value in found.items() if value is not None})


def is_kept(typed, written):
    """Whether it was stored as it was typed, or as what it means."""
    texts = [_plain(each) for each in written if isinstance(each, str)]
    meanings = (NUMBERS | DATES).get(typed)
    if meanings is None:
        meanings = {Decimal(typed), ("money", Decimal(typed))} if re.fullmatch(r"-?\d+", typed) else set()
    words = [_plain(typed), *(str(each) for each in meanings if not isinstance(each, tuple | int))]
    return bool(meanings & written) or any(word in text for word in words for text in texts)


def _plain(text):
    return re.sub(r"[\s-]", "", unicodedata.normalize("NFKC", text.upper()).casefold())
