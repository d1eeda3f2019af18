"""What the shop is still going to do about an order, in a seller's words."""

from typing import NamedTuple

from accounting.jobs import IssueInvoices, MailInvoice
from core.outbox.jobs import ReportFailure
from core.outbox.models import Job
from fulfillment.jobs import EraseCode, FulfilOrder, PollTransfer, RunLease, SendOrderMail, TransferDomain
from orders.models import Order
from payments.jobs import (
    FollowCashEvent,
    RemindToPay,
    ReviewOrder,
    SendRefund,
    WatchCashBalance,
    WatchOrder,
    WatchRefund,
)

LABELS = {
    WatchOrder.kind: "See whether it is paid",
    RemindToPay.kind: "Remind the buyer, if it is unpaid",
    FollowCashEvent.kind: "Read a bank transfer at Stripe",
    WatchCashBalance.kind: "Look for money left over at Stripe",
    ReviewOrder.kind: "Bring the order up to date",
    SendRefund.kind: "Send a refund",
    WatchRefund.kind: "See whether a refund has arrived",
    RunLease.kind: "Look after the lease",
    FulfilOrder.kind: "Check the payment before release",
    TransferDomain.kind: "Carry on the hand-over",
    PollTransfer.kind: "Look for proof of the transfer",
    EraseCode.kind: "Erase the transfer code",
    SendOrderMail.kind: "Send an e-mail",
    IssueInvoices.kind: "Issue an invoice or credit note",
    MailInvoice.kind: "Send an invoice or credit note",
    ReportFailure.kind: "Open a case for work that failed",
}


class Work(NamedTuple):
    label: str
    job: Job


def scheduled_work(order: Order) -> list[Work]:
    """The next job of each kind, and any that is failing. A job is never cancelled, so some have no point."""
    jobs = Job.objects.unfinished().filter(order_id=order.pk).order_by("due_at")
    if (order.first_paid_at or order.closed_as) and not order.attempts.live().exists():
        jobs = jobs.exclude(kind__in=[WatchOrder.kind, RemindToPay.kind], last_error="")
    shown: list[Job] = []
    for job in jobs:
        if job.last_error or all(job.kind != earlier.kind for earlier in shown):
            shown.append(job)
    return [Work(LABELS.get(job.kind, job.kind), job) for job in shown]
