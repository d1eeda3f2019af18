"""Collecting by bank transfer to Stripe. An attempt is one PaymentIntent of our own, since a transfer that
was started through Checkout cannot be cancelled."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from core.money import Money
from payments.models import Attempt
from payments.providers.reports import AttemptReport, Metadata
from payments.stripe import intents
from payments.stripe.cash_balance import CUSTOMER_BALANCE
from payments.stripe.customers import customer_for
from payments.stripe.intents import Intent

_TRANSFERS = {
    # An IBAN of any of Stripe's four countries takes euros from all of SEPA.
    "EUR": {"type": "eu_bank_transfer", "eu_bank_transfer": {"country": "DE"}},
    "USD": {"type": "us_bank_transfer"},
    "GBP": {"type": "gb_bank_transfer"},
    "JPY": {"type": "jp_bank_transfer"},
    "MXN": {"type": "mx_bank_transfer"},
}


class BankTransfer(intents.IntentChannel):
    name = "bank_transfer"
    poll_interval = timedelta(hours=4)

    def prepare(self, attempt: Attempt, metadata: Metadata) -> Mapping[str, Any]:
        return transfer_params(attempt.amount, metadata)

    def start(self, attempt: Attempt) -> AttemptReport:
        customer = customer_for(attempt)
        if attempt.order.attempts.filter(status=Attempt.Status.ABANDONED).exists():
            current_intents(customer)
        return intents.create(attempt.params | {"customer": customer}, attempt.pk).report


def transfer_params(amount: Money, metadata: Metadata) -> dict[str, Any]:
    """For an intent that takes what the Customer's cash balance holds, and waits for the rest."""
    options = {"funding_type": "bank_transfer", "bank_transfer": _TRANSFERS[amount.currency]}
    return {
        "amount": amount.stripe_amount,
        "currency": amount.currency.lower(),
        "description": f"{metadata.order} {metadata.domain}",
        "metadata": intents.marked(metadata, BankTransfer.name),
        "confirm": True,
        "allowed_payment_method_types": [CUSTOMER_BALANCE],
        "payment_method_data": {"type": CUSTOMER_BALANCE},
        "payment_method_options": {CUSTOMER_BALANCE: options},
    }


def current_intents(customer_id: str) -> list[Intent]:
    """Oldest first. One that waits for no live attempt is cancelled, or it would swallow arriving money."""
    listed = intents.of_customer(customer_id)
    live = set(Attempt.objects.live().filter(order__customer=customer_id).values_list("pk", flat=True))
    return [
        intents.cancel(each.id)
        if each.channel and each.instructions and each.metadata.attempt not in live
        else each
        for each in listed
    ]
