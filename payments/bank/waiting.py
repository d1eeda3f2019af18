"""An order by bank holds its name for days. The buyer is reminded, and the seller can end it."""

from datetime import timedelta

from core.outbox.lease import fenced
from orders.mail import Milestone, notify
from orders.models import Order, PaymentMethod
from orders.resolution import Decision, Matter, order_of, require
from orders.states import State
from payments.collecting import unpaid
from payments.jobs import RemindToPay, WatchCashBalance

# A transfer takes about this long, so a later reminder would bring the money too late.
TIME_TO_ARRIVE = timedelta(days=2)
FIRST_LOOK = timedelta(days=1)


def begin(order: Order, **_signal: object) -> None:
    if order.payment_method == PaymentMethod.CARD:
        return
    notify(order, Milestone.BANK_ORDER, key="sealed")
    hold = order.reserved_until - order.created_at
    last = max(hold - TIME_TO_ARRIVE, hold / 2)
    for number, wait in enumerate([last / 2, last], 1):
        RemindToPay(order.pk, number).enqueue(f"{order.pk}:{number}", due_at=order.created_at + wait)
    if order.payment_method == PaymentMethod.BANK_TRANSFER:
        WatchCashBalance(order.pk).enqueue(str(order.pk), due_at=order.created_at + FIRST_LOOK)


def remind(order_id: int, number: int) -> None:
    """The mail is dropped unless it is still the buyer's turn to pay."""
    with fenced():
        notify(Order.objects.get(pk=order_id), Milestone.PAYMENT_REMINDER, key=str(number))


def may_end(about: Matter) -> None:
    order = order_of(about)
    require(order.payment_method != PaymentMethod.CARD and not about.payment_id)
    require(order.state == State.AWAITING_PAYMENT and not order.cancel_requested_at)


def end(decision: Decision) -> None:
    decision.check(may_end)
    unpaid.cancel(decision.order, decision.cause)
