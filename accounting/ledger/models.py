"""The months that were given out. They name nobody: the buyer is looked up, and so can be erased."""

import pgtrigger
from django.db import models
from django.utils import timezone

from payments.models import Payment


class ClosedMonth(models.Model):
    """This month and all before it are closed."""

    month = models.DateField(primary_key=True)
    closed_at = models.DateTimeField(default=timezone.now)

    class Meta:
        default_permissions = ()
        verbose_name_plural = "ledger"
        triggers = (pgtrigger.Protect(name="append_only", operation=pgtrigger.Update | pgtrigger.Delete),)

    def __str__(self) -> str:
        return f"{self.month:%Y-%m}"


class LedgerEntry(models.Model):
    """A row of a closed month. Amounts are negative when money leaves."""

    # Names the movement. A later entry with the same key corrects this one.
    key = models.TextField(db_collation="C")
    date = models.DateField(db_index=True)
    moved_on = models.DateField()
    moved_at = models.DateTimeField()
    kind = models.TextField()
    payment = models.ForeignKey(Payment, models.PROTECT, null=True, related_name="+", db_index=False)
    reference = models.TextField()
    invoice = models.TextField()
    currency = models.CharField(max_length=3)
    gross_minor = models.BigIntegerField()
    tax_minor = models.BigIntegerField()
    fee_minor = models.BigIntegerField(null=True)
    fee_currency = models.CharField(max_length=3)
    # What it did to the balance at Stripe, after conversion and the fee.
    settled_minor = models.BigIntegerField(null=True)
    settled_currency = models.CharField(max_length=3)
    payout = models.TextField()
    cost_minor = models.BigIntegerField(null=True)
    cost_currency = models.CharField(max_length=3)

    class Meta:
        default_permissions = ()
        constraints = (models.UniqueConstraint(fields=["key", "date"], name="one_entry_per_movement"),)
        triggers = (pgtrigger.Protect(name="append_only", operation=pgtrigger.Update | pgtrigger.Delete),)

    def __str__(self) -> str:
        return self.key
