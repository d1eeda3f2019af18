"""Reaching the seller's registrar accounts. Modes, refused keys and rate limits are handled here, once."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import partial

from django.conf import settings
from django.db import OperationalError
from django.utils import timezone

from catalog.models import RegistrarAccount
from core import encryption, locks
from core.bulkhead import NotCalled, TooSlow, waiting_behind_a_call
from core.outbox.errors import Later
from fulfillment.registrars import ADAPTERS
from fulfillment.registrars.base import (
    AddressNotAllowed,
    NotEligible,
    RateLimited,
    Registrar,
    RegistrarError,
    Unauthorized,
)
from fulfillment.registrars.failures import Failure
from orders.cases import close_all, close_cases, open_case
from orders.evidence_kinds import Problem
from orders.models import ReviewCase
from orders.reasons import Reason, Resolution

WAIT_FOR_A_NEW_KEY = timedelta(minutes=15)
NOT_ELIGIBLE = "account_not_eligible"
ADDRESS_NOT_ALLOWED = "address_not_allowed"


class WrongMode(RegistrarError):
    """Nothing was sent: a test payment must never move a real name, nor a real one a test name."""


class KeyRefused(Later):
    """Staff have a case for it. The key may never work again, so nothing may wait on it alone."""


def connect(account: RegistrarAccount) -> Registrar:
    adapter = ADAPTERS[account.registrar]
    address = _address(account, adapter)
    try:
        credentials = account.credentials
    except encryption.Unreadable:
        raise Unauthorized(Failure.CREDENTIALS_UNREADABLE()) from None
    if is_of_other_mode(adapter, credentials.get("api_key", "")):
        raise WrongMode((Failure.TEST_KEY if settings.LIVE else Failure.LIVE_KEY)(account=account.name))
    return adapter(credentials, address, partial(_turn, account))


def is_of_other_mode(adapter: type[Registrar], api_key: str) -> bool:
    prefix = adapter.sandbox_key_prefix
    return bool(prefix) and api_key.startswith(prefix) == settings.LIVE


@contextmanager
def _turn(account: RegistrarAccount) -> Iterator[None]:
    """One request at a time, among all processes. One that dies lets go with its connection."""
    subject = f"calling {_subject(account)}"
    if not locks.try_to_hold(subject):
        try:
            with waiting_behind_a_call():
                locks.hold(subject)
        except (NotCalled, OperationalError):
            raise TooSlow(f"{ADAPTERS[account.registrar].label} is busy with another call.") from None
    try:
        yield
    finally:
        locks.release(subject)


def require_shops_mode(account_name: str, *, live: bool) -> None:
    if live != settings.LIVE:
        raise WrongMode((Failure.LIVE_ACCOUNT if live else Failure.TEST_ACCOUNT)(account=account_name))


def _address(account: RegistrarAccount, adapter: type[Registrar]) -> str:
    require_shops_mode(account.name, live=account.live)
    if account.live:
        return adapter.live_url
    if settings.STAND_IN_URL:
        return f"{settings.STAND_IN_URL}/registrars/{adapter.key}"
    if adapter.sandbox_url is None:
        raise WrongMode(Failure.NO_TEST_SERVICE(registrar=adapter.label))
    return adapter.sandbox_url


def check_connection(account: RegistrarAccount) -> None:
    """Read the first page of names, changing nothing at the registrar. Raises as an adapter does."""
    connect(account).page()
    close_key_case(account, Resolution.CONNECTION_TESTED)


@contextmanager
def using(account: RegistrarAccount, *, privileged: bool = False) -> Iterator[Registrar]:
    """Turn a refused key and a rate limit into `Later`; in both, the failed call was not done.

    A key may be able to list names and no more, so only a `privileged` call clears the refusal of one.
    Use it outside a transaction, or the `Later` would roll the case back.
    """
    try:
        yield connect(account)
    except Unauthorized as error:
        now = timezone.now()
        # With the day in it, a dismissed case comes back if the key is still refused tomorrow.
        evidence: dict[str, object] = {
            "registrar": account.registrar,
            "error": error.problem,
            "day": now.date().isoformat(),
        }
        if isinstance(error, NotEligible):
            evidence["status"] = NOT_ELIGIBLE
        if isinstance(error, AddressNotAllowed):
            evidence["status"] = ADDRESS_NOT_ALLOWED
        if privileged:
            evidence["needs"] = Problem.KEY_LACKS_RIGHTS()
        open_case(Reason.REGISTRAR_ACCOUNT, _subject(account), evidence=evidence)
        raise KeyRefused(now + WAIT_FOR_A_NEW_KEY) from error
    except RateLimited as error:
        raise Later(timezone.now() + error.retry_after) from error
    cases = ReviewCase.objects.filter(reason=Reason.REGISTRAR_ACCOUNT, subject=_subject(account))
    close_all(cases if privileged else cases.exclude(evidence__has_key="needs"), Resolution.KEY_WORKS)


def refuses_our_key(account: RegistrarAccount) -> bool:
    return (
        ReviewCase.objects.open().filter(reason=Reason.REGISTRAR_ACCOUNT, subject=_subject(account)).exists()
    )


def close_key_case(account: RegistrarAccount, resolution: Resolution) -> None:
    close_cases(Reason.REGISTRAR_ACCOUNT, _subject(account), resolution)


def _subject(account: RegistrarAccount) -> str:
    return f"account:{account.name}"
