import secrets

import pgtrigger
from django.db import models
from django.db.models import Q
from django.utils import timezone

from orders.models import Order

LIVE_STATUSES = ("open", "processing")


def new_attempt_id() -> str:
    return f"att_{secrets.token_hex(16)}"


class AttemptQuerySet(models.QuerySet["Attempt"]):
    def live(self) -> "AttemptQuerySet":
        return self.filter(status__in=LIVE_STATUSES)


class Attempt(models.Model):
    """One Checkout Session, committed before Stripe is asked for it."""

    class Status(models.TextChoices):
        OPEN = "open"
        PROCESSING = "processing"
        PAID = "paid"
        FAILED = "failed"
        EXPIRED = "expired"
        ABANDONED = "abandoned"
        UNEXPECTED = "unexpected"

    # Also the idempotency key of the call that creates the session.
    id = models.TextField(primary_key=True, default=new_attempt_id)
    order = models.ForeignKey(Order, models.PROTECT, related_name="attempts")
    params = models.JSONField()
    session_id = models.TextField(null=True, unique=True)  # noqa: DJ001
    checkout_url = models.TextField(default="")
    status = models.TextField(choices=Status.choices, default=Status.OPEN)
    created_at = models.DateTimeField(default=timezone.now)

    objects = AttemptQuerySet.as_manager()

    class Meta:
        default_permissions = ()
        constraints = (
            models.UniqueConstraint(
                fields=["order"], condition=Q(status__in=LIVE_STATUSES), name="one_payable_attempt"
            ),
        )
        triggers = (
            pgtrigger.ReadOnly(name="attempt_is_sealed", fields=["id", "order", "params", "created_at"]),
            pgtrigger.Protect(
                name="session_is_write_once",
                operation=pgtrigger.Update,
                condition=pgtrigger.Q(
                    old__session_id__isnull=False, old__session_id__df=pgtrigger.F("new__session_id")
                ),
            ),
            pgtrigger.Protect(name="attempts_are_kept", operation=pgtrigger.Delete),
        )

    def __str__(self) -> str:
        return self.id

    @property
    def is_live(self) -> bool:
        return self.status in LIVE_STATUSES
