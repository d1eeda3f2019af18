"""Spaceship's SellerHub, from its published schema and a third party's notes from live calls."""

from dataclasses import replace
from datetime import datetime
from decimal import Decimal

from sandbox.http import Json, Refusal, Request, Response, Route
from sandbox.marketplaces.api import JsonApi
from sandbox.marketplaces.world import SECRET, Deal, Listed

ROOT = "/v1/sellerhub/domains"
AMOUNTS = {"binPrice": "price", "minPrice": "least_offer"}


class SellerHub(JsonApi):
    key = "sellerhub"

    def routes(self) -> list[Route]:
        return [
            ("GET", ROOT, self.index),
            ("POST", ROOT, self.create),
            ("GET", f"{ROOT}/reports/sold", self.sales),
            ("GET", f"{ROOT}/{{name}}", self.detail),
            ("PATCH", f"{ROOT}/{{name}}", self.update),
            ("DELETE", f"{ROOT}/{{name}}", self.delete),
        ]

    def is_signed(self, request: Request) -> bool:
        return (request.headers["X-API-Key"], request.headers["X-API-Secret"]) == ("seller", SECRET)

    def error(self, status: int, message: str) -> Refusal:
        return Refusal(
            Response.json({"detail": message}, status, {"Content-Type": "application/problem+json"})
        )

    def index(self, request: Request) -> Response:
        listings = self.admit(request)
        names = self.world.names(
            self.key, self.number(request, "skip", ""), self.number(request, "take", "", 100)
        )
        return Response.json(
            {"items": [_shown(name, listings[name]) for name in names], "total": len(listings)}
        )

    def detail(self, request: Request, name: str) -> Response:
        return Response.json(_shown(name, self.listed(request, name)))

    def create(self, request: Request) -> Response:
        listings, fields = self.admit(request), request.json()
        name = ".".join(map(_ascii, fields.pop("name").split(".")))
        if name in listings:
            raise self.error(422, "The domain is already in SellerHub")
        self.store(name, listed := self._with(Listed(), fields))
        return Response.json(_shown(name, listed) | {"status": "verifying"}, 201)

    def update(self, request: Request, name: str) -> Response:
        self.store(name, listed := self._with(self.listed(request, name), request.json()))
        return Response.json(_shown(name, listed))

    def _with(self, before: Listed, fields: Json) -> Listed:
        listed = replace(before, extras=dict(before.extras))
        for name, value in fields.items():
            if name not in AMOUNTS:
                listed.extras[name] = value
            elif value["currency"] != "USD" or not isinstance(value["amount"], str):
                raise self.error(422, f"{name} is not valid")
            else:
                setattr(listed, AMOUNTS[name], int(Decimal(value["amount"])) * 100)  # It drops cents.
        # A switch is kept only where it does not follow from the amount.
        for name, ours in AMOUNTS.items():
            if listed.extras.get(f"{name}Enabled") is bool(getattr(listed, ours)):
                del listed.extras[f"{name}Enabled"]
        return listed

    def sales(self, request: Request) -> Response:
        self.admit(request)
        since = datetime.fromisoformat(request.query.get("saleDateTimeFrom", "2000-01-01T00:00:00Z"))
        deals = [deal for deal in self.world.deals_since(self.key, since) if not deal.is_purchase]
        start = self.number(request, "cursor", "0")
        end = start + self.number(request, "take", "", 100)
        more = {"cursor": str(end)} if end < len(deals) else {}
        return Response.json({"items": list(map(_sale, deals[start:end])), **more})


def _ascii(label: str) -> str:
    return label if label.isascii() else "xn--" + label.encode("punycode").decode()


def _names(name: str) -> Json:
    labels = (
        each[4:].encode().decode("punycode") if each.startswith("xn--") else each for each in name.split(".")
    )
    return {"name": name, "unicodeName": ".".join(labels)}


def _price(cents: int) -> Json:
    return {"amount": str(Decimal(cents) / 100), "currency": "USD"}


def _shown(name: str, listed: Listed) -> Json:
    shown = _names(name)
    shown["status"] = "saleProcessing" if listed.sold else "onSale" if listed.for_sale else "onSaleStopped"
    for field, ours in AMOUNTS.items():
        cents = getattr(listed, ours)
        shown |= {f"{field}Enabled": bool(cents)} | ({field: _price(cents)} if cents else {})
    return shown | listed.extras


def _sale(deal: Deal) -> Json:
    return _names(deal.name) | {
        "saleDateTime": f"{deal.at:%Y-%m-%dT%H:%M:%S}.000Z",
        "salePrice": _price(deal.price),
        "payout": _price(deal.price * 9 // 10),
        "source": "spaceshipSearch",
    }
