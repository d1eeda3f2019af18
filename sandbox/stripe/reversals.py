"""What can happen to a payment afterwards: refunds, disputes, fraud warnings and Radar reviews."""

from sandbox.http import Json
from sandbox.stripe import objects
from sandbox.stripe.account import atomic
from sandbox.stripe.balance import Balance
from sandbox.stripe.errors import StripeRefusal
from sandbox.stripe.events import Event

DISPUTE_FEE = 1500
UNDONE_REFUNDS = {"failed", "canceled"}
CLOSED_DISPUTES = {"won", "lost", "warning_closed", "prevented"}
# In these the bank has the money, so nothing can be refunded. An inquiry (warning_*) takes nothing.
CHARGEBACKS = {"needs_response", "under_review", "appeal_needs_response", "appeal_under_review", "lost"}


class Reversals(Balance):
    @atomic
    def refund(
        self,
        payment_intent: str,
        amount: int | None = None,
        status: str = "succeeded",
        *,
        metadata: Json | None = None,
        reason: str | None = None,
        instructions_email: str | None = None,
    ) -> Event:
        """Refund `amount`, or all that is left."""
        charge = self._paid_charge(payment_intent)
        left = charge["amount"] - charge["amount_refunded"]
        amount = left if amount is None else amount
        if any(dispute["status"] in CHARGEBACKS for dispute in self.disputes.of(payment_intent)):
            raise StripeRefusal("This charge has been charged back.", code="charge_disputed")
        if not left:
            raise StripeRefusal("This charge has already been refunded.", code="charge_already_refunded")
        if not 0 < amount <= left:
            raise StripeRefusal(f"The amount must be from 1 to the unrefunded {left}.", param="amount")

        route = self._refund_route(charge, instructions_email)
        refund = self._add(objects.refund(charge, amount, status, metadata or {}, reason) | route)
        self._book_refund(refund)
        created = self._emit("refund.created", refund)
        if status not in UNDONE_REFUNDS:
            self._emit("charge.refunded", charge)
        if charge["refunded"]:
            self._retire_signals(payment_intent, "refunded")
        return created

    @atomic
    def set_refund_status(self, refund_id: str, status: str) -> Event:
        refund = self.refunds.find(refund_id)
        refund["status"] = status
        self._book_refund(refund)
        updated = self._emit("refund.updated", refund)
        return self._emit("refund.failed", refund) if status == "failed" else updated

    @atomic
    def dispute(
        self,
        payment_intent: str,
        amount: int | None = None,
        status: str = "needs_response",
        *,
        reason: str = "fraudulent",
    ) -> Event:
        charge = self._paid_charge(payment_intent)
        if objects.is_bank_transfer(charge):
            raise StripeRefusal("A bank transfer cannot be disputed.")
        charge["disputed"] = True
        dispute = self._add(objects.dispute(charge, amount or charge["amount"], reason))
        created = self._move_dispute(dispute, status, "created")
        self._retire_signals(payment_intent, "disputed")
        return created

    @atomic
    def set_dispute_status(self, dispute_id: str, status: str) -> Event:
        change = "closed" if status in CLOSED_DISPUTES else "updated"
        return self._move_dispute(self.disputes.find(dispute_id), status, change)

    @atomic
    def warn_of_fraud(self, payment_intent: str) -> Event:
        warning = self._add(objects.fraud_warning(self._paid_charge(payment_intent)))
        return self._emit("radar.early_fraud_warning.created", warning)

    @atomic
    def open_review(self, payment_intent: str) -> Event:
        charge = self.charge_of(payment_intent)
        review = self._add(objects.review(charge))
        charge["review"] = self.payment_intents[payment_intent]["review"] = review["id"]
        return self._emit("review.opened", review)

    @atomic
    def close_review(self, payment_intent: str, reason: str = "approved") -> Event:
        review = self.reviews.get(self.payment_intents.find(payment_intent)["review"])
        if not review or not review["open"]:
            raise StripeRefusal("This payment has no open review.")
        review.update(open=False, reason=reason, closed_reason=reason)
        return self._emit("review.closed", review)

    def _paid_charge(self, payment_intent: str) -> Json:
        charge = self.charges.get(self.payment_intents.find(payment_intent)["latest_charge"])
        if not charge or not charge["paid"]:
            raise StripeRefusal("This PaymentIntent does not have a successful charge.")
        return charge

    def _refund_route(self, charge: Json, instructions_email: str | None) -> Json:
        """The fields that say how the money goes back. A card needs none."""
        if instructions_email:
            raise StripeRefusal("This payment method takes no instructions.", param="instructions_email")
        return {}

    def _book_refund(self, refund: Json) -> None:
        amount, charge = refund["amount"], self.charges[refund["charge"]]
        if not refund["balance_transaction"]:
            type = "payment_refund" if objects.is_bank_transfer(charge) else "refund"
            refund["balance_transaction"] = self._book(refund, type, "refund", -amount)["id"]
        if refund["status"] in UNDONE_REFUNDS and "failure_reason" not in refund:
            returned = self._book(refund, "refund_failure", "refund_failure", amount)
            refund.update(failure_reason="unknown", failure_balance_transaction=returned["id"])
        total = sum(each["amount"] for each in self.refunds.of(refund["payment_intent"]) if _has_left(each))
        charge.update(amount_refunded=total, refunded=total >= charge["amount"])

    def _move_dispute(self, dispute: Json, status: str, change: str) -> Event:
        amount, transactions = dispute["amount"], dispute["balance_transactions"]
        withdraw = status in CHARGEBACKS
        funds_move = withdraw != any(last["amount"] < 0 for last in transactions[-1:])
        dispute.update(status=status, is_charge_refundable=not withdraw)
        if funds_move:
            entry = ("dispute", -amount, DISPUTE_FEE) if withdraw else ("dispute_reversal", amount, 0)
            transactions.append(self._book(dispute, "adjustment", *entry))
        event = self._emit(f"charge.dispute.{change}", dispute)
        if funds_move:
            self._emit(f"charge.dispute.funds_{'withdrawn' if withdraw else 'reinstated'}", dispute)
        return event

    def _retire_signals(self, payment_intent: str, reason: str) -> None:
        """A full refund or a dispute leaves nothing for a review or a warning to prevent."""
        if any(review["open"] for review in self.reviews.of(payment_intent)[-1:]):
            self.close_review(payment_intent, reason)
        for warning in self.fraud_warnings.of(payment_intent):
            if warning["actionable"]:
                warning["actionable"] = False
                self._emit("radar.early_fraud_warning.updated", warning)


def _has_left(refund: Json) -> bool:
    """A refund that failed with nothing booked back to the seller has gone to the cash balance."""
    if refund["status"] in UNDONE_REFUNDS:
        return "failure_reason" in refund and not refund.get("failure_balance_transaction")
    return True
