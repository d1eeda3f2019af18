"""One allowance for each mailbox, or for each address if there is no token. It costs the same at any rate."""

import math
from ipaddress import ip_address
from typing import TYPE_CHECKING

from django.conf import settings
from django.core.cache.backends.locmem import LocMemCache
from django.utils import timezone
from redis import Redis
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

from core.outbox.broker import best_effort
from core.submissions.seen import digest
from orders.limits import hits
from orders.limits.models import Limit
from orders.people import mailbox_of, network_of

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
        caller = _caller(request)
        excess = _count(f"rate:{digest(caller)}:{period}:{window:.0f}", period) - int(allowance)
        if excess == 1:
            hits.note(Limit.API_RATE, caller)
        return excess <= 0

    def wait(self) -> int:
        return self.remaining


def _caller(request: Request) -> str:
    if request.user.is_authenticated:
        return mailbox_of(request.user.get_username())
    address = client_address(request)
    return network_of(address) if address else "unknown"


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
