"""What all adapters share: one request, what its status means, and strict reading of the reply."""

import json
import math
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from functools import cache, partial
from http import HTTPStatus
from typing import Any
from urllib.parse import quote
from xml.etree import ElementTree

import httpx

from core.bulkhead import calling
from fulfillment.registrars.base import (
    Busy,
    Holding,
    Nameservers,
    NoCode,
    NotSent,
    Page,
    RateLimited,
    Refused,
    Unauthorized,
    Unknown,
)
from fulfillment.registrars.failures import Failure
from fulfillment.registrars.reasons import reason_in
from orders.messages import Message

TIMEOUT_SECONDS = 15.0
DEFAULT_WAIT_SECONDS = 60
LONGEST_WAIT_SECONDS = 24 * 3600

_tls_context = cache(httpx.create_ssl_context)


@dataclass(frozen=True, repr=False)
class Reply:
    status: int
    headers: Mapping[str, str]
    parse: Callable[[], Any]
    credentials: Collection[str]

    def check(self) -> None:
        """Raise what a failure status means."""
        answered = Failure.ANSWERED(http_status=self.status)
        if self.status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
            raise Unauthorized(self.with_reason(Failure.UNAUTHORIZED(http_status=self.status)))
        if self.status == HTTPStatus.TOO_MANY_REQUESTS:
            raise RateLimited(self.wait())
        if self.status == HTTPStatus.UNPROCESSABLE_ENTITY:
            raise Busy(self.with_reason(answered))
        if httpx.codes.is_client_error(self.status) and self.status != HTTPStatus.REQUEST_TIMEOUT:
            raise Refused(self.with_reason(answered))
        if not httpx.codes.is_success(self.status):
            raise Unknown(answered)

    def with_reason(self, problem: Message) -> Message:
        """Add the registrar's own words, if it gave any."""
        try:
            words = reason_in(self.parse(), self.credentials)
        except (ValueError, RecursionError):
            return problem
        return Failure.WITH_REASON(problem=problem, registrar_says=words) if words else problem

    @contextmanager
    def reading(self) -> Iterator[Any]:
        """Yield a successful reply's body. Whatever the block cannot make sense of is `Unknown`."""
        self.check()
        try:
            yield self.parse()
        except (ValueError, LookupError, TypeError, AttributeError, OverflowError):
            # Not chained: the original error may quote the body, and the body may hold a code.
            raise Unknown(Failure.UNREADABLE_REPLY()) from None

    def not_found(self, key: str, starting: str = "") -> bool:
        """A 404 in the registrar's own words. One from a proxy or a wrong address says nothing of a name."""
        if self.status != HTTPStatus.NOT_FOUND:
            return False
        words = self.detail(key)
        if isinstance(words, str) and words.startswith(starting):
            return True
        raise Unknown(Failure.STRAY_404())

    def detail(self, key: str) -> Any:
        try:
            return self.parse().get(key)
        except (ValueError, AttributeError):
            return None

    def wait(self) -> timedelta:
        """Spaceship says how long in a header, GoDaddy in the body; Name.com and DNSimple say until when."""
        for told, since in (
            (self.headers.get("Retry-After"), 0.0),
            (self.detail("retryAfterSec"), 0.0),
            (self.headers.get("X-RateLimit-Reset"), time.time()),
        ):
            if str(told).replace(".", "", 1).isdecimal():
                seconds = float(str(told)) - since
                return timedelta(seconds=math.ceil(min(max(seconds, 1), LONGEST_WAIT_SECONDS)))
        return timedelta(seconds=DEFAULT_WAIT_SECONDS)


def send(
    service: str,
    method: str,
    url: str,
    credentials: Mapping[str, str],
    parse: Callable[[bytes], Any] = json.loads,
    **options: Any,
) -> Reply:
    """Send once, on a connection of its own, so that a failure to connect is told from a lost reply.

    No error that it raises quotes the address, the request or the reply.
    """
    try:
        with calling(service):
            response = httpx.request(
                method, url, timeout=TIMEOUT_SECONDS, follow_redirects=False, verify=_tls_context(), **options
            )
    except (httpx.ConnectError, httpx.ConnectTimeout) as error:
        raise not_sent(error) from None
    except httpx.RequestError as error:
        raise no_reply(error) from None
    return Reply(
        response.status_code, response.headers, partial(parse, response.content), credentials.values()
    )


def not_sent(error: Exception) -> NotSent:
    return NotSent(Failure.UNREACHABLE(error=type(error).__name__))


def no_reply(error: Exception) -> Unknown:
    return Unknown(Failure.NO_REPLY(error=type(error).__name__))


def xml(content: bytes) -> ElementTree.Element:
    """For `send`. Tags lose their namespace. A document type, which could declare entities, is refused."""
    document = content.decode("utf-8-sig")
    if "<!DOCTYPE" in document:
        raise ValueError
    try:
        root = ElementTree.fromstring(document)  # noqa: S314
    except ElementTree.ParseError:
        raise ValueError from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    return root


def page_of(
    entries: Iterable[tuple[object, Holding | None]], following: object, total: int | None = None
) -> Page:
    """Each entry is a listed name, with None if the account does not really hold it."""
    pairs = list(entries)
    return Page(
        names=[text(name).lower() for name, _ in pairs],
        holdings=[holding for _, holding in pairs if holding],
        next=None if following is None else str(following),
        total=total,
    )


def nameservers(hosts: object, *, registrars_own: bool = False) -> Nameservers:
    return Nameservers(
        tuple(sorted({text(host).lower().rstrip(".") for host in rows(hosts)})), registrars_own
    )


def segment(name: str) -> str:
    return quote(name, safe="")


def text(value: object) -> str:
    if not isinstance(value, str) or not value:
        raise TypeError
    return value


def code(body: dict[str, Any], *beside: str) -> str:
    """The auth code. A reply with other keys than `beside` is something else's, and is unreadable."""
    if not body.get("authCode") and body.keys() <= {"authCode", *beside}:
        raise NoCode(Failure.NO_CODE())
    return text(body["authCode"])


def flag(value: object) -> bool:
    if not isinstance(value, bool):
        raise TypeError
    return value


def rows(value: object) -> list[Any]:
    if not isinstance(value, list):
        raise TypeError
    return value


def moment(value: str | None) -> datetime | None:
    if not value:
        return None
    parsed = datetime.fromisoformat(value)
    return parsed.astimezone(UTC) if parsed.tzinfo else parsed.replace(tzinfo=UTC)


def day(value: str | None) -> date | None:
    at = moment(value)
    return at.date() if at else None


def first_free_day(value: str | None) -> date | None:
    """The first whole day after a lock that ends at this moment."""
    at = moment(value)
    return (at + timedelta(days=1, microseconds=-1)).date() if at else None


def is_past(value: str | None) -> bool:
    at = moment(value)
    return at is not None and at <= datetime.now(UTC)
