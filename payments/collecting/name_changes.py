"""An order follows its name: one that goes off sale takes no more money, and a paid one stops for staff."""

from uuid import uuid4

from django.db.models import QuerySet

from catalog.models import Domain
from orders.cases import close_all
from orders.lifecycle import changing, resume
from orders.mail import Milestone, notify
from orders.models import Order
from orders.reasons import Reason, Resolution
from orders.states import PaymentStatus
from orders.timeline import Cause
from orders.timeline_kinds import Why
from payments.collecting import attempts
from payments.jobs import ReviewOrder
from payments.recording import facts_and_cases


def tell_orders(domains: QuerySet[Domain], **_signal: object) -> None:
    """By a job, as the change may come from inside that very order. Until then the name itself is asked."""
    holders = Order.objects.filter(domain__in=domains, holds_name=True, fulfilled_at=None)
    for order_id in holders.values_list("pk", flat=True):
        ReviewOrder(order_id).enqueue(str(uuid4()))


def review_order(order_id: int) -> None:
    with changing(Order.objects.get(pk=order_id), Cause.shop(Why.ORDER_REVIEW)) as order:
        if not facts_and_cases.name_has_gone(order):
            close_all(order.cases.filter(reason=Reason.NAME_GONE), Resolution.NAME_BACK)
        facts_and_cases.update(order)
        if order.payment_status == PaymentStatus.PROCESSING and attempts.is_off_sale(order):
            notify(order, Milestone.UPDATE, key="off sale")
        resume(order)
