"""Erasing a person now, as far as their orders allow, and the rest when its time comes."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from core.submissions.seen import Facts, changed_since
from orders.errors import Refusal, Stale
from orders.limits.hits import forget_counts
from orders.locks import lock_buyer, lock_order
from orders.models import Erasure, Order, TimelineEntry
from orders.people import network_of
from orders.privacy.declaring import Need, Person, Purpose, declared, needs_of
from orders.privacy.finding import accounts_of, spellings_of

# Mail that was being sent during an erasure is noted after it. A later pass finds that.
SETTLING = timedelta(hours=1)


@dataclass
class Outcome:
    # How many rows of each kind of data.
    erased: Counter[str] = field(default_factory=Counter)
    kept: list[Need] = field(default_factory=list)
    keeps_account: bool = False
    was_staff: bool = False

    @property
    def facts(self) -> Facts:
        kept = [(need.order.number, need.purpose.name, need.until) for need in self.kept]
        return {"erased": sorted(self.erased), "kept": kept}


@transaction.atomic
def erase_person(email: str, seen: str | None = None) -> Outcome:
    """`seen` is the token of the preview's facts, if there was one. A bad address is a `ValidationError`."""
    addresses, now, outcome = spellings_of(email), timezone.now(), Outcome()
    accounts = accounts_of(addresses)
    for account in accounts:
        lock_buyer(account)
    if User.objects.filter(pk__in=[account.pk for account in accounts], is_staff=True).exists():
        raise Refusal(f"{addresses[0]} is on the staff. Take them off it first, under Users.")
    for account in accounts:
        Erasure.objects.update_or_create(account=account, defaults={"asked_at": now, "finished_at": None})
    _erase(accounts, addresses, outcome)
    by_them = Q(username__in=addresses) | Q(actor__in=[f"staff {address}" for address in addresses])
    outcome.was_staff = TimelineEntry.objects.filter(by_them).exists()
    if seen is not None and changed_since(seen, outcome.facts):
        raise Stale(
            "This person's data changed after you opened the page, so nothing was erased. Read it again."
        )
    return outcome


@transaction.atomic
def preview(email: str) -> Outcome:
    """The erasure itself, rolled back, so that the two cannot disagree."""
    outcome = erase_person(email)
    transaction.set_rollback(True)
    return outcome


def continue_erasures() -> None:
    """Erase what was kept and is no longer needed."""
    for erasure in Erasure.objects.filter(finished_at=None).select_related("account"):
        with transaction.atomic():
            lock_buyer(erasure.account)
            erasure.refresh_from_db()
            outcome, now = Outcome(), timezone.now()
            _erase([erasure.account], [], outcome, ordered_by=erasure.asked_at)
            if not outcome.kept and erasure.asked_at + SETTLING < now:
                Erasure.objects.filter(pk=erasure.pk).update(finished_at=now)


def _erase(
    accounts: Sequence[User], addresses: list[str], outcome: Outcome, ordered_by: datetime | None = None
) -> None:
    """The caller has locked the accounts, so no new order can appear."""
    all_orders = Order.objects.filter(buyer__in=accounts)
    orders = lock_orders(all_orders.filter(created_at__lte=ordered_by) if ordered_by else all_orders)
    needs = {order: needs_of(order, timezone.localdate()) for order in orders}
    outcome.kept = [need for each in needs.values() for need in each]

    in_use = {need.order.buyer_id for need in outcome.kept if need.until is None}
    if ordered_by:  # Whoever has ordered again since, or joined the staff, wants their account.
        in_use |= set(all_orders.filter(created_at__gt=ordered_by).values_list("buyer", flat=True))
        in_use |= {account.pk for account in accounts if account.is_staff}
    closing = [account for account in accounts if account.pk not in in_use]
    outcome.keeps_account = any(account.email for account in accounts if account.pk in in_use)

    settled = [order for order in orders if all(need.purpose is Purpose.RECORDS for need in needs[order])]
    ips = [order.buyer_ip for order in settled if order.buyer_ip]
    person = Person(
        addresses=addresses or [account.email for account in closing if account.email],
        accounts=[account.pk for account in closing],
        orders=[order.pk for order in settled],
        networks=[*ips, *(network_of(ip, whole_site=wide) for ip in ips for wide in (False, True))],
    )
    outcome.erased = erase_rows(person, on_record=[order.pk for order in settled if needs[order]])
    forget_counts(person.networks)


def lock_orders(orders: Iterable[Order]) -> list[Order]:
    """A payment that arrives meanwhile is then either seen, or recorded afterwards."""
    return [lock_order(order) for order in sorted(orders, key=lambda order: (order.domain_name, order.pk))]


def erase_rows(person: Person, on_record: Sequence[int] = ()) -> Counter[str]:
    """`on_record` has those of the person's orders whose records stay."""
    off_record = replace(person, orders=[order for order in person.orders if order not in on_record])
    erased: Counter[str] = Counter()
    for data in declared():
        if data.erase:
            erased[data.name] += data.erase(data.of(off_record if data.is_record else person))
    return +erased
