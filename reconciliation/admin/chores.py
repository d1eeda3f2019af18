"""The small things that staff do around a case, none of which decides it."""

from uuid import UUID

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _

from orders import timeline
from orders.errors import Refusal
from orders.mail import Milestone, notify
from orders.models import CaseNote, Mail, Order, ReviewCase
from orders.timeline import Cause
from payments.checks import check_order, check_payment
from payments.models import Payment
from payments.settlement import Tip


def check_with_stripe(order: Order | None, payment_id: str, staff: User) -> None:
    tip = Tip(Payment.Source.STAFF, Cause.staff(staff, "Check with Stripe"))
    if order:
        check_order(order, tip)
        timeline.record(order, tip.cause, "Checked with Stripe")
    else:
        check_payment(payment_id, tip)


def add_note(case: ReviewCase, staff: User, text: str) -> None:
    CaseNote.objects.create(case=case, author=staff, text=text)


@transaction.atomic
def assign(case: ReviewCase, staff: User, assignee: User | None) -> None:
    if not ReviewCase.objects.open().filter(pk=case.pk).update(assignee=assignee):
        raise Refusal(_("This case has been closed meanwhile."))
    add_note(case, staff, f"Assigned to {assignee or 'nobody'}.")


@transaction.atomic
def resend(mail: Mail, staff: User, key: UUID) -> None:
    """`key` comes from the form, so that a double click sends one message."""
    notify(mail.order, Milestone(mail.milestone), key=f"resend:{mail.pk}:{key}", **mail.details)
    timeline.record(mail.order, Cause.staff(staff, "sent again"), f"E-mail queued: {mail.subject}")
