import pytest
from django.utils import timezone
from django_fsm import TransitionNotAllowed

from orders.models import Order
from orders.states import State

NOW = timezone.now()


@pytest.mark.parametrize(
    ("source", "facts", "target", "name"),
    [
        (State.AWAITING_PAYMENT, {"paid_at": NOW}, State.PAYMENT_CONFIRMED, "confirm_payment"),
        (State.NEEDS_REVIEW, {"paid_at": NOW}, State.PAYMENT_CONFIRMED, "return_to_the_gate"),
        (
            State.PAYMENT_CONFIRMED,
            {"paid_at": NOW, "cleared_at": NOW},
            State.AWAITING_FULFILLMENT,
            "start_hand_over",
        ),
        (State.REFUNDED, {"cleared_at": NOW, "fulfilled_at": NOW}, State.FULFILLED, "record_late_arrival"),
        (State.AWAITING_PAYMENT, {"closed_as": "expired"}, State.EXPIRED, "expire"),
        (State.AWAITING_FULFILLMENT, {"money_returned": True}, State.REFUNDED, "close_as_refunded"),
    ],
)
def test_a_move_has_a_name_and_needs_each_of_its_facts(source, facts, target, name):
    assert Order(state=source, **facts).move_to(target) == name
    for missing in facts:
        with pytest.raises(TransitionNotAllowed):
            Order(state=source, **{fact: facts[fact] for fact in facts if fact != missing}).move_to(target)


@pytest.mark.parametrize("target", State)
def test_nothing_follows_a_fulfilled_order(target):
    with pytest.raises(TransitionNotAllowed):
        Order(state=State.FULFILLED, paid_at=NOW, cleared_at=NOW, fulfilled_at=NOW).move_to(target)
