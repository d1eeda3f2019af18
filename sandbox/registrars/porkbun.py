"""After Porkbun's OpenAPI document, and others' notes of live calls."""

from typing import ClassVar

from sandbox.http import Json, Refusal, Request, Response, Route
from sandbox.registrars.api import Api
from sandbox.registrars.records import Name

CODES = {401: "INVALID_API_KEYS_001", 404: "DOMAIN_NOT_FOUND"}


class Porkbun(Api):
    key = "porkbun"
    page_size: ClassVar[int] = 1000

    def routes(self) -> list[Route]:
        return [
            ("GET", "/api/json/v3/domain/listAll", self.index),
            ("GET", "/api/json/v3/domain/get/{name}", self.detail),
            ("GET", "/api/json/v3/domain/getNs/{name}", self.read_nameservers),
            ("POST", "/api/json/v3/domain/updateNs/{name}", self.set_nameservers),
        ]

    def login(self, request: Request) -> tuple[str, str]:
        account = request.headers.get("X-API-Key", "").removeprefix("pk1_sb_")
        return account, request.headers.get("X-Secret-API-Key", "")

    def error(self, status: int, message: str) -> Response:
        return _failure(CODES.get(status, "INVALID_INPUT"), message)

    def too_many(self, seconds: int, until: int) -> Response:
        return _failure("RATE_LIMIT_EXCEEDED", "Rate limit exceeded", 429, {"Retry-After": str(seconds)})

    def account(self, request: Request) -> str:
        if self.key in self.world.state.unlisted_address:
            raise Refusal(_failure("IP_NOT_ALLOWED", "This key cannot be used from this address", 403))
        return super().account(request)

    def opted_in(self, request: Request, name: str, *, may_be_stale: bool = False) -> Name:
        record = self.owned(request, name, may_be_stale=may_be_stale)
        if not record.api_access:
            raise Refusal(_failure("API_ACCESS_DISABLED", "Domain is not opted in to API access."))
        return record

    def index(self, request: Request) -> Response:
        names = [each for each in self.portfolio(request) if request.query.get("domain") in (None, each.name)]
        start = self.number(request, "start", 0, range(2**31))
        return _success(domains=[_shown(each) for each in names[start : start + self.page_size]])

    def detail(self, request: Request, name: str) -> Response:
        return _success(domain=_shown(self.opted_in(request, name, may_be_stale=True)))

    def read_nameservers(self, request: Request, name: str) -> Response:
        return _success(ns=self.opted_in(request, name).hosts[::-1])  # It keeps to no order.

    def set_nameservers(self, request: Request, name: str) -> Response:
        record = self.opted_in(request, name)
        if record.expired:
            return _failure("DOMAIN_NOT_ACTIVE", "The domain has expired")
        self.delegate(record, self.field(request, "ns"))
        return _success()


def _success(**fields: object) -> Response:
    return Response.json({"status": "SUCCESS", "sandbox": True, **fields})


def _failure(code: str, message: str, status: int = 400, headers: dict[str, str] | None = None) -> Response:
    return Response.json({"status": "ERROR", "code": code, "message": message}, status, headers)


def _shown(record: Name) -> Json:
    return {
        "domain": record.name,
        "status": record.status or "ACTIVE",
        "tld": record.name.partition(".")[2],
        "createDate": f"{record.registered_on} 00:00:00",
        "expireDate": f"{record.expires_on} 00:00:00",
        "securityLock": str(int(record.locked)),  # Flags come as text or as numbers.
        "whoisPrivacy": "1",
        "autoRenew": 0,
        "apiAccess": int(record.api_access),
        "notLocal": 0,
    }
