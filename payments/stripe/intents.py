"""PaymentIntents that the shop makes itself, without Checkout."""

from dataclasses import dataclass
from typing import Self

from core.money import Money
from payments.models import Attempt
from payments.providers.base import Channel
from payments.providers.reports import AttemptReport, Metadata, Receipt
from payments.stripe import gateway
from payments.stripe.objects import STRIPE, UNKNOWN_TO_STRIPE, Json, id_of
from payments.stripe.webhooks.events import CHANNEL_KEY

Status = Attempt.Status

_STATUSES = {
    "succeeded": Status.PAID,
    "processing": Status.PROCESSING,
    "requires_confirmation": Status.OPEN,
    "requires_action": Status.OPEN,
    "requires_payment_method": Status.FAILED,
    "canceled": Status.EXPIRED,
}


def marked(metadata: Metadata, channel: str) -> dict[str, str]:
    """The metadata of an intent of our own. Stripe's events about any other intent are ignored."""
    return {**metadata.as_metadata(), CHANNEL_KEY: channel}


@dataclass(frozen=True)
class Intent:
    id: str
    status: str
    metadata: Metadata
    # Empty unless the shop made it itself.
    channel: str
    # Given exactly if it is paid.
    receipt: Receipt | None
    customer_id: str
    # As `Attempt.instructions`. Empty unless it waits for a transfer.
    instructions: Json

    @classmethod
    def from_stripe(cls, data: Json) -> Self:
        receipt = None
        if data["status"] == "succeeded":
            # A payment's amount is recorded for good, so it is never guessed.
            if type(data["amount_received"]) is not int:
                raise TypeError("Stripe states no amount.")
            received = Money.from_stripe(data["amount_received"], data["currency"])
            receipt = Receipt(STRIPE, data["id"], received)
        return cls(
            id=data["id"],
            status=data["status"],
            metadata=Metadata.on(data),
            channel=(data.get("metadata") or {}).get(CHANNEL_KEY, ""),
            receipt=receipt,
            customer_id=id_of(data.get("customer")),
            instructions=_instructions(data),
        )

    @property
    def report(self) -> AttemptReport:
        return AttemptReport(
            self.id if self.channel or self.status == UNKNOWN_TO_STRIPE else "",
            _STATUSES.get(self.status, Status.UNEXPECTED),
            self.metadata,
            self.receipt,
            evidence={"status": self.status},
            instructions=self.instructions,
        )


def _instructions(intent: Json) -> Json:
    asked = (intent.get("next_action") or {}).get("display_bank_transfer_instructions")
    if not asked:
        return {}
    remaining = Money.from_stripe(asked.get("amount_remaining") or intent["amount"], intent["currency"])
    accounts = [
        {
            "type": each["type"],
            "fields": {name: _text(value) for name, value in each[each["type"]].items() if value},
        }
        for each in asked.get("financial_addresses") or []
    ]
    return {
        "remaining_minor": remaining.minor,
        "reference": asked.get("reference") or "",
        "accounts": accounts,
    }


def _text(value: str | Json) -> str:
    if isinstance(value, str):
        return value
    parts = ("line1", "line2", "postal_code", "city", "state", "country")
    return ", ".join(value[part] for part in parts if value.get(part))


def create(params: Json, idempotency_key: str) -> Intent:
    """A declined card raises `StripeRefused`, and leaves its intent among those of the Customer."""
    return Intent.from_stripe(gateway.create_intent(params, idempotency_key))


def read(payment_id: str) -> Intent:
    found = gateway.read_bare_intent(payment_id)
    return Intent.from_stripe(found or {"id": payment_id, "status": UNKNOWN_TO_STRIPE})


def cancel(payment_id: str) -> Intent:
    """Give the intent once it can no longer be paid: cancelled, or paid if the money was quicker."""
    try:
        return Intent.from_stripe(gateway.cancel_intent(payment_id))
    except gateway.StripeRefused:
        return read(payment_id)


def of_customer(customer_id: str) -> list[Intent]:
    """Oldest first. Unlike Stripe's search, the list does not lag."""
    return [*map(Intent.from_stripe, gateway.PAYMENT_INTENTS.every({"customer": customer_id}))][::-1]


class IntentChannel(Channel):
    """Its attempt is one PaymentIntent of our own."""

    def read(self, attempt: Attempt) -> AttemptReport:
        return read(str(attempt.session_id)).report

    def cancel(self, attempt: Attempt) -> AttemptReport:
        return cancel(str(attempt.session_id)).report
