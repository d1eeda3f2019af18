import pgtrigger
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from orders.models.order import Order


class Particulars(models.Model):
    """What of a timeline entry may name a person. It lives apart, so that it can be erased."""

    id = models.UUIDField(primary_key=True)
    order = models.ForeignKey(Order, models.PROTECT, related_name="+")
    # What a member of staff wrote.
    note = models.TextField()
    # The entry's evidence, with its personal texts.
    evidence = models.JSONField()

    class Meta:
        default_permissions = ()
        verbose_name_plural = "particulars"

    def __str__(self) -> str:
        return str(self.id)


class TimelineEntry(models.Model):
    """One thing that happened to an order: who did it, why, and on what evidence."""

    class Role(models.TextChoices):
        BUYER = "buyer", _("buyer")
        STAFF = "staff", _("staff")
        SHOP = "shop", _("shop")
        STRIPE = "stripe", "Stripe"

    order = models.ForeignKey(Order, models.PROTECT, related_name="timeline")
    at = models.DateTimeField(default=timezone.now)
    role = models.TextField(choices=Role.choices, db_default="")
    username = models.TextField(db_default="")
    # A message, and a code whose parameters are in the evidence. `timeline_kinds.py` declares both.
    cause = models.JSONField(null=True)
    kind = models.TextField(db_default="")
    # The attempt, payment or refund concerned, so that each has a history of its own.
    subject = models.TextField(default="")
    evidence = models.JSONField(default=dict)
    particulars = models.ForeignKey(Particulars, models.PROTECT, null=True, related_name="+", db_index=False)
    # An entry that 0.1.0 wrote has these sentences, and no kind.
    actor = models.TextField(db_default="")
    why = models.TextField(db_default="")
    what = models.TextField(db_default="")

    class Meta:
        default_permissions = ()
        ordering = ("id",)
        triggers = (pgtrigger.Protect(name="append_only", operation=pgtrigger.Update | pgtrigger.Delete),)

    def __str__(self) -> str:
        return self.kind or self.what


class Mail(models.Model):
    """A message about an order that the mail server has accepted."""

    order = models.ForeignKey(Order, models.PROTECT, related_name="mails")
    message_id = models.TextField(unique=True)
    milestone = models.TextField()
    details = models.JSONField(default=dict)
    recipient = models.EmailField()
    subject = models.TextField()
    sent_at = models.DateTimeField(default=timezone.now)

    class Meta:
        default_permissions = ()
        ordering = ("id",)

    def __str__(self) -> str:
        return self.subject
