"""The seller's balance: a row for each movement of money, and the payouts that empty it."""

from collections import Counter
from decimal import ROUND_HALF_UP, Decimal

from sandbox.http import Json
from sandbox.stripe import objects
from sandbox.stripe.account import Account, atomic
from sandbox.stripe.errors import StripeRefusal
from sandbox.stripe.events import Event

FEE_CATEGORIES = {"stripe_fee": "fee", "stripe_fx_fee": "fee", "tax_fee": "tax"}
UNDONE_PAYOUTS = {"failed": "payout_failure", "canceled": "payout_cancel"}


class Balance(Account):
    def reset(self) -> None:
        super().reset()
        self.default_currency = "usd"
        self.exchange_rates: dict[str, float] = {}
        self.separate_fees = False  # A fee is then a row of its own, which names no source.

    @property
    def balance(self) -> dict[str, int]:
        totals = Counter[str]()
        for row in self.balance_transactions.values():
            totals[row["currency"]] += row["net"]
        return dict(totals)

    def settle_in(self, currency: str, /, **rates: float) -> None:
        """Convert from now on. Rates are from minor units to minor units: `settle_in("eur", jpy=0.61)`.

        A currency with no rate keeps a balance of its own.
        """
        self.default_currency = currency.lower()
        self.exchange_rates = {name.lower(): rate for name, rate in rates.items()}

    @atomic
    def bill_fee(self, amount: int, currency: str | None = None, type: str = "stripe_fee") -> str:
        """The id of a new row that belongs to no payment. Stripe has no event for it."""
        nothing = {"id": None, "currency": (currency or self.default_currency).lower()}
        row = objects.balance_transaction(nothing, type, FEE_CATEGORIES[type], -amount)
        return str(self._add(row | {"description": "Stripe fees"})["id"])

    @atomic
    def pay_out(
        self,
        /,
        currency: str | None = None,
        *,
        amount: int | None = None,
        status: str = "paid",
        reconciled: bool = True,
        **fields: object,
    ) -> Event:
        """An automatic payout of the whole balance or, with `amount`, a manual one. Gives its last event."""
        currency = (currency or self.default_currency).lower()
        available, automatic = self.balance.get(currency, 0), amount is None
        amount = available if amount is None else amount
        if not 0 < amount <= available:
            raise StripeRefusal("The balance is too low for this payout.", code="balance_insufficient")
        payout = self._add(objects.payout(amount, currency, automatic=automatic) | fields)
        own_row = self._add(objects.balance_transaction(payout, "payout", "payout", -amount))
        payout["balance_transaction"] = own_row["id"]
        for id, row in self.balance_transactions.items():
            if automatic and row["currency"] == currency:
                self.state.paid_out_in.setdefault(id, payout["id"])
        event = self._emit("payout.created", payout)
        if automatic and reconciled:
            event = self.reconcile_payout(payout["id"])
        return event if status == "pending" else self.set_payout_status(payout["id"], status)

    @atomic
    def reconcile_payout(self, payout_id: str) -> Event:
        payout = self.payouts.find(payout_id)
        if payout["reconciliation_status"] != "in_progress":
            raise StripeRefusal("This payout is not being reconciled.")
        payout["reconciliation_status"] = "completed"
        return self._emit("payout.reconciliation_completed", payout)

    @atomic
    def set_payout_status(self, payout_id: str, status: str) -> Event:
        """Even a paid one can fail. Its money comes back in a row that the next payout takes."""
        payout = self.payouts.find(payout_id)
        if payout["status"] in UNDONE_PAYOUTS:
            raise StripeRefusal(f"This payout is {payout['status']}.")
        payout["status"] = status
        if type := UNDONE_PAYOUTS.get(status):
            row = objects.balance_transaction(payout, type, "payout_reversal", payout["amount"])
            payout["failure_balance_transaction"] = self._add(row)["id"]
        if status == "failed":
            payout.update(failure_code="account_closed", failure_message="The bank account has been closed.")
        updated = self._emit("payout.updated", payout)
        return updated if status in ("pending", "in_transit") else self._emit(f"payout.{status}", payout)

    def _book(self, source: Json, type: str, category: str, amount: int, fee: int = 0) -> Json:
        """A movement in the source's currency, converted at today's rate."""
        currency = source["currency"]
        rate = None if currency == self.default_currency else self.exchange_rates.get(currency)
        if rate:
            currency, amount, fee = self.default_currency, _convert(amount, rate), _convert(fee, rate)
        settled = {"id": source["id"], "currency": currency}
        row = objects.balance_transaction(settled, type, category, amount, 0 if self.separate_fees else fee)
        row = self._add(row | {"exchange_rate": rate, "description": source.get("description")})
        if fee and self.separate_fees:
            self.bill_fee(fee, currency)
        return row


def _convert(amount: int, rate: float) -> int:
    return int((amount * Decimal(str(rate))).to_integral_value(ROUND_HALF_UP))
