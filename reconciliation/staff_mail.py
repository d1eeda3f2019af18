"""Telling staff about cases and alerts, in few enough messages that each is read."""

from datetime import datetime, timedelta

from django.contrib.auth.backends import ModelBackend
from django.db.models import Q
from django.utils import timezone

from core import locks
from core.outbox.lease import fenced
from core.outbox.models import Job
from core.smtp import MailRefused
from orders import mail
from orders.models import ReviewCase
from reconciliation.health import alerts
from reconciliation.jobs import CheckHealth, SendAlert
from seller.settings import shop_settings

ALERT_EVERY = timedelta(hours=12)
CHASE_EVERY = timedelta(days=1)
CASES_SHOWN = 20


def recipients() -> list[str]:
    staff = ModelBackend().with_perm("orders.view_reviewcase").filter(is_staff=True).exclude(email="")
    return sorted({address.lower() for address in [shop_settings().email, *(user.email for user in staff)]})


def check_health_now(since: datetime, **_signal: object) -> None:
    CheckHealth().enqueue(f"refusing:{since.isoformat()}")


def queue_alert_mails() -> None:
    now = timezone.now()
    period = int(now.timestamp() // ALERT_EVERY.total_seconds())
    for alert in alerts():
        subject = f"{alert.key}:{alert.began.isoformat()}" if alert.began else alert.key
        key, last_period = f"{subject}:{period}", SendAlert.key_for(f"{subject}:{period - 1}")
        if not Job.objects.filter(key=last_period, created_at__gt=now - ALERT_EVERY).exists():
            SendAlert(key, alert.title, alert.advice).enqueue(key)


def send_alert(cause: str, title: str, advice: str) -> None:
    mail.send("mail/staff/alert.txt", {"title": title, "advice": advice}, recipients(), f"alert:{cause}")


def send_case_digest() -> None:
    now, queue = timezone.now(), ReviewCase.objects.open().order_by("urgency", "due_at", "id")
    new = list(queue.filter(announced_at=None).values_list("pk", flat=True))
    late = queue.filter(due_at__lt=now).exclude(announced_at=None)
    # All are chased together, so that a backlog costs one message a day and not one for each case.
    must_chase = late.filter(Q(chased_at=None) | Q(chased_at__lte=now - CHASE_EVERY)).exists()
    overdue = list(late.values_list("pk", flat=True)) if must_chase else []
    if not new and not overdue:
        return
    context = {
        "new": queue.filter(pk__in=new[:CASES_SHOWN]).select_related("order"),
        "overdue": queue.filter(pk__in=overdue[:CASES_SHOWN]).select_related("order"),
        "new_count": len(new),
        "overdue_count": len(overdue),
    }
    try:
        with mail.one_case_if_refused("mail to staff"):
            mail.send("mail/staff/digest.txt", context, recipients(), f"digest:{now.date()}:{new}:{overdue}")
    except MailRefused:
        return  # As a failed job it would be a new case, and so call for the next digest, without end.
    with fenced():
        # Waiting for a case that somebody is changing could deadlock. At worst it is mentioned twice.
        free = locks.unless_locked(queue).values("pk")
        ReviewCase.objects.filter(pk__in=free.filter(pk__in=new)).update(announced_at=now)
        ReviewCase.objects.filter(pk__in=free.filter(pk__in=overdue)).update(chased_at=now)
