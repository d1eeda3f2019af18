"""Which name a host stands for. Whether the catalogue has that name is not asked here."""

from contextlib import suppress
from urllib.parse import urlsplit

from django.conf import settings
from django.http.request import split_domain_port, validate_host

from catalog.names import InvalidName, parse_name

# Browsers send everything under it to their own machine, so it needs no DNS.
_LOCAL = ".localhost"


def is_the_shop(host: str) -> bool:
    """Just as Django decides it, which logs each host that it refuses."""
    return validate_host(split_domain_port(host)[0], settings.ALLOWED_HOSTS)


def name_at(host: str) -> str | None:
    """The A-label of the name whose lander this host would show. The shop's own name has none."""
    host = _bare(host) if settings.LIVE else _bare(host).removesuffix(_LOCAL)
    for spelling in (host, host.removeprefix("www.")):  # www.com is a name too
        with suppress(InvalidName):
            name = parse_name(spelling, allow_reserved=True).ascii
            return None if any(map(is_the_shop, hosts_of(name))) else name
    return None


def hosts_of(name: str) -> tuple[str, str]:
    return name, f"www.{name}"


def address_of(name: str) -> str:
    """Where to open its lander. In a shop on loopback, that is an address which needs no DNS."""
    site = urlsplit(settings.SITE_URL)
    if not settings.LIVE and site.hostname in ("127.0.0.1", "::1", "localhost"):
        return f"{site.scheme}://{name}{_LOCAL}{f':{site.port}' if site.port else ''}/"
    return f"http://{name}/"


def _bare(host: str) -> str:
    before, colon, port = host.rpartition(":")
    return (before if colon and (port.isdigit() or not port) else host).lower().removesuffix(".")
