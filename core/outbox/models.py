from django.db import models
from django.db.models import Q
from django.utils import timezone


class JobQuerySet(models.QuerySet["Job"]):
    def unfinished(self) -> "JobQuerySet":
        return self.filter(finished_at=None)

    def due(self) -> "JobQuerySet":
        return self.unfinished().filter(due_at__lte=timezone.now())


class Job(models.Model):
    """Work that commits together with its cause, so that neither exists without the other."""

    key = models.TextField(db_collation="C")
    kind = models.TextField()
    queue = models.TextField()
    args = models.JSONField(default=dict)
    # Not a foreign key: the outbox sits below orders.
    order_id = models.BigIntegerField(null=True)
    created_at = models.DateTimeField(default=timezone.now)
    # Claiming moves this to the end of the lease, so a dead worker's job simply falls due again.
    due_at = models.DateTimeField()
    lease = models.UUIDField(null=True)
    # Claims in a row that ended in a crash or an unexpected error.
    attempts = models.PositiveIntegerField(db_default=0)
    failing_since = models.DateTimeField(null=True)
    last_error = models.TextField(db_default="")
    finished_at = models.DateTimeField(null=True)
    given_up = models.BooleanField(db_default=False)

    objects = JobQuerySet.as_manager()

    class Meta:
        constraints = (models.UniqueConstraint(fields=["key"], name="one_job_per_cause"),)
        indexes = (
            models.Index(fields=["queue", "due_at"], condition=Q(finished_at=None), name="job_due"),
            models.Index(
                fields=["order_id"],
                condition=Q(finished_at=None, order_id__isnull=False),
                name="job_of_order",
            ),
            models.Index(
                fields=["failing_since"],
                condition=Q(finished_at=None, failing_since__isnull=False),
                name="job_failing",
            ),
        )

    def __str__(self) -> str:
        return self.key
