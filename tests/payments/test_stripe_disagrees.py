"""Stripe stops showing a payment as arrived after the shop has accepted it."""

import pytest

from orders.errors import Refusal
from orders.timeline import Cause
from orders.timeline_kinds import Why
from payments import decisions
from payments.recording.recorder import Origin
from payments.recording.sync import sync_payment
from tests.support.shop import PRICE


@pytest.fixture
def show(shop, stripe):
    """Have Stripe show the payment as arrived or not, and the shop read it."""

    def show(payment_id, *, arrived):
        received = stripe.payment_intents[payment_id]["amount"] if arrived else 0
        stripe.rewrite(payment_id, status="succeeded" if arrived else "processing", amount_received=received)
        sync_payment(payment_id, Origin("sweep", Cause.shop(Why.SCHEDULED_CHECK)))
        shop.drain()

    return show


def test_approval_does_not_cover_a_return_to_the_same_disagreement(shop, show):
    order = shop.paid_order()
    payment_id = shop.purchase(order).payment_id
    for arrived in (False, True):
        show(payment_id, arrived=arrived)
    decisions.approve_release(shop.decision(order, "stripe_disagrees"))
    shop.drain()
    shop.send_to(order)
    show(payment_id, arrived=False)
    with pytest.raises(Refusal):
        shop.reveal(order)
    assert shop.reasons() == ["stripe_disagrees"]


def test_money_that_comes_after_the_sale_was_called_off_reaches_staff(shop, show):
    order = shop.paid_order()
    payment_id = shop.purchase(order).payment_id
    show(payment_id, arrived=False)
    decisions.call_off(shop.decision(order, "stripe_disagrees"))
    show(payment_id, arrived=True)
    assert (shop.state(order), shop.reasons()) == ("needs_review", ["late_payment"])
    decisions.accept_payment(shop.decision(order, "late_payment"))
    shop.drain()
    assert shop.state(shop.finish_by_code(order)) == "fulfilled"


def test_a_sale_can_be_called_off_from_a_case_that_did_not_stop_it(shop, stripe, show):
    order = shop.paid_order(amount=PRICE - 1000)
    payment_id = order.payments.get().payment_id
    for arrived in (False, True):
        show(payment_id, arrived=arrived)
    decisions.accept_payment(shop.decision(order, "amount_mismatch"))
    shop.deliver(stripe.dispute(payment_id, 1000, status="lost"))
    decisions.approve_release(shop.decision(order, "dispute"))
    decisions.call_off(shop.decision(order, "stripe_disagrees"))
    shop.drain()
    assert (shop.state(order), shop.fresh(order).holds_name) == ("cancelled", False)
