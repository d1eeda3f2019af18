"""Forgetting people who never bought, after the period that the seller chose."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from orders.locks import lock_buyer
from orders.models import Order
from orders.offers.models import LIVE
from orders.privacy.declaring import Person, declared, needs_of
from orders.privacy.erasing import erase_rows, lock_orders

# So many names or buyers are locked at a time.
BATCH = 50


def forget_older_than(period: timedelta, having_no_use: Q) -> None:
    """`having_no_use` selects the accounts that the apps above have no use for."""
    before = timezone.now() - period
    _forget_unpaid_orders(before)
    _forget_accounts(_idle_accounts(before).filter(having_no_use))
    for data in declared():
        if data.expires_from and data.erase:
            with transaction.atomic():
                data.erase(data.model._default_manager.filter(Q((f"{data.expires_from}__lt", before))))


def _batches(rows: QuerySet[Any]) -> Iterator[list[Any]]:
    last = 0
    while batch := list(rows.filter(pk__gt=last).order_by("pk")[:BATCH]):
        yield batch
        last = batch[-1].pk


def _forget_unpaid_orders(before: datetime) -> None:
    unpaid = Order.objects.filter(created_at__lt=before, holds_name=False, first_paid_at=None).exclude(
        buyer_email=""
    )
    for batch in _batches(unpaid.only("domain", "domain_name")):
        with transaction.atomic():
            unneeded = [order.pk for order in lock_orders(batch) if not needs_of(order, timezone.localdate())]
            erase_rows(Person(orders=unneeded))


def _idle_accounts(before: datetime) -> QuerySet[User]:
    """An account that was shut out stays, since it is what keeps its address out."""
    buyers = User.objects.filter(is_active=True, is_staff=False, date_joined__lt=before)
    idle = buyers.exclude(last_login__gte=before).exclude(offers__status__in=LIVE)
    return idle.exclude(orders__buyer_email__gt="")


def _forget_accounts(idle: QuerySet[User]) -> None:
    for batch in _batches(idle):
        with transaction.atomic():
            for account in batch:
                lock_buyer(account)
            still_idle = idle.filter(pk__in=[account.pk for account in batch])
            erase_rows(Person(accounts=list(still_idle.values_list("pk", flat=True))))
