"""Reaching a marketplace, and telling staff when that keeps failing."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from core import encryption, locks
from core.bulkhead import NotCalled
from core.outbox.errors import Later
from core.outbox.lease import fenced
from fulfillment.custody.accounts import WrongMode, require_shops_mode
from fulfillment.marketplaces.adapters import ADAPTERS
from fulfillment.marketplaces.adapters.base import Market
from fulfillment.marketplaces.models import Marketplace
from fulfillment.registrars.base import RegistrarError, Unauthorized
from fulfillment.registrars.failures import Failure
from orders.cases import close_cases, open_case
from orders.messages import Message
from orders.reasons import Reason, Resolution

PATIENCE = timedelta(hours=1)
FAILURES = (RegistrarError, NotCalled)


def connected() -> QuerySet[Marketplace]:
    return Marketplace.objects.exclude(adapter_key="")


def may_call() -> bool:
    """No marketplace has a test service, so a shop in test mode reaches a stand-in or nothing."""
    return bool(settings.LIVE or settings.STAND_IN_URL)


def connect(marketplace: Marketplace) -> Market:
    adapter = ADAPTERS[marketplace.adapter_key]
    require_shops_mode(marketplace.name, live=marketplace.live)
    if not may_call():
        raise WrongMode(Failure.NO_TEST_SERVICE(registrar=adapter.label))
    address = adapter.live_url if settings.LIVE else f"{settings.STAND_IN_URL}/marketplaces/{adapter.key}"
    try:
        return adapter(marketplace.credentials, address)
    except encryption.Unreadable:
        raise Unauthorized(Failure.CREDENTIALS_UNREADABLE()) from None


@contextmanager
def turn_at(subject: str) -> Iterator[None]:
    """One job at a time calls out about this. Its process's death lets go."""
    if not locks.try_to_hold(subject):
        raise Later(timezone.now() + timedelta(seconds=2))
    try:
        yield
    finally:
        locks.release(subject)


def problem_of(error: Exception) -> Message:
    return error.problem if isinstance(error, RegistrarError) else Failure.UNREACHABLE(error="TooSlow")


def note_outcome(marketplace: Marketplace, part: str, error: Exception | None = None) -> None:
    """Staff hear of a refused key at once, and of any other failure once it has lasted."""
    with fenced():
        row = Marketplace.objects.filter(pk=marketplace.pk)
        problems, now = locks.locked(row).values_list("problems", flat=True).first(), timezone.now()
        if problems is None or (error is None and part not in problems):
            return
        since = problems.pop(part, {}).get("since", now.isoformat())
        if error:
            problems[part] = {"since": since, "error": problem_of(error)}
        row.update(problems=problems)
        if isinstance(error, Unauthorized) or (error and now - datetime.fromisoformat(since) >= PATIENCE):
            # With the day in it, a dismissed case comes back if the failure lasts until tomorrow.
            evidence = {"marketplace": marketplace.name, "day": now.date().isoformat()}
            open_case(Reason.MARKETPLACE_FAILS, marketplace.subject, evidence=evidence)
        elif not problems:
            close_cases(Reason.MARKETPLACE_FAILS, marketplace.subject, Resolution.MARKETPLACE_ANSWERS)
