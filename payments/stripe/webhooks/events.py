"""Which events matter, and what each is about."""

import re
from dataclasses import dataclass
from typing import Final, Self

from payments.stripe.objects import Json, id_of
from payments.stripe.webhooks.redaction import redacted

# Final, so that mypy checks each name against those that Stripe defines.
SESSION_EVENTS: Final = (
    "checkout.session.completed",
    "checkout.session.async_payment_succeeded",
    "checkout.session.async_payment_failed",
    "checkout.session.expired",
)
HINT_EVENTS: Final = (
    "refund.created",
    "refund.updated",
    "refund.failed",
    "charge.refunded",
    "charge.dispute.created",
    "charge.dispute.updated",
    "charge.dispute.closed",
    "charge.dispute.funds_withdrawn",
    "charge.dispute.funds_reinstated",
    "review.opened",
    "review.closed",
    "radar.early_fraud_warning.created",
    "radar.early_fraud_warning.updated",
)
"""These can go back and forth, so they are only hints to read the payment as it is now."""

INTENT_EVENTS: Final = (
    "payment_intent.succeeded",
    "payment_intent.payment_failed",
    "payment_intent.partially_funded",
    "payment_intent.canceled",
)
"""They count only for the shop's own intents, which have this key in their metadata. Checkout's have not."""
CHANNEL_KEY = "domainseal_channel"
CASH_EVENT: Final = "customer_cash_balance_transaction.created"
PAYOUT_EVENTS: Final = (
    "payout.created",
    "payout.reconciliation_completed",
    "payout.paid",
    "payout.failed",
    "payout.canceled",
)

EVENT_TYPES: Final = (*SESSION_EVENTS, *HINT_EVENTS, *INTENT_EVENTS, CASH_EVENT, *PAYOUT_EVENTS)
SWEPT_TYPES: Final = (*SESSION_EVENTS, *HINT_EVENTS, CASH_EVENT)
"""Stripe's list of events takes 20 types at most. Intents and payouts have lists of their own."""

_IDENTIFIER = re.compile(r"[!-~]{1,255}")


class NotAnEvent(ValueError):
    pass


@dataclass(frozen=True)
class Envelope:
    id: str
    type: str
    livemode: bool
    is_thin: bool
    connected_account: str
    payment_id: str
    api_version: str
    is_used: bool
    redacted_body: str

    @classmethod
    def of(cls, event: Json) -> Self:
        try:
            subject = (event.get("data") or {}).get("object") or {}
            about_intent = event["type"] in INTENT_EVENTS
            envelope = cls(
                id=event["id"],
                type=event["type"],
                livemode=event.get("livemode") is True,
                is_thin=event.get("object") == "v2.core.event" or event["type"].startswith("v1."),
                connected_account=event.get("account") or "",
                payment_id=id_of(subject.get("id" if about_intent else "payment_intent")),
                api_version=event.get("api_version") or "",
                is_used=CHANNEL_KEY in (subject.get("metadata") or {})
                if about_intent
                else event["type"] in EVENT_TYPES,
                redacted_body=redacted(event),
            )
            names = (
                envelope.id,
                envelope.type,
                envelope.payment_id or "none",
                envelope.api_version or "none",
            )
            if all(_IDENTIFIER.fullmatch(name) for name in names):
                return envelope
        except (AttributeError, KeyError, TypeError) as error:
            raise NotAnEvent from error
        raise NotAnEvent
