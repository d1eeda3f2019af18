from payments.models.attempt import Attempt
from payments.models.customer import Customer
from payments.models.inbox import Delivery, Event
from payments.models.lease import Arrears, Mandate
from payments.models.payment import Dispute, Payment, Refund, RefundIntent
from payments.models.stripe_status import StripeStatus
from payments.models.wire import WireEntry

__all__ = [
    "Arrears",
    "Attempt",
    "Customer",
    "Delivery",
    "Dispute",
    "Event",
    "Mandate",
    "Payment",
    "Refund",
    "RefundIntent",
    "StripeStatus",
    "WireEntry",
]
