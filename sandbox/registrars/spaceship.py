from datetime import timedelta

from sandbox.http import Json, Request, Response, Route
from sandbox.registrars.api import Api
from sandbox.registrars.records import Name, stamp, today


class Spaceship(Api):
    key = "spaceship"

    def routes(self) -> list[Route]:
        return [
            ("GET", "/v1/domains", self.index),
            ("GET", "/v1/domains/{name}", self.detail),
            ("PUT", "/v1/domains/{name}/transfer/lock", self.lock),
            ("PUT", "/v1/domains/{name}/nameservers", self.set_nameservers),
            ("GET", "/v1/domains/{name}/transfer/auth-code", self.code),
        ]

    def login(self, request: Request) -> tuple[str, str]:
        return request.headers.get("X-API-Key", ""), request.headers.get("X-API-Secret", "")

    def error(self, status: int, message: str) -> Response:
        return Response.json({"detail": message}, status)

    def too_many(self, seconds: int, until: int) -> Response:
        return Response.json({"detail": "Rate limit exceeded"}, 429, {"Retry-After": str(seconds)})

    def index(self, request: Request) -> Response:
        names = self.portfolio(request)
        take, skip = (
            self.number(request, "take", 0, range(1, 101)),
            self.number(request, "skip", -1, range(2**31)),
        )
        return Response.json(
            {"items": [_shown(each) for each in names[skip : skip + take]], "total": len(names)}
        )

    def detail(self, request: Request, name: str) -> Response:
        return Response.json(_shown(self.owned(request, name, may_be_stale=True)))

    def lock(self, request: Request, name: str) -> Response:
        record = self.owned(request, name)
        if record.expired:
            return self.error(400, "The domain has expired")
        self.world.set_locked(name, self.switch(request, "isLocked"))
        return Response.json({"isLocked": record.locked})

    def set_nameservers(self, request: Request, name: str) -> Response:
        record, hosts = self.owned(request, name), self.field(request, "hosts")
        if self.field(request, "provider") == "custom":
            self.delegate(record, hosts)
        elif self.field(request, "provider") == "basic" and hosts is None:
            record.nameservers = ()
        else:
            return self.error(400, "Hosts go with the custom provider, and only with it")
        return Response.json(_shown(record)["nameservers"])

    def code(self, request: Request, name: str) -> Response:
        self.owned(request, name)
        return Response.json(self.world.read_code(name) | {"expires": stamp(today() + timedelta(days=30))})


def _shown(record: Name) -> Json:
    return {
        "name": record.name,
        "unicodeName": record.name,
        "isPremium": False,
        "autoRenew": False,
        "registrationDate": stamp(record.registered_on),
        "expirationDate": stamp(record.expires_on),
        "lifecycleStatus": record.status or ("grace1" if record.expired else "registered"),
        "verificationStatus": "success",
        "eppStatuses": ["clientTransferProhibited"] if record.locked else [],
        "suspensions": [],
        "privacyProtection": {"contactForm": True, "level": "high"},
        "nameservers": {"provider": "custom" if record.nameservers else "basic", "hosts": record.hosts},
        "contacts": {"registrant": "SellerContact00000000000001"},
    }
