"""The regular check of where listed names point: a few at a time, so that no resolver is pressed."""

import time
from datetime import timedelta
from uuid import uuid4

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from catalog.models import Domain
from core.bulkhead import NotCalled
from core.outbox import lease
from fulfillment.dns import lookup
from fulfillment.dns.models import DnsCheck
from fulfillment.dns.nameservers import ours
from fulfillment.dns.target import names_in_use
from fulfillment.jobs import CheckDns

NAMES_IN_A_ROUND, ROUND_SECONDS = 100, 20
PAUSE = {True: timedelta(days=7), False: timedelta(days=1), None: timedelta(hours=6)}


def watched(domains: QuerySet[Domain]) -> QuerySet[Domain]:
    """Those that ought to show a sale page."""
    return ours(domains).filter(status=Domain.Status.LISTED).exclude(name__in=names_in_use())


def found(domains: QuerySet[Domain], points_here: bool | None) -> QuerySet[Domain]:
    return watched(domains).filter(pk__in=DnsCheck.objects.filter(points_here=points_here).values("pk"))


def check_dns() -> None:
    if not lookup.can_ask():
        return
    resolver, ends = lookup.resolver(), time.monotonic() + ROUND_SECONDS
    for domain in _due():
        try:
            seen = lookup.look_at(domain.name, resolver)
        except NotCalled:
            return
        with lease.fenced():
            if Domain.objects.filter(pk=domain.pk).locked().first():
                now = timezone.now()
                DnsCheck(domain=domain, at=now, due_at=now + PAUSE[seen.points_here], **seen._asdict()).save()
        if time.monotonic() > ends:
            return


@transaction.atomic
def check_again(domains: QuerySet[Domain]) -> int:
    """Forget what was seen of these names, which puts them first in line."""
    names = watched(domains)
    count = names.count()
    DnsCheck.objects.filter(domain__in=names.values("pk")).delete()
    CheckDns().enqueue(f"staff:{uuid4()}")
    return count


def _due() -> list[Domain]:
    names = watched(Domain.objects.only("name"))
    new = list(names.filter(~Exists(DnsCheck.objects.filter(domain=OuterRef("pk"))))[:NAMES_IN_A_ROUND])
    old = DnsCheck.objects.filter(due_at__lte=timezone.now(), domain__in=names.values("pk")).order_by(
        "due_at"
    )
    return new + [check.domain for check in old.select_related("domain")[: NAMES_IN_A_ROUND - len(new)]]
