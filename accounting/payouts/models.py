"""A copy of the Stripe account's balance: every row of it, ours or not, and the payouts that empty it."""

from typing import Self

from django.db import models
from django.db.models import Q

from core.money import Money

FEE_CATEGORIES = ("fee", "tax", "network_cost")
MAIN_BALANCE = "payments"
CAME_BACK = ("failed", "canceled")
# Stripe has no category for this, and names only the Customer.
TRANSFER_REVERSAL = "reversed_transfer"


class Payout(models.Model):
    class Outcome(models.TextChoices):
        WAITING = "waiting", "Not explained yet"
        EXPLAINED = "explained", "Adds up"
        UNEXPLAINED = "unexplained", "Does not add up"

    payout_id = models.TextField(unique=True, db_collation="C")
    amount_minor = models.BigIntegerField()
    currency = models.CharField(max_length=3)
    created_at = models.DateTimeField(db_index=True)
    arrives_on = models.DateField()
    status = models.TextField()
    failure_code = models.TextField(default="")
    # Stripe says which rows are in a payout only if it made the payout itself, and has reconciled it.
    reconciliation_status = models.TextField()
    # When the call began, so that an earlier answer never replaces a later one.
    read_at = models.DateTimeField()

    # The last of its lines that was stored.
    cursor = models.TextField(default="")
    has_all_lines = models.BooleanField(default=False)
    outcome = models.TextField(choices=Outcome.choices, default=Outcome.WAITING)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.payout_id

    @property
    def amount(self) -> Money:
        return Money(self.amount_minor, self.currency)

    @property
    def is_manual(self) -> bool:
        return self.reconciliation_status == "not_applicable"

    @property
    def came_back(self) -> bool:
        return self.status in CAME_BACK


class BalanceTransaction(models.Model):
    """Stripe never changes one. Its description is left out, since it can name a payer."""

    id = models.TextField(primary_key=True, db_collation="C")
    created_at = models.DateTimeField()
    # Stripe's `reporting_category`, which can gain values, or our own `TRANSFER_REVERSAL`.
    category = models.TextField()
    balance_type = models.TextField()
    amount_minor = models.BigIntegerField()
    fee_minor = models.BigIntegerField()
    currency = models.CharField(max_length=3)

    # The charge, refund, dispute or payout that caused it, with that one's own amount.
    source_id = models.TextField(db_collation="C")
    source_minor = models.BigIntegerField(null=True)
    source_currency = models.CharField(max_length=3)
    # Not a foreign key: the payment may be another integration's, or be recorded later.
    payment_id = models.TextField(db_collation="C")
    # The automatic payout that took it to the bank.
    payout = models.ForeignKey(Payout, models.PROTECT, null=True, related_name="lines")

    class Meta:
        default_permissions = ()
        indexes = (
            models.Index(fields=["currency", "created_at"], name="balance_by_time"),
            models.Index(fields=["source_id"], name="balance_by_source"),
            models.Index(fields=["payment_id"], name="balance_by_payment"),
        )

    def __str__(self) -> str:
        return self.id

    @property
    def amount(self) -> Money:
        return Money(self.amount_minor, self.currency)

    @property
    def fee(self) -> Money:
        """Negative if it was charged."""
        return Money(-self.fee_minor, self.currency)

    @property
    def net(self) -> Money:
        return Money(self.amount_minor - self.fee_minor, self.currency)

    @property
    def source_amount(self) -> Money | None:
        return None if self.source_minor is None else Money(self.source_minor, self.source_currency)


class MirrorStatus(models.Model):
    """One row: how far the copy has come."""

    id = models.PositiveSmallIntegerField(primary_key=True, default=1)
    # Every balance transaction from before then is stored.
    complete_until = models.DateTimeField(null=True)
    # Of the pass through Stripe's list that is under way.
    began_at = models.DateTimeField(null=True)
    cursor = models.TextField(default="")
    # Stripe's words, for as long as it will not let the key read these.
    payouts_denied = models.TextField(default="")
    balance_denied = models.TextField(default="")

    class Meta:
        default_permissions = ()
        constraints = (models.CheckConstraint(condition=Q(id=1), name="one_mirror_status"),)

    def __str__(self) -> str:
        return str(self.complete_until)

    @property
    def denial(self) -> str:
        return self.payouts_denied or self.balance_denied

    @classmethod
    def current(cls) -> Self:
        return cls.objects.first() or cls()
