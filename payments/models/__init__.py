from payments.models.attempt import Attempt
from payments.models.inbox import Delivery, Event
from payments.models.payment import Dispute, Payment, Refund, RefundIntent

__all__ = ["Attempt", "Delivery", "Dispute", "Event", "Payment", "Refund", "RefundIntent"]
