"""Money in and out, for each currency by itself. Nothing is converted, and nothing is cached."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date
from typing import Any

from django.db.models import Case, Count, F, Q, QuerySet, Sum, When
from django.db.models.functions import TruncDate

from accounting.reports.selection import Selection
from core.snapshot import one_moment
from payments.models import Dispute, Refund
from payments.models.payment import CHARGED_BACK

_CURRENCY = F("currency")
# Once Stripe has been asked, its word on what arrived replaces the event's.
_RECEIVED = Case(When(read_at=None, then="amount_minor"), default="received_minor")
_RECEIVED_IN = Case(When(received_minor=0, then=_CURRENCY), default="received_currency")


@dataclass(frozen=True)
class Takings:
    currency: str
    purchases: int = 0
    sales_minor: int = 0
    # Received but not accepted for an order, such as a second payment. Its refund is among the refunds.
    other_payments_minor: int = 0
    refunds_minor: int = 0
    disputes_minor: int = 0
    # Fees charged in this currency, whatever the currency of their payments.
    fees_minor: int = 0
    # Payments and disputes in this currency whose fee Stripe has not reported yet.
    fees_unknown: int = 0
    pending_refunds_minor: int = 0

    @property
    def in_minor(self) -> int:
        return self.sales_minor + self.other_payments_minor

    @property
    def out_minor(self) -> int:
        return self.refunds_minor + self.disputes_minor + self.fees_minor

    @property
    def net_minor(self) -> int:
        return self.in_minor - self.out_minor


@dataclass(frozen=True)
class Ledger:
    """One currency's takings on each day that had any."""

    total: Takings
    days: dict[date, Takings]


def ledgers(selection: Selection) -> list[Ledger]:
    figures: dict[str, dict[date, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    with one_moment():
        for row in _daily_figures(selection):
            on_that_day = figures[row.pop("code")][row.pop("day")]
            on_that_day.update({name: int(value) for name, value in row.items()})
    return [_ledger(currency, days) for currency, days in sorted(figures.items())]


def _ledger(currency: str, days: dict[date, Counter[str]]) -> Ledger:
    total: Counter[str] = Counter()
    for figures in days.values():
        total.update(figures)
    return Ledger(Takings(currency, **total), {day: Takings(currency, **days[day]) for day in sorted(days)})


def _daily_figures(selection: Selection) -> Iterator[dict[str, Any]]:
    """Refunds and disputes belong to the day on which they began, and show their status as it is now."""
    payments = selection.payments()
    chosen = selection.during("created_at") & selection.about("payment")
    refunds = Refund.objects.filter(chosen).exclude(status__in=["failed", "canceled"])
    disputes = Dispute.objects.filter(chosen)
    purchase, succeeded, no_fee = Q(accepted=True), Q(status="succeeded"), Q(fee_minor=None)
    taken = Q(funds_withdrawn=True) | CHARGED_BACK

    yield from _by_day(
        payments,
        "paid_at",
        _RECEIVED_IN,
        purchases=Count("pk", filter=purchase & Q(instalment=1)),  # A lease is bought once.
        sales_minor=Sum(_RECEIVED, filter=purchase, default=0),
        other_payments_minor=Sum(_RECEIVED, filter=~purchase, default=0),
        fees_unknown=Count("pk", filter=no_fee & (Q(read_at=None) | Q(received_minor__gt=0))),
    )
    yield from _by_day(
        refunds, "created_at", refunds_minor=_amount(succeeded), pending_refunds_minor=_amount(~succeeded)
    )
    yield from _by_day(
        disputes, "created_at", disputes_minor=_amount(taken), fees_unknown=Count("pk", filter=taken & no_fee)
    )
    for charged, when in ((payments, "paid_at"), (disputes, "created_at")):
        yield from _by_day(charged.exclude(no_fee), when, F("fee_currency"), fees_minor=Sum("fee_minor"))


def _amount(condition: Q) -> Sum:
    return Sum("amount_minor", filter=condition, default=0)


def _by_day(
    rows: QuerySet[Any], when: str, currency: F | Case = _CURRENCY, **figures: Count | Sum
) -> Iterator[dict[str, Any]]:
    yield from (rows.values(day=TruncDate(when, tzinfo=UTC), code=currency).annotate(**figures))
