from accounting import jobs
from accounting.analytics import messages, sending
from accounting.payouts import mirror
from core.outbox.worker import handle
from payments.signals import payment_accepted, payout_changed, refund_changed

handle(jobs.ReadPayout, mirror.read_payout)
handle(jobs.MirrorBalance, mirror.mirror_balance)
handle(jobs.ExportPurchase, messages.export_purchase)
handle(jobs.ExportRefund, messages.export_refund)
handle(jobs.SendExport, sending.send)

payout_changed.connect(mirror.queue_payout)
payment_accepted.connect(messages.queue_purchase)
refund_changed.connect(messages.queue_refund)
