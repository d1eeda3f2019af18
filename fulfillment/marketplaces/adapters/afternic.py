"""Afternic's Portfolio API. It counts in millionths of a dollar, and allows 150 calls a minute."""

from datetime import datetime
from typing import Any

from core.money import Money
from fulfillment.marketplaces.adapters.base import Entry, Market, Page, Sale, Seen, Terms, about, stamp
from fulfillment.registrars import transport
from fulfillment.registrars.base import Unknown
from fulfillment.registrars.failures import Failure

MICROS_IN_A_CENT = 10_000
SALES_PAGE = 100
NOT_FOUND = "RESOURCE_NOT_FOUND"
# Nothing says that a hidden or held listing cannot sell.
STATES = {
    **dict.fromkeys(("ACTIVE", "PENDING", "HIDDEN", "ON_HOLD"), Seen.ON_SALE),
    **dict.fromkeys(("INACTIVE", "FAILED_COMPLIANCE"), Seen.IDLE),
    "SOLD": Seen.SOLD,
}
PRICES = ("buynowPrice", "floorPrice", "minbidPrice")
SETTINGS = (
    "displayName",
    "leasingEnabled",
    "maxLeasePeriod",
    "intakeStyle",
    "landingPage",
    "showLanderBuynowOption",
    "showLanderMakeOfferOption",
    "showLanderLeaseToOwnOption",
    "featured",
    "hidden",
)


class Afternic(Market):
    key = "afternic"
    label = "Afternic"
    live_url = "https://api.afternic.com"
    credential_fields = ("api_key", "api_secret")
    page_size = 500

    def page(self, skip: int = 0) -> Page:
        params = {"limit": self.page_size, "offset": skip, "order": "NAME_ASC", "includes": "featured"}
        with self._send("GET", "/domains", params=params).reading() as body:
            entries, total = list(map(_entry, transport.rows(body["domains"]))), _total(body)
            return Page(entries, not entries or skip + len(entries) >= total, total)

    def entry(self, name: str) -> Entry:
        reply = self._send("GET", _path(name), params={"includes": "featured"})
        if reply.not_found("code", NOT_FOUND):
            return Entry(name, Seen.ABSENT)
        with reply.reading() as domain:
            return about(name, _entry(domain))

    def take_off(self, name: str, terms: Terms) -> None:
        reply = self._send("DELETE", _path(name))
        if not reply.not_found("code", NOT_FOUND):
            reply.check()

    def put_back(self, name: str, terms: Terms) -> None:
        self._send("POST", "/domains", json={"name": name, **terms}).check()

    def set_price(self, name: str, terms: Terms, price: Money) -> None:
        # Never PUT, which resets all that it leaves out.
        self._send("PATCH", _path(name), json={"buynowPrice": price.minor * MICROS_IN_A_CENT}).check()

    def sales(self, since: datetime) -> list[Sale]:
        found: dict[str, Sale] = {}
        while True:
            params = {"soldAtStartDate": stamp(since), "order": "SOLD_AT_ASC", "limit": SALES_PAGE}
            with self._send("GET", "/sales", params=params | {"offset": len(found)}).reading() as body:
                page, total = list(map(_sale, transport.rows(body["sales"]))), _total(body)
            before = len(found)
            found |= {sale.reference: sale for sale in page}
            if len(found) >= total:
                return list(found.values())
            if len(found) == before:
                raise Unknown(Failure.PAGES_MISCOUNTED())

    def is_ours(self, sale: Sale) -> bool:
        """The list mixes in the account's purchases. Only those have no page of their own."""
        reply = self._send("GET", f"/sales/{transport.segment(sale.reference)}")
        if reply.not_found("code", NOT_FOUND):
            return False
        with reply.reading() as body:
            return bool(transport.text(body["transactionId"]))

    def _send(self, method: str, path: str, **options: Any) -> transport.Reply:
        key = "sso-key {api_key}:{api_secret}".format(**self._credentials)
        headers = {"Authorization": key, "User-Agent": "DomainSeal"}
        address = f"{self.base_url}/v3/aftermarket/customers/my{path}"
        return transport.send(self.label, method, address, self._credentials, headers=headers, **options)


def _path(name: str) -> str:
    return f"/domains/{transport.segment(name)}"


def _total(body: dict[str, Any]) -> int:
    return int(body["pagination"]["total"])


def _cents(micros: int | None) -> int:
    return int((micros or 0) // MICROS_IN_A_CENT)


def _entry(domain: dict[str, Any]) -> Entry:
    price, floor, least_offer = (_cents(domain.get(field)) for field in PRICES)
    terms = {field: domain[field] for field in SETTINGS if domain.get(field) is not None}
    return Entry(
        name=transport.text(domain["name"]).lower(),
        state=STATES[domain["listStatus"]],
        price=Money(price, "USD") if price else None,
        least_minor=max(floor, least_offer),
        terms=terms | {field: domain[field] for field in PRICES if domain.get(field)},
    )


def _sale(sale: dict[str, Any]) -> Sale:
    """Any status but a cancellation means that somebody else has a claim to the name."""
    price = _cents(sale.get("salePrice"))
    return Sale(
        name=transport.text(sale["name"]).lower(),
        reference=transport.text(sale["transactionId"]),
        price=Money(price, "USD") if price else None,
        commission_minor=_cents(sale["commission"]) if price and "commission" in sale else None,
        at=transport.moment(sale.get("soldAt")),
        cancelled=sale.get("status") == "CANCELLED",
    )
