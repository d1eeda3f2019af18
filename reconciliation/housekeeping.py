"""The daily jobs that look after the records."""

from collections import Counter, defaultdict
from datetime import timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import call_command
from django.utils import timezone

from orders.cases import close_cases, open_case
from orders.models import ReviewCase
from orders.outbox.lease import fenced
from orders.outbox.models import Job
from orders.reasons import Reason
from orders.submissions.models import Submission
from payments.models import Event
from reconciliation.audit import INVARIANTS, violations
from reconciliation.models import Run
from reconciliation.schedule import PERIODS
from reconciliation.sweep.runs import CONTINUE_RUN

EXAMPLES = 20
ROUTINE_KEPT = timedelta(days=30)


def audit_into_cases() -> None:
    """One case for each broken rule, however many records break it."""
    counts: Counter[str] = Counter()
    examples: dict[str, list[str]] = defaultdict(list)
    for violation in violations():
        counts[violation.key] += 1
        # The same records must give the same evidence, or a dismissed case would come back.
        examples[violation.key] = sorted([*examples[violation.key], violation.subject])[:EXAMPLES]
    with fenced():
        for invariant in INVARIANTS:
            if count := counts[invariant.key]:
                evidence = {"rule": invariant.rule, "count": count, "examples": examples[invariant.key]}
                open_case(Reason.AUDIT, invariant.key, evidence=evidence)
            else:
                close_cases(Reason.AUDIT, invariant.key, "the rule holds again")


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
    routine = Job.objects.filter(kind__in=[*PERIODS, CONTINUE_RUN], given_up=False)
    routine.filter(finished_at__lt=now - ROUTINE_KEPT).delete()
    lesser = Run.objects.filter(kind__in=[Run.Kind.EVENTS, Run.Kind.RECENT])
    lesser.filter(finished_at__lt=now - ROUTINE_KEPT, findings=None).delete()
