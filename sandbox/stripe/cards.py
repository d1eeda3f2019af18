"""Payments made through the API with Stripe's test cards, as the service tests make them.

Stripe takes seconds or minutes over a dispute's verdict or a slow refund. Here the next read shows it.
"""

from collections.abc import Callable
from dataclasses import dataclass

from sandbox.http import Json, Refusal, Response
from sandbox.stripe import Stripe, objects, params
from sandbox.stripe.account import atomic
from sandbox.stripe.api import Api
from sandbox.stripe.errors import StripeRefusal


@dataclass(frozen=True)
class Card:
    declined: bool = False
    challenges: bool = False
    three_d_secure: str | None = "attempt_acknowledged"  # The result, if it is asked for.
    afterwards: Callable[[Stripe, str], object] = lambda stripe, payment_intent: None
    refund_statuses: tuple[str, ...] = ()


CARDS = {
    "pm_card_visa": Card(three_d_secure=None),
    "pm_card_mastercard": Card(),
    "pm_card_visa_chargeDeclined": Card(declined=True),
    "pm_card_threeDSecure2Required": Card(challenges=True),
    "pm_card_createDispute": Card(afterwards=Stripe.dispute),
    "pm_card_createDisputeInquiry": Card(
        afterwards=lambda stripe, id: stripe.dispute(id, status="warning_needs_response")
    ),
    "pm_card_createIssuerFraudRecord": Card(afterwards=Stripe.warn_of_fraud),
    "pm_card_riskLevelElevated": Card(afterwards=Stripe.open_review),
    "pm_card_pendingRefund": Card(refund_statuses=("pending", "succeeded")),
    "pm_card_refundFail": Card(refund_statuses=("succeeded", "failed")),
}
VERDICTS = {
    ("needs_response", "winning_evidence"): "won",
    ("needs_response", "losing_evidence"): "lost",
    ("warning_needs_response", "losing_evidence"): "warning_closed",
}
CREATE_PAYMENT = {
    "amount!": int,
    "currency!": "[A-Za-z]{3}",
    "confirm!": "true",
    "payment_method!": "|".join(CARDS),
    "allowed_payment_method_types!": ["card", 1],
    "payment_method_options": params.CREATE_SESSION["payment_method_options"],
    "return_url": params.URL,
    "description": params.TEXT,
    "metadata": dict,
}
ANSWER_DISPUTE = {"evidence!": {"uncategorized_text!": params.TEXT}, "submit!": "true"}


class StripeWithCards(Stripe):
    @atomic
    def charge_card(self, given: Json) -> Json:
        card = CARDS[given["payment_method"]]
        terms = {"amount_total": given["amount"], "currency": given["currency"].lower()}
        intent = self._add(objects.payment_intent(terms | {"payment_method_types": ["card"]}, given))
        intent["payment_method"] = given["payment_method"]
        if card.challenges:
            intent["status"] = "requires_action"
            return intent
        asked = given.get("payment_method_options", {}).get("card", {}).get("request_three_d_secure")
        result = card.three_d_secure if asked in ("any", "challenge") else None
        intent["latest_charge"] = self._add(objects.charge(intent, "card", result))["id"]
        if card.declined:
            self._fail(intent, "card_declined", "Your card was declined.", decline_code="generic_decline")
            error = intent["last_payment_error"] | {"payment_intent": intent}
            raise Refusal(Response.json({"error": error}, 402))
        self._receive(intent)
        card.afterwards(self, intent["id"])
        return intent


class ApiWithCards(Api):
    def __init__(self, stripe: StripeWithCards) -> None:
        super().__init__(stripe)
        intents = "/v1/payment_intents"
        self.routes += [
            self._route("POST", intents, "payment_intent", CREATE_PAYMENT, stripe.charge_card),
            self._route("POST", intents + "/{id}/cancel", "payment_intent", {}, self._cancel),
            self._route("POST", "/v1/disputes/{id}", "dispute", ANSWER_DISPUTE, self._answer_dispute),
            self._route("POST", "/v1/reviews/{id}/approve", "review", {}, self._approve),
        ]

    def _refund(self, given: Json) -> Json:
        card = CARDS.get(self._stripe.payment_intents.find(given["payment_intent"]).get("payment_method", ""))
        if not card or not card.refund_statuses:
            return super()._refund(given)
        first, last = card.refund_statuses
        created = self._stripe.refund(**given, status=first)
        self._stripe.set_refund_status(created.object_id, last)
        return created.subject

    def _cancel(self, given: Json, id: str) -> Json:
        intent = self._stripe.payment_intents.find(id)
        if not intent["status"].startswith("requires_"):
            raise StripeRefusal(
                f"This PaymentIntent is {intent['status']}.", code="payment_intent_unexpected_state"
            )
        intent["status"] = "canceled"
        return intent

    def _answer_dispute(self, given: Json, id: str) -> Json:
        answer = self._stripe.disputes.find(id)["status"], given["evidence"]["uncategorized_text"]
        if answer not in VERDICTS:
            raise StripeRefusal("The sandbox takes only test evidence, for a dispute that needs a response.")
        return self._stripe.set_dispute_status(id, VERDICTS[answer]).subject

    def _approve(self, given: Json, id: str) -> Json:
        return self._stripe.close_review(self._stripe.reviews.find(id)["payment_intent"]).subject
