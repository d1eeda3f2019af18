import base64

from sandbox.http import Json, Request, Response, Route
from sandbox.registrars.api import PAGES, Api
from sandbox.registrars.records import Name, stamp


class NameCom(Api):
    key = "namecom"

    def routes(self) -> list[Route]:
        return [
            ("GET", "/core/v1/domains", self.index),
            ("GET", "/core/v1/domains/{name}:getAuthCode", self.code),
            ("GET", "/core/v1/domains/{name}", self.detail),
            ("PATCH", "/core/v1/domains/{name}", self.update),
            ("POST", "/core/v1/domains/{name}:setNameservers", self.set_nameservers),
        ]

    def login(self, request: Request) -> tuple[str, str]:
        try:
            pair = base64.b64decode(request.headers.get("Authorization", "").removeprefix("Basic ")).decode()
        except ValueError:
            pair = ""
        account, _, secret = pair.partition(":")
        return account, secret

    def error(self, status: int, message: str) -> Response:
        return Response.json({"message": message}, status)

    def too_many(self, seconds: int, until: int) -> Response:
        return Response.json({"message": "Rate Limit Exceeded"}, 429, {"x-ratelimit-reset": str(until)})

    def index(self, request: Request) -> Response:
        names = self.portfolio(request)
        size, page = (
            self.number(request, "perPage", 1000, range(1, 1001)),
            self.number(request, "page", 1, PAGES),
        )
        start, end = (page - 1) * size, min(page * size, len(names))
        body = {"domains": [_shown(each) for each in names[start:end]], "totalCount": len(names)}
        more = {"nextPage": page + 1, "lastPage": -(-len(names) // size)} if end < len(names) else {}
        return Response.json(body | {"from": start + 1, "to": end} | more)

    def detail(self, request: Request, name: str) -> Response:
        return Response.json(_shown(self.owned(request, name, may_be_stale=True)))

    def update(self, request: Request, name: str) -> Response:
        record = self.owned(request, name)
        if record.expired:
            return self.error(403, "The domain has expired")
        self.world.set_locked(name, self.switch(request, "locked"))
        return Response.json(_shown(record))

    def set_nameservers(self, request: Request, name: str) -> Response:
        record = self.owned(request, name)
        if record.expired:
            return self.error(403, "The domain has expired")
        self.delegate(record, self.field(request, "nameservers"))
        return Response.json(_shown(record))

    def code(self, request: Request, name: str) -> Response:
        self.owned(request, name)
        return Response.json(self.world.read_code(name))


def _shown(record: Name) -> Json:
    lock = record.transfer_locked_until
    return {
        "domainName": record.name,
        "createDate": stamp(record.registered_on),
        "expireDate": stamp(record.expires_on),
        "autorenewEnabled": False,
        "locked": record.locked,
        "privacyEnabled": True,
        "contacts": {},
        "nameservers": record.hosts,
        "renewalPrice": 12.99,
    } | ({"transferLockExpiresAt": stamp(lock)} if lock else {})
