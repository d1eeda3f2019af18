"""Writing what a registrar or a registry said into the catalogue, and telling staff what came off sale."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import NamedTuple

from django.conf import settings
from django.db.models import Q, QuerySet

from catalog.models import Domain, DomainQuerySet, StatusReason
from catalog.status import FOUND_BY_SYNC, Wish, change_status
from core import sql
from core.outbox import lease
from fulfillment.registrars.base import Holding
from orders.cases import open_case
from orders.models import Order, ReviewCase
from orders.reasons import Reason

EXAMPLES = 20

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
class SyncReport:
    updated: int = 0
    withheld: int = 0
    relisted: int = 0
    failures: dict[str, str] = field(default_factory=dict)  # By account name.


def custody_of(domains: QuerySet[Domain]) -> list[Custody]:
    return [Custody(*row) for row in domains.values_list(*Custody._fields)]


def orders_in_hand_over() -> QuerySet[Order]:
    """Their names are expected to leave."""
    return Order.objects.filter(Q(cleared_at__isnull=False) | Q(in_hand_over=True), holds_name=True)


def update(
    due: DomainQuerySet, judge: Callable[[Custody], Custody], actor: str, subject: str, report: SyncReport
) -> None:
    """Decide under the names' locks, which a change to one of their orders must also take."""
    with lease.fenced():
        locked = custody_of(due.locked())
        handing_over = orders_in_hand_over().filter(domain__in=[custody.id for custody in locked])
        spared = set(handing_over.values_list("domain_id", flat=True))
        reviewed = ((old, judge(old)) for old in locked if old.id not in spared)
        changes = [(old, new) for old, new in reviewed if old != new]
        if changes:
            sql.run(_WRITE, *map(list, zip(*(new[:5] for _, new in changes), strict=True)))
        moved = [new for old, new in changes if new.status_reason != old.status_reason]
        for reason in {custody.status_reason for custody in moved}:
            names = Domain.objects.named(each.name for each in moved if each.status_reason == reason)
            change_status(names, StatusReason(reason) if reason else Wish.BRING_BACK, actor)
        if withheld := [each for each in moved if each.status_reason and each.status in Domain.ON_OFFER]:
            _tell_staff(withheld, subject)
    report.updated += len(changes)
    report.withheld += len(withheld)
    report.relisted += sum(not custody.status_reason for custody in moved)


def _tell_staff(withheld: list[Custody], subject: str) -> None:
    """One case for each subject, which grows with each batch."""
    case = ReviewCase.objects.open().filter(reason=Reason.NAMES_WITHHELD, subject=subject).first()
    so_far = case.evidence if case else {"withheld": {}, "examples": []}
    counts = Counter(so_far["withheld"]) + Counter(custody.status_reason for custody in withheld)
    examples = [*so_far["examples"], *(custody.name for custody in withheld)][:EXAMPLES]
    open_case(Reason.NAMES_WITHHELD, subject, evidence={"withheld": dict(counts), "examples": examples})


def lock_end(holding: Holding, entered: date | None, today: date, *, moved: bool = False) -> date | None:
    """The registrar's date, or the latest implied by registration, a transfer or the seller's entry."""
    end = holding.transfer_locked_until
    if end is None:
        began = today if moved else holding.registered_on
        implied = began + timedelta(days=settings.TRANSFER_LOCK_DAYS) if began else date.min
        end = max(implied, entered or date.min)
    return end if end > today else None


def expiry_obstacle(expires_on: date | None, today: date) -> str:
    soon = expires_on and (expires_on - today).days <= settings.EXPIRY_MARGIN_DAYS
    return StatusReason.EXPIRING if soon else ""
