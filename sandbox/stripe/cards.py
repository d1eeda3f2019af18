"""Payments made through the API with Stripe's test cards, as the service tests make them.

Stripe takes seconds or minutes over a dispute's verdict or a slow refund. Here the next read shows it.
"""

from collections.abc import Callable
from dataclasses import dataclass

from sandbox.http import Json
from sandbox.stripe import Stripe, objects, params
from sandbox.stripe.api import Api
from sandbox.stripe.customers import NEEDS_AUTHENTICATION
from sandbox.stripe.errors import StripeRefusal


@dataclass(frozen=True)
class Card:
    trouble: str | None = None  # The decline code.
    three_d_secure: str | None = "attempt_acknowledged"  # The result, if it is asked for.
    afterwards: Callable[[Stripe, str], object] = lambda stripe, payment_intent: None
    refund_statuses: tuple[str, ...] = ()


CARDS = {
    "pm_card_visa": Card(three_d_secure=None),
    "pm_card_mastercard": Card(),
    "pm_card_visa_chargeDeclined": Card(trouble="generic_decline"),
    "pm_card_chargeCustomerFail": Card(trouble="generic_decline"),
    "pm_card_threeDSecure2Required": Card(trouble=NEEDS_AUTHENTICATION),
    "pm_card_authenticationRequired": Card(trouble=NEEDS_AUTHENTICATION),
    "pm_card_bypassPending": Card(),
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
ANSWER_DISPUTE = {"evidence!": {"uncategorized_text!": params.TEXT}, "submit!": "true"}


class StripeWithCards(Stripe):
    def card_behind(self, intent: Json) -> Card:
        token = self.state.test_cards.get(intent.get("payment_method", ""))
        return CARDS[token] if token else Card()

    def _payment_method(self, id: str) -> Json:
        """Each use of a test card's token makes a new card."""
        if id not in CARDS:
            return super()._payment_method(id)
        card = self._add(objects.payment_method("card"))
        self.state.test_cards[card["id"]] = id
        if trouble := CARDS[id].trouble:
            self.decline_card(card["id"], trouble)
        return card

    def _three_d_secure(self, intent: Json) -> str | None:
        asked = intent["payment_method_options"].get("card", {}).get("request_three_d_secure")
        return self.card_behind(intent).three_d_secure if asked in ("any", "challenge") else None

    def _announce_success(self, intent: Json) -> None:
        super()._announce_success(intent)
        self.card_behind(intent).afterwards(self, intent["id"])


class ApiWithCards(Api):
    _stripe: StripeWithCards

    def __init__(self, stripe: StripeWithCards) -> None:
        super().__init__(stripe)
        self.routes += [
            self._route("POST", "/v1/disputes/{id}", "dispute", ANSWER_DISPUTE, self._answer_dispute),
            self._route("POST", "/v1/reviews/{id}/approve", "review", {}, self._approve),
        ]

    def _refund(self, given: Json) -> Json:
        card = self._stripe.card_behind(self._stripe.payment_intents.get(given.get("payment_intent", ""), {}))
        if not card.refund_statuses:
            return super()._refund(given)
        first, last = card.refund_statuses
        refund = self._stripe.create_refund(given, status=first)
        self._stripe.set_refund_status(refund["id"], last)
        return refund

    def _answer_dispute(self, given: Json, id: str) -> Json:
        answer = self._stripe.disputes.find(id)["status"], given["evidence"]["uncategorized_text"]
        if answer not in VERDICTS:
            raise StripeRefusal("The sandbox takes only test evidence, for a dispute that needs a response.")
        return self._stripe.set_dispute_status(id, VERDICTS[answer]).subject

    def _approve(self, given: Json, id: str) -> Json:
        return self._stripe.close_review(self._stripe.reviews.find(id)["payment_intent"]).subject
