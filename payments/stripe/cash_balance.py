"""A Customer's cash balance, where transferred money lands. Its movements show what a PaymentIntent does not:
money that is left over, came by ACH, was taken back, or came back from a refund."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from core.money import Money
from payments.bank.banking_days import end_of_reversals
from payments.providers.reports import DisputeReport, FetchedPayment, PaymentReport
from payments.stripe.objects import Json, id_of

CUSTOMER_BALANCE = "customer_balance"
"""Stripe's name for a bank transfer, as a payment's method."""
TRANSFER_REVERSED = "transfer_reversed"
"""The reason of a dispute that stands for a reversed transfer. Stripe's list of disputes has none such."""
_FINAL_NETWORKS = ("domestic_wire_us", "fednow", "rtp", "swift")


@dataclass(frozen=True)
class CashBalance:
    # Oldest first.
    movements: Sequence[Json]

    @property
    def left_over(self) -> list[Money]:
        currencies = sorted({each["currency"] for each in self.movements})
        return [Money.from_stripe(cash, code) for code in currencies if (cash := self._sum(code)) > 0]

    @property
    def changes_payments(self) -> bool:
        return bool(self._of("funding_reversed", "refunded_from_payment"))

    def added_to(self, fetched: FetchedPayment, intent: PaymentReport) -> FetchedPayment:
        """A reversal is a dispute that is lost at once. A refund that expired into the cash balance has left
        its payment all the same, and is then collected like any money that is left over."""
        rerouted = {id_of(each[each["type"]]["refund"]) for each in self._of("refunded_from_payment")}
        refunds = tuple(
            replace(each, status="succeeded", to_cash_balance=True)
            if each.status == "failed" and each.id in rerouted
            else each
            for each in fetched.refunds
        )
        return replace(
            fetched,
            refunds=refunds,
            disputes=(*fetched.disputes, *self._reversal_of(intent)),
            reversible_until=self._reversible_until(intent, fetched.began_at),
        )

    def _reversible_until(self, intent: PaymentReport, now: datetime) -> datetime | None:
        """Only ACH can be reversed. Dollars count as that unless Stripe names another network."""
        if intent.received.currency != "USD" or self._is_final(intent.id):
            return None
        arrivals = [_moment(each) for each in self._fundings_before(intent.id) if _is_ach(each)]
        return end_of_reversals(max(arrivals, default=intent.charged_at or now))

    def _fundings_before(self, payment_id: str) -> list[Json]:
        applied = [at for at, each in enumerate(self.movements) if _payment_of(each) == payment_id]
        return [each for each in self.movements[: max(applied, default=0)] if each["type"] == "funded"]

    def _is_final(self, payment_id: str) -> bool:
        fundings = self._fundings_before(payment_id)
        return bool(fundings) and not any(map(_is_ach, fundings))

    def _reversal_of(self, intent: PaymentReport) -> list[DisputeReport]:
        """Stripe does not say which payment lost the money. We charge the oldest that can have come by
        ACH, since the name may rest on it."""
        currency, reversals = intent.received.currency.lower(), self._of("funding_reversed")
        missing = self._sum(currency, "adjusted_for_overdraft") + max(-self._sum(currency), 0)
        applied: Counter[str] = Counter()
        for each in self._of("applied_to_payment", "unapplied_from_payment"):
            if each["currency"] == currency:
                applied[_payment_of(each)] -= each["net_amount"]
        for payment_id in sorted(applied, key=self._is_final):
            if payment_id == intent.id:
                break
            missing -= applied[payment_id]
        if not reversals or missing <= 0:
            return []
        lost = Money.from_stripe(min(missing, intent.received.stripe_amount), currency)
        return [
            DisputeReport(
                id=f"{intent.id}:reversed",
                payment_id=intent.id,
                amount=lost,
                status="lost",
                reason=TRANSFER_REVERSED,
                due_by=None,
                funds_withdrawn=True,
                fee=None,
                created=_moment(reversals[0]),
            )
        ]

    def _of(self, *types: str) -> list[Json]:
        return [each for each in self.movements if each["type"] in types]

    def _sum(self, currency: str, only_type: str = "") -> int:
        movements = self._of(only_type) if only_type else self.movements
        return sum(each["net_amount"] for each in movements if each["currency"] == currency)


def _payment_of(movement: Json) -> str:
    return id_of((movement.get(movement["type"]) or {}).get("payment_intent"))


def _moment(movement: Json) -> datetime:
    return datetime.fromtimestamp(movement["created"], UTC)


def _is_ach(funding: Json) -> bool:
    transfer = (funding.get("funded") or {}).get("bank_transfer") or {}
    return (transfer.get("us_bank_transfer") or {}).get("network") not in _FINAL_NETWORKS
