"""An account's names that the catalogue lacks. The sync notes them, and only the seller adds them."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from catalog.models import Domain, RegistrarAccount
from catalog.names import InvalidName, parse_name
from core import locks
from core.outbox import lease
from fulfillment.custody.listings import lock_end
from fulfillment.custody.models import FoundName
from fulfillment.registrars.base import Holding

BATCH = 2000


class ListHasChanged(Exception):
    """A sync has run since the seller saw the names."""


def note(account_id: int, held: dict[str, Holding]) -> None:
    known = set(Domain.objects.named(held).values_list("name", flat=True))
    lacking = (holding for name, holding in held.items() if holding.movable and name not in known)
    rows = list(_sellable(account_id, lacking))
    with lease.fenced():
        FoundName.objects.filter(account_id=account_id).delete()
        if rows and RegistrarAccount.objects.filter(pk=account_id).exists():
            FoundName.objects.bulk_create(rows, BATCH, ignore_conflicts=True)


def _sellable(account_id: int, holdings: Iterable[Holding]) -> Iterator[FoundName]:
    today = timezone.now().date()
    for holding in holdings:
        with suppress(InvalidName):
            yield FoundName(
                account_id=account_id,
                name=parse_name(holding.name, allow_reserved=not settings.LIVE).ascii,
                expires_on=holding.expires_on,
                transfer_locked_until=lock_end(holding, None, today),
                transfer_protected=holding.transfer_protected,
            )


def lacking(account: RegistrarAccount) -> QuerySet[FoundName]:
    in_catalogue = Exists(Domain.objects.filter(name=OuterRef("name")))
    return FoundName.objects.filter(~in_catalogue, account=account).order_by("name")


@transaction.atomic
def add_unlisted(account: RegistrarAccount, count_seen: int) -> int:
    """With no price, so that nothing is on sale until the seller says so. Gives their number."""
    locks.lock_subject("import")
    domains = list(map(_listing, lacking(account)))
    if domains and len(domains) != count_seen:
        raise ListHasChanged
    Domain.objects.bulk_create(domains, BATCH, ignore_conflicts=True)
    FoundName.objects.filter(account=account).delete()
    return len(domains)


def _listing(found: FoundName) -> Domain:
    name = parse_name(found.name, allow_reserved=True)
    return Domain(
        name=name.ascii,
        display_name=name.unicode,
        ending=name.ending,
        length=name.length,
        status=Domain.Status.UNLISTED,
        account_id=found.account_id,
        expires_on=found.expires_on,
        transfer_locked_until=found.transfer_locked_until,
        transfer_protected=found.transfer_protected,
    )
