from orders.catalog.status import availability_changed
from orders.outbox.worker import handler
from payments.checks import process_event
from payments.inbox import PROCESS_EVENT
from payments.name_changes import REVIEW_ORDER, review_order, tell_orders
from payments.refunds import send_refund, watch_refund
from payments.unpaid import watch_order

handler(PROCESS_EVENT)(process_event)
handler("payments.watch_order")(watch_order)
handler("payments.send_refund")(send_refund)
handler("payments.watch_refund")(watch_refund)
handler(REVIEW_ORDER)(review_order)

availability_changed.connect(tell_orders)
