"""Which of an order's instalments are paid. It follows from the purchases, and is never stored."""

from collections.abc import Iterable
from datetime import datetime

from orders.models import Order
from payments.models import Payment


def purchases_of(order: Order) -> list[Payment]:
    """In the order of their instalments. Before the first there is nothing to ask the database."""
    return list(order.payments.filter(accepted=True).order_by("instalment")) if order.first_paid_at else []


def unpaid(order: Order, purchases: Iterable[Payment]) -> list[int]:
    paid = {number for purchase in purchases for number in purchase.covers}
    return [number for number in order.instalment_numbers if number not in paid]


def next_to_pay(order: Order, *, pay_off: bool = False) -> range:
    """The first unpaid instalment, or else the last. A payoff takes the unpaid ones that follow it too."""
    owed = unpaid(order, purchases_of(order)) or [order.instalment_count]
    last = owed[0]
    while pay_off and last + 1 in owed:
        last += 1
    return range(owed[0], last + 1)


def is_paid(order: Order, numbers: range) -> bool:
    """Whether any of these instalments has its purchase."""
    return any(purchase.overlaps(numbers) for purchase in purchases_of(order))


def reversible_until(payments: Iterable[Payment], after: datetime) -> datetime | None:
    """The last moment at which a bank can take a purchase back without a dispute, unless that has passed."""
    ends = (each.reversible_until for each in payments if each.accepted)
    return max((end for end in ends if end and end > after), default=None)


def label_of(numbers: range) -> str:
    return f"{numbers[0]}-{numbers[-1]}"


def labelled(order: Order, label: str) -> range | None:
    """The instalments with this label, if the order has them."""
    count = order.instalment_count
    spans = (range(first, last + 1) for first in range(1, count + 1) for last in range(first, count + 1))
    return next((span for span in spans if label_of(span) == label), None)
