"""Reading the settings. Each process keeps the row, and asks only whether it is still the same one.

That is one prepared statement: once in a request, and at each call elsewhere.
"""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from django.conf import settings
from django.core.signals import request_finished, request_started
from django.db import Error as DatabaseError
from django.dispatch import receiver

from core import sql
from seller.models import ShopSettings

# PostgreSQL gives each version of a row these two anew, whoever wrote it.
_VERSION = "SELECT (SELECT (xmin, ctid)::text FROM seller_shopsettings), pg_current_snapshot()::text"


class Reading(NamedTuple):
    settings: ShopSettings
    # Which transactions had committed by then.
    snapshot: str = ""


_last_read: tuple[object, ShopSettings] | None = None
_of_this_request: ContextVar[dict[str, Reading] | None] = ContextVar("settings_of_request", default=None)


def shop_settings() -> ShopSettings:
    """Threads share the result, so do not alter it."""
    return _once_in_a_request("current", _current).settings


def snapshot_of_request() -> str:
    """Nothing that this request reads, the settings included, is older than this state of the database."""
    return _once_in_a_request("current", _current).snapshot


def settings_for_display() -> ShopSettings:
    """For what must be shown while the database is down too, such as an error page."""
    return _once_in_a_request("last known", _last_known).settings


def reading_once() -> AbstractContextManager[None]:
    """For a piece of work that is no request."""
    return _starting_with({})


def without_the_database() -> AbstractContextManager[None]:
    """Inside, `settings_for_display` gives what this process last read, and asks nothing."""
    return _starting_with({"last known": Reading(_remembered())})


@contextmanager
def _starting_with(kept: dict[str, Reading]) -> Iterator[None]:
    before = _of_this_request.set(kept)
    try:
        yield
    finally:
        _of_this_request.reset(before)


def from_environment() -> ShopSettings:
    """What holds until the settings are first saved."""
    return ShopSettings(
        name=settings.SHOP_NAME,
        email=settings.SHOP_EMAIL,
        legal_details=settings.SHOP_LEGAL_DETAILS,
        terms={settings.LANGUAGE_CODE: settings.SHOP_TERMS} if settings.SHOP_TERMS.strip() else {},
        languages=[code for code, _ in settings.LANGUAGES],
    )


def read_again() -> None:
    if kept := _of_this_request.get():
        kept.clear()


def _once_in_a_request(key: str, read: Callable[[], Reading]) -> Reading:
    kept = _of_this_request.get()
    if kept is None:
        return read()
    if key not in kept:
        kept[key] = read()
    return kept[key]


def _last_known() -> Reading:
    try:
        return Reading(shop_settings())
    except DatabaseError:
        return Reading(_remembered())


def _remembered() -> ShopSettings:
    return _last_read[1] if _last_read else from_environment()


def _current() -> Reading:
    global _last_read
    [(version, snapshot)] = sql.rows(_VERSION)
    if not version:
        _last_read = None
        return Reading(from_environment(), snapshot)
    known = _last_read
    if known is None or known[0] != version:
        known = _last_read = (version, ShopSettings.objects.get())
    return Reading(known[1], snapshot)


@receiver(request_started)
def _begin_request(**_: object) -> None:
    _of_this_request.set({})


@receiver(request_finished)
def _end_request(**_: object) -> None:
    _of_this_request.set(None)
