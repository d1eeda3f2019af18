"""Asking for a name's nameservers to be changed or put back. `applying.py` then talks to the registrar.

Nothing else in the shop changes a name's DNS. A later request for a name replaces an earlier one.
"""

from collections.abc import Sequence
from itertools import islice
from uuid import uuid4

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone

from catalog.claims import sales
from catalog.models import Domain
from fulfillment.dns.models import NameserverChange
from fulfillment.dns.target import names_in_use
from fulfillment.jobs import ChangeNameservers
from fulfillment.registrars.base import Nameservers
from orders.models import Order

State = NameserverChange.State
BATCH = 2000


def ours(domains: QuerySet[Domain], order: Order | None = None) -> QuerySet[Domain]:
    """Those that may be touched: neither paid for nor sold, unless this order holds them."""
    free = ~Q(status=Domain.Status.SOLD) & ~Exists(sales().paid().filter(domain=OuterRef("pk")))
    if order is None:
        return domains.filter(free)
    return domains.filter(free | Exists(sales().holding().filter(pk=order.pk)), pk=order.domain_id)


def changeable(domains: QuerySet[Domain], order: Order | None = None) -> QuerySet[Domain]:
    """Those of ours that are in a connected account. The seller changes the rest at the registrar."""
    return ours(domains, order).filter(account__live=settings.LIVE).exclude(name__in=names_in_use())


def restorable(domains: QuerySet[Domain], order: Order | None = None) -> QuerySet[NameserverChange]:
    """The changes that `put_back` would undo or call off."""
    connected = ours(domains, order).filter(account__live=settings.LIVE)
    changes = NameserverChange.objects.filter(domain__in=connected.values("pk"))
    undoable = Q(before_order__isnull=False) | Q(state=State.WAITING)
    return (
        changes.filter(undoable, order=order) if order else changes.filter(undoable | Q(before__isnull=False))
    )


@transaction.atomic
def change(domains: QuerySet[Domain], hosts: Sequence[str], order: Order | None = None) -> int:
    """Ask for these hosts, from `parse_nameservers`, for each `changeable` name. Gives their number."""
    keys = changeable(domains, order).order_by().values_list("pk", flat=True)
    unread = keys.iterator(BATCH)
    while batch := [NameserverChange(domain_id=key) for key in islice(unread, BATCH)]:
        NameserverChange.objects.bulk_create(batch, ignore_conflicts=True)
    changes = NameserverChange.objects.filter(domain__in=keys)
    return _ask(changes, order, wanted=Nameservers(tuple(sorted(hosts))), puts_back=False)


@transaction.atomic
def put_back(domains: QuerySet[Domain], order: Order | None = None) -> int:
    """Go back to what they were before the seller's first change, or with an order, before its first."""
    kept = F("before_order") if order else Coalesce("before", "before_order")
    changes = restorable(domains, order)
    # The old values are committed before anything is sent, so without them nothing was.
    unsent = changes.filter(Q() if order else Q(before__isnull=True), before_order__isnull=True)
    called_off = unsent.update(state=State.CALLED_OFF, problem=None, version=F("version") + 1)
    return called_off + _ask(changes, order, wanted=kept, puts_back=True)


def change_for(order: Order) -> NameserverChange | None:
    """The last change that this order asked for, unless another has replaced it."""
    return NameserverChange.objects.filter(domain=order.domain_id, order=order).first()


def _ask(changes: QuerySet[NameserverChange], order: Order | None, **what: object) -> int:
    now = timezone.now()
    for account_id in set(changes.values_list("domain__account", flat=True).distinct()):
        ChangeNameservers(account_id).enqueue(str(uuid4()))
    return changes.update(
        account=Subquery(Domain.objects.filter(pk=OuterRef("pk")).values("account")),
        order=order,
        version=F("version") + 1,
        state=State.WAITING,
        problem=None,
        accepted=False,
        tries=0,
        asked_at=now,
        due_at=now,
        **what,
    )
