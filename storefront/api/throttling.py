"""One allowance for each user, or for each address if there is no token. It costs the same at any rate."""

import math
from ipaddress import ip_address, ip_network
from typing import TYPE_CHECKING

from django.conf import settings
from django.core.cache.backends.locmem import LocMemCache
from django.utils import timezone
from redis import Redis
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

from orders.outbox.broker import best_effort

if TYPE_CHECKING:
    from rest_framework.views import APIView

SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400}

_counted_here = LocMemCache("api-rate", {"OPTIONS": {"MAX_ENTRIES": 10_000}})


def client_address(request: Request) -> str | None:
    """The address that the outermost trusted proxy saw. What the client says of itself is ignored."""
    try:
        address = ip_address((BaseThrottle().get_ident(request) or "").partition("%")[0])
    except ValueError:
        return None
    return str(getattr(address, "ipv4_mapped", None) or address)


class CallerThrottle(BaseThrottle):
    def allow_request(self, request: Request, view: "APIView") -> bool:
        allowance, unit = settings.API_RATE.split("/")
        period = SECONDS[unit[0]]
        window, elapsed = divmod(timezone.now().timestamp(), period)
        self.remaining = math.ceil(period - elapsed)
        return _count(f"rate:{_caller(request)}:{period}:{window:.0f}", period) <= int(allowance)

    def wait(self) -> int:
        return self.remaining


def _caller(request: Request) -> str:
    if request.user.is_authenticated:
        return f"user-{request.user.pk}"
    address = client_address(request) or "unknown"
    # One IPv6 subscriber has a whole /64 to choose from.
    return str(ip_network(f"{address}/64", strict=False)) if ":" in address else address


def _count(key: str, lifetime: int) -> int:
    """Redis counts for all processes. While it is down, each process still limits what it sees itself."""

    def add(redis: Redis) -> object:
        together = redis.pipeline()
        together.incr(key)
        together.expire(key, lifetime)
        return together.execute()[0]

    try:
        here = _counted_here.incr(key)
    except ValueError:
        _counted_here.set(key, here := 1, lifetime)
    everywhere = best_effort(add)
    return max(here, everywhere) if isinstance(everywhere, int) else here
