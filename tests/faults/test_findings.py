"""Each of these once went wrong."""

import pytest

from orders.resolution import dismiss
from payments import decisions


@pytest.mark.parametrize(("doubt", "reason"), [("dispute", "dispute"), ("warn_of_fraud", "fraud_warning")])
def test_a_doubt_dismissed_before_its_payment_was_accepted_still_stops_the_release(
    shop, stripe, doubt, reason
):
    order = shop.paid_order(amount=100_000)
    shop.deliver(getattr(stripe, doubt)(order.payments.get().payment_id))
    dismiss(shop.decision(order, reason))
    decisions.accept_payment(shop.decision(order, "amount_mismatch"))
    shop.drain()
    assert (shop.state(order), shop.reasons()) == ("needs_review", [reason])


@pytest.mark.parametrize("damage", [{"amount_total": None}, {"amount_total": 1500.5}, {"currency": None}])
def test_a_paid_event_that_states_no_amount_is_read_from_stripe(shop, damage):
    order = shop.order()
    shop.deliver(shop.pay(order).altered(**damage))
    assert shop.purchase(order).amount == order.amount
