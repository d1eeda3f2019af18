"""What Stripe says, reduced to the few fields that we read. An event has its endpoint's API version, so
absent fields are tolerated, and a value that we do not know never counts in the buyer's favour."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Self

from core.money import Money
from payments.models import Attempt
from payments.providers.reports import AttemptReport, DisputeReport, PaymentReport, Receipt, RefundReport
from payments.providers.reports import Metadata as Metadata

Json = Mapping[str, Any]

STRIPE = "stripe"
"""As a payment's provider."""

UNKNOWN_TO_STRIPE = "unknown_to_stripe"
"""The status that we give a session or a payment of which Stripe has no record."""


def id_of(reference: str | Json | None) -> str:
    """A reference is an id, or the whole object if it was expanded."""
    return str(reference["id"] if isinstance(reference, Mapping) else reference or "")


def _expanded(reference: str | Json | None) -> Json:
    return reference if isinstance(reference, Mapping) else {}


def _time(seconds: int | None) -> datetime | None:
    return datetime.fromtimestamp(seconds, UTC) if seconds else None


@dataclass(frozen=True)
class Session:
    id: str
    status: str
    payment_status: str
    amount_total: int
    currency: str
    metadata: Metadata
    payment_id: str
    # Known only when we asked Stripe: the session itself has no word for a failed delayed payment.
    intent_status: str = ""
    url: str = ""
    # Those that Stripe offers, of the payment methods that we allowed.
    methods: tuple[str, ...] = ()

    @classmethod
    def from_stripe(cls, data: Json) -> Self:
        return cls(
            id=data["id"],
            status=data.get("status") or "",
            payment_status=data.get("payment_status") or "",
            amount_total=data.get("amount_total") or 0,
            currency=(data.get("currency") or "").upper(),
            metadata=Metadata.on(data),
            payment_id=id_of(data.get("payment_intent")),
            intent_status=_expanded(data.get("payment_intent")).get("status", ""),
            url=data.get("url") or "",
            methods=tuple(data.get("payment_method_types") or ()),
        )

    @property
    def amount(self) -> Money:
        return Money.from_stripe(self.amount_total, self.currency)

    @property
    def is_paid(self) -> bool:
        return self.payment_status == "paid" and bool(self.payment_id)

    @property
    def states_amount(self) -> bool:
        return type(self.amount_total) is int and self.amount_total > 0 and bool(self.currency)

    @property
    def report(self) -> AttemptReport:
        receipt = None
        if self.is_paid:
            is_exact = self.amount.stripe_amount == self.amount_total
            receipt = Receipt(STRIPE, self.payment_id, self.amount, is_exact)
        said = {"status": self.status, "payment_status": self.payment_status}
        return AttemptReport(self.id, self._attempt_status(), self.metadata, receipt, self.url, said)

    def _attempt_status(self) -> Attempt.Status:
        if self.is_paid:
            return Attempt.Status.PAID
        match self.status, self.payment_status:
            case "open", _:
                return Attempt.Status.OPEN
            case "expired", _:
                return Attempt.Status.EXPIRED
            case "complete", "unpaid" if self.intent_status in ("requires_payment_method", "canceled"):
                return Attempt.Status.FAILED
            case "complete", "unpaid":
                return Attempt.Status.PROCESSING
        return Attempt.Status.UNEXPECTED


class StripeRefund(RefundReport):
    @classmethod
    def from_stripe(cls, data: Json) -> Self:
        return cls(
            id=data["id"],
            payment_id=id_of(data.get("payment_intent")),
            amount=Money.from_stripe(data["amount"], data["currency"]),
            status=data.get("status") or "pending",
            intent_id=(data.get("metadata") or {}).get("domainseal_refund", ""),
            created=_time(data.get("created")),
        )


class StripeDispute(DisputeReport):
    @classmethod
    def from_stripe(cls, data: Json) -> Self:
        movements = data.get("balance_transactions") or []
        fees = sum(movement["fee"] for movement in movements)
        return cls(
            id=data["id"],
            payment_id=id_of(data.get("payment_intent")),
            amount=Money.from_stripe(data["amount"], data["currency"]),
            status=data["status"],
            reason=data.get("reason") or "",
            due_by=_time((data.get("evidence_details") or {}).get("due_by")),
            # Counted, not added up: each is converted at its own day's rate.
            funds_withdrawn=sum((each["amount"] < 0) - (each["amount"] > 0) for each in movements) > 0,
            fee=Money.from_stripe(fees, movements[0]["currency"]) if movements else None,
            created=_time(data.get("created")),
        )


class PaymentIntent(PaymentReport):
    """With its latest charge, that charge's balance transaction and its review expanded."""

    @classmethod
    def from_stripe(cls, data: Json) -> Self:
        charge, review = _expanded(data.get("latest_charge")), _expanded(data.get("review"))
        details = charge.get("payment_method_details") or {}
        balance = _expanded(charge.get("balance_transaction"))
        return cls(
            id=data["id"],
            status=data["status"],
            received=Money.from_stripe(data.get("amount_received") or 0, data["currency"]),
            metadata=Metadata.on(data),
            charge_id=charge.get("id", ""),
            method=details.get("type", ""),
            three_d_secure=((details.get("card") or {}).get("three_d_secure") or {}).get("result") or "",
            fee=Money.from_stripe(balance["fee"], balance["currency"]) if balance else None,
            charged_at=_time(charge.get("created")),
            review_id=review.get("id", ""),
            review_status=("open" if review["open"] else review.get("closed_reason") or "closed")
            if review
            else "",
            refunded_minor=Money.from_stripe(charge.get("amount_refunded") or 0, data["currency"]).minor,
            disputed=bool(charge.get("disputed")),
            customer_id=id_of(data.get("customer")),
        )


@dataclass(frozen=True)
class Account:
    """Each is None if Stripe did not say."""

    charges_enabled: bool | None
    answered_at: datetime | None


@dataclass(frozen=True)
class Endpoint:
    id: str
    url: str
    events: tuple[str, ...]
    is_enabled: bool
    # Empty if it follows the account's default.
    api_version: str
    shop_uuid: str
    # Set if it belongs to a Connect application.
    application: str

    @classmethod
    def from_stripe(cls, data: Json) -> Self:
        return cls(
            id=data["id"],
            url=data["url"],
            events=tuple(data["enabled_events"]),
            is_enabled=data["status"] == "enabled",
            api_version=data.get("api_version") or "",
            shop_uuid=Metadata.on(data).shop,
            application=data.get("application") or "",
        )
