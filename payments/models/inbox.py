from django.db import models


class Event(models.Model):
    """One event, however often it was delivered. The row outlives its body, since it is what deduplicates."""

    class Outcome(models.TextChoices):
        WAITING = "waiting"
        APPLIED = "applied"
        NOT_OURS = "not_ours"
        UNUSED_TYPE = "unused_type"
        WRONG_MODE = "wrong_mode"
        THIN = "thin"

    id = models.TextField(primary_key=True, db_collation="C")
    type = models.TextField()
    # The PaymentIntent that the event is about, if any.
    payment_id = models.TextField(db_collation="C")
    body = models.TextField()
    received_at = models.DateTimeField()
    outcome = models.TextField(choices=Outcome.choices)
    processed_at = models.DateTimeField(null=True)

    class Meta:
        default_permissions = ()
        indexes = (
            models.Index(fields=["payment_id"], name="event_by_payment"),
            models.Index(fields=["received_at"], name="event_by_time"),
        )

    def __str__(self) -> str:
        return self.id


class Delivery(models.Model):
    """One authentic POST from Stripe. An event that the sweep fetched has none."""

    event = models.ForeignKey(Event, models.PROTECT, related_name="deliveries", db_index=False)
    request_id = models.TextField()
    # Its endpoint's. While one is being replaced, this tells the new one's deliveries from the old one's.
    api_version = models.TextField(db_default="")
    received_at = models.DateTimeField()

    class Meta:
        default_permissions = ()
        indexes = (models.Index(fields=["event"], name="delivery_by_event"),)

    def __str__(self) -> str:
        return self.request_id
