"""PaymentIntents that the shop makes itself, and the charging of a card."""

from sandbox.http import Json, Refusal, Response
from sandbox.stripe import objects
from sandbox.stripe.account import atomic
from sandbox.stripe.customers import NEEDS_AUTHENTICATION, Customers
from sandbox.stripe.errors import StripeRefusal
from sandbox.stripe.events import Event
from sandbox.stripe.reversals import Reversals

MAXIMUM_AMOUNT = 99_999_999
MINIMUM_AMOUNTS = {"gbp": 30}
USUAL_MINIMUM = 50
ONLY_CURRENCY = {"sepa_debit": "eur", "us_bank_account": "usd", "bacs_debit": "gbp"}
DECLINES = {  # These are the error's code too. Any other comes as `card_declined`.
    NEEDS_AUTHENTICATION: "Your card was declined. This transaction requires authentication.",
    "expired_card": "Your card has expired.",
    "processing_error": "An error occurred while processing your card.",
}


class Intents(Reversals, Customers):
    @atomic
    def create_intent(self, params: Json) -> Json:
        amount, currency = params["amount"], params["currency"].lower()
        self._require_chargeable(amount, currency, MAXIMUM_AMOUNT)
        if "customer" in params:
            self._customer(params["customer"])
        for name in params.keys() & {"off_session", "return_url"} if not params.get("confirm") else ():
            raise StripeRefusal(f"`{name}` can only be used with `confirm=true`.", param=name)
        allowed = params.get("allowed_payment_method_types", ["card", "customer_balance"])
        methods = self._eligible(allowed, currency)
        terms = {"amount_total": amount, "currency": currency, "payment_method_types": methods}
        intent = objects.payment_intent(terms | {"customer": params.get("customer")}, params)
        intent["allowed_payment_method_types"] = params.get("allowed_payment_method_types")
        intent["automatic_payment_methods"] = params.get("automatic_payment_methods")
        self._choose_method(intent, params)
        if params.get("confirm"):
            self._require_confirmable(intent, params)
        self._emit("payment_intent.created", self._add(intent))
        return self._confirm(intent, params) if params.get("confirm") else intent

    @atomic
    def confirm_intent(self, params: Json, id: str) -> Json:
        intent = self._unfinished(id)
        draft = dict(intent)
        self._choose_method(draft, params)
        self._require_confirmable(draft, params)
        intent.update(draft)
        return self._confirm(intent, params)

    @atomic
    def cancel_intent(self, id: str, cancellation_reason: str | None = None) -> Event:
        intent = self._unfinished(id)
        intent.update(status="canceled", next_action=None)
        intent.update(canceled_at=objects.now(), cancellation_reason=cancellation_reason)
        return self._emit("payment_intent.canceled", intent)

    @atomic
    def intents_of(self, customer: str) -> list[Json]:
        """Oldest first."""
        return [intent for intent in self.payment_intents.values() if intent.get("customer") == customer]

    @atomic
    def foreign_charge(self, amount: int = 2500, currency: str = "usd") -> str:
        """The id of a PaymentIntent that another integration on the same account has just been paid."""
        card = self._add(objects.payment_method("card"))
        terms = {"amount": amount, "currency": currency, "description": "A T-shirt", "confirm": True}
        how = {"payment_method": card["id"], "allowed_payment_method_types": ["card"]}
        return str(self.create_intent(terms | how)["id"])

    def _require_chargeable(self, amount: int, currency: str, maximum: int) -> None:
        if not self.charges_enabled:
            raise StripeRefusal("This account cannot make charges at present.")
        if amount < (minimum := MINIMUM_AMOUNTS.get(currency, USUAL_MINIMUM)):
            raise StripeRefusal(f"The total must be at least {minimum} minor units.", code="amount_too_small")
        if amount > maximum:
            raise StripeRefusal(f"The total must be at most {maximum}.", code="amount_too_large")

    def _eligible(self, allowed: list[str], currency: str | None) -> list[str]:
        methods = [
            method
            for method in allowed
            if method not in self.methods_off and ONLY_CURRENCY.get(method, currency) == currency
        ]
        if not methods:
            raise StripeRefusal("None of the allowed payment methods is available for this payment.")
        return methods

    def _unfinished(self, id: str) -> Json:
        intent = self.payment_intents.find(id)
        if not intent["status"].startswith("requires_"):
            message = f"This PaymentIntent has a status of {intent['status']}."
            raise StripeRefusal(message, code="payment_intent_unexpected_state")
        if self.sessions.of(id):
            raise StripeRefusal("You cannot perform this action on PaymentIntents created by Checkout.")
        return intent

    def _choose_method(self, intent: Json, params: Json) -> None:
        if "payment_method_data" in params:
            if "payment_method" in params:
                raise StripeRefusal("These parameters exclude each other.", code="parameters_exclusive")
            made = self._add(objects.payment_method(params["payment_method_data"]["type"]))
            intent["payment_method"] = made["id"]
        elif "payment_method" in params:
            method = self._payment_method(params["payment_method"])
            self._require_usable(method, intent["customer"])
            intent["payment_method"] = method["id"]
        intent["payment_method_options"] = params.get(
            "payment_method_options", intent["payment_method_options"]
        )
        intent["status"] = "requires_confirmation" if intent["payment_method"] else "requires_payment_method"

    def _require_confirmable(self, intent: Json, params: Json) -> None:
        if not intent["payment_method"]:
            message = "This PaymentIntent cannot be confirmed, because it has no payment method."
            raise StripeRefusal(message, code="payment_intent_unexpected_state")
        method = self.payment_methods[intent["payment_method"]]
        self._require_usable(method, intent["customer"])
        if method["type"] not in intent["payment_method_types"]:
            message = f"The payment method type {method['type']} is not activated or not allowed."
            raise StripeRefusal(message, code="payment_intent_incompatible_payment_method")
        if _is_off_session(params) and intent["setup_future_usage"]:
            raise StripeRefusal("`setup_future_usage` cannot be used with `off_session=true`.")
        never_redirects = (intent["automatic_payment_methods"] or {}).get("allow_redirects") == "never"
        has_way_back = "return_url" in params or _is_off_session(params)
        if not (intent["allowed_payment_method_types"] or never_redirects or has_way_back):
            raise StripeRefusal("Some of the dashboard's payment methods redirect, so give a `return_url`.")

    def _confirm(self, intent: Json, params: Json) -> Json:
        card = self.payment_methods[intent["payment_method"]]
        trouble = self.state.card_troubles.get(card["id"])
        intent.update(last_payment_error=None, next_action=None)
        if trouble == NEEDS_AUTHENTICATION and not _is_off_session(params):
            intent.update(status="requires_action", next_action={"type": "use_stripe_sdk"})
            self._emit("payment_intent.requires_action", intent)
            return intent
        charge = self._charge(intent, card, None if _is_off_session(params) else self._three_d_secure(intent))
        if trouble:
            self._decline(intent, trouble)
            self._emit("charge.failed", charge)
            self._emit("payment_intent.payment_failed", intent)
            error = intent["last_payment_error"] | {"payment_intent": intent}
            raise Refusal(Response.json({"error": error}, 402))
        self._receive(intent)
        self._announce_success(intent)
        return intent

    def _three_d_secure(self, intent: Json) -> str | None:
        return None

    def _charge(self, intent: Json, method: Json, three_d_secure: str | None = None) -> Json:
        charge = objects.charge(intent, method["type"], three_d_secure) | {"payment_method": method["id"]}
        if card := method.get("card"):
            charge["payment_method_details"]["card"] |= card
        intent.update(latest_charge=charge["id"], payment_method=method["id"])
        return self._add(charge)

    def _decline(self, intent: Json, decline_code: str = "generic_decline") -> None:
        code = decline_code if decline_code in DECLINES else "card_declined"
        self._fail(intent, code, DECLINES.get(code, "Your card was declined."), decline_code=decline_code)

    def _fail(self, intent: Json, code: str, message: str, **details: str) -> None:
        charge = self.charge_of(intent["id"])
        charge.update(
            status="failed", captured=False, amount_captured=0, failure_code=code, failure_message=message
        )
        error: Json = {"type": "card_error", "code": code, "message": message, "charge": charge["id"]}
        if method := self.payment_methods.get(intent.get("payment_method", "")):
            error["payment_method"] = dict(method)
        intent.update(
            status="requires_payment_method", payment_method=None, last_payment_error=error | details
        )

    def _receive(self, intent: Json) -> None:
        amount, charge = intent["amount"], self.charge_of(intent["id"])
        if objects.is_bank_transfer(charge):
            transaction = self._book(charge, "payment", "charge", amount, min(amount // 200, 500))
        else:
            transaction = self._book(charge, "charge", "charge", amount, amount * 29 // 1000 + 30)
        charge.update(status="succeeded", paid=True, balance_transaction=transaction["id"])
        intent.update(status="succeeded", amount_received=amount, next_action=None)
        if (method := self.payment_methods.get(intent.get("payment_method", ""))) and not method["customer"]:
            self.state.used_cards.add(method["id"])
            if intent["customer"] and intent["setup_future_usage"]:
                self._attach(method, intent["customer"])

    def _announce_success(self, intent: Json) -> None:
        self._emit("charge.succeeded", self.charge_of(intent["id"]))
        self._emit("payment_intent.succeeded", intent)


def _is_off_session(params: Json) -> bool:
    return bool(params.get("off_session", "false") != "false")
