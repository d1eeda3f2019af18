from orders.models.case import CaseNote, ReviewCase
from orders.models.history import Mail, TimelineEntry
from orders.models.order import Order, Terms
from orders.models.private_link import PrivateLink
from orders.models.shop import Shop

__all__ = ["CaseNote", "Mail", "Order", "PrivateLink", "ReviewCase", "Shop", "Terms", "TimelineEntry"]
