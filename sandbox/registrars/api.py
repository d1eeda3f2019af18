"""What the registrars' stand-ins have in common."""

import math
from abc import ABC, abstractmethod
from datetime import UTC, datetime
from operator import attrgetter
from typing import ClassVar

from sandbox.http import Refusal, Request, Response, Route
from sandbox.registrars.records import Name
from sandbox.registrars.world import World


class Api(ABC):
    key: ClassVar[str]

    def __init__(self, world: World) -> None:
        self.world = world

    @abstractmethod
    def routes(self) -> list[Route]:
        """With paths as the registrar has them."""

    @abstractmethod
    def login(self, request: Request) -> tuple[str, str]:
        """The account and the secret that the request presents."""

    @abstractmethod
    def error(self, status: int, message: str) -> Response: ...

    @abstractmethod
    def too_many(self, seconds: int, until: int) -> Response: ...

    def account(self, request: Request) -> str:
        account, secret = self.login(request)
        if secret != f"{account}-secret" or (self.key, account) in self.world.state.revoked:
            raise Refusal(self.error(401, "Authentication failed"))
        now = datetime.now(UTC)
        until = self.world.state.throttled.get(self.key, now)
        if until > now:
            raise Refusal(
                self.too_many(math.ceil((until - now).total_seconds()), math.ceil(until.timestamp()))
            )
        return account

    def portfolio(self, request: Request) -> list[Name]:
        account = self.account(request)
        everyone = list(self.world.state.names.values())
        held = [record for record in everyone if record.registrar == self.key and record.account == account]
        return sorted(held, key=attrgetter("name"))

    def owned(self, request: Request, name: str, *, may_be_stale: bool = False) -> Name:
        account, state = self.account(request), self.world.state
        record = state.names.get(name)
        if may_be_stale and state.stale_reads_left[name] > 0:
            state.stale_reads_left[name] -= 1
            record = state.stale[name]
        if record is None or (record.registrar, record.account) != (self.key, account):
            raise Refusal(self.error(404, f"Domain `{name}` not found"))
        return record

    def number(self, request: Request, parameter: str, default: int, allowed: range) -> int:
        value = request.query.get(parameter, str(default))
        if not value.isdecimal() or int(value) not in allowed:
            raise Refusal(self.error(400, f"{parameter} is out of range"))
        return int(value)

    def field(self, request: Request, name: str) -> object:
        body = request.json()
        return body.get(name) if isinstance(body, dict) else None

    def switch(self, request: Request, name: str) -> bool:
        value = self.field(request, name)
        if not isinstance(value, bool):
            raise Refusal(self.error(400, f"{name} must be true or false"))
        return value

    def delegate(self, record: Name, hosts: object) -> None:
        if not isinstance(hosts, list) or not 2 <= len(hosts) <= 12:
            raise Refusal(self.error(400, "A domain needs between 2 and 12 nameservers"))
        record.nameservers = tuple(map(str, hosts))


PAGES = range(1, 2**31)
