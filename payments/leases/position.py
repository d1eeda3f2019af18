"""Where a lease stands: for the monthly job, the buyer's page and the staff's list alike."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property

from core.money import Money
from orders.models import Instalment, Order
from payments import schedule
from payments.balance import PaymentBalance
from payments.collecting.attempts import is_payable
from payments.models import Arrears, Attempt, Mandate, Payment
from payments.stripe.saved_card import SavedCard

# After an outage, the instalments that have piled up do not reach the card all at once.
LEAST_GAP = timedelta(days=7)
# Of one instalment on one card. A decline ends the tries at once, so this bounds only the rarer ends.
MOST_TRIES = 5


@dataclass(frozen=True)
class Position:
    order: Order

    @cached_property
    def instalments(self) -> list[Instalment]:
        return list(self.order.instalments.all())

    @cached_property
    def payments(self) -> list[Payment]:
        return list(self.order.payments.all())

    @cached_property
    def owed(self) -> list[Instalment]:
        counted = (each for each in self.payments if each.accepted)
        numbers = schedule.unpaid(self.order, counted)
        return [each for each in self.instalments if each.number in numbers]

    @property
    def next(self) -> Instalment | None:
        return self.owed[0] if self.owed else None

    @property
    def remaining(self) -> Money:
        return Money(sum(each.amount_minor for each in self.owed), self.order.currency)

    @property
    def paid(self) -> Money:
        return Money(self.order.amount_minor - self.remaining.minor, self.order.currency)

    @property
    def paid_count(self) -> int:
        return len(self.instalments) - len(self.owed)

    @cached_property
    def mandate(self) -> Mandate | None:
        return next(
            (each for each in self.order.mandates.all() if each.status == Mandate.Status.IN_FORCE), None
        )

    @property
    def is_saving_card(self) -> bool:
        """A payment in Checkout has brought a card, and Stripe has yet to be asked which."""
        pending = {each.pk for each in self.order.mandates.all() if each.status == Mandate.Status.PENDING}
        return any(each.session_id in pending for each in self.payments)

    @property
    def arrears(self) -> Arrears | None:
        arrears: Arrears | None = getattr(self.order, "arrears", None)
        return arrears if arrears and self.next and arrears.instalment == self.next.number else None

    @property
    def has_begun(self) -> bool:
        """And has neither been paid in full nor closed."""
        order = self.order
        return bool(order.first_paid_at) and not (order.paid_at or order.closed_as or order.money_returned)

    @property
    def is_running(self) -> bool:
        """Nor has anybody asked to end it."""
        return self.has_begun and not self.order.lease_ended_at

    @cached_property
    def takes_money(self) -> bool:
        purchases = (PaymentBalance.of(each) for each in self.payments if each.accepted)
        return self.has_begun and is_payable(self.order) and not any(e.price_is_going_back for e in purchases)

    @cached_property
    def tries(self) -> list[Attempt]:
        """The shop's ended charges of the next instalment, to the present card, that Stripe heard of."""
        since = self.mandate and self.mandate.given_at
        return [
            each
            for each in self.order.attempts.all()
            if since and self.next and (each.channel, each.instalment) == (SavedCard.name, self.next.number)
            if each.created_at >= since and not each.is_live and each.status != Attempt.Status.ABANDONED
        ]

    @property
    def charge_at(self) -> datetime | None:
        """When the shop charges the next instalment. None if the buyer must pay it.

        One for which any money has ever come is never charged, even if that money has gone back.
        """
        due = self.next
        if due is None or self.mandate is None or any(due.number in each.covers for each in self.payments):
            return None
        if len(self.tries) >= MOST_TRIES or any(each.status != Attempt.Status.EXPIRED for each in self.tries):
            return None
        return max([due.due_at, *(each.recorded_at + LEAST_GAP for each in self.payments if each.accepted)])

    def is_to_be_charged(self, now: datetime) -> bool:
        return self.takes_money and self.charge_at is not None and self.charge_at <= now

    def awaits_buyer(self, now: datetime) -> bool:
        return (
            self.takes_money and self.charge_at is None and self.next is not None and self.next.due_at <= now
        )


def position_of(order: Order) -> Position:
    """As it is now."""
    return Position(Order.objects.select_related("domain__account").get(pk=order.pk))
