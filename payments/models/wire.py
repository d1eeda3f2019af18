import pgtrigger
from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone

from core.money import Money
from orders.models import Order
from payments.models.payment import RefundIntent


class WireEntryQuerySet(models.QuerySet["WireEntry"]):
    def standing(self) -> "WireEntryQuerySet":
        """Without the mistakes, and the entries that reversed them."""
        return self.filter(reverses=None, reversal=None)


class WireEntry(models.Model):
    """A line of the seller's bank statement, as staff recorded it. A mistake is undone by another entry."""

    class Kind(models.TextChoices):
        RECEIVED = "received"
        REFUNDED = "refunded"
        REVERSAL = "reversal"

    kind = models.TextField(choices=Kind.choices)
    order = models.ForeignKey(Order, models.PROTECT, related_name="+", db_index=False)
    payment_id = models.TextField(db_collation="C")
    # The bank's own.
    reference = models.TextField()
    amount_minor = models.BigIntegerField()
    currency = models.CharField(max_length=3)
    booked_on = models.DateField()
    # The decision that a refund carries out, if there was one.
    intent = models.OneToOneField(RefundIntent, models.PROTECT, null=True, related_name="+")
    reverses = models.OneToOneField("self", models.PROTECT, null=True, related_name="reversal")
    recorded_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    recorded_at = models.DateTimeField(default=timezone.now)

    objects = WireEntryQuerySet.as_manager()

    class Meta:
        default_permissions = ()
        ordering = ("id",)
        constraints = (
            models.UniqueConstraint(
                fields=["payment_id"], condition=Q(kind="received"), name="one_entry_per_wire"
            ),
            models.CheckConstraint(condition=Q(amount_minor__gt=0), name="wire_entry_is_positive"),
            models.CheckConstraint(
                condition=Q(kind="reversal", reverses__isnull=False) | ~Q(kind="reversal") & Q(reverses=None),
                name="reversal_names_its_entry",
            ),
        )
        indexes = (
            models.Index(fields=["payment_id"], name="wire_entry_by_payment"),
            models.Index(fields=["reference"], name="wire_entry_by_reference"),
        )
        triggers = (pgtrigger.Protect(name="append_only", operation=pgtrigger.Update | pgtrigger.Delete),)

    def __str__(self) -> str:
        return self.reference

    @property
    def amount(self) -> Money:
        return Money(self.amount_minor, self.currency)
