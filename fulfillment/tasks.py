from core.outbox.worker import handle
from fulfillment import jobs
from fulfillment.buyer_status import order_mail
from fulfillment.custody import expiry, sync, watch
from fulfillment.dns import applying, checking
from fulfillment.hand_over import workflow
from fulfillment.leases import monthly
from fulfillment.tracking import polling, proof
from orders.signals import milestone_reached, order_resumed
from payments.signals import payment_accepted

handle(jobs.FulfilOrder, workflow.fulfil_order)
handle(jobs.TransferDomain, workflow.transfer_domain)
handle(jobs.RunLease, monthly.run_lease)
handle(jobs.EraseCode, proof.erase_code)
handle(jobs.PollTransfer, polling.poll_transfer)
handle(jobs.SyncCustody, sync.sync_custody)
handle(jobs.ContinueSync, sync.continue_sync)
handle(jobs.WatchRegistries, watch.watch_registries)
handle(jobs.ChangeNameservers, applying.change_nameservers)
handle(jobs.CheckDns, checking.check_dns)
handle(jobs.WarnOfExpiry, expiry.warn_of_expiry)
handle(jobs.SendOrderMail, order_mail.send_order_mail)

order_resumed.connect(workflow.carry_on_if_paid)
order_resumed.connect(monthly.wake)
payment_accepted.connect(monthly.wake_after_payment)
milestone_reached.connect(order_mail.queue_order_mail)
