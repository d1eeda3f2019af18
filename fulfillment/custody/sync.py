"""Keeping the catalogue true to what the seller's registrar accounts really hold."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import partial
from uuid import uuid4

from django.db.models import QuerySet
from django.utils import timezone

from catalog.models import Domain, RegistrarAccount, StatusReason
from core.outbox import lease
from core.outbox.errors import Later
from core.outbox.models import Job
from fulfillment.custody import found_names, listings, reading
from fulfillment.custody.accounts import KeyRefused
from fulfillment.custody.listings import Custody, SyncReport, custody_of, expiry_obstacle, lock_end
from fulfillment.jobs import ContinueSync
from fulfillment.registrars.base import Holding, RegistrarError
from fulfillment.registrars.failures import Failure

BATCH = 2000
ACTOR = "custody sync"


@dataclass
class Survey:
    """What the registrars said. An account is in `held` only if it was read to the end."""

    registrars: dict[int, str]
    held: dict[int, dict[str, Holding]] = field(default_factory=dict)


def sync_custody() -> SyncReport:
    """Read every account, then update the listings. An account that fails or pauses stops no other."""
    report, pauses = _sync(list(RegistrarAccount.objects.all()))
    for account_id, until in pauses.items():
        if not Job.objects.unfinished().filter(kind=ContinueSync.kind, args__account_id=account_id).exists():
            ContinueSync(account_id).enqueue(str(uuid4()), due_at=until)
    return report


def continue_sync(account_id: int) -> datetime | None:
    """Unless another sync has finished the account meanwhile."""
    unfinished = list(RegistrarAccount.objects.filter(pk=account_id).exclude(sync_error=""))
    return _sync(unfinished)[1].get(account_id) if unfinished else None


def _sync(accounts: list[RegistrarAccount]) -> tuple[SyncReport, dict[int, datetime]]:
    """Also gives the end of each pause that a registrar asked for."""
    started, report, pauses = timezone.now(), SyncReport(), {}
    survey = Survey(dict(RegistrarAccount.objects.values_list("pk", "registrar")))
    for account in accounts:
        try:
            began, survey.held[account.pk] = reading.read(account)
            started = min(started, began)
            continue
        except KeyRefused as refusal:
            why = str(refusal.__cause__)
        except Later as pause:
            pauses[account.pk], why = pause.at, str(RegistrarError(Failure.SYNC_PAUSED()))
        except RegistrarError as error:
            why = str(error)
        report.failures[account.name] = why
        RegistrarAccount.objects.filter(pk=account.pk).update(sync_error=why)
    # A name added during the sync may be newer than the registrar's list.
    unsold = Domain.objects.exclude(status=Domain.Status.SOLD).filter(created_at__lte=started)
    judge = partial(review, survey=survey, today=timezone.now().date())
    subject = f"sync of {started:%Y-%m-%d %H:%M:%S} UTC"
    if survey.held or not pauses:
        for batch in _batches(unsold):
            if due := [custody.id for custody in batch if judge(custody) != custody]:
                listings.update(unsold.filter(pk__in=due), judge, ACTOR, subject, report)
            lease.renew()
    for account_id, held in survey.held.items():
        found_names.note(account_id, held)
    RegistrarAccount.objects.filter(pk__in=survey.held).update(synced_at=started, sync_error="")
    return report, pauses


def _batches(domains: QuerySet[Domain]) -> Iterator[list[Custody]]:
    after = 0
    while batch := custody_of(domains.filter(pk__gt=after).order_by("pk")[:BATCH]):
        yield batch
        after = batch[-1].id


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
            transfer_locked_until=lock_end(
                holding, custody.transfer_locked_until, today, moved=was_at != survey.registrars[account]
            ),
        )
        return _with_obstacle(
            custody, expiry_obstacle(custody.expires_on, today) if holding.movable else StatusReason.FROZEN
        )
    if custody.account_id and not own_is_silent:
        return _with_obstacle(custody, StatusReason.NOT_IN_ACCOUNT)
    # Only the stored expiry is known. With no account, the registry is asked before that counts against it.
    by_expiry = expiry_obstacle(custody.expires_on, today)
    if custody.account_id and custody.status in Domain.ON_OFFER:
        return _with_obstacle(custody, by_expiry)
    if custody.account_id is None and custody.status_reason == StatusReason.EXPIRING:
        return _with_obstacle(custody, by_expiry)
    return custody


def _with_obstacle(custody: Custody, reason: str) -> Custody:
    return custody._replace(status_reason=reason) if custody.is_ours_to_judge else custody
