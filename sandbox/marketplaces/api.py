"""What the stand-ins of the two JSON APIs have in common."""

from abc import ABC, abstractmethod
from typing import ClassVar

from sandbox.http import Refusal, Request, Response
from sandbox.marketplaces.world import Listed, World


class JsonApi(ABC):
    key: ClassVar[str]

    def __init__(self, world: World) -> None:
        self.world = world

    @abstractmethod
    def is_signed(self, request: Request) -> bool: ...

    @abstractmethod
    def error(self, status: int, message: str) -> Refusal: ...

    def admit(self, request: Request) -> dict[str, Listed]:
        if not self.is_signed(request) or self.key in self.world.state.revoked:
            raise self.error(401, "Authentication failed")
        if self.key in self.world.state.busy:
            refusal = self.error(429, "Too many requests")
            refusal.response.headers["Retry-After"] = "60"
            raise refusal
        return self.world[self.key]

    def listed(self, request: Request, name: str) -> Listed:
        if name not in self.admit(request):
            raise self.error(404, "Domain not found")
        return self.world[self.key][name]

    def number(self, request: Request, parameter: str, default: str, most: int = 2**31) -> int:
        value = request.query.get(parameter, default)
        if not value.isdecimal() or int(value) > most:
            raise self.error(422, f"{parameter} must be at most {most}")
        return int(value)

    def store(self, name: str, listed: Listed) -> None:
        if self.key not in self.world.state.deaf:
            self.world[self.key][name] = listed

    def delete(self, request: Request, name: str) -> Response:
        self.listed(request, name)
        if self.key not in self.world.state.deaf:
            del self.world[self.key][name]
        return Response(204)
