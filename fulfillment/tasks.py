from fulfillment.hand_over import fulfil_order, transfer_domain
from fulfillment.order_mail import send_order_mail
from fulfillment.polling import POLL_TRANSFER, poll_transfer
from fulfillment.proof import erase_code
from orders.outbox.worker import handler

handler("fulfillment.fulfil_order")(fulfil_order)
handler("fulfillment.transfer_domain")(transfer_domain)
handler("fulfillment.erase_code")(erase_code)
handler(POLL_TRANSFER)(poll_transfer)
handler("notifications.order_mail")(send_order_mail)
