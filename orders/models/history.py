import pgtrigger
from django.db import models
from django.utils import timezone

from orders.models.order import Order


class TimelineEntry(models.Model):
    """One thing that happened to an order: who did it, why, and on what evidence."""

    order = models.ForeignKey(Order, models.PROTECT, related_name="timeline")
    at = models.DateTimeField(default=timezone.now)
    actor = models.TextField()
    why = models.TextField()
    what = models.TextField()
    # The attempt, payment or refund concerned, so that each has a history of its own.
    subject = models.TextField(default="")
    evidence = models.JSONField(default=dict)

    class Meta:
        default_permissions = ()
        ordering = ("id",)
        triggers = (pgtrigger.Protect(name="append_only", operation=pgtrigger.Update | pgtrigger.Delete),)

    def __str__(self) -> str:
        return self.what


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
