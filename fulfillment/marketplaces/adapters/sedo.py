"""Sedo's Basic API. It reports no sales, and its errors come with HTTP 200.

A name is switched to not for sale and not deleted, since one that is added again must have its owner checked.
"""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import timedelta
from xml.etree.ElementTree import Element

from core.money import Money
from fulfillment.marketplaces.adapters.base import Entry, Market, Page, Seen, Terms, about, amount
from fulfillment.registrars import transport
from fulfillment.registrars.base import RateLimited, Refused, RegistrarError, Unauthorized, Unknown
from fulfillment.registrars.failures import Failure

CURRENCIES = {"0": "EUR", "1": "USD", "2": "GBP"}
STATES = {"1": Seen.ON_SALE, "0": Seen.IDLE}
LEAST_FIXED_PRICE_MINOR = 199_00
# An edit replaces all of these.
SETTINGS = ("price", "minprice", "fixedprice", "currency")
NO_DATA, NOT_YOURS = "E15", "E2104"
BUSY = ("E11", "E17")
KEY_REFUSED = {f"E{number}" for number in (*range(1, 11), 12)}


class Sedo(Market):
    key = "sedo"
    label = "Sedo"
    live_url = "https://api.sedo.com"
    credential_fields = ("partner_id", "sign_key", "username", "password")
    reports_sales = False
    takes_cents = True
    when_off = Seen.IDLE

    def page(self, skip: int = 0) -> Page:
        with self._call("DomainList", {"startfrom": skip, "results": self.page_size}) as root:
            entries = [] if _fault(root) == NO_DATA else list(map(_entry, _items(root, "SEDODOMAINLIST")))
            return Page(entries, len(entries) < self.page_size)

    def entry(self, name: str) -> Entry:
        with self._call("DomainList", {"startfrom": 0, "results": 1, "domain[0]": name}) as root:
            if _fault(root) == NOT_YOURS:
                return Entry(name, Seen.ABSENT)
            (item,) = _items(root, "SEDODOMAINLIST")
            return about(name, _entry(item))

    def take_off(self, name: str, terms: Terms) -> None:
        self._edit(name, terms | {"forsale": 0})

    def put_back(self, name: str, terms: Terms) -> None:
        self._edit(name, terms | {"forsale": 1})

    def set_price(self, name: str, terms: Terms, price: Money) -> None:
        self._edit(name, terms | {"forsale": 1, "price": str(price.decimal)})

    def _edit(self, name: str, terms: Terms) -> None:
        fields = terms | {"domain": name}
        categories = enumerate(fields.pop("category", ()))
        form = {f"domainentry[0][{field}]": value for field, value in fields.items()}
        form |= {f"domainentry[0][category][{place}]": value for place, value in categories}
        with self._call("DomainEdit", form) as root:
            (item,) = _items(root, "SEDOLIST")
            if (status := _text(item, "status")).lower() != "ok":
                raise _error(status)

    @contextmanager
    def _call(self, function: str, form: Mapping[str, object]) -> Iterator[Element]:
        # In the body, since an address with the password in it would reach logs.
        login = {field.replace("_", ""): value for field, value in self._credentials.items()}
        data = {**login, "output_method": "xml", **form}
        address = f"{self.base_url}/api/v1/{function}"
        reply = transport.send(self.label, "POST", address, self._credentials, transport.xml, data=data)
        with reply.reading() as root:
            yield root


def _fault(root: Element) -> str:
    return _text(root, "faultcode") if root.tag == "SEDOFAULT" else ""


def _items(root: Element, tag: str) -> list[Element]:
    if code := _fault(root):
        raise _error(code)
    if root.tag not in (tag, "SEDOLIST"):
        raise ValueError
    return root.findall("item")


def _error(code: str) -> RegistrarError:
    if not re.fullmatch(r"E\d{1,5}", code):
        return Unknown(Failure.UNREADABLE_REPLY())
    if code in BUSY:
        return RateLimited(timedelta(minutes=5))
    return (Unauthorized if code in KEY_REFUSED else Refused)(Failure.ERROR_NUMBER(number=code))


def _text(element: Element, tag: str) -> str:
    return transport.text(element.findtext(tag, "").strip())


def _entry(item: Element) -> Entry:
    terms: Terms = {field: _text(item, field) for field in SETTINGS}
    terms["category"] = [each.text for each in item.findall("category/*") if each.text not in (None, "0")]
    if language := item.findtext("domainlanguage"):
        terms["domainlanguage"] = language
    price, least = (amount(terms[field], CURRENCIES[terms["currency"]]) for field in ("price", "minprice"))
    return Entry(
        name=_text(item, "domain").lower(),
        state=STATES[_text(item, "forsale")],
        price=price if price.minor else None,
        least_minor=max(least.minor, LEAST_FIXED_PRICE_MINOR if terms["fixedprice"] == "1" else 0),
        terms=terms,
    )
