"""A Stripe account in test mode. It may be shared, so the tests look only at what they made, and undo it."""

from contextlib import suppress
from uuid import uuid4

import stripe
from django.conf import settings
from django.utils import timezone

from core.money import Money
from payments.stripe import checkout, gateway
from payments.stripe.objects import Metadata
from payments.stripe.webhooks.events import SWEPT_TYPES
from tests.services.waiting import eventually

PRICE = Money(150_000, "EUR")
NAME = "xn--bcher-kva.example"
TITLE = f"bücher.example ({NAME})"


class Account:
    def __init__(self, undo):
        self.undo = undo
        # No shop has this mark, so one that shares the account takes all this for another integration's.
        self.metadata = Metadata(str(uuid4()), "DS-SERVICE-TEST", str(uuid4()), NAME)
        # For what buyers, banks and the dashboard do. All that the shop does goes through the gateway.
        self.sdk = stripe.StripeClient(
            settings.STRIPE_SECRET_KEY,
            base_addresses={"api": settings.STRIPE_API_BASE} if settings.STRIPE_API_BASE else None,
        ).v1

    def session_params(self, price=PRICE):
        page = f"{settings.SITE_URL}/orders/{self.metadata.order}/"
        params = checkout.session_params(self.metadata, TITLE, price, page)
        return params | {"customer_email": "buyer@example.com"}

    def open_session(self, params=None, key=None):
        session = gateway.create_session(params or self.session_params(), key or str(uuid4()))
        self.undo(gateway.expire_session, session.id)
        return session

    def pay(self, card="pm_card_visa"):
        """No API pays a session, so this makes the PaymentIntent that one would, and gives its id."""
        session = self.session_params()
        params = {
            "amount": PRICE.stripe_amount,
            "currency": PRICE.currency.lower(),
            "confirm": True,
            "payment_method": card,
            "allowed_payment_method_types": ["card"],
            "payment_method_options": session["payment_method_options"],
            "return_url": session["success_url"],
            **session["payment_intent_data"],
        }
        try:
            payment_id = self.sdk.payment_intents.create(params).id
        except stripe.CardError as declined:
            payment_id = declined.json_body["error"]["payment_intent"]["id"]
        self.undo(self.unwind, payment_id)
        return payment_id

    def customer(self, **params):
        customer = self.sdk.customers.create({"email": "buyer@example.com", **params}).id
        self.undo(self._delete, customer)
        return customer

    def own_intent(self, params, key=None):
        """A PaymentIntent made as the shop makes its own."""
        try:
            intent = self.sdk.payment_intents.create(params, {"idempotency_key": key or str(uuid4())})
        except stripe.CardError as declined:
            self.undo(self.unwind, declined.error.payment_intent.id)
            raise
        self.undo(self.unwind, intent.id)
        return intent

    def events(self, event_type, since, **fields):
        """Wait for events of any type whose objects have these fields, and give those objects."""

        def look():
            listed = self.sdk.events.list({"type": event_type, "created": {"gte": since}, "limit": 100})
            subjects = [event.to_dict(for_json=True)["data"]["object"] for event in listed.auto_paging_iter()]
            return [each for each in subjects if fields.items() <= each.items()]

        return eventually(look)

    def read(self, payment_id, until=bool, **options):
        """The shop's reading of the payment, once `until` holds for it."""
        return eventually(lambda: gateway.read_payment(payment_id, timezone.now(), **options), until)

    def answer_dispute(self, dispute_id, evidence):
        self.sdk.disputes.update(dispute_id, {"evidence": {"uncategorized_text": evidence}, "submit": True})

    def event(self, event_type, since, **fields):
        """Wait for the event whose object has these fields, in the list that the sweep reads."""

        def look():
            for event in gateway.EVENTS.every({"types": list(SWEPT_TYPES), "created": {"gte": since}}):
                if event["type"] == event_type and fields.items() <= event["data"]["object"].items():
                    return event
            return None

        return eventually(look)

    def payment_event(self, event_type, payment_id, **fields):
        since = self.sdk.payment_intents.retrieve(payment_id).created
        return self.event(event_type, since, payment_intent=payment_id, **fields)

    def _delete(self, customer):
        with suppress(stripe.InvalidRequestError):  # Stripe keeps one whose cash balance is not empty.
            self.sdk.customers.delete(customer)

    def unwind(self, payment_id):
        """Stripe deletes no payment, so leave none that is open or holds money."""
        reading = self.read(payment_id)
        if reading.intent.status == "canceled":
            return
        if reading.intent.status != "succeeded":
            self.sdk.payment_intents.cancel(payment_id)
            return
        for dispute in reading.disputes:
            if dispute.status.endswith("needs_response"):
                self.answer_dispute(dispute.id, "losing_evidence")
        with suppress(stripe.InvalidRequestError):  # Refunded already, or charged back.
            self.sdk.refunds.create({"payment_intent": payment_id})
