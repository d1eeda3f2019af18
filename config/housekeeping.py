"""The daily job that erases what no app needs any more."""

from datetime import timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import call_command
from django.utils import timezone

from core.outbox.job_types import periodic
from core.outbox.models import Job
from core.submissions.models import Submission
from orders.models import ReviewCase
from payments.models import Event
from reconciliation.jobs import ContinueRun
from reconciliation.models import Run

ROUTINE_KEPT = timedelta(days=30)


def tidy_up() -> None:
    now = timezone.now()
    # A body holds the buyer's details. The row stays, since it is what recognises a duplicate.
    old_events = Event.objects.filter(received_at__lt=now - timedelta(days=settings.EVENT_BODY_DAYS))
    old_events.exclude(outcome=Event.Outcome.WAITING).exclude(body="").update(body="")
    call_command("clearsessions")
    Submission.objects.filter(answered_at__lt=now - ROUTINE_KEPT).delete()
    # Anybody can type anybody's address into the sign-in form.
    strangers = User.objects.filter(last_login=None, is_staff=False, orders=None, api_tokens=None)
    strangers = strangers.exclude(pk__in=ReviewCase.objects.exclude(assignee=None).values("assignee"))
    strangers.filter(date_joined__lt=now - ROUTINE_KEPT, is_active=True).delete()
    routine = Job.objects.filter(
        kind__in=[ContinueRun.kind, *(each.kind for each in periodic())], given_up=False
    )
    routine.filter(finished_at__lt=now - ROUTINE_KEPT).delete()
    lesser = Run.objects.filter(kind__in=[Run.Kind.EVENTS, Run.Kind.RECENT])
    lesser.filter(finished_at__lt=now - ROUTINE_KEPT, findings=None).delete()
