from http import HTTPStatus
from operator import attrgetter

from sandbox.http import Json, Refusal, Request, Response, Route
from sandbox.registrars.api import Api
from sandbox.registrars.records import Name, stamp
from sandbox.registrars.world import number_of

CONTACT = {
    "nameFirst": "Domain",
    "nameLast": "Owner",
    "email": "seller@example.com",
    "phone": "+1.5555550100",
    "addressMailing": {
        "address1": "1 Example Street",
        "city": "Example",
        "state": "AZ",
        "postalCode": "85000",
        "country": "US",
    },
}


class GoDaddy(Api):
    key = "godaddy"

    def routes(self) -> list[Route]:
        return [
            ("GET", "/v1/domains", self.index),
            ("GET", "/v1/domains/{name}", self.detail),
            ("PATCH", "/v1/domains/{name}", self.update),
        ]

    def login(self, request: Request) -> tuple[str, str]:
        scheme, _, value = request.headers.get("Authorization", "").partition(" ")
        if scheme == "Bearer":
            return value.removesuffix("-secret"), value
        account, _, secret = value.partition(":")
        return account, secret if scheme == "sso-key" else ""

    def error(self, status: int, message: str) -> Response:
        return Response.json({"code": HTTPStatus(status).name, "message": message}, status)

    def too_many(self, seconds: int, until: int) -> Response:
        return Response.json({"code": "TOO_MANY_REQUESTS", "retryAfterSec": seconds}, 429)

    def account(self, request: Request) -> str:
        account = super().account(request)
        if account in self.world.state.small_accounts:
            denial = {"code": "ACCESS_DENIED", "message": "Authenticated user is not allowed access"}
            raise Refusal(Response.json(denial, 403))
        return account

    def leftovers(self, request: Request) -> list[Name]:
        account = self.account(request)
        return [each for each in self.world.state.leftovers if each.account == account]

    def index(self, request: Request) -> Response:
        entries = sorted(self.leftovers(request) + self.portfolio(request), key=attrgetter("name"))
        names = [each for each in entries if each.name > request.query.get("marker", "")]
        return Response.json(
            [_shown(each) for each in names[: self.number(request, "limit", 100, range(1, 1001))]]
        )

    def detail(self, request: Request, name: str) -> Response:
        try:
            record = self.owned(request, name, may_be_stale=True)
        except Refusal:
            if not (old := [each for each in self.leftovers(request) if each.name == name]):
                raise
            record = old[-1]
        self.world.books(name).code_reads += 1
        contacts = dict.fromkeys(("contactAdmin", "contactBilling", "contactTech"), CONTACT)
        code = {"authCode": record.code} if record.shows_code else {}
        return Response.json(_shown(record) | contacts | code | {"nameServers": record.hosts})

    def update(self, request: Request, name: str) -> Response:
        record = self.owned(request, name)
        if record.expired:
            return self.error(422, "The domain has expired")
        if record.busy_for:
            record.busy_for -= 1
            return self.error(422, "Another change to the domain is under way")
        if (hosts := self.field(request, "nameServers")) is not None:
            self.delegate(record, hosts)
        if self.field(request, "locked") is not None:
            self.world.set_locked(name, self.switch(request, "locked"))
        return Response()


def _shown(record: Name) -> Json:
    lock = record.transfer_locked_until
    status = "PENDING_TRANSFER_OUT" if record.pending_transfer else "ACTIVE"
    return {
        "domain": record.name,
        "domainId": number_of(record.name),
        "status": record.status or ("PARKED_EXPIRED" if record.expired else status),
        "createdAt": stamp(record.registered_on),
        "expires": stamp(record.expires_on),
        "renewDeadline": stamp(record.expires_on),
        "locked": record.locked,
        "transferProtected": record.transfer_protected,
        "contactRegistrant": CONTACT,
        **dict.fromkeys(("expirationProtected", "holdRegistrar", "privacy", "renewAuto"), False),
    } | ({"transferAwayEligibleAt": stamp(lock)} if lock else {})
