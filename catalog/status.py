"""The only way to change a name's status: for a coded reason, on record, and announced to its order."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from enum import Enum, auto
from typing import Any

from django.db import transaction
from django.db.models import Case, F, Q, QuerySet, Value, When
from django.utils import timezone

from catalog.claims import sales
from catalog.models import Domain, DomainQuerySet, StatusReason
from catalog.names import InvalidName, parse_name
from catalog.signals import availability_changed
from core import sql

Status = Domain.Status

FOUND_LOST = (
    StatusReason.NOT_IN_ACCOUNT,
    StatusReason.FROZEN,
    StatusReason.CHANGED_REGISTRAR,
    StatusReason.DROPPED,
)
FOUND_BY_SYNC = (*FOUND_LOST, StatusReason.EXPIRING)
"""The custody sync and the registry watch withhold for these reasons, and lift no other."""

_SOLD = (StatusReason.SOLD_HERE, StatusReason.SOLD_IN_TEST, StatusReason.SOLD_ELSEWHERE)
_ON_OFFER, _UNSOLD = Q(status__in=Domain.ON_OFFER), ~Q(status=Status.SOLD)

NO_SALE: dict[str, Any] = {
    "sale_price_minor": None,
    "commission_minor": None,
    "sale_currency": "",
    "venue": "",
    "sold_on": None,
}
"""What is known of a sale elsewhere goes when the name is no longer sold elsewhere."""


class Wish(Enum):
    """Listing or unlisting a withheld or sold name only says how it is to come back."""

    LIST = auto()
    UNLIST = auto()
    BRING_BACK = auto()


_SELLERS_WORD: dict[str, list[Wish | StatusReason]] = {
    Status.LISTED: [Wish.LIST, Wish.BRING_BACK],
    Status.UNLISTED: [Wish.UNLIST, Wish.BRING_BACK],
    Status.WITHHELD: [StatusReason.BY_STAFF],
    Status.SOLD: [StatusReason.SOLD_ELSEWHERE],
}


def lock(selection: QuerySet[Domain]) -> DomainQuerySet:
    """Lock the names, so that the next statement sees every order sealed up to now and none can follow."""
    domains = Domain.objects.filter(pk__in=selection.values("pk"))
    return Domain.objects.named(domains.locked().values_list("name", flat=True))


@contextmanager
def on_record(actor: str) -> Iterator[None]:
    """A transaction whose changes of status and price go into the names' history under this actor."""
    with transaction.atomic(savepoint=False):
        noting = "SELECT set_config('domainseal.actor', %s, true), set_config('domainseal.at', %s, true)"
        sql.run(noting, actor, timezone.now().isoformat())
        yield


def change_status(selection: QuerySet[Domain], change: Wish | StatusReason, actor: str) -> int:
    """Change those of the names that the change applies to, and give their number."""
    applies, values = _rule(change)
    if values.get("status_reason") not in (None, StatusReason.SOLD_ELSEWHERE):
        values |= NO_SALE
    with on_record(actor):
        domains = lock(selection.filter(applies))
        changed = domains.filter(applies).update(**values)
        if changed and change not in (
            Wish.LIST,
            Wish.UNLIST,
            StatusReason.SOLD_HERE,
            StatusReason.SOLD_IN_TEST,
        ):
            availability_changed.send(Domain, domains=domains)
    return changed


def set_status(selection: QuerySet[Domain], status: str, actor: str) -> None:
    """The seller's own word on the status, which also lifts what the shop withheld."""
    for change in _SELLERS_WORD[status]:
        change_status(selection, change, actor)


def reason_for(status: str, claimed: str) -> str:
    """For a name that is added with this status: the reason given, if it fits, or else the seller's word."""
    if status in Domain.ON_OFFER:
        return ""
    if claimed in StatusReason.values and (claimed in _SOLD) == (status == Status.SOLD):
        return claimed
    return StatusReason.SOLD_ELSEWHERE if status == Status.SOLD else StatusReason.BY_STAFF


def withhold(name: str, reason: StatusReason, actor: str) -> None:
    """Until staff list it again. A name that a restored backup lacks is added, so that no import lists it."""
    with suppress(InvalidName):
        name = parse_name(name, allow_reserved=True).ascii
        Domain.objects.get_or_create(name=name, defaults={"status": Status.WITHHELD})
    change_status(Domain.objects.filter(name=name), reason, actor)


def _rule(change: Wish | StatusReason) -> tuple[Q, dict[str, Any]]:
    """Which names a change applies to, and what it sets."""
    match change:
        case Wish.LIST:
            return _wish(Status.LISTED, Q(status=Status.UNLISTED) | Q(hidden=True))
        case Wish.UNLIST:
            return _wish(Status.UNLISTED, ~Q(status=Status.UNLISTED) & Q(hidden=False))
        case Wish.BRING_BACK:
            status = Case(When(hidden=True, then=Value(Status.UNLISTED)), default=Value(Status.LISTED))
            return ~_ON_OFFER & _still_ours(), {"status": status, "status_reason": "", "hidden": False}
        case StatusReason.SOLD_HERE | StatusReason.SOLD_IN_TEST:
            return _off_sale(Status.SOLD, change, Q())
        case StatusReason.SOLD_ELSEWHERE:
            return _off_sale(Status.SOLD, change, _UNSOLD)
        case StatusReason.BY_STAFF:
            return _off_sale(Status.WITHHELD, change, _still_ours())
        case _ if change in FOUND_BY_SYNC:
            return _off_sale(Status.WITHHELD, change, _ON_OFFER | Q(status_reason__in=FOUND_BY_SYNC))
    return _off_sale(Status.WITHHELD, change, _UNSOLD)


def _still_ours() -> Q:
    return ~Q(pk__in=sales().handed_over().values("domain"))


def _wish(status: Domain.Status, applies: Q) -> tuple[Q, dict[str, Any]]:
    hidden = ~_ON_OFFER if status == Status.UNLISTED else False
    return applies, {
        "status": Case(When(_ON_OFFER, then=Value(status)), default=F("status")),
        "hidden": hidden,
    }


def _off_sale(status: Domain.Status, reason: StatusReason, applies: Q) -> tuple[Q, dict[str, Any]]:
    hidden = Q(hidden=True) | Q(status=Status.UNLISTED)
    return applies & ~Q(status_reason=reason), {"status": status, "status_reason": reason, "hidden": hidden}
