"""An order's state follows from its recorded facts, so the order in which they were learnt cannot matter."""

from dataclasses import dataclass

from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _


class State(TextChoices):
    AWAITING_PAYMENT = "awaiting_payment", _("Awaiting payment")
    LEASING = "leasing", _("Leasing")
    PAYMENT_CONFIRMED = "payment_confirmed", _("Payment confirmed")
    AWAITING_FULFILLMENT = "awaiting_fulfillment", _("Awaiting transfer")
    FULFILLED = "fulfilled", _("Fulfilled")
    NEEDS_REVIEW = "needs_review", _("Needs review")
    CANCELLED = "cancelled", _("Cancelled")
    EXPIRED = "expired", _("Expired")
    REFUNDED = "refunded", _("Refunded")


CLOSED = (State.CANCELLED, State.EXPIRED, State.REFUNDED)


class PaymentStatus(TextChoices):
    UNPAID = "unpaid", _("Not paid")
    PROCESSING = "processing", _("Payment processing")
    UNDER_REVIEW = "under_review", _("Payment under review")
    PARTLY_PAID = "partly_paid", _("Partly paid")
    CONFIRMED = "confirmed", _("Payment confirmed")
    REFUNDED = "refunded", _("Payment refunded")
    DISPUTED = "disputed", _("Payment disputed")
    CHARGED_BACK = "charged_back", _("Payment returned by the bank")
    KEPT = "kept", _("Payment settled with the seller")


class TransferStatus(TextChoices):
    NOT_STARTED = "not_started", _("Transfer not started")
    IN_PROGRESS = "in_progress", _("Transfer in progress")
    COMPLETE = "complete", _("Transfer complete")
    WITHDRAWN = "withdrawn", _("Transfer withdrawn")


@dataclass(frozen=True)
class Facts:
    transferred: bool
    blocked: bool
    money_returned: bool
    closed_as: str
    cleared: bool
    # One instalment at least, and every one.
    partly_paid: bool
    paid: bool


def state_of(facts: Facts) -> State:
    if facts.transferred:
        return State.FULFILLED
    if facts.blocked:
        return State.NEEDS_REVIEW
    if facts.money_returned:
        return State.REFUNDED
    if facts.closed_as:
        return State(facts.closed_as)
    if not facts.paid:
        return State.LEASING if facts.partly_paid else State.AWAITING_PAYMENT
    return State.AWAITING_FULFILLMENT if facts.cleared else State.PAYMENT_CONFIRMED
