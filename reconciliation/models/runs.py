from django.db import models
from django.db.models import Q
from django.utils import timezone


class RunQuerySet(models.QuerySet["Run"]):
    def finished(self) -> "RunQuerySet":
        return self.filter(finished_at__isnull=False).order_by("-started_at")

    def unfinished(self) -> "RunQuerySet":
        return self.filter(finished_at=None)

    def sweeps(self) -> "RunQuerySet":
        """Those that compare objects, and so do not depend on Stripe having made an event."""
        return self.exclude(kind=Run.Kind.EVENTS)

    def full(self) -> "RunQuerySet":
        return self.filter(kind__in=[Run.Kind.FULL, Run.Kind.RESTORE])


class Run(models.Model):
    """One comparison with Stripe, and the place that it has reached."""

    class Kind(models.TextChoices):
        EVENTS = "events", "Missed events"
        RECENT = "recent", "Recent payments"
        FULL = "full", "All payments"
        RESTORE = "restore", "After a restore"

    class Stage(models.TextChoices):
        EVENTS = "events", "events"
        PAYMENTS = "payments", "payments"
        REFUNDS = "refunds", "refunds"
        DISPUTES = "disputes", "disputes"
        FRAUD_WARNINGS = "fraud_warnings", "fraud warnings"
        REVIEWS = "reviews", "reviews"
        PAYOUTS = "payouts", "payouts"
        BALANCE = "balance", "balance transactions"
        UNLISTED_PAYMENTS = "unlisted_payments", "payments that Stripe did not list"
        UNLISTED_REFUNDS = "unlisted_refunds", "refunds that Stripe did not list"
        UNLISTED_DISPUTES = "unlisted_disputes", "disputes that Stripe did not list"
        UNPAID_ORDERS = "unpaid_orders", "unpaid orders"
        STOP_OPEN_ORDERS = "stop_open_orders", "stopping open orders"
        OPEN_SESSIONS = "open_sessions", "open sessions"
        STOP_CLOSED_ORDERS = "stop_closed_orders", "stopping closed orders"
        FREE_UNPAID_ORDERS = "free_unpaid_orders", "letting unpaid orders go on"

    class Outcome(models.TextChoices):
        RUNNING = "running", "Running"
        INTERRUPTED = "interrupted", "Incomplete"
        FLAGGED = "flagged", "Needs review"
        REPAIRED = "repaired", "Repaired"
        CLEAN = "clean", "Clean"

    kind = models.TextField("kind", choices=Kind.choices)
    started_by = models.TextField("started by")
    started_at = models.DateTimeField("started", default=timezone.now, db_index=True)
    finished_at = models.DateTimeField("finished", null=True)
    events_since = models.DateTimeField()
    # None for all that Stripe has.
    objects_since = models.DateTimeField(null=True)

    stage = models.TextField("stage", choices=Stage.choices)
    cursor = models.TextField(default="")
    # When Stripe made the cursor's object, in case it no longer knows the id.
    cursor_created = models.BigIntegerField(null=True)
    # Rises with each step, so that of two processes that take the same step only one records it.
    revision = models.PositiveIntegerField(default=0)
    error = models.TextField("error", default="")

    pages = models.PositiveIntegerField("list calls", default=0)
    read = models.PositiveIntegerField("read", default=0)
    repaired = models.PositiveIntegerField("repaired", default=0)
    flagged = models.PositiveIntegerField("flagged", default=0)

    objects = RunQuerySet.as_manager()

    class Meta:
        default_permissions = ("view",)
        verbose_name = "check against Stripe"
        verbose_name_plural = "checks against Stripe"
        constraints = (
            models.UniqueConstraint(
                fields=["kind"], condition=Q(finished_at=None), name="one_unfinished_run_per_kind"
            ),
        )

    def __str__(self) -> str:
        return f"{self.get_kind_display()} {self.pk}"

    @property
    def outcome(self) -> "Run.Outcome":
        if self.finished_at is None:
            return self.Outcome.INTERRUPTED if self.error else self.Outcome.RUNNING
        if self.flagged:
            return self.Outcome.FLAGGED
        return self.Outcome.REPAIRED if self.repaired else self.Outcome.CLEAN


class Finding(models.Model):
    """One difference that a run found, and what became of it."""

    class Result(models.TextChoices):
        REPAIRED = "repaired", "Repaired"
        FLAGGED = "flagged", "Sent to review"
        NOT_YET = "not_yet", "Not arrived yet"

    run = models.ForeignKey(Run, models.CASCADE, related_name="findings", db_index=False)
    # A Stripe id or an order number.
    subject = models.TextField("subject")
    result = models.TextField("result", choices=Result.choices)
    # A message, of a kind in `sweep/differences.py`.
    what = models.JSONField("difference")

    class Meta:
        default_permissions = ()
        ordering = ("id",)
        constraints = (models.UniqueConstraint(fields=["run", "subject"], name="one_finding_per_subject"),)

    def __str__(self) -> str:
        return self.subject


class Sighting(models.Model):
    """An object that Stripe listed during a full sweep. Kept only until that sweep ends."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="sightings", db_index=False)
    stripe_id = models.TextField(db_collation="C")

    class Meta:
        default_permissions = ()
        constraints = (models.UniqueConstraint(fields=["run", "stripe_id"], name="one_sighting"),)

    def __str__(self) -> str:
        return self.stripe_id
