import time

from sandbox.http import Json, Request, Response, Route
from sandbox.registrars.api import PAGES, Api
from sandbox.registrars.records import Name, stamp, today
from sandbox.registrars.world import number_of


class DNSimple(Api):
    key = "dnsimple"

    def routes(self) -> list[Route]:
        lock = "/v2/{_account}/registrar/domains/{name}/transfer_lock"
        delegation = "/v2/{_account}/registrar/domains/{name}/delegation"
        return [
            ("GET", "/v2/{_account}/domains", self.index),
            ("GET", "/v2/{_account}/domains/{name}", self.detail),
            ("POST", "/v2/{_account}/domains/{name}/pushes", self.push),
            ("GET", lock, self.read_lock),
            ("POST", lock, self.set_lock),
            ("DELETE", lock, self.set_lock),
            ("GET", delegation, self.delegation),
            ("PUT", delegation, self.delegation),
        ]

    def login(self, request: Request) -> tuple[str, str]:
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        account = token.removesuffix("-secret")
        return account, token if f"/v2/{number_of(account)}/" in request.path else ""

    def error(self, status: int, message: str) -> Response:
        return _reply({"message": message} | ({"errors": {}} if status == 400 else {}), status)

    def too_many(self, seconds: int, until: int) -> Response:
        return Response.json({"message": "Quota exceeded"}, 429, _limits(0, until))

    def index(self, request: Request, _account: str) -> Response:
        names = self.portfolio(request)
        size, page = (
            self.number(request, "per_page", 30, range(1, 101)),
            self.number(request, "page", 1, PAGES),
        )
        paging = {"current_page": page, "per_page": size, "total_entries": len(names)}
        return _reply(
            {
                "data": [_shown(each) for each in names[(page - 1) * size : page * size]],
                "pagination": paging | {"total_pages": -(-len(names) // size)},
            }
        )

    def detail(self, request: Request, _account: str, name: str) -> Response:
        return _reply({"data": _shown(self.owned(request, name, may_be_stale=True))})

    def read_lock(self, request: Request, _account: str, name: str) -> Response:
        return _reply({"data": {"enabled": self.owned(request, name, may_be_stale=True).locked}})

    def set_lock(self, request: Request, _account: str, name: str) -> Response:
        if self.owned(request, name).expired:
            return self.error(400, "The domain has expired")
        locked = request.method == "POST"
        self.world.set_locked(name, locked)
        return _reply({"data": {"enabled": locked}}, 201 if locked else 200)

    def delegation(self, request: Request, _account: str, name: str) -> Response:
        record = self.owned(request, name)
        if request.method == "PUT":
            self.delegate(record, request.json())
        return _reply({"data": record.hosts})

    def push(self, request: Request, _account: str, name: str) -> Response:
        """The recipient "nobody" has no account. A second push is taken like the first."""
        self.owned(request, name)
        recipient = self.field(request, "new_account_identifier") or self.field(request, "new_account_email")
        if not isinstance(recipient, str) or recipient.partition("@")[0] == "nobody":
            return self.error(400, "The target account was not found")
        self.world.push(name, recipient)
        push = {
            "id": number_of(f"{name}/{len(self.world.books(name).pushes)}"),
            "domain_id": number_of(name),
            "contact_id": 1,
            "account_id": number_of(recipient),
            "created_at": stamp(today()),
            "updated_at": stamp(today()),
            "accepted_at": None,
        }
        return _reply({"data": push}, 201)


def _limits(remaining: int, until: int) -> dict[str, str]:
    return {
        "X-RateLimit-Limit": "2400",
        "X-RateLimit-Remaining": str(remaining),
        "X-RateLimit-Reset": str(until),
    }


def _reply(body: object, status: int = 200) -> Response:
    return Response.json(body, status, _limits(2399, int(time.time()) + 3600))


def _shown(record: Name) -> Json:
    return {
        "id": number_of(record.name),
        "account_id": number_of(record.account),
        "registrant_id": 1,
        "name": record.name,
        "unicode_name": record.name,
        "state": record.status or ("expired" if record.expired else "registered"),
        "auto_renew": False,
        "private_whois": True,
        "trustee": False,
        "expires_at": stamp(record.expires_on),
        "created_at": stamp(record.registered_on),
        "updated_at": stamp(record.registered_on),
    }
