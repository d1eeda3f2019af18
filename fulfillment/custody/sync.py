"""Keeping the catalogue true to what the seller's registrar accounts really hold."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from itertools import islice
from typing import NamedTuple

from django.conf import settings
from django.db.models import Q, QuerySet
from django.utils import timezone

from catalog.models import Domain, DomainQuerySet, RegistrarAccount, StatusReason
from catalog.status import FOUND_BY_SYNC, Wish, change_status
from core import sql
from core.outbox import lease
from core.outbox.errors import Later
from fulfillment.custody.accounts import using
from fulfillment.registrars.base import Holding, RegistrarError, Unknown
from fulfillment.registrars.failures import Failure
from orders.cases import open_case
from orders.models import Order, ReviewCase
from orders.reasons import Reason

Status = Domain.Status

BATCH = 2000
SPOT_CHECKS = 3

EXAMPLES = 20
ACTOR = "custody sync"

_WRITE = """
    UPDATE catalog_domain
    SET account_id = new.account_id, expires_on = new.expires_on, transfer_locked_until = new.locked_until,
        transfer_protected = new.protected
    FROM unnest(%s::bigint[], %s::bigint[], %s::date[], %s::date[], %s::boolean[])
        AS new (id, account_id, expires_on, locked_until, protected)
    WHERE catalog_domain.id = new.id
"""


class Custody(NamedTuple):
    id: int
    account_id: int | None
    expires_on: date | None
    transfer_locked_until: date | None
    transfer_protected: bool
    name: str
    status: str
    status_reason: str

    @property
    def is_ours_to_judge(self) -> bool:
        return self.status in Domain.ON_OFFER or self.status_reason in FOUND_BY_SYNC


@dataclass
class Survey:
    """What the registrars said. An account is in `held` only if it was read to the end."""

    registrars: dict[int, str]
    held: dict[int, dict[str, Holding]] = field(default_factory=dict)


@dataclass
class SyncReport:
    updated: int = 0
    withheld: int = 0
    relisted: int = 0
    failures: dict[str, str] = field(default_factory=dict)  # By account name.


def sync_custody() -> SyncReport:
    """Read every account, then update the listings. An account that fails does not stop the others."""
    started, report = timezone.now(), SyncReport()
    accounts = list(RegistrarAccount.objects.all())
    survey = Survey({account.pk: account.registrar for account in accounts})
    # A name added during the sync may be newer than the registrar's list.
    unsold = Domain.objects.exclude(status=Status.SOLD).filter(created_at__lte=started)
    for account in accounts:
        try:
            survey.held[account.pk] = _read(account, unsold)
        except (RegistrarError, Later) as error:
            report.failures[account.name] = str(error.__cause__ if isinstance(error, Later) else error)
            RegistrarAccount.objects.filter(pk=account.pk).update(sync_error=report.failures[account.name])
    for batch in _batches(unsold):
        if due := [custody.id for custody in batch if review(custody, survey, started.date()) != custody]:
            _update(unsold.filter(pk__in=due), survey, started, report)
        lease.renew()
    RegistrarAccount.objects.filter(pk__in=survey.held).update(synced_at=started, sync_error="")
    return report


def _read(account: RegistrarAccount, unsold: QuerySet[Domain]) -> dict[str, Holding]:
    held = {}
    with using(account) as registrar:
        for number, holding in enumerate(registrar.holdings()):
            held[holding.name] = holding
            if number % 100 == 0:
                lease.renew()
        # A list can add up and still be wrong, so ask directly about a few of the names that it lacks.
        listed = unsold.filter(account=account, status__in=Domain.ON_OFFER).values_list("name", flat=True)
        missing = (name for name in list(listed) if name not in held)
        if any(registrar.holding(name) for name in islice(missing, SPOT_CHECKS)):
            raise Unknown(Failure.LIST_INCOMPLETE())
    return held


def _batches(domains: QuerySet[Domain]) -> Iterator[list[Custody]]:
    after = 0
    while batch := _custody_of(domains.filter(pk__gt=after).order_by("pk")[:BATCH]):
        yield batch
        after = batch[-1].id


def _custody_of(domains: QuerySet[Domain]) -> list[Custody]:
    return [Custody(*row) for row in domains.values_list(*Custody._fields)]


def _update(due: DomainQuerySet, survey: Survey, started: datetime, report: SyncReport) -> None:
    """Decide again under the names' locks, which a change to one of their orders must also take."""
    with lease.fenced():
        locked = _custody_of(due.locked())
        orders = Order.objects.filter(domain__in=[custody.id for custody in locked], holds_name=True)
        handing_over = orders.filter(Q(cleared_at__isnull=False) | Q(in_hand_over=True))
        spared = set(handing_over.values_list("domain_id", flat=True))
        reviewed = ((old, review(old, survey, started.date())) for old in locked if old.id not in spared)
        changes = [(old, new) for old, new in reviewed if old != new]
        if changes:
            sql.run(_WRITE, *map(list, zip(*(new[:5] for _, new in changes), strict=True)))
        moved = [new for old, new in changes if new.status_reason != old.status_reason]
        for reason in {custody.status_reason for custody in moved}:
            names = Domain.objects.named(each.name for each in moved if each.status_reason == reason)
            change_status(names, StatusReason(reason) if reason else Wish.BRING_BACK, ACTOR)
        if withheld := [each for each in moved if each.status_reason and each.status in Domain.ON_OFFER]:
            _tell_staff(withheld, started)
    report.updated += len(changes)
    report.withheld += len(withheld)
    report.relisted += sum(not custody.status_reason for custody in moved)


def _tell_staff(withheld: list[Custody], started: datetime) -> None:
    """One case for each sync, which grows with each batch."""
    subject = f"sync of {started:%Y-%m-%d %H:%M:%S} UTC"
    case = ReviewCase.objects.open().filter(reason=Reason.NAMES_WITHHELD, subject=subject).first()
    so_far = case.evidence if case else {"withheld": {}, "examples": []}
    counts = Counter(so_far["withheld"]) + Counter(custody.status_reason for custody in withheld)
    examples = [*so_far["examples"], *(custody.name for custody in withheld)][:EXAMPLES]
    open_case(Reason.NAMES_WITHHELD, subject, evidence={"withheld": dict(counts), "examples": examples})


def review(custody: Custody, survey: Survey, today: date) -> Custody:
    """The listing with what the registrars said, and with the reason to withhold it that follows, if any."""
    entries = {account: held[custody.name] for account, held in survey.held.items() if custody.name in held}
    own = entries.get(custody.account_id or 0)
    own_is_silent = own.movable is None if own else custody.account_id not in (None, *survey.held)
    # An expired entry may be left from long ago, so it does not speak for an account that cannot tell.
    believed = (True,) if own_is_silent else (True, False)
    if holders := [(account, entry) for account, entry in entries.items() if entry.movable in believed]:
        # Two accounts can both show a name that has just moved between them.
        account, holding = max(holders, key=lambda each: (each[1].movable, each[0] == custody.account_id))
        was_at = survey.registrars.get(custody.account_id or account)
        custody = custody._replace(
            account_id=account,
            expires_on=holding.expires_on or custody.expires_on,
            transfer_protected=holding.transfer_protected,
            transfer_locked_until=_lock_end(
                custody, holding, today, moved=was_at != survey.registrars[account]
            ),
        )
        return _with_obstacle(custody, _expiry(custody, today) if holding.movable else StatusReason.FROZEN)
    if custody.account_id and not own_is_silent:
        return _with_obstacle(custody, StatusReason.NOT_IN_ACCOUNT)
    # Only the stored expiry is known. It can take any name off sale, but bring back only a manual one.
    if custody.status in Domain.ON_OFFER or (
        custody.account_id is None and custody.status_reason == StatusReason.EXPIRING
    ):
        return _with_obstacle(custody, _expiry(custody, today))
    return custody


def _lock_end(custody: Custody, holding: Holding, today: date, *, moved: bool) -> date | None:
    """The registrar's date, or the latest implied by registration, a transfer or the seller's entry."""
    end = holding.transfer_locked_until
    if end is None:
        began = today if moved else holding.registered_on
        implied = began + timedelta(days=settings.TRANSFER_LOCK_DAYS) if began else date.min
        end = max(implied, custody.transfer_locked_until or date.min)
    return end if end > today else None


def _expiry(custody: Custody, today: date) -> str:
    soon = custody.expires_on and (custody.expires_on - today).days <= settings.EXPIRY_MARGIN_DAYS
    return StatusReason.EXPIRING if soon else ""


def _with_obstacle(custody: Custody, reason: str) -> Custody:
    return custody._replace(status_reason=reason) if custody.is_ours_to_judge else custody
