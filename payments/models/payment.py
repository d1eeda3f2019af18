from uuid import uuid4

import pgtrigger
from django.conf import settings
from django.contrib.postgres.constraints import ExclusionConstraint
from django.contrib.postgres.fields import BigIntegerRangeField
from django.db import models
from django.db.models import Func, Q, Value
from django.db.models.functions import Coalesce, Now
from django.utils import timezone

from core.money import Money
from orders.evidence_kinds import Problem
from orders.messages import Message
from orders.models import Order
from payments.models.attempt import Attempt
from payments.models.covering import COVERS_SOMETHING, ForInstalments

PAID_AT = Coalesce("charged_at", "recorded_at")

CHARGED_BACK = Q(status="lost") | Q(status="prevented", funds_withdrawn=True)
"""Disputes that took the money for good. Any other status, known or not, leaves the question open or won."""


def _span(first: str, last: str) -> Func:
    return Func(first, last, Value("[]"), function="int8range", output_field=BigIntegerRangeField())


class Payment(ForInstalments):
    """Money that a provider took for this shop. Only the one that an instalment accepts is a purchase."""

    class Source(models.TextChoices):
        WEBHOOK = "webhook"
        RETURN = "return"
        SWEEP = "sweep"
        STAFF = "staff"

    # The provider's reference. No two providers' look alike, so cases and searches name only this.
    payment_id = models.TextField(db_collation="C")
    provider = models.TextField(default="stripe")
    account = models.TextField()
    operation = models.TextField(default="charge")

    order = models.ForeignKey(Order, models.PROTECT, null=True, related_name="payments")
    attempt = models.ForeignKey(Attempt, models.PROTECT, null=True, related_name="payments", db_index=False)
    session_id = models.TextField()
    domain_name = models.TextField()
    amount_minor = models.BigIntegerField()
    currency = models.CharField(max_length=3)
    recorded_at = models.DateTimeField(default=timezone.now, db_index=True)
    source = models.TextField(choices=Source.choices)
    # Why it was not accepted by itself: a case's reason, or empty.
    objection = models.TextField(default="")
    accepted = models.BooleanField(default=False)
    kept = models.BooleanField(default=False)
    # Staff have settled what was paid above the price in another way than by a refund.
    excess_kept = models.BooleanField(default=False, db_default=False)

    # The provider's latest word, in Stripe's vocabulary. Empty until the first refresh.
    read_at = models.DateTimeField(null=True)
    fetch_began_at = models.DateTimeField(null=True)
    stripe_status = models.TextField(default="")
    # The charge shows a refund or a dispute that Stripe's lists leave out.
    has_unlisted_reversal = models.BooleanField(default=False, db_default=False)
    received_minor = models.BigIntegerField(default=0)
    received_currency = models.CharField(max_length=3, default="")
    metadata_order = models.TextField(default="")
    charge_id = models.TextField(default="")
    charged_at = models.DateTimeField(null=True)
    # Until then the payer's bank can take it back without a dispute, so the gate waits.
    reversible_until = models.DateTimeField(null=True)
    method = models.TextField(default="")
    three_d_secure = models.TextField(default="")
    # In the account's own currency, which need not be the payment's.
    fee_minor = models.BigIntegerField(null=True)
    fee_currency = models.CharField(max_length=3, default="")
    fraud_warnings = models.JSONField(default=list)
    review_id = models.TextField(default="")
    review_status = models.TextField(default="")

    class Meta:
        default_permissions = ("view",)
        constraints = (
            models.UniqueConstraint(
                fields=["payment_id", "provider", "account", "operation"], name="one_row_per_payment"
            ),
            models.UniqueConstraint(
                fields=["order", "instalment"], condition=Q(accepted=True), name="one_purchase_per_instalment"
            ),
            # The same for a payoff. An ordinary sale needs only the cheaper index above.
            ExclusionConstraint(
                expressions=[(_span("order", "order"), "&&"), (_span("instalment", "last_instalment"), "&&")],
                condition=Q(accepted=True, last_instalment__gt=1),
                name="purchases_do_not_overlap",
            ),
            models.CheckConstraint(condition=COVERS_SOMETHING, name="payment_has_instalment"),
            models.CheckConstraint(
                condition=Q(accepted=False) | Q(order__isnull=False, kept=False), name="purchase_has_order"
            ),
        )
        indexes = (
            models.Index(fields=["session_id"], name="payment_by_session"),
            models.Index(fields=["charge_id"], condition=~Q(charge_id=""), name="payment_by_charge"),
            models.Index(fields=["review_id"], condition=~Q(review_id=""), name="payment_by_review"),
            models.Index(
                PAID_AT,
                include=["charged_at", "recorded_at", "currency", "amount_minor", "accepted"],
                name="payments_by_time",
            ),
        )
        triggers = (
            pgtrigger.ReadOnly(
                name="payment_is_final",
                fields=[
                    "payment_id",
                    "provider",
                    "account",
                    "operation",
                    "order",
                    "instalment",
                    "last_instalment",
                    "amount_minor",
                    "currency",
                ],
            ),
            pgtrigger.Protect(name="payments_are_kept", operation=pgtrigger.Delete),
        )

    def __str__(self) -> str:
        return self.payment_id

    @property
    def amount(self) -> Money:
        return Money(self.amount_minor, self.currency)

    @property
    def price(self) -> Money | None:
        """What the seal asks for its instalments."""
        return self.order.price_of(self.covers) if self.order else None

    @property
    def received(self) -> Money:
        return Money(self.received_minor, self.received_currency or self.currency)

    @property
    def reported_status(self) -> str | Message:
        """Stripe's status, with whatever casts doubt on it."""
        status = self.stripe_status
        return Problem.UNLISTED_REVERSAL(status=status) if self.has_unlisted_reversal else status

    @property
    def refunded_minor(self) -> int:
        return sum(refund.amount_minor for refund in self.refunds.all() if refund.status == "succeeded")


class RefundIntent(models.Model):
    """Staff's decision to refund, committed before it is sent. Its id is the idempotency key."""

    class Status(models.TextChoices):
        WAITING = "waiting"
        UNKNOWN = "unknown"
        MADE = "made"
        NOT_MADE = "not_made"
        # Not sent and not owed, because the sale that it was to undo has completed.
        OVERTAKEN = "overtaken"

    id = models.UUIDField(primary_key=True, default=uuid4)
    payment = models.ForeignKey(Payment, models.PROTECT, related_name="refund_intents")
    amount_minor = models.BigIntegerField()
    requested_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    requested_at = models.DateTimeField(default=timezone.now)
    note = models.TextField()
    status = models.TextField(choices=Status.choices, default=Status.WAITING)
    sent_at = models.DateTimeField(null=True)
    stripe_failed_at = models.DateTimeField(null=True)
    # Why it was not made, as a message.
    problem = models.JSONField(default=dict)
    failed_at = models.DateTimeField(null=True)

    class Meta:
        default_permissions = ()
        constraints = (models.CheckConstraint(condition=Q(amount_minor__gt=0), name="refund_is_positive"),)
        triggers = (
            pgtrigger.ReadOnly(
                name="intent_is_final", fields=["id", "payment", "amount_minor", "requested_by"]
            ),
            pgtrigger.Protect(name="intents_are_kept", operation=pgtrigger.Delete),
        )

    def __str__(self) -> str:
        return str(self.id)

    @property
    def amount(self) -> Money:
        return Money(self.amount_minor, self.payment.currency)

    @property
    def is_unsettled(self) -> bool:
        return self.status in (self.Status.WAITING, self.Status.UNKNOWN)


class Reversal(models.Model):
    """Money going back, as the provider last showed it, under the provider's id."""

    id = models.TextField(primary_key=True)
    amount_minor = models.BigIntegerField()
    currency = models.CharField(max_length=3)
    status = models.TextField()
    created_at = models.DateTimeField(db_index=True)

    class Meta:
        abstract = True
        default_permissions = ()

    def __str__(self) -> str:
        return self.id

    @property
    def amount(self) -> Money:
        return Money(self.amount_minor, self.currency)


class Refund(Reversal):
    payment = models.ForeignKey(Payment, models.PROTECT, related_name="refunds")
    # None for a refund made in Stripe's dashboard.
    intent = models.ForeignKey(RefundIntent, models.PROTECT, null=True, related_name="refunds")
    # On our own clock. Only a refund that was requested after another had failed can take its place.
    requested_at = models.DateTimeField(default=timezone.now, db_default=Now())
    failed_at = models.DateTimeField(null=True)
    # It has left the payment, but only for the buyer's cash balance at Stripe.
    to_cash_balance = models.BooleanField(default=False, db_default=False)

    @property
    def has_failed(self) -> bool:
        return self.status in ("failed", "canceled")

    @property
    def needs_bank_details(self) -> bool:
        return self.status == "requires_action"

    @property
    def is_pending(self) -> bool:
        return self.status != "succeeded" and not self.has_failed


class Dispute(Reversal):
    payment = models.ForeignKey(Payment, models.PROTECT, related_name="disputes")
    reason = models.TextField()
    due_by = models.DateTimeField(null=True)
    funds_withdrawn = models.BooleanField()
    fee_minor = models.BigIntegerField(null=True)
    fee_currency = models.CharField(max_length=3, default="")

    @property
    def is_open(self) -> bool:
        return self.status not in ("won", "lost", "warning_closed", "prevented")

    @property
    def is_inquiry(self) -> bool:
        return self.status in ("warning_needs_response", "warning_under_review", "warning_closed")

    @property
    def is_charged_back(self) -> bool:
        return self.status == "lost" or (self.status == "prevented" and self.funds_withdrawn)
