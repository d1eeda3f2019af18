"""What buyers are told, held against Stripe's own books."""

from collections import Counter

from core.outbox.jobs import ReportFailure
from core.outbox.models import Job
from fulfillment.buyer_status.next_steps import Turn
from fulfillment.buyer_status.progress import progress_of, with_progress
from fulfillment.jobs import SendOrderMail
from orders.models import Order, ReviewCase
from tests.faults.judge import Problem
from tests.faults.outside import Outside


def untruths(sandbox):
    with sandbox.lock:
        outside, promised = Outside(sandbox), Counter()
        for order in with_progress(Order.objects.all()):
            told = progress_of(order)
            promised[order.domain_name] += told.payment == "confirmed" or told.turn not in (
                Turn.WAIT,
                Turn.NOTHING,
            )
            for payment in order.payments.all():
                if _is_up_to_date(payment, outside) and (held := outside.money_held(payment.payment_id)):
                    yield from _about_money_held(order, told, payment, held)
            if not _has_mail_outstanding(order):
                yield from _unmailed(order, told, outside)
        yield from (Problem("promised twice", name) for name, buyers in promised.items() if buyers > 1)


def _is_up_to_date(payment, outside):
    stripe, id = outside.stripe, payment.payment_id
    theirs = {(each["id"], each["status"]) for each in [*stripe.refunds.of(id), *stripe.disputes.of(id)]}
    ours = {(each.id, each.status) for each in [*payment.refunds.all(), *payment.disputes.all()]}
    return id in outside.paid and ours == theirs


def _about_money_held(order, told, payment, held):
    if told.payment == "unpaid" or told.received_at is None:
        yield Problem("money held is called not paid", payment.payment_id)
    is_the_price = payment.accepted and (order.has_ended_early or not order.closed_as)
    is_over = payment.currency == order.currency and held > payment.price.minor and not payment.excess_kept
    is_owed = is_over if is_the_price else not payment.kept
    if is_owed and not ReviewCase.objects.open().filter(payment_id=payment.payment_id).exists():
        yield Problem("money owed has no case", payment.payment_id)


def _has_mail_outstanding(order):
    """Mail that the server refused is staff's to send again or to give up."""
    refused = ReviewCase.objects.filter(
        order=order, reason="job_failed", subject__startswith="notifications."
    )
    waiting = Job.objects.unfinished().filter(order_id=order.pk)
    return (
        waiting.filter(kind__in=[SendOrderMail.kind, ReportFailure.kind]).exists()
        or refused.exclude(resolution="retried").exists()
    )


def _unmailed(order, told, outside):
    """The buyer's latest mail holds every movement of money that has an outcome."""
    to_them = [
        each.body for each in outside.mail if order.number in each.body and order.buyer_email in each.to
    ]
    lines = Counter(f"- {line.what}: {line.amount}" for line in told.lines if "pending" not in line.what)
    for line in lines - Counter(to_them[-1].splitlines() if to_them else []):
        yield Problem("change of money not mailed", f"{order.number} {line}")
