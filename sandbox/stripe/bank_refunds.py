"""Money that goes back by bank: the refund of a transfer, or the return of what is left in a cash balance.

Either waits in `requires_action` for the buyer's bank details, is then `pending`, and may bounce.
"""

import heapq

from sandbox.http import Json
from sandbox.stripe import objects
from sandbox.stripe.account import atomic
from sandbox.stripe.errors import StripeRefusal
from sandbox.stripe.events import Event
from sandbox.stripe.reversals import UNDONE_REFUNDS
from sandbox.stripe.transfers import Transfers, network_of

REFUNDABLE_FOR = 180 * objects.DAY
WAIT_FOR_DETAILS = 45 * objects.DAY


class BankRefunds(Transfers):
    def reset(self) -> None:
        super().reset()
        self.knows_bank_details = False  # If so, refunds by bank start as `pending`.
        # Stripe's guide says that an expired refund goes to the cash balance. Its reference says of any
        # failed refund that it comes back to the seller, which False gives.
        self.expired_refunds_go_to_cash_balance = True

    @atomic
    def create_refund(self, params: Json, status: str | None = None) -> Json:
        if params.get("origin"):
            return self._return_cash(params)
        if "payment_intent" not in params:
            message = "Missing required param: payment_intent."
            raise StripeRefusal(message, code="parameter_missing", param="payment_intent")
        for name in params.keys() & {"customer", "currency"}:
            raise StripeRefusal(f"`{name}` needs `origin=customer_balance`.", param=name)
        by_bank = objects.is_bank_transfer(self._paid_charge(params["payment_intent"]))
        usual = self._first_status if by_bank else self.next_refund_status
        return self.refund(**params, status=status or usual).subject

    @atomic
    def give_bank_details(self, refund_id: str) -> Event:
        """The buyer answers Stripe's mail. `set_refund_status` then lets the refund succeed."""
        self._refund_in(refund_id, "requires_action")
        return self.set_refund_status(refund_id, "pending")

    @atomic
    def bounce_refund(self, refund_id: str) -> Event:
        """The buyer's bank sends the money back, and Stripe asks for their details again."""
        if not self._refund_in(refund_id, "pending", "succeeded").get("instructions_email"):
            raise StripeRefusal("Only a refund by bank can bounce.")
        return self.set_refund_status(refund_id, "requires_action")

    @atomic
    def expire_refund(self, refund_id: str) -> Event:
        """The clock does this too, after 45 days without bank details."""
        refund = self._refund_in(refund_id, "requires_action")
        if self.expired_refunds_go_to_cash_balance and refund["charge"] and refund.get("instructions_email"):
            refund["failure_reason"] = "unknown"
            customer, currency = refund["customer"], refund["currency"]
            self._move_cash(
                customer, currency, "refunded_from_payment", refund["amount"], {"refund": refund_id}
            )
        return self.set_refund_status(refund_id, "failed")

    @atomic
    def cancel_refund(self, refund_id: str) -> Event:
        self._refund_in(refund_id, "requires_action")
        return self.set_refund_status(refund_id, "canceled")

    @property
    def _first_status(self) -> str:
        return "pending" if self.knows_bank_details else "requires_action"

    def _refund_in(self, refund_id: str, *statuses: str) -> Json:
        refund = self.refunds.find(refund_id)
        if refund["status"] not in statuses:
            raise StripeRefusal(f"This refund is {refund['status']}, and not {' or '.join(statuses)}.")
        return refund

    def _return_cash(self, params: Json) -> Json:
        for name in {"customer", "currency", "amount"} - params.keys():
            raise StripeRefusal(f"Missing required param: {name}.", code="parameter_missing", param=name)
        if "payment_intent" in params:
            raise StripeRefusal("These parameters exclude each other.", code="parameters_exclusive")
        customer, currency, amount = params["customer"], params["currency"].lower(), params["amount"]
        route = self._way_back(customer, params.get("instructions_email"))
        if not 0 < amount <= (cash := self._cash(customer, currency)):
            raise StripeRefusal(f"The amount must be from 1 to the cash balance of {cash}.", param="amount")
        no_charge = {"id": None, "payment_intent": None, "currency": currency}
        metadata, reason = params.get("metadata", {}), params.get("reason")
        refund = self._add(objects.refund(no_charge, amount, self._first_status, metadata, reason) | route)
        self._move_cash(customer, currency, "return_initiated", -amount)
        self._book_refund(refund)
        return self._emit("refund.created", refund).subject

    def _refund_route(self, charge: Json, instructions_email: str | None) -> Json:
        if not objects.is_bank_transfer(charge):
            return super()._refund_route(charge, instructions_email)
        if objects.now() - charge["created"] > REFUNDABLE_FOR:
            raise StripeRefusal("A bank transfer can be refunded for only 180 days.")
        return self._way_back(charge["customer"], instructions_email)

    def _way_back(self, customer: str, instructions_email: str | None) -> Json:
        email = instructions_email or self._customer(customer)["email"]
        if not email:
            message = "The customer has no email address, so give `instructions_email`."
            raise StripeRefusal(message, param="instructions_email")
        if any(network_of(funding) == "swift" for funding in self.fundings_of(customer)):
            raise StripeRefusal("Money that came by international wire cannot be refunded through Stripe.")
        return {"id": objects.new_id("pyr"), "customer": customer, "instructions_email": email}

    def _book_refund(self, refund: Json) -> None:
        if email := refund.get("instructions_email"):
            refund["next_action"] = None
            if refund["status"] == "requires_action":
                deadline = objects.now() + WAIT_FOR_DETAILS
                sent = {"email_sent_at": objects.now(), "email_sent_to": email}
                details = {"email_sent": sent, "expires_at": deadline}
                refund["next_action"] = {"type": "display_details", "display_details": details}
                heapq.heappush(self.state.expiries, (deadline, refund["id"]))
        if refund["charge"]:
            super()._book_refund(refund)
        elif refund["status"] in UNDONE_REFUNDS and "failure_reason" not in refund:
            refund["failure_reason"] = "unknown"
            self._move_cash(refund["customer"], refund["currency"], "return_canceled", refund["amount"])

    def _fall_due(self, id: str, at: int) -> None:
        if not (refund := self.state.ledgers["refund"].get(id)):
            super()._fall_due(id, at)
        elif refund["next_action"] and refund["next_action"]["display_details"]["expires_at"] == at:
            self.expire_refund(id)
