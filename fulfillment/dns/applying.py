"""Carrying out changes of nameservers, one name at a time: read, keep the old ones, set, read back."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta

from django.db.models import Max
from django.utils import timezone

from catalog.models import Domain, RegistrarAccount
from core import locks
from core.bulkhead import NotCalled
from core.outbox import lease
from fulfillment.custody.accounts import connect
from fulfillment.dns.failures import tell_staff
from fulfillment.dns.models import DnsCheck, Hindrance, NameserverChange, revived
from fulfillment.dns.nameservers import ours
from fulfillment.registrars.base import (
    Busy,
    Nameservers,
    NotSent,
    RateLimited,
    Registrar,
    RegistrarError,
    Unknown,
)
from orders.messages import Message

State = NameserverChange.State

# A name takes three calls. These pauses leave a good part of each registrar's limit to sales.
USUAL_PAUSE_SECONDS, PAUSE_SECONDS = 8, {"namecheap": 45, "porkbun": 2, "spaceship": 2}
FIRST_WAIT, MOST_TRIES = timedelta(minutes=2), 10  # The waits double, and add up to 17 hours.
SPREADING = timedelta(hours=1)
WHILE_BUSY = timedelta(seconds=5)


class _Over(Exception):
    """The change is settled, or a later request has replaced it."""


def pause_for(account: RegistrarAccount) -> timedelta:
    return timedelta(seconds=PAUSE_SECONDS.get(account.registrar, USUAL_PAUSE_SECONDS))


def change_nameservers(account_id: int) -> datetime | None:
    """One name in each run, so that a long list holds up no other job."""
    subject = f"nameservers in account {account_id}"
    if not locks.try_to_hold(subject):
        return timezone.now() + WHILE_BUSY
    try:
        _end_those_of_deleted_accounts()
        change, at = _next(account_id)
        if change and at and at <= timezone.now():
            _try(change)
            _, at = _next(account_id)
        return at
    finally:
        locks.release(subject)


def _end_those_of_deleted_accounts() -> None:
    for change in NameserverChange.objects.filter(account=None, state=State.WAITING):
        with suppress(_Over), _noting(change):
            _give_up(change, Hindrance.OTHER_ACCOUNT())


def _next(account_id: int) -> tuple[NameserverChange | None, datetime | None]:
    """And when. A buyer's change does not queue behind the seller's."""
    changes = NameserverChange.objects.filter(account=account_id)
    waiting = changes.filter(state=State.WAITING).order_by("due_at")
    rest = changes.aggregate(until=Max("rest_until"))["until"]
    turns = [
        (change, max(change.due_at, rest) if rest and not change.order_id else change.due_at)
        for change in (waiting.exclude(order=None).first(), waiting.filter(order=None).first())
        if change and change.due_at
    ]
    return min(turns, key=lambda turn: max(turn[1], timezone.now()), default=(None, None))


def _try(change: NameserverChange) -> None:
    account = RegistrarAccount.objects.get(pk=change.account_id or 0)
    rest = pause_for(account)
    try:
        try:
            _apply(change, connect(account))
            _wait(change, Hindrance.NOT_SHOWN())
        except RateLimited as limit:
            rest = max(rest, limit.retry_after)
            with _noting(change):
                change.problem, change.due_at = limit.problem, timezone.now() + limit.retry_after
        except (Busy, NotSent, Unknown) as error:
            _wait(change, error.problem)
        except NotCalled:
            _wait(change, Hindrance.SLOW())
        except RegistrarError as error:
            with _noting(change):
                _give_up(change, error.problem)
    except _Over:
        pass
    with lease.fenced():
        NameserverChange.objects.filter(pk=change.pk).update(rest_until=timezone.now() + rest)
        tell_staff(account, change)


def _apply(change: NameserverChange, registrar: Registrar) -> None:
    name, wanted = change.domain.name, revived(change.wanted)
    found = registrar.nameservers(name)
    # A read can lag. So while an earlier request is in doubt, one that agrees proves nothing.
    if not (change.in_doubt and revived(change.last_sent) != wanted):
        _finish_if_shown(change, found)
    if change.accepted:
        return
    unsent = change.in_doubt, change.last_sent, change.before, change.before_order
    _commit_intent(change, found)
    try:
        registrar.set_nameservers(name, wanted)
    except Unknown:
        raise
    except (RegistrarError, NotCalled):
        with _noting(change):
            change.in_doubt, change.last_sent, change.before, change.before_order = unsent
        raise
    with _noting(change):
        change.accepted = True
    _finish_if_shown(change, registrar.nameservers(name))


def _commit_intent(change: NameserverChange, found: Nameservers) -> None:
    with _noting(change):
        domain = Domain.objects.filter(pk=change.pk)
        if not ours(domain, change.order).exists():
            _give_up(change, Hindrance.NOT_OURS())
        elif not domain.filter(account=change.account_id).exists():
            _give_up(change, Hindrance.OTHER_ACCOUNT())
        else:
            _keep(change, found)
            change.last_sent, change.in_doubt = change.wanted, True


def _keep(change: NameserverChange, found: Nameservers) -> None:
    """What the shop itself set is never taken for the seller's own."""
    if change.puts_back:
        return
    if change.order_id:
        change.before_order = change.before_order or found
    elif change.before_order:
        change.before = change.before or change.before_order
    elif not (change.before and (change.in_doubt or _same(found, revived(change.last_sent)))):
        change.before = found


def _finish_if_shown(change: NameserverChange, found: Nameservers) -> None:
    if not _same(found, revived(change.wanted)):
        return
    with _noting(change):
        change.state, change.problem, change.in_doubt = State.DONE, None, False
        DnsCheck.objects.filter(pk=change.pk).update(due_at=timezone.now() + SPREADING)
        if change.puts_back or not change.order_id:
            change.before_order = None
        if change.puts_back and not change.order_id:
            change.before = None


def _same(found: Nameservers, wanted: Nameservers) -> bool:
    return found.hosts == wanted.hosts or (found.registrars_own and wanted.registrars_own)


def _wait(change: NameserverChange, problem: Message) -> None:
    with _noting(change):
        change.problem, change.due_at = problem, timezone.now() + FIRST_WAIT * 2**change.tries
        change.tries += 1
        if change.tries >= MOST_TRIES:
            _give_up(change, problem)


def _give_up(change: NameserverChange, problem: Message) -> None:
    change.state, change.problem = State.UNKNOWN if change.in_doubt else State.REFUSED, problem


@contextmanager
def _noting(change: NameserverChange) -> Iterator[None]:
    """Save what the block does to the change, under its name's lock. Raises `_Over` once that ends it."""
    with lease.fenced():
        Domain.objects.filter(pk=change.pk).locked().first()
        if not locks.locked(NameserverChange.objects.filter(pk=change.pk, version=change.version)).first():
            raise _Over
        yield
        change.save()
    if change.state != State.WAITING:
        raise _Over
