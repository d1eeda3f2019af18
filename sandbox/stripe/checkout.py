"""Checkout Sessions, and what a buyer does with them."""

import heapq
from copy import deepcopy
from typing import Any

from sandbox.http import Json
from sandbox.stripe import objects
from sandbox.stripe.account import atomic
from sandbox.stripe.errors import StripeRefusal
from sandbox.stripe.events import Event
from sandbox.stripe.intents import MAXIMUM_AMOUNT, Intents

SHORTEST_LIFE = 30 * 60
NOT_IN_MODE = {
    "payment": {"setup_intent_data"},
    "setup": {"line_items", "payment_intent_data", "submit_type"},
}
# Invented rates, in per cent. What matters is that the total is no longer the price.
SURCHARGES = {"automatic_tax": 20, "managed_payments": 10, "adaptive_pricing": 4}


class Checkout(Intents):
    def reset(self) -> None:
        super().reset()
        self.terms_url = ""  # The dashboard's, without which Checkout cannot ask for consent to the terms.
        # Stripe always sends `charge.succeeded` and `payment_intent.succeeded` beside a session's events.
        self.announces_checkout_intents = False

    @atomic
    def create_session(self, params: Json) -> Json:
        self._check_session(params)
        session = (
            self._setup_session(params) if params.get("mode") == "setup" else self._payment_session(params)
        )
        session["url"] = f"{self.url}/checkout/{session['id']}"
        self.state.session_params[session["id"]] = deepcopy(params)
        heapq.heappush(self.state.expiries, (session["expires_at"], session["id"]))
        return self._add(session)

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
        last4: str = "4242",
    ) -> Event:
        """Complete the session. `force` pays an expired one; `three_d_secure` may name a result.

        A session in `setup` mode saves the card and charges nothing.
        """
        session = self.sessions.find(session_id)
        if session["status"] not in (("open", "expired") if force else ("open",)):
            raise StripeRefusal(f"This Checkout Session is {session['status']}.")
        self._amend(session, amount, currency, metadata)
        self._complete(session)
        if session["mode"] == "setup":
            return self._save_card(session, last4)
        session["payment_status"] = payment_status or ("unpaid" if delayed else "paid")
        if payment_status != "no_payment_required":
            intent = self._start_payment(
                session,
                method="sepa_debit" if delayed and method == "card" else method,
                three_d_secure="authenticated" if three_d_secure is True else three_d_secure or None,
                last4=last4,
            )
            if session["payment_status"] != "unpaid":
                self._collect(intent)
            if review:
                self.open_review(intent["id"])
        return self._emit("checkout.session.completed", session)

    @atomic
    def decline(self, session_id: str) -> Event:
        """The bank refuses a card. The session stays open, and the next try uses the same PaymentIntent."""
        session = self.sessions.find(session_id)
        if session["status"] != "open":
            raise StripeRefusal(f"This Checkout Session is {session['status']}.")
        if session["mode"] == "setup":
            setup = self.setup_intents[session["setup_intent"]]
            error = {"type": "card_error", "code": "card_declined", "message": "Your card was declined."}
            setup["last_setup_error"] = error
            return self._emit("setup_intent.setup_failed", setup)
        intent = self._start_payment(session, method="card", three_d_secure=None)
        self._decline(intent)
        return self._emit("payment_intent.payment_failed", intent)

    @atomic
    def finish_delayed(self, session_id: str, succeed: bool = True) -> Event:
        session = self.sessions.find(session_id)
        intent = self.payment_intents.get(session["payment_intent"])
        if not intent or intent["status"] != "processing":
            raise StripeRefusal("This Checkout Session has no payment that is processing.")
        if succeed:
            session["payment_status"] = "paid"
            self._collect(intent)
            return self._emit("checkout.session.async_payment_succeeded", session)
        self._fail(intent, "insufficient_funds", "The bank declined.")
        return self._emit("checkout.session.async_payment_failed", session)

    def _check_session(self, params: Json) -> None:
        if not self.business_name:
            raise StripeRefusal(
                "Checkout needs a business name. Set one at https://dashboard.stripe.com/account."
            )
        if "expires_at" in params and not SHORTEST_LIFE <= params["expires_at"] - self.now() <= objects.DAY:
            raise StripeRefusal("`expires_at` must be 30 minutes to 24 hours ahead.", param="expires_at")
        for name in params.keys() & NOT_IN_MODE[mode := params.get("mode", "payment")]:
            raise StripeRefusal(f"You cannot pass `{name}` in `{mode}` mode.", param=name)
        if "customer" in params:
            self._customer(params["customer"])
            for name in params.keys() & {"customer_email", "customer_creation"}:
                raise StripeRefusal(f"You may only specify one of customer and {name}.", param="customer")
        if _asks_for_terms(params) and not self.terms_url:
            message = "Consent to the terms of service needs their URL, which is set in the dashboard."
            raise StripeRefusal(message, param="consent_collection[terms_of_service]")
        if "terms_of_service_acceptance" in params.get("custom_text", {}) and not _asks_for_terms(params):
            message = "This text needs `consent_collection[terms_of_service]=required`."
            raise StripeRefusal(message, param="custom_text[terms_of_service_acceptance]")

    def _payment_session(self, params: Json) -> Json:
        if "line_items" not in params:
            raise StripeRefusal("`line_items` is required.", code="parameter_missing", param="line_items")
        (item,) = params["line_items"]
        currency = item["price_data"]["currency"].lower()
        subtotal = item["price_data"]["unit_amount"] * item["quantity"]
        self._require_chargeable(subtotal, currency, MAXIMUM_AMOUNT)
        methods = self._eligible(params.get("allowed_payment_method_types", ["card"]), currency)
        features = {name: params.get(name) or {"enabled": name in self.defaults} for name in SURCHARGES}
        rate = sum(SURCHARGES[name] for name, feature in features.items() if feature["enabled"])
        session = objects.session(params, subtotal, subtotal * rate // 100, currency)
        return session | features | {"payment_method_types": methods}

    def _setup_session(self, params: Json) -> Json:
        if not params.keys() & {"currency", "allowed_payment_method_types"}:
            raise StripeRefusal(
                "Missing required param: currency.", code="parameter_missing", param="currency"
            )
        currency = params.get("currency", "").lower()
        session = objects.session(params, 0, 0, currency) | {"automatic_tax": {"enabled": False}}
        session.update(
            dict.fromkeys(["amount_subtotal", "amount_total", "total_details"]),
            mode="setup",
            currency=currency or None,
            payment_status="no_payment_required",
            payment_method_types=self._eligible(
                params.get("allowed_payment_method_types", ["card"]), currency
            ),
        )
        setup = self._add(objects.setup_intent(session, deepcopy(params.get("setup_intent_data", {}))))
        self._emit("setup_intent.created", setup)
        return session | {"setup_intent": setup["id"]}

    def _complete(self, session: Json) -> None:
        known = self.customers.get(session.get("customer", ""), {})
        email = known.get("email") or session["customer_email"] or "buyer@example.com"
        session.update(status="complete", url=None, customer_details={"email": email})
        if session.get("customer_creation") == "always":
            session["customer"] = self.create_customer({"email": email})["id"]
        if _asks_for_terms(session):
            session["consent"] = {"terms_of_service": "accepted"}

    def _save_card(self, session: Json, last4: str) -> Event:
        card, setup = (
            self._add(objects.payment_method("card", last4)),
            self.setup_intents[session["setup_intent"]],
        )
        setup.update(status="succeeded", payment_method=card["id"], customer=session["customer"])
        setup["last_setup_error"] = None
        if session["customer"]:
            self._attach(card, session["customer"])
        self._emit("setup_intent.succeeded", setup)
        return self._emit("checkout.session.completed", session)

    def _collect(self, intent: Json) -> None:
        self._receive(intent)
        if self.announces_checkout_intents:
            self._announce_success(intent)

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

    def _start_payment(
        self, session: Json, method: str, three_d_secure: str | None, last4: str = "4242"
    ) -> Json:
        intent_data = self.state.session_params[session["id"]].get("payment_intent_data", {})
        fresh = objects.payment_intent(session, deepcopy(intent_data))
        if intent := self.payment_intents.get(session["payment_intent"]):
            intent.update(fresh, id=intent["id"], created=intent["created"])
        else:
            intent = self._add(fresh)
            self.sessions.link(session, intent["id"])
        self._charge(intent, self._add(objects.payment_method(method, last4)), three_d_secure)
        return intent


def _asks_for_terms(session: Json) -> bool:
    return (session.get("consent_collection") or {}).get("terms_of_service") == "required"
