import pgtrigger
from django.db import models
from django.db.models import Q
from django.utils import timezone

from orders.models import Order


class Mandate(models.Model):
    """A buyer's consent to charges on one card, given on Stripe's page. No card is charged without one."""

    class Status(models.TextChoices):
        # Stripe has yet to show a saved card.
        PENDING = "pending"
        IN_FORCE = "in_force"
        NOT_GIVEN = "not_given"
        # It is over, and its card is still to be removed at Stripe.
        LAPSED = "lapsed"
        REMOVED = "removed"

    # Of the Checkout Session that showed the text.
    session_id = models.TextField(primary_key=True)
    order = models.ForeignKey(Order, models.PROTECT, related_name="mandates")
    text = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)
    status = models.TextField(choices=Status.choices, default=Status.PENDING)
    given_at = models.DateTimeField(null=True)
    card_id = models.TextField(default="")
    last4 = models.TextField(default="")

    class Meta:
        default_permissions = ()
        constraints = (
            models.UniqueConstraint(
                fields=["order"], condition=Q(status="in_force"), name="one_card_in_force"
            ),
            models.CheckConstraint(
                condition=~Q(status="in_force") | (~Q(text="") & ~Q(card_id="") & Q(given_at__isnull=False)),
                name="card_has_consent",
            ),
        )
        triggers = (
            pgtrigger.ReadOnly(name="consent_is_final", fields=["session_id", "order", "text", "created_at"]),
            pgtrigger.Protect(name="mandates_are_kept", operation=pgtrigger.Delete),
        )

    def __str__(self) -> str:
        return self.session_id


class Arrears(models.Model):
    """An instalment that is due and that the shop cannot charge, from when the buyer was first told."""

    order = models.OneToOneField(Order, models.PROTECT, primary_key=True, related_name="arrears")
    instalment = models.PositiveSmallIntegerField()
    since = models.DateTimeField(default=timezone.now)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.order}/{self.instalment}"
