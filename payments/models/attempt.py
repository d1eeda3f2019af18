import secrets

import pgtrigger
from django.db import models
from django.db.models import Q
from django.utils import timezone

from core.money import Money
from orders.models import Order
from payments.models.covering import COVERS_SOMETHING, ForInstalments

LIVE_STATUSES = ("open", "processing")


def new_attempt_id() -> str:
    return f"att_{secrets.token_hex(16)}"


class AttemptQuerySet(models.QuerySet["Attempt"]):
    def live(self) -> "AttemptQuerySet":
        return self.filter(status__in=LIVE_STATUSES)


class Attempt(ForInstalments):
    """One try at collecting, such as a Checkout Session, committed before the provider hears of it."""

    class Status(models.TextChoices):
        OPEN = "open"
        PROCESSING = "processing"
        PAID = "paid"
        FAILED = "failed"
        EXPIRED = "expired"
        ABANDONED = "abandoned"
        UNEXPECTED = "unexpected"

    # Also the idempotency key of the call that starts it at the provider.
    id = models.TextField(primary_key=True, default=new_attempt_id)
    order = models.ForeignKey(Order, models.PROTECT, related_name="attempts")
    # How it collects: a key of `providers.directory.CHANNELS`.
    channel = models.TextField(default="checkout", db_default="checkout")
    params = models.JSONField()
    # The provider's own name for it.
    session_id = models.TextField(null=True, unique=True)  # noqa: DJ001
    # Where the buyer pays: the provider's page, or the order's own.
    checkout_url = models.TextField(default="")
    # For a bank transfer: the `accounts`, the `reference` and the `remaining_minor`, as last reported.
    instructions = models.JSONField(default=dict, db_default={})
    status = models.TextField(choices=Status.choices, default=Status.OPEN)
    created_at = models.DateTimeField(default=timezone.now)

    objects = AttemptQuerySet.as_manager()

    class Meta:
        default_permissions = ()
        constraints = (
            models.UniqueConstraint(
                fields=["order"], condition=Q(status__in=LIVE_STATUSES), name="one_payable_attempt"
            ),
            models.CheckConstraint(condition=COVERS_SOMETHING, name="attempt_has_instalment"),
        )
        triggers = (
            pgtrigger.ReadOnly(
                name="attempt_is_sealed",
                fields=["id", "order", "instalment", "last_instalment", "channel", "params", "created_at"],
            ),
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
    def amount(self) -> Money:
        return self.order.price_of(self.covers)

    @property
    def part_received(self) -> Money:
        """Of a transfer that is still short."""
        price = self.amount
        return Money(price.minor - self.instructions.get("remaining_minor", price.minor), price.currency)

    @property
    def started(self) -> bool:
        return bool(self.checkout_url)

    @property
    def is_live(self) -> bool:
        return self.status in LIVE_STATUSES
