"""After Dynadot's API reference, and others' notes of live calls."""

import base64
import hashlib
import hmac
from datetime import UTC, date, datetime, time
from http import HTTPStatus

from sandbox.http import Json, Refusal, Request, Response, Route
from sandbox.registrars.api import PAGES, Api
from sandbox.registrars.records import Name

WORDS = {
    401: "The provided API key is invalid, expired, or missing.",
    404: "Can not find the domain in the account.",
}


class Dynadot(Api):
    key = "dynadot"

    def routes(self) -> list[Route]:
        one = "/restful/v2/domains/{name}"
        return [
            ("GET", "/restful/v2/domains", self.index),
            ("GET", one, self.detail),
            ("PUT", f"{one}/domain_lock", self.lock),
            ("PUT", f"{one}/nameservers", self.set_nameservers),
            ("GET", f"{one}/transfer_auth_code", self.code),
            ("POST", f"{one}/push", self.push),
        ]

    def login(self, request: Request) -> tuple[str, str]:
        """The secret is never sent. Whoever signs with it has it."""
        account = request.headers.get("Authorization", "").removeprefix("Bearer ")
        path = request.path.removeprefix(f"/registrars/{self.key}")
        target = f"{path}?{request.query_string}" if request.query_string else path
        message = f"{account}\n{target}\n{request.headers.get('X-Request-ID', '')}\n".encode() + request.body
        secret = f"{account}-secret"
        expected = base64.b64encode(hmac.new(secret.encode(), message, hashlib.sha256).digest()).decode()
        return account, secret if request.headers.get("X-Signature") == expected else ""

    def error(self, status: int, message: str) -> Response:
        """Only a failed login is sure to get its HTTP status."""
        error = {"description": WORDS.get(status, message)}
        body = {"code": status, "message": HTTPStatus(status).phrase, "error": error}
        return Response.json(body, status if status == 401 else 200)

    def too_many(self, seconds: int, until: int) -> Response:
        return self.error(429, "Too many requests. Rate limit exceeded. Please try again after 60 seconds.")

    def index(self, request: Request) -> Response:
        wanted = request.query.get("status", "active")
        names = [each for each in self.portfolio(request) if wanted in ("all", _status(each))]
        size = self.number(request, "page_size", 100, range(1, 201))
        page = self.number(request, "page", 1, PAGES)
        if page > 1 and (page - 1) * size >= len(names):
            return self.error(400, "The page is out of range")
        return _success(
            domain_info_list=[_shown(each) for each in names[(page - 1) * size : page * size]],
            pagination_result={"has_next_page": _yes(page * size < len(names))},
        )

    def detail(self, request: Request, name: str) -> Response:
        return _success(domain_info=_shown(self.owned(request, name, may_be_stale=True)))

    def changeable(self, request: Request, name: str) -> Name:
        record = self.owned(request, name)
        if record.expired:
            raise Refusal(self.error(400, f"The {name} was expired."))
        return record

    def lock(self, request: Request, name: str) -> Response:
        self.changeable(request, name)
        self.world.set_locked(name, self.switch(request, "lock"))
        return _success()

    def set_nameservers(self, request: Request, name: str) -> Response:
        self.delegate(self.changeable(request, name), self.field(request, "nameserver_list"))
        return _success()

    def code(self, request: Request, name: str) -> Response:
        self.owned(request, name)
        if request.query.get("new_code") == "true":
            self.world.change_code(name)
        return _success(auth_code=self.world.read_code(name).get("authCode", ""))

    def push(self, request: Request, name: str) -> Response:
        """The recipient "nobody" has no account. A second push is taken like the first."""
        record, recipient = self.changeable(request, name), self.field(request, "receiver_push_username")
        if not isinstance(recipient, str) or recipient == "nobody":
            return self.error(400, "The value for parameter receiver_push_username is invalid.")
        if record.locked:
            return self.error(409, "Please unlock your domain first.")
        self.world.push(name, recipient)
        return _success()


def _success(**data: object) -> Response:
    return Response.json({"code": 200, "message": "Success"} | ({"data": data} if data else {}))


def _yes(value: bool) -> str:
    return "Yes" if value else "No"


def _status(record: Name) -> str:
    return record.status or ("expired" if record.expired else "active")


def _milliseconds(day: date) -> int:
    return int(datetime.combine(day, time(), UTC).timestamp()) * 1000


def _shown(record: Name) -> Json:
    servers = [{"server_name": host} for host in record.nameservers]
    return {
        "domain_name": record.name,
        "registration_date": _milliseconds(record.registered_on),
        "expiration_date": _milliseconds(record.expires_on),
        "locked": _yes(record.locked),
        "privacy": "Full Privacy",
        "renew_option": "manual renewal",
        "is_for_sale": "No",
        "status": _status(record),
        "glue_info": {"glue_type": "NAME_SERVERS", "nameserver_list": servers}
        if servers
        else {"glue_type": "DNS"},
    }
