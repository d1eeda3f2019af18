from typing import Self

from django.db import models


class StripeStatus(models.Model):
    """One row with what Stripe last said of the shop's set-up, so that no page has to ask."""

    class Endpoint(models.TextChoices):
        UNKNOWN = "unknown"
        MISSING = "missing"
        DISABLED = "disabled"
        ENABLED = "enabled"

    id = models.PositiveSmallIntegerField(primary_key=True, default=1)
    endpoint = models.TextField(choices=Endpoint.choices, default=Endpoint.UNKNOWN)
    # What is sent and not what is lacking, since an upgrade can need more.
    endpoint_events = models.JSONField(default=list)
    # Set from the first session that Stripe refuses to the next that it makes.
    refusing_since = models.DateTimeField(null=True)
    refusal = models.TextField(default="")

    class Meta:
        default_permissions = ()
        constraints = (models.CheckConstraint(condition=models.Q(id=1), name="one_stripe_status"),)

    def __str__(self) -> str:
        return self.endpoint

    @classmethod
    def current(cls) -> Self:
        return cls.objects.first() or cls()
