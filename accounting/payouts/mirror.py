"""Keeping the copy of the balance up to date. Each step stores its place together with its rows."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from functools import partial

from django.db.models import Min
from django.utils import timezone

from accounting.jobs import MirrorBalance, ReadPayout
from accounting.payouts import checking
from accounting.payouts.models import MirrorStatus, Payout
from accounting.payouts.storing import store_payouts, store_transactions
from core.outbox.lease import fenced, renew
from orders.models import Order
from payments.stripe import gateway
from payments.stripe.objects import Json

# Each pass reads back into the last one's time: clocks differ, and a row can appear late.
OVERLAP = timedelta(days=1)
# A payout that reads as paid can still fail, usually within five working days.
PAYOUTS_CHANGE_FOR = timedelta(days=30)
PAGES_A_STEP = 10
WITH_SOURCES = ["data.source"]


@contextmanager
def _unless_denied(column: str) -> Iterator[None]:
    """No sale depends on the copy, so a key that may not read it stops nothing else. Staff are told."""
    try:
        yield
    except gateway.StripeDenied as denial:
        MirrorStatus.objects.update_or_create(defaults={column: str(denial)})
    else:
        MirrorStatus.objects.exclude(**{column: ""}).update(**{column: ""})


def queue_payout(payout_id: str, event_id: str, **_signal: object) -> None:
    ReadPayout(payout_id).enqueue(event_id)


def read_payout(payout_id: str) -> None:
    now = timezone.now()
    with _unless_denied("payouts_denied"):
        if payout := gateway.read_payout(payout_id):
            with fenced():
                store_payouts([payout], now)
                MirrorBalance(now.isoformat()).enqueue(f"{payout_id}:{now.isoformat()}")


def mirror_balance(until: str) -> datetime | None:
    return timezone.now() if advance(datetime.fromisoformat(until)) else None


def list_payouts(changed_since: datetime | None, after: str) -> str:
    """Store a page of those that can have changed, and give the next one's cursor.

    With no time, that is all since the shop's first order.
    """
    now = timezone.now()
    since = changed_since or Order.objects.aggregate(first=Min("created_at"))["first"] or now
    created: gateway.Window = {"gte": int((since - PAYOUTS_CHANGE_FOR).timestamp())}
    page = gateway.Page([], has_more=False)
    with _unless_denied("payouts_denied"):
        page = gateway.PAYOUTS.page({"created": created}, after)
    store_payouts(page.items, now)
    return page.items[-1]["id"] if page.has_more else ""


def advance(until: datetime) -> bool:
    """Take one step towards explaining all that happened before then, and say whether there was one."""
    status, _ = MirrorStatus.objects.get_or_create()
    unread = Payout.objects.filter(reconciliation_status="completed", has_all_lines=False)
    if status.complete_until is None or status.complete_until < until:
        step = partial(_read_balance, status)
    elif payout := unread.order_by("created_at").first():
        step = partial(_read_lines, payout)
    else:
        checking.check_payouts(status.complete_until)
        return False
    with _unless_denied("balance_denied"):
        step()
        return True
    return False


def _read_balance(status: MirrorStatus) -> None:
    """The first pass reads the account's whole history, which a running balance needs."""
    began_at = status.began_at or timezone.now()
    since = int((status.complete_until - OVERLAP).timestamp()) if status.complete_until else 0
    rows, cursor = _read({"created": {"gte": since}}, status.cursor)
    # Of two processes that take the same step, only one moves the place on.
    place = MirrorStatus.objects.filter(
        complete_until=status.complete_until, began_at=status.began_at, cursor=status.cursor
    )
    with fenced():
        store_transactions(rows)
        if cursor:
            place.update(began_at=began_at, cursor=cursor)
        else:
            place.update(began_at=None, cursor="", complete_until=began_at)


def _read_lines(payout: Payout) -> None:
    place = Payout.objects.filter(pk=payout.pk, cursor=payout.cursor, has_all_lines=False)
    try:
        rows, cursor = _read({"payout": payout.payout_id}, payout.cursor)
    except gateway.StripeRefused:
        # It then does not add up, which staff are told. It must not hold up the others.
        rows, cursor = [], ""
    with fenced():
        store_transactions(rows, payout)
        place.update(cursor=cursor, has_all_lines=not cursor)


def _read(filters: "gateway.BalanceFilters", cursor: str) -> tuple[list[Json], str]:
    """The next few pages, and the cursor after them. That is empty at the end of the list."""
    rows: list[Json] = []
    for _ in range(PAGES_A_STEP):
        renew()
        page = gateway.BALANCE_TRANSACTIONS.page({**filters, "expand": WITH_SOURCES}, cursor)
        rows += page.items
        if not page.has_more:
            return rows, ""
        cursor = rows[-1]["id"]
    return rows, cursor
