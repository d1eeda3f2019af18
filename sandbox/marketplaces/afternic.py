"""Afternic's Portfolio API, as a third party's client and its notes from live calls describe it."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

from sandbox.http import Json, Refusal, Request, Response, Route
from sandbox.marketplaces.api import JsonApi
from sandbox.marketplaces.world import SECRET, Deal, Listed

ROOT = "/v3/aftermarket/customers/my"
MICROS = 10_000  # in a cent
AMOUNTS = {"buynowPrice": "price", "floorPrice": "floor", "minbidPrice": "least_offer"}
CODES = {401: "UNAUTHORIZED", 404: "RESOURCE_NOT_FOUND", 409: "CONFLICT", 429: "RATE_LIMIT_EXCEEDED"}
READ_ONLY = {"listStatus", "createdAt", "updatedAt"}


class Afternic(JsonApi):
    key = "afternic"

    def routes(self) -> list[Route]:
        return [
            ("GET", f"{ROOT}/domains", self.index),
            ("POST", f"{ROOT}/domains", self.create),
            ("GET", f"{ROOT}/domains/{{name}}", self.detail),
            ("PATCH", f"{ROOT}/domains/{{name}}", self.update),
            ("DELETE", f"{ROOT}/domains/{{name}}", self.delete),
            ("GET", f"{ROOT}/sales", self.sales),
            ("GET", f"{ROOT}/sales/{{reference}}", self.sale),
        ]

    def is_signed(self, request: Request) -> bool:
        return (
            request.headers["Authorization"] == f"sso-key seller:{SECRET}" and "User-Agent" in request.headers
        )

    def error(self, status: int, message: str) -> Refusal:
        return Refusal(
            Response.json({"code": CODES.get(status, "MALFORMED_INPUT"), "message": message}, status)
        )

    def index(self, request: Request) -> Response:
        listings = self.admit(request)
        skip, take = self.number(request, "offset", "0"), self.number(request, "limit", "100", 1000)
        page = [_shown(name, listings[name]) for name in self.world.names(self.key, skip, take)]
        return Response.json({"domains": page, "pagination": {"total": len(listings)}})

    def detail(self, request: Request, name: str) -> Response:
        return Response.json(_shown(name, self.listed(request, name)))

    def create(self, request: Request) -> Response:
        listings, fields = self.admit(request), request.json()
        name = fields.pop("name")
        if name in listings:
            raise self.error(409, "The domain is already listed")
        self.store(name, listed := self._with(Listed(), fields))
        return Response.json(_shown(name, listed), 201)

    def update(self, request: Request, name: str) -> Response:
        self.store(name, self._with(self.listed(request, name), request.json()))
        return Response(204)

    def _with(self, before: Listed, fields: Json) -> Listed:
        listed = replace(before, extras=dict(before.extras))
        for name, value in fields.items():
            if name in READ_ONLY or (name in AMOUNTS and value % (100 * MICROS)):
                raise self.error(422, f"{name} is not valid")
            if name in AMOUNTS:
                setattr(listed, AMOUNTS[name], value // MICROS)
            else:
                listed.extras[name] = value
        amounts = [each for each in (listed.least_offer, listed.floor, listed.price) if each]
        if amounts != sorted(amounts):
            raise self.error(422, "floorPrice must lie between minbidPrice and buynowPrice")
        return listed

    def sales(self, request: Request) -> Response:
        self.admit(request)
        start = request.query.get("soldAtStartDate")
        since = datetime.fromisoformat(start) if start else datetime.now(UTC) - timedelta(days=30)
        deals = self.world.deals_since(self.key, since)
        skip, take = self.number(request, "offset", "0"), self.number(request, "limit", "100", 100)
        page = deals[: self.world.state.cut_at.get(self.key)][skip : skip + take]
        return Response.json({"sales": list(map(_sale, page)), "pagination": {"total": len(deals)}})

    def sale(self, request: Request, reference: str) -> Response:
        self.admit(request)
        for deal in self.world.state.deals[self.key]:
            if deal.id == reference and not deal.is_purchase:
                return Response.json(_sale(deal) | {"authCode": "Kept-Secret-42"})
        raise self.error(404, "Sale not found")


def _shown(name: str, listed: Listed) -> Json:
    amounts = {
        field: getattr(listed, ours) * MICROS for field, ours in AMOUNTS.items() if getattr(listed, ours)
    }
    status = "SOLD" if listed.sold else "ACTIVE" if listed.for_sale else "INACTIVE"
    dates = dict.fromkeys(("createdAt", "updatedAt"), "2026-01-05T10:00:00Z")
    return {"name": name, "listStatus": status, **dates, **amounts, **listed.extras}


def _sale(deal: Deal) -> Json:
    return {
        "transactionId": deal.id,
        "name": deal.name,
        "saleType": "BUYNOW",
        "status": "CANCELLED" if deal.cancelled else "COMPLETED" if deal.is_purchase else "PENDING_TRANSFER",
        "salePrice": deal.price * MICROS,
        "commission": deal.price * MICROS * 15 // 100,
        "soldAt": f"{deal.at:%Y-%m-%dT%H:%M:%SZ}",
    }
