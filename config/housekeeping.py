"""The daily job that erases what no app needs any more."""

from datetime import timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db.models import PROTECT, Exists, ForeignObjectRel, OuterRef, Q, QuerySet
from django.utils import timezone

from catalog.visits import forget_old_visits
from core.outbox.job_types import periodic
from core.outbox.models import Job
from core.submissions.models import Submission
from orders.limits.hits import forget_counts
from orders.privacy.erasing import continue_erasures
from orders.privacy.expiry import forget_older_than
from payments.models import Event
from reconciliation.jobs import ContinueRun
from reconciliation.models import Run
from seller.settings import shop_settings
from storefront.models import ApiToken
from storefront.watching import forget_dropped

ROUTINE_KEPT = timedelta(days=30)


def tidy_up() -> None:
    now = timezone.now()
    # The row stays, since it is what recognises a duplicate.
    old_events = Event.objects.filter(received_at__lt=now - timedelta(days=settings.EVENT_BODY_DAYS))
    old_events.exclude(outcome=Event.Outcome.WAITING).exclude(body="").update(body="")
    call_command("clearsessions")
    Submission.objects.filter(answered_at__lt=now - ROUTINE_KEPT).delete()
    _strangers().filter(date_joined__lt=now - ROUTINE_KEPT).delete()
    routine = Job.objects.filter(
        kind__in=[ContinueRun.kind, *(each.kind for each in periodic())], given_up=False
    )
    routine.filter(finished_at__lt=now - ROUTINE_KEPT).delete()
    lesser = Run.objects.filter(kind__in=[Run.Kind.EVENTS, Run.Kind.RECENT])
    lesser.filter(finished_at__lt=now - ROUTINE_KEPT, findings=None).delete()
    forget_old_visits(timezone.localdate(now, shop_settings().zone))
    forget_dropped()
    _erase_personal_data()


def _strangers() -> QuerySet[User]:
    """Anybody can type anybody's address into the sign-in form. No record refers to such an account."""
    strangers = User.objects.filter(last_login=None, is_staff=False, is_active=True, api_tokens=None)
    for relation in User._meta.get_fields(include_hidden=True):
        if isinstance(relation, ForeignObjectRel) and relation.on_delete is PROTECT:
            records = relation.field.model._default_manager.filter(Q((relation.field.name, OuterRef("pk"))))
            strangers = strangers.exclude(Exists(records))
    return strangers


def _erase_personal_data() -> None:
    forget_counts()
    continue_erasures()
    if days := shop_settings().forget_after_days:
        with_token = ApiToken.objects.filter(revoked_at=None).values("user")
        forget_older_than(timedelta(days=days), having_no_use=~Q(pk__in=with_token))
