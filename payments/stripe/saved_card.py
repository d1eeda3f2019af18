"""Saving a card in Checkout, and charging it while the buyer is away. An attempt is one PaymentIntent.

Starting only makes the intent, and money moves when it is confirmed. So its id is on record before anything
is charged, and Stripe lets one intent succeed once: no idempotency key has to outlast an outage.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any

from django.utils.translation import gettext as _

from core.money import Money
from orders.mail import writing_in
from orders.models import Order
from orders.timeline_kinds import Entry
from payments.models import Attempt, Mandate
from payments.providers.reports import AttemptReport, Metadata
from payments.stripe import gateway, intents
from payments.stripe.objects import Json, id_of
from seller.settings import shop_settings


class SavedCard(intents.IntentChannel):
    name = "saved_card"
    poll_interval = timedelta(minutes=10)
    started_entry, changed_entry = Entry.CHARGE_STARTED, Entry.CHARGE_CHANGED

    def prepare(self, attempt: Attempt, metadata: Metadata) -> Mapping[str, Any]:
        order = attempt.order
        card_id = order.mandates.get(status=Mandate.Status.IN_FORCE).card_id
        description = f"{order.number} {order.domain_name} ({attempt.instalment}/{order.instalment_count})"
        return {
            **self.params_for(attempt.amount, order.customer.id, card_id, metadata),
            "description": description,
        }

    def params_for(self, amount: Money, customer_id: str, card_id: str, metadata: Metadata) -> Json:
        return {
            "amount": amount.stripe_amount,
            "currency": amount.currency.lower(),
            "customer": customer_id,
            "payment_method": card_id,
            "allowed_payment_method_types": ["card"],
            "metadata": intents.marked(metadata, self.name),
        }

    def start(self, attempt: Attempt) -> AttemptReport:
        return intents.create(attempt.params, attempt.pk).report

    def confirm(self, attempt: Attempt) -> AttemptReport:
        """It names no card, and a declined intent loses its own, so a repeat cannot try that card again."""
        try:
            report = intents.Intent.from_stripe(gateway.confirm_intent(str(attempt.session_id))).report
        except gateway.StripeRefused:
            report = self.read(attempt)
        if report.status != Attempt.Status.OPEN:
            return report
        # Stripe would not try the card, or wants the buyer present.
        report = self.cancel(attempt)
        return (
            replace(report, status=Attempt.Status.FAILED)
            if report.status == Attempt.Status.EXPIRED
            else report
        )


def consent_for(order: Order) -> str:
    """What Stripe's page shows above the button that saves the card."""
    with writing_in(order.language):
        return _(
            "You allow %(shop)s to save this card and to charge it for each later instalment of your lease "
            "of %(name)s: at most %(amount)s, on the monthly dates that order %(order)s shows. Instalments "
            "that have fallen behind are charged at least a week apart. On the order's page you can change "
            "the card, pay the rest off or end the lease at any time."
        ) % {
            "shop": shop_settings().name,
            "name": order.domain_name,
            "amount": order.price_of(range(1, 2)),
            "order": order.number,
        }


def consent_in(params: Json) -> str:
    """Of a session's parameters. Empty if it saves no card."""
    return str(params.get("custom_text", {}).get("submit", {}).get("message", ""))


@dataclass(frozen=True)
class Card:
    id: str
    last4: str
    # Empty once the card has been removed.
    customer_id: str


def card_saved_by(session: Json) -> Card | None:
    """Of a session from `gateway.read_session_with_card`."""
    intent = session.get("payment_intent") or session.get("setup_intent") or {}
    method = intent.get("payment_method") if intent.get("status") == "succeeded" else None
    if not method:
        return None
    return Card(method["id"], (method.get("card") or {}).get("last4") or "", id_of(method.get("customer")))
