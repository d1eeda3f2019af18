"""Spaceship's SellerHub. It allows 300 calls of each kind in five minutes, and silently drops cents."""

from datetime import datetime
from typing import Any

from core.money import Money
from fulfillment.marketplaces.adapters.base import (
    Entry,
    Market,
    Page,
    Sale,
    Seen,
    Terms,
    about,
    amount,
    stamp,
)
from fulfillment.registrars import transport
from fulfillment.registrars.base import Unknown
from fulfillment.registrars.failures import Failure
from fulfillment.registrars.spaceship import Spaceship

STATES = {
    **dict.fromkeys(("onSale", "verifying"), Seen.ON_SALE),
    **dict.fromkeys(("onSaleStopped", "failed"), Seen.IDLE),
    **dict.fromkeys(("saleProcessing", "privateSale", "leaseActive", "sold"), Seen.SOLD),
}
SETTINGS = ("displayName", "description", "binPriceEnabled", "binPrice", "minPriceEnabled", "minPrice")


class SellerHub(Market):
    key = "sellerhub"
    label = "Spaceship SellerHub"
    live_url = Spaceship.live_url
    credential_fields = Spaceship.credential_fields

    def page(self, skip: int = 0) -> Page:
        with self._send("GET", "", params={"take": self.page_size, "skip": skip}).reading() as body:
            entries, total = list(map(_entry, transport.rows(body["items"]))), int(body["total"])
            return Page(entries, not entries or skip + len(entries) >= total, total)

    def entry(self, name: str) -> Entry:
        reply = self._send("GET", f"/{transport.segment(name)}")
        if reply.not_found("detail"):
            return Entry(name, Seen.ABSENT)
        with reply.reading() as domain:
            return about(name, _entry(domain))

    def take_off(self, name: str, terms: Terms) -> None:
        reply = self._send("DELETE", f"/{transport.segment(name)}")
        if not reply.not_found("detail"):
            reply.check()

    def put_back(self, name: str, terms: Terms) -> None:
        self._send("POST", "", json=terms).check()

    def set_price(self, name: str, terms: Terms, price: Money) -> None:
        body = {"binPrice": {"amount": str(price.decimal), "currency": price.currency}}
        self._send("PATCH", f"/{transport.segment(name)}", json=body).check()

    def sales(self, since: datetime) -> list[Sale]:
        found: list[Sale] = []
        params, cursors = {"take": "100", "saleDateTimeFrom": stamp(since)}, set()
        while True:
            with self._send("GET", "/reports/sold", params=params).reading() as body:
                found += map(_sale, transport.rows(body["items"]))
                if not body.get("cursor"):
                    return found
                params["cursor"] = transport.text(body["cursor"])
            if params["cursor"] in cursors:
                raise Unknown(Failure.PAGES_STALL())
            cursors.add(params["cursor"])

    def _send(self, method: str, path: str, **options: Any) -> transport.Reply:
        headers = {"X-API-Key": self._credentials["api_key"], "X-API-Secret": self._credentials["api_secret"]}
        address = f"{self.base_url}/v1/sellerhub/domains{path}"
        return transport.send(self.label, method, address, self._credentials, headers=headers, **options)


def _money(price: dict[str, str]) -> Money:
    return amount(transport.text(price["amount"]), price["currency"])


def _entry(domain: dict[str, Any]) -> Entry:
    terms = {field: domain[field] for field in SETTINGS if domain.get(field) is not None}
    return Entry(
        name=transport.text(domain["name"]).lower(),
        state=STATES[domain["status"]],
        price=_money(terms["binPrice"]) if terms.get("binPriceEnabled") and "binPrice" in terms else None,
        least_minor=_money(terms["minPrice"]).minor
        if terms.get("minPriceEnabled") and "minPrice" in terms
        else 0,
        terms=terms | {"name": transport.text(domain["unicodeName"])},
    )


def _sale(sale: dict[str, Any]) -> Sale:
    name, price = transport.text(sale["name"]).lower(), _money(sale["salePrice"])
    at = transport.moment(sale["saleDateTime"])
    # The report has no ids.
    reference = f"{name} {stamp(at) if at else ''}"
    payout = _money(sale["payout"])
    commission = max(price.minor - payout.minor, 0) if payout.currency == price.currency else None
    return Sale(name, reference, price, commission, at)
