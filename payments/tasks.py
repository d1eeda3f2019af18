from catalog.signals import availability_changed
from core.outbox.worker import handle
from orders.signals import order_resumed, order_sealed
from payments import jobs, refunds
from payments.bank import left_over, waiting
from payments.collecting import name_changes, unpaid
from payments.leases import mandates
from payments.recording import sync
from payments.signals import payment_accepted
from payments.stripe.webhooks import endpoint
from payments.wire import details
from seller.signals import settings_changed

handle(jobs.ProcessEvent, sync.process_event)
handle(jobs.WatchOrder, unpaid.watch_order)
handle(jobs.ReviewOrder, name_changes.review_order)
handle(jobs.SendRefund, refunds.send_refund)
handle(jobs.WatchRefund, refunds.watch_refund)
handle(jobs.FollowCashEvent, left_over.follow_event)
handle(jobs.WatchCashBalance, left_over.watch)
handle(jobs.RemindToPay, waiting.remind)
handle(jobs.AnnounceWireDetails, details.announce)
handle(jobs.CheckEndpoint, endpoint.look_if_possible)

availability_changed.connect(name_changes.tell_orders)
order_sealed.connect(unpaid.watch_for_expiry)
order_sealed.connect(waiting.begin)
order_resumed.connect(unpaid.watch_if_unpaid)
settings_changed.connect(details.queue_announcements)
payment_accepted.connect(mandates.expect_card)
