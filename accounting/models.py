from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from accounting.invoices import models as invoices  # noqa: F401
from accounting.ledger import models as ledger  # noqa: F401
from accounting.payouts import models as payouts  # noqa: F401
from payments.models import Payment


class Export(models.Model):
    """One message to one analytics destination. It is fixed when made, so every retry says the same."""

    class Kind(models.TextChoices):
        PURCHASE = "purchase"
        REFUND = "refund"
        REFUND_FAILED = "refund_failed"

    message_id = models.TextField()
    destination = models.TextField()
    kind = models.TextField(choices=Kind.choices)
    payment = models.ForeignKey(Payment, models.PROTECT, related_name="exports")
    amount_minor = models.BigIntegerField()
    currency = models.CharField(max_length=3)
    occurred_at = models.DateTimeField()
    created_at = models.DateTimeField(default=timezone.now)
    # The earliest call that the receiver may have taken. Its memory of the id starts no sooner.
    first_sent_at = models.DateTimeField(null=True)
    acknowledged_at = models.DateTimeField(null=True)
    # Staff sent it again after the receiver's window, so it may be counted twice there.
    resent = models.BooleanField(default=False)

    class Meta:
        default_permissions = ()
        constraints = (
            models.UniqueConstraint(fields=["message_id", "destination"], name="one_export_per_destination"),
        )

    def __str__(self) -> str:
        return f"{self.destination}:{self.message_id}"


class Report(models.Model):
    """No table: reports are computed afresh. This gives them a permission and a place in the admin."""

    class Meta:
        # The permission `reconciliation.view_report` and the page's address are made from this label.
        app_label = "reconciliation"
        managed = False
        default_permissions = ("view",)
        verbose_name = _("report")
        verbose_name_plural = _("reports")

    def __str__(self) -> str:
        return str(self._meta.verbose_name)
