from orders.models.billing import Billing
from orders.models.case import CaseNote, ReviewCase
from orders.models.erasure import Erasure
from orders.models.history import Mail, Particulars, TimelineEntry
from orders.models.instalment import Instalment
from orders.models.order import Order, PaymentMethod, Terms
from orders.models.private_link import PrivateLink
from orders.models.shop import Shop

__all__ = [
    "Billing",
    "CaseNote",
    "Erasure",
    "Instalment",
    "Mail",
    "Order",
    "Particulars",
    "PaymentMethod",
    "PrivateLink",
    "ReviewCase",
    "Shop",
    "Terms",
    "TimelineEntry",
]
