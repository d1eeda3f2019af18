"""The stages of each kind of run. A stage takes one bounded step from the run's cursor, and can repeat it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet

from accounting.payouts import mirror
from core.outbox import lease
from payments.stripe import gateway
from payments.stripe.objects import Json
from payments.stripe.webhooks.events import SWEPT_TYPES
from reconciliation.models import Run
from reconciliation.sweep import ours, restore, theirs

BATCH = 100


@dataclass(frozen=True)
class Step:
    read: int = 0
    pages: int = 0
    # Empty when the stage has ended.
    cursor: str = ""
    cursor_created: int | None = None


@dataclass(frozen=True)
class StripeList:
    name: Run.Stage
    # Given when the objects were made, and the id after which to go on.
    read: Callable[[gateway.Window, str], gateway.Page]
    compare: Callable[[Run, Sequence[Json]], None]

    def step(self, run: Run) -> Step:
        page = self._page(run)
        self.compare(run, page.items)
        if not page.has_more:
            return Step(len(page.items), pages=1)
        return Step(len(page.items), 1, page.items[-1]["id"], page.items[-1]["created"])

    def _page(self, run: Run) -> gateway.Page:
        since = run.events_since if self is _EVENTS else run.objects_since
        window: gateway.Window = {"gte": int(since.timestamp()) if since else 0}
        try:
            return self.read(window, run.cursor)
        except gateway.StripeRefused:
            if run.cursor_created is None:
                raise
        # The cursor's object is gone, as an event is after 30 days. Go on from the second of its making.
        return self.read({**window, "lte": run.cursor_created}, "")


@dataclass(frozen=True)
class OwnRecords:
    name: Run.Stage
    select: Callable[[Run], QuerySet[Any]]
    visit: Callable[[Run, Any], None]

    def step(self, run: Run) -> Step:
        records = self.select(run).order_by("pk")
        batch = list((records.filter(pk__gt=run.cursor) if run.cursor else records)[:BATCH])
        for record in batch:
            lease.renew()
            self.visit(run, record)
        return Step(cursor=str(batch[-1].pk) if len(batch) == BATCH else "")


@dataclass(frozen=True)
class Mirroring:
    name: Run.Stage
    # Gives the next cursor. Its calls do not count as pages: a full sweep costs it no more than any other.
    copy: Callable[[Run], str]

    def step(self, run: Run) -> Step:
        return Step(cursor=self.copy(run))


Stage = StripeList | OwnRecords | Mirroring

_EVENTS = StripeList(
    Run.Stage.EVENTS,
    lambda created, after: gateway.EVENTS.page({"created": created, "types": list(SWEPT_TYPES)}, after),
    theirs.events,
)
_OBJECTS = (
    StripeList(Run.Stage.PAYMENTS, gateway.intents_made, theirs.payments),
    StripeList(
        Run.Stage.REFUNDS,
        lambda created, after: gateway.REFUNDS.page({"created": created}, after),
        theirs.refunds,
    ),
    StripeList(
        Run.Stage.DISPUTES,
        lambda created, after: gateway.DISPUTES.page({"created": created}, after),
        theirs.disputes,
    ),
    StripeList(
        Run.Stage.FRAUD_WARNINGS,
        lambda created, after: gateway.FRAUD_WARNINGS.page({"created": created}, after),
        theirs.fraud_warnings,
    ),
    StripeList(
        Run.Stage.REVIEWS,
        lambda created, after: gateway.REVIEWS.page({"created": created}, after),
        theirs.reviews,
    ),
)
_BALANCE = (
    Mirroring(Run.Stage.PAYOUTS, lambda run: mirror.list_payouts(run.objects_since, run.cursor)),
    Mirroring(Run.Stage.BALANCE, lambda run: "more" if mirror.advance(run.started_at) else ""),
)
_EVERYTHING = (
    *_OBJECTS,
    OwnRecords(Run.Stage.UNLISTED_PAYMENTS, ours.unlisted_payments, ours.look_for_payment),
    OwnRecords(Run.Stage.UNLISTED_REFUNDS, ours.unlisted_refunds, ours.report_reversal),
    OwnRecords(Run.Stage.UNLISTED_DISPUTES, ours.unlisted_disputes, ours.report_reversal),
    OwnRecords(Run.Stage.UNPAID_ORDERS, ours.unpaid_orders, ours.poll),
)

# Events come last: by then a repair is whole, with its refunds and disputes, and they change nothing.
STAGES: dict[str, tuple[Stage, ...]] = {
    Run.Kind.EVENTS: (_EVENTS,),
    Run.Kind.RECENT: (*_OBJECTS, *_BALANCE, _EVENTS),
    Run.Kind.FULL: (*_EVERYTHING, *_BALANCE, _EVENTS),
    Run.Kind.RESTORE: (
        OwnRecords(Run.Stage.STOP_OPEN_ORDERS, restore.open_orders, restore.stop),
        StripeList(
            Run.Stage.OPEN_SESSIONS,
            lambda created, after: gateway.SESSIONS.page({"created": created, "status": "open"}, after),
            restore.expire_forgotten_sessions,
        ),
        *_EVERYTHING,
        OwnRecords(Run.Stage.STOP_CLOSED_ORDERS, restore.reinstatable_orders, restore.stop),
        OwnRecords(Run.Stage.FREE_UNPAID_ORDERS, restore.stopped_orders, restore.let_go_if_never_paid),
        _EVENTS,
    ),
}
