"""What the public DNS says of a name. In test mode only the sandbox is asked."""

from functools import cache
from typing import Any, NamedTuple

import dns.exception
import dns.message
import dns.name
import dns.resolver
import httpx
from django.conf import settings
from dns.nameserver import DoHNameserver

from core.bulkhead import calling

TIMEOUT_SECONDS = 4

_tls_context = cache(httpx.create_ssl_context)


class Seen(NamedTuple):
    """None stands for "cannot tell"."""

    points_here: bool | None
    addresses: list[str]
    is_signed: bool | None
    has_mx: bool | None
    is_about_www: bool = False


class _StandIn(DoHNameserver):
    """dnspython's own way to ask over HTTP needs three more packages."""

    def query(
        self, request: dns.message.QueryMessage, timeout: float, *_: Any, **__: Any
    ) -> dns.message.Message:
        try:
            reply = httpx.post(self.url, content=request.to_wire(), timeout=timeout, verify=_tls_context())
            return dns.message.from_wire(reply.raise_for_status().content)
        except httpx.HTTPError as error:
            raise OSError from error


def can_ask() -> bool:
    return bool(settings.LANDER_ADDRESSES and (settings.LIVE or settings.STAND_IN_URL))


def resolver() -> dns.resolver.Resolver:
    """The host's own, in live mode. If the host has none, every question goes unanswered."""
    try:
        chosen = dns.resolver.Resolver(configure=settings.LIVE)
    except dns.resolver.NoResolverConfiguration:
        return dns.resolver.Resolver(configure=False)
    if not settings.LIVE:
        chosen.nameservers = [_StandIn(f"{settings.STAND_IN_URL}/dns-query")]
    return chosen


def look_at(name: str, asked: dns.resolver.Resolver) -> Seen:
    """Raises `NotCalled`."""
    points_here, addresses = _where(name, asked)
    if points_here is None and not addresses:
        return Seen(None, [], None, None)
    signatures, mail = (_records(name, kind, asked) for kind in ("DS", "MX"))
    is_signed = None if signatures is None else bool(signatures)
    has_mx = None if mail is None else any(record.exchange != dns.name.root for record in mail)
    if points_here and not (www := _where(f"www.{name}", asked))[0]:
        return Seen(*www, is_signed, has_mx, is_about_www=True)
    return Seen(points_here, addresses, is_signed, has_mx)


def _where(host: str, asked: dns.resolver.Resolver) -> tuple[bool | None, list[str]]:
    """Whether it points here, and its addresses."""
    if (four := _records(host, "A", asked)) is None:
        return None, []
    six = _records(host, "AAAA", asked)
    addresses = sorted(record.address for record in four + (six or []))
    is_elsewhere = not set(addresses) <= set(settings.LANDER_ADDRESSES)
    return False if is_elsewhere else None if six is None else bool(addresses), addresses


def _records(name: str, kind: str, asked: dns.resolver.Resolver) -> list[Any] | None:
    try:
        with calling("DNS"):
            return list(asked.resolve(f"{name}.", kind, lifetime=TIMEOUT_SECONDS))
    except (dns.resolver.NXDOMAIN, dns.resolver.NoAnswer):
        return []
    except dns.exception.DNSException:
        return None
