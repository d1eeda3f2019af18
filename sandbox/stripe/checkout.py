"""Checkout Sessions, and what a buyer does with them."""

import heapq
from copy import deepcopy
from typing import Any

from sandbox.http import Json
from sandbox.stripe import objects
from sandbox.stripe.account import atomic
from sandbox.stripe.errors import StripeRefusal
from sandbox.stripe.events import Event
from sandbox.stripe.reversals import Reversals

MAXIMUM_AMOUNT = 99_999_999
MINIMUM_AMOUNTS = {"gbp": 30}
USUAL_MINIMUM = 50
SHORTEST_LIFE = 30 * 60
ONLY_CURRENCY = {"sepa_debit": "eur", "us_bank_account": "usd", "bacs_debit": "gbp"}
# Invented rates, in per cent. What matters is that the total is no longer the price.
SURCHARGES = {"automatic_tax": 20, "managed_payments": 10, "adaptive_pricing": 4}


class Checkout(Reversals):
    @atomic
    def create_session(self, params: Json) -> Json:
        if not self.business_name:
            raise StripeRefusal(
                "Checkout needs a business name. Set one at https://dashboard.stripe.com/account."
            )
        if not self.charges_enabled:
            raise StripeRefusal("This account cannot make charges at present.")
        (item,) = params["line_items"]
        currency = item["price_data"]["currency"].lower()
        subtotal = item["price_data"]["unit_amount"] * item["quantity"]
        if subtotal < (minimum := MINIMUM_AMOUNTS.get(currency, USUAL_MINIMUM)):
            raise StripeRefusal(f"The total must be at least {minimum} minor units.", code="amount_too_small")
        if subtotal > MAXIMUM_AMOUNT:
            raise StripeRefusal(f"The total must be at most {MAXIMUM_AMOUNT}.", code="amount_too_large")
        if "expires_at" in params and not SHORTEST_LIFE <= params["expires_at"] - self.now() <= objects.DAY:
            raise StripeRefusal("`expires_at` must be 30 minutes to 24 hours ahead.", param="expires_at")
        methods = [
            method
            for method in params.get("allowed_payment_method_types", ["card"])
            if method not in self.methods_off and ONLY_CURRENCY.get(method, currency) == currency
        ]
        if not methods:
            raise StripeRefusal("None of the allowed payment methods is available for this session.")

        features = {name: params.get(name) or {"enabled": name in self.defaults} for name in SURCHARGES}
        rate = sum(SURCHARGES[name] for name, feature in features.items() if feature["enabled"])
        session = self._add(objects.session(params, subtotal, subtotal * rate // 100, currency) | features)
        session.update(url=f"{self.url}/checkout/{session['id']}", payment_method_types=methods)
        self.state.session_params[session["id"]] = deepcopy(params)
        heapq.heappush(self.state.expiries, (session["expires_at"], session["id"]))
        return session

    def foreign_session(self, amount: int = 2500, currency: str = "usd", **params: Any) -> str:
        """The id of a new session of another integration on the same account."""
        price = {"currency": currency, "unit_amount": amount, "product_data": {"name": "A T-shirt"}}
        return str(
            self.create_session({"line_items": [{"price_data": price, "quantity": 1}], **params})["id"]
        )

    @atomic
    def copy_session(
        self,
        session_id: str,
        /,
        *,
        amount: int | None = None,
        currency: str | None = None,
        metadata: Json | None = None,
        **fields: Any,
    ) -> str:
        """The id of a new open session like this one, for second, late and part payments."""
        params = deepcopy(self.state.session_params[session_id])
        params.pop("expires_at", None)
        copy = self.create_session(params)
        self._amend(copy, amount, currency, metadata)
        copy.update(fields)
        return str(copy["id"])

    @atomic
    def expire(self, session_id: str) -> Event:
        session = self.sessions.find(session_id)
        if session["status"] != "open":
            raise StripeRefusal(f"Only an open Checkout Session can be expired. This is {session['status']}.")
        return self._expire(session)

    @atomic
    def pay(
        self,
        session_id: str,
        *,
        amount: int | None = None,
        currency: str | None = None,
        three_d_secure: bool | str = True,
        method: str = "card",
        delayed: bool = False,
        review: bool = False,
        metadata: Json | None = None,
        payment_status: str | None = None,
        force: bool = False,
    ) -> Event:
        """Complete the session. `force` pays an expired one; `three_d_secure` may name a result."""
        session = self.sessions.find(session_id)
        if session["status"] not in (("open", "expired") if force else ("open",)):
            raise StripeRefusal(f"This Checkout Session is {session['status']}.")
        self._amend(session, amount, currency, metadata)
        session.update(
            status="complete",
            url=None,
            payment_status=payment_status or ("unpaid" if delayed else "paid"),
            customer_details={"email": session["customer_email"] or "buyer@example.com"},
        )
        if payment_status != "no_payment_required":
            intent = self._start_payment(
                session,
                method="sepa_debit" if delayed and method == "card" else method,
                three_d_secure="authenticated" if three_d_secure is True else three_d_secure or None,
            )
            if session["payment_status"] != "unpaid":
                self._receive(intent)
            if review:
                self.open_review(intent["id"])
        return self._emit("checkout.session.completed", session)

    @atomic
    def decline(self, session_id: str) -> Event:
        """The bank refuses a card. The session stays open, and the next try uses the same PaymentIntent."""
        session = self.sessions.find(session_id)
        if session["status"] != "open":
            raise StripeRefusal(f"This Checkout Session is {session['status']}.")
        intent = self._start_payment(session, method="card", three_d_secure=None)
        self._fail(intent, "card_declined", "Your card was declined.", decline_code="generic_decline")
        return self._emit("payment_intent.payment_failed", intent)

    @atomic
    def finish_delayed(self, session_id: str, succeed: bool = True) -> Event:
        session = self.sessions.find(session_id)
        intent = self.payment_intents.get(session["payment_intent"])
        if not intent or intent["status"] != "processing":
            raise StripeRefusal("This Checkout Session has no payment that is processing.")
        if succeed:
            session["payment_status"] = "paid"
            self._receive(intent)
            return self._emit("checkout.session.async_payment_succeeded", session)
        self._fail(intent, "insufficient_funds", "The bank declined.")
        return self._emit("checkout.session.async_payment_failed", session)

    def _amend(self, session: Json, amount: int | None, currency: str | None, metadata: Json | None) -> None:
        """As at Stripe, new metadata is merged, and an empty value removes its key."""
        if amount is not None:
            session.update(amount_total=amount, amount_subtotal=amount)
        if currency:
            session["currency"] = currency.lower()
        if metadata:
            intent_data = self.state.session_params[session["id"]].setdefault("payment_intent_data", {})
            for holder in (session, intent_data):
                merged = holder.get("metadata", {}) | metadata
                holder["metadata"] = {key: str(value) for key, value in merged.items() if value != ""}

    def _start_payment(self, session: Json, method: str, three_d_secure: str | None) -> Json:
        intent_data = self.state.session_params[session["id"]].get("payment_intent_data", {})
        fresh = objects.payment_intent(session, deepcopy(intent_data))
        if intent := self.payment_intents.get(session["payment_intent"]):
            intent.update(fresh, id=intent["id"], created=intent["created"])
        else:
            intent = self._add(fresh)
            self.sessions.link(session, intent["id"])
        intent["latest_charge"] = self._add(objects.charge(intent, method, three_d_secure))["id"]
        return intent

    def _fail(self, intent: Json, code: str, message: str, **details: str) -> None:
        charge = self.charge_of(intent["id"])
        charge.update(
            status="failed", captured=False, amount_captured=0, failure_code=code, failure_message=message
        )
        error = {"type": "card_error", "code": code, "message": message, "charge": charge["id"], **details}
        intent.update(status="requires_payment_method", last_payment_error=error)

    def _receive(self, intent: Json) -> None:
        amount, charge = intent["amount"], self.charge_of(intent["id"])
        fee = amount * 29 // 1000 + 30
        transaction = self._add(objects.balance_transaction(charge, "charge", "charge", amount, fee))
        charge.update(status="succeeded", paid=True, balance_transaction=transaction["id"])
        intent.update(status="succeeded", amount_received=amount)
