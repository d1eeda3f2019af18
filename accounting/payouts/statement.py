"""What a payout is made of: its lines, each led back to an order where it has one, and their sums."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Self

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet, Sum, TextChoices

from accounting.payouts.models import (
    FEE_CATEGORIES,
    MAIN_BALANCE,
    TRANSFER_REVERSAL,
    BalanceTransaction,
    Payout,
)
from core.money import Money
from payments.models import Dispute, Payment
from payments.stripe.cash_balance import TRANSFER_REVERSED

Rows = QuerySet[BalanceTransaction]
BATCH = 500


class Kind(TextChoices):
    CHARGE = "charge", "Payments"
    CHARGE_FAILURE = "charge_failure", "Payments that failed afterwards"
    REFUND = "refund", "Refunds"
    REFUND_FAILURE = "refund_failure", "Refunds that came back"
    DISPUTE = "dispute", "Disputes"
    DISPUTE_REVERSAL = "dispute_reversal", "Disputes won"
    REVERSED_TRANSFER = TRANSFER_REVERSAL, "Transfers that the bank took back"
    FEE = "fee", "Fees billed separately"
    FOREIGN = "foreign", "Other integrations"
    PAYOUT = "payout", "Other payouts"
    PAYOUT_REVERSAL = "payout_reversal", "Payouts that came back"
    ADJUSTMENT = "adjustment", "Other adjustments"


OF_A_PAYMENT = Kind.values[: Kind.values.index(Kind.FEE)]


def kind_of(category: str, *, is_ours: bool) -> Kind:
    if category in FEE_CATEGORIES:
        return Kind.FEE
    if category in OF_A_PAYMENT and not is_ours:
        return Kind.FOREIGN
    return Kind(category) if category in Kind.values else Kind.ADJUSTMENT


@dataclass(frozen=True)
class Line:
    row: BalanceTransaction
    payment: Payment | None

    @property
    def kind(self) -> Kind:
        return kind_of(self.row.category, is_ours=self.payment is not None)

    @property
    def what(self) -> str:
        if self.kind == Kind.CHARGE:
            return "Sale" if self.payment and self.payment.accepted else "Payment"
        category = self.row.category.replace("_", " ")
        return f"Another integration's {category}" if self.kind == Kind.FOREIGN else category.capitalize()

    @property
    def converted_from(self) -> Money | None:
        original = self.row.source_amount
        return original if original and original.currency != self.row.currency else None

    @property
    def disagrees(self) -> bool:
        """It is about one of our payments, but our records lack it or have another amount."""
        if self.payment is None or self.kind not in OF_A_PAYMENT:
            return False
        if self.kind == Kind.REVERSED_TRANSFER:  # One line can cover several of the order's payments.
            recorded_for = Dispute.objects.filter(payment__order=self.payment.order_id)
            return not recorded_for.filter(reason=TRANSFER_REVERSED).exists()
        reversals = (*self.payment.refunds.all(), *self.payment.disputes.all())
        recorded = {reversal.id: reversal.amount for reversal in reversals}
        is_charge = self.kind in (Kind.CHARGE, Kind.CHARGE_FAILURE)
        ours = self.payment.amount if is_charge else recorded.get(self.row.source_id)
        booked = self.converted_from or Money(abs(self.row.amount_minor), self.row.currency)
        return ours != booked


def lines_of(rows: Iterable[BalanceTransaction]) -> Iterator[Line]:
    remaining = iter(rows)
    while batch := list(islice(remaining, BATCH)):
        found = Payment.objects.filter(payment_id__in={row.payment_id for row in batch})
        loaded = found.select_related("order").prefetch_related("refunds", "disputes")
        payments = {payment.payment_id: payment for payment in loaded}
        yield from (Line(row, payments.get(row.payment_id)) for row in batch)


@dataclass(frozen=True)
class Subtotal:
    kind: Kind
    count: int
    amount: Money
    fee: Money
    net: Money


@dataclass(frozen=True)
class Statement:
    """An automatic payout is the sum of its lines. A manual one is taken from the running balance."""

    payout: Payout
    rows: Rows
    # The balance that the payout before left. Only for a manual one.
    opening: Money | None = None

    @classmethod
    def of(cls, payout: Payout) -> Self:
        if not payout.is_manual:
            lines = payout.lines.exclude(source_id=payout.payout_id, category=Kind.PAYOUT)
            return cls(payout, lines.order_by("created_at", "id"))
        balance = BalanceTransaction.objects.filter(currency=payout.currency, balance_type=MAIN_BALANCE)
        own = balance.filter(source_id=payout.payout_id, category=Kind.PAYOUT).first()
        if own is None:
            return cls(payout, balance.none())
        rows = balance.filter(_before(own)).order_by("created_at", "id")
        previous = rows.filter(category=Kind.PAYOUT).last()
        earlier = _before(previous) | Q(pk=previous.pk) if previous else Q(pk__in=[])
        return cls(payout, rows.exclude(earlier), Money(_net(rows.filter(earlier)), payout.currency))

    @property
    def is_ready(self) -> bool:
        return self.opening is not None or self.payout.has_all_lines

    @property
    def own_fee(self) -> Money:
        """What Stripe charged for the payout itself, as it does for an instant one."""
        own = BalanceTransaction.objects.filter(source_id=self.payout.payout_id, category=Kind.PAYOUT)
        return self._money(-own.aggregate(fee=Sum("fee_minor", default=0))["fee"])

    @property
    def left(self) -> Money:
        """Of a manual payout, the balance after it. Of an automatic one, what is not explained."""
        available = (self.opening.minor if self.opening else 0) + _net(self.rows) + self.own_fee.minor
        return self._money(available - self.payout.amount_minor)

    @property
    def adds_up(self) -> bool:
        return self.left.minor >= 0 if self.payout.is_manual else self.left.minor == 0

    def subtotals(self) -> list[Subtotal]:
        is_ours = Exists(Payment.objects.filter(payment_id=OuterRef("payment_id")))
        grouped = self.rows.order_by().values("category", is_ours=is_ours)
        groups = list(grouped.annotate(count=Count("*"), moved=Sum("amount_minor"), fees=Sum("fee_minor")))
        found = []
        for kind in Kind:
            own = [each for each in groups if kind_of(each["category"], is_ours=each["is_ours"]) == kind]
            if count := sum(each["count"] for each in own):
                amount, fee = sum(each["moved"] for each in own), sum(each["fees"] for each in own)
                found.append(Subtotal(kind, count, *map(self._money, (amount, -fee, amount - fee))))
        return found

    def _money(self, minor: int) -> Money:
        return Money(int(minor), self.payout.currency)


def _before(payout_row: BalanceTransaction) -> Q:
    """Stripe's times are whole seconds. Within one, payouts count as last."""
    in_that_second = ~Q(category=Kind.PAYOUT) | Q(pk__lt=payout_row.pk)
    return Q(created_at__lt=payout_row.created_at) | Q(in_that_second, created_at=payout_row.created_at)


def _net(rows: Rows) -> int:
    return int(rows.aggregate(net=Sum(F("amount_minor") - F("fee_minor"), default=0))["net"])
