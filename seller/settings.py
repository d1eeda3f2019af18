"""Reading the settings. Each process keeps the row, and asks only whether it is still the same one.

That is one prepared statement: once in a request, and at each call elsewhere.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from django.conf import settings
from django.core.signals import request_finished, request_started
from django.db import Error as DatabaseError
from django.dispatch import receiver

from core import sql
from seller.models import ShopSettings

_last_read: tuple[object, ShopSettings] | None = None
_of_this_request: ContextVar[dict[str, ShopSettings] | None] = ContextVar("settings_of_request", default=None)


def shop_settings() -> ShopSettings:
    """Threads share the result, so do not alter it."""
    return _once_in_a_request("current", _current)


def settings_for_display() -> ShopSettings:
    """For what must be shown while the database is down too, such as an error page."""
    return _once_in_a_request("last known", _last_known)


@contextmanager
def without_the_database() -> Iterator[None]:
    """Inside, `settings_for_display` gives what this process last read, and asks nothing."""
    before = _of_this_request.set({"last known": _remembered()})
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


def _once_in_a_request(key: str, read: Callable[[], ShopSettings]) -> ShopSettings:
    kept = _of_this_request.get()
    if kept is None:
        return read()
    if key not in kept:
        kept[key] = read()
    return kept[key]


def _last_known() -> ShopSettings:
    try:
        return shop_settings()
    except DatabaseError:
        return _remembered()


def _remembered() -> ShopSettings:
    return _last_read[1] if _last_read else from_environment()


def _current() -> ShopSettings:
    global _last_read
    # PostgreSQL gives each version of a row these anew, whoever wrote it.
    version = sql.rows("SELECT xmin, ctid FROM seller_shopsettings")
    if not version:
        _last_read = None
        return from_environment()
    known = _last_read
    if known is None or known[0] != version:
        known = _last_read = (version, ShopSettings.objects.get())
    return known[1]


@receiver(request_started)
def _begin_request(**_: object) -> None:
    _of_this_request.set({})


@receiver(request_finished)
def _end_request(**_: object) -> None:
    _of_this_request.set(None)
