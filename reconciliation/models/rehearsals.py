from django.db import models
from django.utils import timezone

from orders.models import Order


class Rehearsal(models.Model):
    """A situation that the shop has been through in test mode, and the record that shows it."""

    class Situation(models.TextChoices):
        TAB_CLOSED = "tab_closed", "Paid with the tab closed"
        DECLINED = "declined", "A declined card"
        DELAYED_SUCCESS = "delayed_success", "A delayed payment that succeeds"
        DELAYED_FAILURE = "delayed_failure", "A delayed payment that fails"
        REPEATED_EVENT = "repeated_event", "A repeated event"
        WRONG_SIGNATURE = "wrong_signature", "A wrong signature"
        REFUND = "refund", "A refund"
        DISPUTE = "dispute", "A dispute"
        LOST_WEBHOOK = "lost_webhook", "A lost webhook"

    situation = models.TextField(primary_key=True, choices=Situation.choices)
    # Both are empty for a wrong signature: nothing of such a request is stored.
    order = models.ForeignKey(Order, models.PROTECT, null=True, related_name="+", db_index=False)
    stripe_id = models.TextField(default="")
    noted_at = models.DateTimeField(default=timezone.now)

    class Meta:
        default_permissions = ()
        verbose_name_plural = "before you go live"

    def __str__(self) -> str:
        return self.situation


class CheckoutReturn(models.Model):
    """In test mode, the order's buyer came back from Checkout, or may have before returns were noted."""

    order = models.OneToOneField(Order, models.CASCADE, primary_key=True, related_name="+")

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return str(self.pk)
