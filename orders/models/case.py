from typing import Any

import pgtrigger
from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone

from core.money import Money
from orders.models.order import Order
from orders.reasons import Reason, Resolution, Urgency


# Given as functions, so that a new reason or a new wording needs no migration.
def reasons() -> list[tuple[str, Any]]:
    return Reason.choices


def resolutions() -> list[tuple[str, Any]]:
    return Resolution.choices


class CaseQuerySet(models.QuerySet["ReviewCase"]):
    def open(self) -> "CaseQuerySet":
        return self.filter(resolved_at=None)

    def blocking(self) -> "CaseQuerySet":
        return self.open().filter(blocking=True)


class ReviewCase(models.Model):
    """Something that the shop cannot settle by itself."""

    reason = models.TextField(choices=reasons)
    subject = models.TextField(db_index=True)
    order = models.ForeignKey(Order, models.PROTECT, null=True, related_name="cases")
    # The payment concerned, if the case is about money.
    payment_id = models.TextField(default="", db_index=True)
    # Approvals are matched on it, so it holds codes, ids, ISO dates and minor units: see `messages.py`.
    evidence = models.JSONField(default=dict)
    # Rises whenever the evidence changes, so that nobody decides on a stale page.
    version = models.PositiveIntegerField(default=1)
    blocking = models.BooleanField()
    urgency = models.PositiveSmallIntegerField(choices=Urgency.choices)
    amount_minor = models.BigIntegerField(null=True)
    currency = models.CharField(max_length=3, default="")
    opened_at = models.DateTimeField(default=timezone.now)
    due_at = models.DateTimeField()
    assignee = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+"
    )
    announced_at = models.DateTimeField(null=True)
    chased_at = models.DateTimeField(null=True)

    resolved_at = models.DateTimeField(null=True)
    resolved_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    resolution = models.TextField(choices=resolutions, default="")
    resolution_note = models.TextField(default="")
    # Staff have accepted exactly this evidence, so it opens no further case.
    waived = models.BooleanField(default=False)

    objects = CaseQuerySet.as_manager()

    class Meta:
        default_permissions = ("view",)
        permissions = (
            ("work_cases", "Can assign, note, check, retry and dismiss cases"),
            ("approve_release", "Can approve a release"),
            ("decide_payments", "Can accept, keep or write off a payment"),
            ("refund_payments", "Can refund a payment"),
            ("hand_over", "Can hand a name over, take it back and confirm a transfer"),
        )
        constraints = (
            models.UniqueConstraint(
                fields=["reason", "subject"], condition=Q(resolved_at=None), name="one_open_case"
            ),
        )
        indexes = (
            models.Index(
                fields=["urgency", "due_at", "id"], condition=Q(resolved_at=None), name="case_queue"
            ),
        )
        triggers = (
            pgtrigger.Protect(name="cases_are_kept", operation=pgtrigger.Delete),
            pgtrigger.Protect(
                name="resolution_is_final",
                operation=pgtrigger.Update,
                condition=pgtrigger.Q(old__resolved_at__isnull=False),
            ),
        )

    def __str__(self) -> str:
        return f"{self.get_reason_display()}: {self.subject}"

    # Django's own two translate every choice at each call, which a list cannot afford.
    def get_reason_display(self) -> str:  # type: ignore[no-redef]
        return str(Reason(self.reason).label) if self.reason in Reason.values else self.reason

    def get_resolution_display(self) -> str:  # type: ignore[no-redef]
        known = self.resolution in Resolution.values
        return str(Resolution(self.resolution).label) if known else self.resolution

    @property
    def is_open(self) -> bool:
        return self.resolved_at is None

    @property
    def amount(self) -> Money | None:
        return None if self.amount_minor is None else Money(self.amount_minor, self.currency)


class CaseNote(models.Model):
    case = models.ForeignKey(ReviewCase, models.PROTECT, related_name="notes")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    at = models.DateTimeField(default=timezone.now)
    # Either a person's own words, or a message of the shop's.
    text = models.TextField()
    remark = models.JSONField(null=True)

    class Meta:
        default_permissions = ()
        ordering = ("id",)
        triggers = (pgtrigger.Protect(name="append_only", operation=pgtrigger.Update | pgtrigger.Delete),)

    def __str__(self) -> str:
        return self.text
