"""What the registry says about a name, and what a change in it proves.

RDAP shows the registrar. It shows neither the owner nor a push between accounts.
"""

import threading
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from datetime import date
from enum import Enum
from typing import Any
from urllib.parse import urlsplit

import requests
import structlog
import whoisit
from django.conf import settings
from whoisit.errors import ResourceDoesNotExist, UnsupportedError, WhoisItError
from whoisit.parser import parse_vcard
from whoisit.query import Query

from core.bulkhead import TooSlow, calling
from fulfillment.registrars import transport
from fulfillment.registrars.directory import KNOWN, KnownRegistrar, by_iana_id, by_key_or_name, by_name, plain

log = structlog.get_logger(__name__)

BOOTSTRAP_DAYS = 7
TIMEOUT_SECONDS = 5.0  # A buyer may be waiting for the code.
RESERVED_IDS = range(9994, 10000)  # Placeholders, which a registry may show for many registrars.
# With these statuses a name can go nowhere. With the other, it can still be pushed within its registrar.
LAPSED = ("redemption period", "pending restore", "pending delete")
TRANSFER_PROHIBITED = "server transfer prohibited"

_bootstrapping = threading.Lock()


@dataclass(frozen=True)
class Registration:
    """Each text is empty where the registry does not give it."""

    registrar_id: str  # IANA's
    registrar_name: str
    registered_on: str  # ISO date, in UTC
    transfer_pending: bool
    barred_by: str = ""  # The gravest status that keeps any code from working.


class Move(Enum):
    NOT_MOVED = "not_moved"
    PENDING = "pending"
    DELIVERED = "delivered"
    ELSEWHERE = "elsewhere"
    DROPPED = "dropped"
    UNCLEAR = "unclear"


class Unanswered(Exception):
    """The registry may know, and did not say."""


def ask(name: str) -> Registration | None:
    """None if the ending has no server, or that has no record. It never means that the name is gone.

    Raises `Unanswered`, or `NotCalled` if the registry was not even asked.
    """
    found = ask_with_expiry(name)
    return found[0] if found else None


def ask_with_expiry(name: str) -> tuple[Registration, date | None] | None:
    try:
        url = address_of(name)
        if url is None:
            return None
        # One query, to the registry alone: a "related" link would lay the registrar's account over it.
        # A plain session, because whoisit's own sleeps and retries on 429.
        with calling(urlsplit(url).hostname or "RDAP"), requests.Session() as session:
            reply = Query(session, "GET", url).request(timeout=TIMEOUT_SECONDS)
        return read(reply, name), expiry_in(reply)
    except (UnsupportedError, ResourceDoesNotExist):
        return None
    except (WhoisItError, ValueError, LookupError, TypeError, AttributeError) as error:
        log.info("rdap cannot tell", domain=name, why=type(error).__name__)
        raise Unanswered from None


def look_up(name: str) -> Registration | None:
    """For where it does not matter why RDAP cannot tell. One that others kept from being asked may yet."""
    try:
        return ask(name)
    except (Unanswered, TooSlow):
        return None


def address_of(name: str) -> str | None:
    if not settings.LIVE:
        return (
            f"{settings.STAND_IN_URL}/rdap/domain/{transport.segment(name)}"
            if settings.STAND_IN_URL
            else None
        )
    # Waiting for another thread's download takes a thread too. whoisit gives each request ten seconds.
    with calling("IANA") if _lacks_server_list() else nullcontext(), _bootstrapping:
        if _lacks_server_list():
            whoisit.clear_bootstrapping()
            whoisit.bootstrap(overrides=True)  # IANA's list lacks .io, .co, .me, .de, .us and others.
        _method, url, _exact = whoisit.build_query(query_type="domain", query_value=name)
    return str(url)


def _lacks_server_list() -> bool:
    return not whoisit.is_bootstrapped() or whoisit.bootstrap_is_older_than(BOOTSTRAP_DAYS)


def read(reply: dict[str, Any], name: str) -> Registration:
    if reply["ldhName"].lower().rstrip(".") != name:
        raise ValueError("The reply is about another name.")
    entities = reply.get("entities") or []
    registrar: dict[str, Any] = next((each for each in entities if "registrar" in each.get("roles", [])), {})
    card = parse_vcard(registrar.get("vcardArray")) or {}
    dates = {event["eventAction"]: event.get("eventDate") for event in reply.get("events") or []}
    statuses = {plain(status) for status in reply.get("status") or []}
    return Registration(
        registrar_id=_iana_id(registrar),
        registrar_name=card.get("name") or str(registrar.get("handle") or ""),
        registered_on=str(transport.day(dates.get("registration")) or ""),
        transfer_pending="pendingtransfer" in statuses,
        barred_by=next((each for each in (*LAPSED, TRANSFER_PROHIBITED) if plain(each) in statuses), ""),
    )


def expiry_in(reply: dict[str, Any]) -> date | None:
    """A registry adds a year to an expired name by itself, which says nothing of whether its holder paid."""
    if "autorenewperiod" not in map(plain, reply.get("status") or []):
        with suppress(ValueError, TypeError, OverflowError):
            dates = {event["eventAction"]: event.get("eventDate") for event in reply.get("events") or []}
            return transport.day(dates.get("expiration"))
    return None


def _iana_id(registrar: dict[str, Any]) -> str:
    for public in registrar.get("publicIds") or []:
        number = str(public.get("identifier"))
        if (
            plain(public["type"]) == "ianaregistrarid"
            and number.isdecimal()
            and int(number) not in RESERVED_IDS
        ):
            return number
    return ""


def compare(before: Registration, now: Registration, destination: str) -> Move:
    """What happened since the snapshot. `destination` is a key of `KNOWN`, or the buyer's own words."""
    if has_dropped(before, now):
        return Move.DROPPED
    if now.transfer_pending:
        return Move.PENDING
    if before.registrar_id and now.registrar_id:
        same = before.registrar_id == now.registrar_id
    elif before.registrar_name and now.registrar_name:
        same = plain(before.registrar_name) == plain(now.registrar_name)
    else:
        return Move.UNCLEAR
    if same:
        return Move.NOT_MOVED
    if brand_of(now) and brand_of(now) == brand_of(before):
        return Move.UNCLEAR  # A company can shift names between its own ids, with no change of owner.
    arrival = _arrival(now, destination)
    # Without both dates, a transfer cannot be told from a drop and a new registration.
    dated = before.registered_on and now.registered_on
    return Move.UNCLEAR if arrival is Move.DELIVERED and not dated else arrival


def has_dropped(before: Registration, now: Registration) -> bool:
    return bool(before.registered_on and now.registered_on) and before.registered_on != now.registered_on


def is_at_another_company(before: Registration, now: Registration) -> bool:
    """A new spelling is no proof, since companies change their names."""
    if brand_of(before) and brand_of(now):
        return brand_of(before) != brand_of(now)
    return bool(before.registrar_id and now.registrar_id) and before.registrar_id != now.registrar_id


def without_snapshot(now: Registration, holder: str) -> Move:
    """One look cannot prove a move. It can still show that there has been none yet."""
    if now.transfer_pending:
        return Move.PENDING
    brand = brand_of(now)
    return Move.NOT_MOVED if brand and brand.key == holder else Move.UNCLEAR


def would_show_arrival(now: Registration, destination: str) -> bool:
    """A reseller shows as its back end, so a move to one, or from one to its back end, may change nothing."""
    wanted = by_key_or_name(destination)
    return bool(wanted and wanted.iana_ids and wanted != brand_of(now))


def _arrival(now: Registration, destination: str) -> Move:
    wanted = by_key_or_name(destination)
    if wanted is None:
        # The buyer may have named a reseller, whose names show under another company.
        matches = plain(destination) and plain(destination) == plain(now.registrar_name)
        return Move.DELIVERED if matches else Move.UNCLEAR
    if brand_of(now) == wanted:
        return Move.DELIVERED
    if wanted.may_show_as and brand_of(now) == KNOWN[wanted.may_show_as]:
        return Move.UNCLEAR
    return Move.ELSEWHERE if brand_of(now) or (wanted.iana_ids and now.registrar_id) else Move.UNCLEAR


def brand_of(registration: Registration) -> KnownRegistrar | None:
    return by_iana_id(registration.registrar_id) or by_name(registration.registrar_name)
