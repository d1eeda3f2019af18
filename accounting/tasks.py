from accounting import jobs
from accounting.analytics import messages, sending
from core.outbox.worker import handle
from payments.signals import payment_accepted, refund_changed

handle(jobs.ExportPurchase, messages.export_purchase)
handle(jobs.ExportRefund, messages.export_refund)
handle(jobs.SendExport, sending.send)

payment_accepted.connect(messages.queue_purchase)
refund_changed.connect(messages.queue_refund)
