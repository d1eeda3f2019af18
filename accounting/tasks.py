from accounting import jobs
from accounting.analytics import messages, sending
from accounting.invoices import issuing, mailing
from accounting.payouts import mirror
from core.outbox.worker import handle
from payments.signals import payment_accepted, payment_undone, payout_changed, refund_changed

handle(jobs.ReadPayout, mirror.read_payout)
handle(jobs.MirrorBalance, mirror.mirror_balance)
handle(jobs.ExportPurchase, messages.export_purchase)
handle(jobs.ExportRefund, messages.export_refund)
handle(jobs.SendExport, sending.send)
handle(jobs.IssueInvoices, issuing.issue_invoices)
handle(jobs.MailInvoice, mailing.mail_invoice)

payout_changed.connect(mirror.queue_payout)
payment_accepted.connect(messages.queue_purchase)
payment_undone.connect(messages.queue_reversal)
refund_changed.connect(messages.queue_refund)
payment_accepted.connect(issuing.queue_for_payment)
payment_undone.connect(issuing.queue_for_payment)
refund_changed.connect(issuing.queue_for_refund)
