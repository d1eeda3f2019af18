"""Sedo's Basic API, as a third party's client and its notes from live calls describe it."""

from decimal import Decimal
from html import escape

from sandbox.http import Refusal, Request, Response, Route
from sandbox.marketplaces.world import Listed, World, credentials

CURRENCIES = ("EUR", "USD", "GBP")
LOGIN = {"partnerid": ("partner_id", "E7"), "signkey": ("sign_key", "E8")} | {
    "username": ("username", "E5"),
    "password": ("password", "E6"),
}
REQUIRED = ("domain", "forsale", "price", "minprice", "fixedprice", "currency")
PAGE = 100
LEAST_FIXED_PRICE = 199_00


class Sedo:
    key = "sedo"

    def __init__(self, world: World) -> None:
        self.world = world

    def routes(self) -> list[Route]:
        return [("POST", "/api/v1/DomainList", self.index), ("POST", "/api/v1/DomainEdit", self.edit)]

    def admit(self, request: Request) -> dict[str, Listed]:
        for field, (ours, code) in LOGIN.items():
            if request.form.get(field) != credentials(self.key)[ours]:
                raise _fault(code, f"Wrong {field}")
        if self.key in self.world.state.revoked:
            raise _fault("E6", "Wrong password for this username")
        if self.key in self.world.state.busy or request.form.get("output_method") != "xml":
            raise _fault("E17", "Busy")
        return self.world[self.key]

    def index(self, request: Request) -> Response:
        listings, form = self.admit(request), request.form
        asked = [value for field, value in form.items() if field.startswith("domain[")]
        if set(asked) - listings.keys():
            raise _fault("E2104", "The domain does not belong to you")
        names = asked or self.world.names(self.key, int(form["startfrom"]), min(int(form["results"]), PAGE))
        if not names:
            raise _fault("E15", "No data")
        items = "".join(_item(name, listings[name]) for name in names)
        return _xml(f'<SEDODOMAINLIST ver="1.0">{items}</SEDODOMAINLIST>')

    def edit(self, request: Request) -> Response:
        listings, start = self.admit(request), "domainentry[0]["
        given = {key[len(start) : -1]: value for key, value in request.form.items() if key.startswith(start)}
        status = self._edit(listings, given) if given.keys() >= set(REQUIRED) else "E3100"
        result = _fields(domain=given.get("domain", ""), status=status, message="")
        return _xml(f'<SEDOLIST xmlns="https://api.sedo.com/api/v1/?wsdl"><item>{result}</item></SEDOLIST>')

    def _edit(self, listings: dict[str, Listed], given: dict[str, str]) -> str:
        """An edit replaces the listing."""
        before = listings.get(given["domain"])
        price, least = (int(Decimal(given[field]) * 100) for field in ("price", "minprice"))
        if before is None:
            return "E2104"
        if before.sold or before.extras.get("in_transfer"):
            return "E3124"
        if given["fixedprice"] == "1" and price < LEAST_FIXED_PRICE:
            return "E3123"
        extras = {
            "category": [value for field, value in given.items() if field.startswith("category")],
            "domainlanguage": given.get("domainlanguage"),
            "asking": bool(price) and given["fixedprice"] == "0",
        }
        if self.key not in self.world.state.deaf:
            listings[given["domain"]] = Listed(
                price,
                least,
                currency=CURRENCIES[int(given["currency"])],
                for_sale=given["forsale"] == "1",
                extras={name: value for name, value in extras.items() if value},
            )
        return "ok"


def _xml(body: str) -> Response:
    document = f'<?xml version="1.0" encoding="UTF-8"?>\n{body}'
    return Response(200, document.encode(), {"Content-Type": "text/xml"})


def _fault(code: str, text: str) -> Refusal:
    return Refusal(_xml(f'<SEDOFAULT ver="1.0">{_fields(faultcode=code, faultstring=text)}</SEDOFAULT>'))


def _fields(**values: object) -> str:
    return "".join(f'<{tag} type="xsd:string">{escape(str(value))}</{tag}>' for tag, value in values.items())


def _item(name: str, listed: Listed) -> str:
    categories = {f"cat{place}": each for place, each in enumerate(listed.extras.get("category", ()), 1)}
    fields = _fields(
        domain=name,
        forsale=int(listed.for_sale),
        price=Decimal(listed.price).scaleb(-2),
        minprice=Decimal(listed.least_offer).scaleb(-2),
        fixedprice=int(bool(listed.price) and not listed.extras.get("asking")),
        currency=CURRENCIES.index(listed.currency),
        domainlanguage=listed.extras.get("domainlanguage", ""),
    )
    return f"<item>{fields}<category>{_fields(**categories)}</category></item>"
