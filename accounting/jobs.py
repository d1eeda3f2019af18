from core.outbox.job_types import JobType
from core.outbox.queues import Queue


class ExportPurchase(
    JobType, kind="reconciliation.export_purchase", queue=Queue.RECONCILIATION, is_optional=True
):
    payment_pk: int


class ExportRefund(
    JobType, kind="reconciliation.export_refund", queue=Queue.RECONCILIATION, is_optional=True
):
    refund_id: str


class SendExport(JobType, kind="reconciliation.send_export", queue=Queue.RECONCILIATION, is_optional=True):
    export_id: int


class ReadPayout(JobType, kind="reconciliation.read_payout", queue=Queue.RECONCILIATION, is_optional=True):
    payout_id: str


class MirrorBalance(
    JobType, kind="reconciliation.mirror_balance", queue=Queue.RECONCILIATION, is_optional=True
):
    until: str


class IssueInvoices(JobType, kind="accounting.issue_invoices", queue=Queue.RECONCILIATION):
    payment_pk: int
    order_id: int


class MailInvoice(JobType, kind="accounting.mail_invoice", queue=Queue.NOTIFICATIONS, is_optional=True):
    invoice_id: int
    to_seller: bool
    order_id: int
