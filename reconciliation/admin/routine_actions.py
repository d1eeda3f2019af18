"""The small things that staff do around a case, none of which decides it."""

from uuid import UUID

from django.contrib.auth.models import User
from django.db import transaction

from core.submissions.seen import Facts, changed_since
from fulfillment.buyer_status.order_mail import is_true
from fulfillment.buyer_status.progress import progress_of
from orders import timeline
from orders.errors import Stale
from orders.evidence_kinds import Remark
from orders.locks import lock_case
from orders.mail import Milestone, notify
from orders.models import CaseNote, Mail, PaymentMethod, ReviewCase
from orders.resolution import Decision, Matter, order_of, require
from orders.timeline import Cause
from orders.timeline_kinds import Entry, Why
from payments.bank import left_over
from payments.models import Payment
from payments.recording.recorder import Origin
from payments.recording.sync import sync_order, sync_payment


def may_check(about: Matter) -> None:
    require(about.order or about.payment_id)
    require(not (about.order and about.order.wire_details))


def check_with_stripe(asked: Decision) -> None:
    origin = Origin(Payment.Source.STAFF, Cause.staff(asked.staff, Why.STAFF_CHECK))
    if order := asked.about.order:
        sync_order(order, origin)
        if order.payment_method == PaymentMethod.BANK_TRANSFER:
            left_over.collect(order, origin)
        timeline.record(order, origin.cause, Entry.CHECKED_WITH_STRIPE)
    else:
        sync_payment(asked.about.payment_id, origin)


def may_add_note(about: Matter) -> None:
    require(about.case)


def add_note(asked: Decision) -> None:
    CaseNote.objects.create(case=asked.case, author=asked.staff, text=asked.note)


def may_assign(about: Matter) -> None:
    require(about.case and about.case.is_open)


def assignment_of(case: ReviewCase) -> Facts:
    return {"assignee": case.assignee_id}


@transaction.atomic
def assign(asked: Decision, assignee: User | None) -> None:
    case = lock_case(asked.case)
    may_assign(Matter(None, case))
    if changed_since(asked.seen, assignment_of(case)):
        raise Stale(f"The case was assigned to {case.assignee or 'nobody'} after you opened the page.")
    case.assignee = assignee
    case.save(update_fields=["assignee"])
    remark = Remark.ASSIGNED(assignee=assignee.get_username()) if assignee else Remark.UNASSIGNED()
    CaseNote.objects.create(case=case, author=asked.staff, remark=remark)


def mails_to_resend(about: Matter) -> list[Mail]:
    """Those that are still true, newest first."""
    order = order_of(about)
    if not order.buyer_email:
        return []
    now = progress_of(order)
    news = order.mails.filter(milestone__in=list(Milestone))
    mails = [mail for mail in news.reverse() if is_true(Milestone(mail.milestone), mail.details, order, now)]
    require(mails)
    return mails


@transaction.atomic
def resend(asked: Decision, mail: Mail, key: UUID) -> None:
    notify(asked.order, Milestone(mail.milestone), key=f"resend:{mail.pk}:{key}", **mail.details)
    timeline.record(
        asked.order, Cause.staff(asked.staff, Why.SENT_AGAIN), Entry.MAIL_QUEUED, mail_subject=mail.subject
    )
