"""An order's facts choose its next state. Each transition names one way there, and what must then hold."""

from functools import cache
from typing import Any

from django.db import models
from django_fsm import FSMField, FSMModelMixin, TransitionNotAllowed, transition

from orders.states import CLOSED, State

_PAYING = [State.AWAITING_PAYMENT, State.LEASING]
_PAID = [State.PAYMENT_CONFIRMED, State.AWAITING_FULFILLMENT]


def _awaits_money(order: Any) -> bool:
    return bool(order.holds_name and not (order.first_paid_at or order.closed_as))


def _awaits_more_money(order: Any) -> bool:
    is_over = order.paid_at or order.money_returned or order.closed_as
    return bool(order.holds_name and order.first_paid_at and not is_over)


def _has_its_money(order: Any) -> bool:
    return bool(
        order.holds_name and order.paid_at is not None and not (order.money_returned or order.closed_as)
    )


def _has_passed_the_gate(order: Any) -> bool:
    return order.cleared_at is not None


def _has_proof(order: Any) -> bool:
    return order.fulfilled_at is not None


def _was_called_off(order: Any) -> bool:
    return bool(order.closed_as == State.CANCELLED)


def _ran_out_of_time(order: Any) -> bool:
    return bool(order.closed_as == State.EXPIRED)


def _has_lost_its_money(order: Any) -> bool:
    return bool(order.money_returned or order.closed_as == State.REFUNDED)


class OrderStateMachine(FSMModelMixin, models.Model):
    # The facts, written only inside `lifecycle.changing`.
    holds_name = models.BooleanField(default=True)
    reserved_until = models.DateTimeField()
    had_grace_day = models.BooleanField(default=False)
    cancel_requested_at = models.DateTimeField(null=True)
    closed_as = models.TextField(default="", choices=[(state.value, state.label) for state in CLOSED])
    # Money has come, so the name is no longer merely reserved.
    first_paid_at = models.DateTimeField(null=True)
    # Every instalment has its purchase, so the release may start.
    paid_at = models.DateTimeField(null=True)
    # Every purchase has gone back.
    money_returned = models.BooleanField(default=False)
    cleared_at = models.DateTimeField(null=True)
    # From the first unlock until the name is known to be safe again. It keeps a closed order's hold.
    in_hand_over = models.BooleanField(default=False)
    # A lease's buyer or staff have ended it early, so it takes no more money.
    lease_ended_at = models.DateTimeField(null=True)
    # The name may point at a lease's nameservers. This too keeps a closed order's hold.
    is_lent = models.BooleanField(default=False, db_default=False)
    fulfilled_at = models.DateTimeField(null=True)

    state = FSMField(choices=State.choices, default=State.AWAITING_PAYMENT, protected=True)

    class Meta:
        abstract = True

    @property
    def has_ended_early(self) -> bool:
        """A lease has closed with instalments unpaid. The paid ones stay purchases, and buy no name."""
        return self.lease_ended_at is not None and self.closed_as == State.CANCELLED

    @transition(state, State.AWAITING_PAYMENT, State.LEASING, conditions=[_awaits_more_money])
    def start_lease(self) -> None:
        """The first of several instalments met the seal."""

    @transition(
        state, [*_PAID, State.NEEDS_REVIEW, State.REFUNDED], State.LEASING, conditions=[_awaits_more_money]
    )
    def resume_lease(self) -> None:
        """A case has ended with instalments still to pay, or one is owed again."""

    @transition(state, _PAYING, State.PAYMENT_CONFIRMED, conditions=[_has_its_money])
    def confirm_payment(self) -> None:
        """The last instalment, or the only one, met the seal."""

    @transition(
        state,
        State.PAYMENT_CONFIRMED,
        State.AWAITING_FULFILLMENT,
        conditions=[_has_its_money, _has_passed_the_gate],
    )
    def start_hand_over(self) -> None:
        """Stripe bore the payment out, and any approval was given."""

    @transition(
        state, State.AWAITING_FULFILLMENT, State.FULFILLED, conditions=[_has_passed_the_gate, _has_proof]
    )
    def fulfil(self) -> None:
        """The name has arrived. Nothing follows this."""

    @transition(state, [*_PAYING, *_PAID, *CLOSED], State.NEEDS_REVIEW)
    def stop_for_review(self) -> None:
        """A blocking case has opened. Late money can open one on a closed order too."""

    @transition(
        state,
        [State.LEASING, State.PAYMENT_CONFIRMED, State.NEEDS_REVIEW],
        State.AWAITING_PAYMENT,
        conditions=[_awaits_money],
    )
    def await_another_payment(self) -> None:
        """A case or a correction has left no payment accepted, and there is still time to pay."""

    @transition(
        state, [State.NEEDS_REVIEW, State.REFUNDED], State.PAYMENT_CONFIRMED, conditions=[_has_its_money]
    )
    def return_to_the_gate(self) -> None:
        """Staff accepted or approved the payment, or money that had gone back has come again."""

    @transition(
        state,
        [State.LEASING, State.NEEDS_REVIEW, State.REFUNDED],
        State.AWAITING_FULFILLMENT,
        conditions=[_has_its_money, _has_passed_the_gate],
    )
    def resume_hand_over(self) -> None:
        """The same, for an order whose hand-over had begun."""

    @transition(
        state,
        [State.LEASING, State.NEEDS_REVIEW, State.REFUNDED, State.CANCELLED],
        State.FULFILLED,
        conditions=[_has_passed_the_gate, _has_proof],
    )
    def record_late_arrival(self) -> None:
        """A code or push that was already out has moved the name, which cannot be taken back."""

    @transition(
        state,
        [*_PAYING, *_PAID, State.NEEDS_REVIEW, State.REFUNDED],
        State.CANCELLED,
        conditions=[_was_called_off],
    )
    def cancel(self) -> None:
        """The sale was called off, the name went off sale, or an ended lease's refund failed."""

    @transition(
        state,
        [*_PAYING, State.PAYMENT_CONFIRMED, State.NEEDS_REVIEW],
        State.EXPIRED,
        conditions=[_ran_out_of_time],
    )
    def expire(self) -> None:
        """The reservation has ended, and Stripe says that nothing can be paid any more."""

    @transition(
        state,
        [*_PAYING, *_PAID, State.NEEDS_REVIEW, State.CANCELLED],
        State.REFUNDED,
        conditions=[_has_lost_its_money],
    )
    def close_as_refunded(self) -> None:
        """Every purchase has gone back, by refund or chargeback, before the name did."""

    def move_to(self, state: State) -> str:
        """Take the one transition that leads there, and give its name. Raises `TransitionNotAllowed`."""
        if (name := _transitions(type(self)).get((self.state, state))) is None:
            raise TransitionNotAllowed(f"An order cannot go from {self.state} to {state}.")
        getattr(self, name)()
        return name


@cache
def _transitions(model: Any) -> dict[tuple[object, object], str]:
    every = model._meta.get_field("state").get_all_transitions(model)
    return {(each.source, each.target): each.name for each in every}
