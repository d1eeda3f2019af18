"""The first to see each request. It hands the site only what is meant for the shop.

Nothing here passes through Django's middleware, so there is no cookie, HSTS, redirect to HTTPS or log line.
"""

from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import parse_qsl
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.http import HttpRequest

from storefront.landers import hosts, pages
from storefront.landers.memory import CannotTell, Memory, Place
from storefront.landers.signs import Sign
from storefront.landers.visitors import Tally
from storefront.language import language_for

TLS_ALLOWED = "/tls/allowed"
# The rest is not read, so that what is remembered of requests stays small.
_LONGEST_HOST, _LONGEST_QUERY, _LONGEST_LANGUAGES = 280, 300, 100


class Answer(NamedTuple):
    status: str
    headers: list[tuple[str, str]]
    body: bytes


def _plain(status: str, text: str, *headers: tuple[str, str]) -> Answer:
    usual = [("Content-Type", "text/plain"), ("Cache-Control", "no-cache")]
    return Answer(status, [*usual, *headers], f"{text}\n".encode())


_ALLOWED = _plain("200 OK", "ok")
_ROBOTS = _plain("200 OK", "User-agent: *\nAllow: /")
# Not a permanent redirect, which browsers would still follow once the name is the buyer's.
_TO_THE_LANDER = _plain("302 Found", "See /", ("Location", "/"))
_NOT_FOUND = _plain("404 Not Found", "Nothing is served at this address.")
_ONLY_GET = _plain("405 Method Not Allowed", "This address only shows a page.", ("Allow", "GET, HEAD"))
_UNAVAILABLE = _plain("503 Service Unavailable", "Please try again in a moment.", ("Retry-After", "30"))


class Landers:
    def __init__(
        self,
        site: WSGIApplication,
        place: Place,
        urgent_paths: Collection[str],
        urgent_place: Place,
        memory: Memory | None = None,
    ) -> None:
        """The site gets the urgent paths at any host but a name's, and they never wait behind landers."""
        self._site, self._place = site, place
        self._urgent_paths, self._urgent_place = urgent_paths, urgent_place
        self.memory, self.tally = memory or Memory(), Tally()
        self._whose = lru_cache(maxsize=32_768)(_whose)

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        try:
            answer = self._answer(environ)
        except CannotTell:
            answer = None if environ["PATH_INFO"] in self._urgent_paths else _UNAVAILABLE
        if answer is None:
            return self._site(environ, start_response)
        start_response(answer.status, [*answer.headers, ("Content-Length", str(len(answer.body)))])
        return [] if environ["REQUEST_METHOD"] == "HEAD" else [answer.body]

    def _answer(self, environ: WSGIEnvironment) -> Answer | None:
        """None if the request is the site's."""
        host, path = environ.get("HTTP_HOST", ""), environ["PATH_INFO"]
        is_the_shop, name = self._whose(host if len(host) <= _LONGEST_HOST else "")
        is_urgent = path in self._urgent_paths
        if name and (sign := self.memory.sign_of(name, self._urgent_place if is_urgent else self._place)):
            return self._at_a_name(sign, path, environ)
        if path == TLS_ALLOWED:
            return _ALLOWED if self._may_get_certificate(environ) else _NOT_FOUND
        return None if is_the_shop or is_urgent else _NOT_FOUND

    def _may_get_certificate(self, environ: WSGIEnvironment) -> bool:
        name = hosts.name_at(dict(parse_qsl(environ.get("QUERY_STRING", ""))).get("domain", ""))
        sign = self.memory.sign_of(name, self._place) if name else None
        return sign is not None and sign.may_get_certificate

    def _at_a_name(self, sign: Sign, path: str, environ: WSGIEnvironment) -> Answer:
        method, brand = environ["REQUEST_METHOD"], self.memory.brand
        if method not in ("GET", "HEAD"):
            return _ONLY_GET
        if path in (pages.LOGO_PATH, "/favicon.ico"):
            headers = [("Content-Type", brand.logo.content_type), ("Cache-Control", "max-age=3600")]
            return Answer("200 OK", headers, brand.logo.content)
        if path != "/":
            return _ROBOTS if path == "/robots.txt" else _TO_THE_LANDER
        language, look_tried = _wishes(
            environ.get("QUERY_STRING", "")[:_LONGEST_QUERY],
            environ.get("HTTP_ACCEPT_LANGUAGE", "")[:_LONGEST_LANGUAGES],
            brand.languages,
        )
        if method == "GET" and not look_tried:
            self.tally.count(sign.domain_id, environ)
        return Answer("200 OK", *pages.draw(sign, brand, language, look_tried or brand.look))


def _whose(host: str) -> tuple[bool, str | None]:
    return (True, None) if hosts.is_the_shop(host) else (False, hosts.name_at(host))


@lru_cache(maxsize=2048)
def _wishes(query: str, accepted: str, offered: tuple[str, ...]) -> tuple[str, str | None]:
    """The language, and the look that a seller is trying out."""
    if len(accepted) == _LONGEST_LANGUAGES:  # A part cut short would void the whole header.
        accepted = accepted.rpartition(",")[0]
    request, look = HttpRequest(), dict(parse_qsl(query)).get("look")
    request.META = {"QUERY_STRING": query, "HTTP_ACCEPT_LANGUAGE": accepted}
    return language_for(request, offered), look if look in pages.LOOKS else None
