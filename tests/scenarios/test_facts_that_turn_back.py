"""Stripe's word, or staff's, changes after the shop has acted on it."""

import pytest

from orders.errors import Refusal
from orders.timeline import Cause
from payments import decisions
from payments.checks import check_payment
from payments.settlement import Tip
from tests.support.shop import PRICE


@pytest.fixture
def show(shop, stripe):
    """Have Stripe show the payment as arrived or not, and the shop read it."""

    def show(payment_id, *, arrived):
        received = stripe.payment_intents[payment_id]["amount"] if arrived else 0
        stripe.rewrite(payment_id, status="succeeded" if arrived else "processing", amount_received=received)
        check_payment(payment_id, Tip("sweep", Cause.shop("test")))
        shop.drain()

    return show


def test_a_refund_that_turns_pending_again_before_the_name_is_safe(shop, sandbox, stripe):
    order = shop.paid_order()
    shop.send_to(order)
    sandbox.faults.answer("*", "/registrars/", 503, times=None)
    refund = stripe.refund(shop.purchase(order).payment_id)
    shop.deliver(refund)
    assert (shop.state(order), shop.fresh(order).holds_name) == ("refunded", True)
    shop.deliver(stripe.set_refund_status(refund.object_id, "requires_action"))
    assert shop.facts(order) == ("awaiting_fulfillment", "confirmed", "withdrawn")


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


def test_when_the_wrong_one_of_two_payments_is_refunded_the_other_can_be_the_purchase(shop, stripe):
    order = shop.paid_order()
    first = shop.purchase(order).payment_id
    shop.deliver(second := stripe.pay(stripe.copy_session(shop.session(order))))
    shop.deliver(refund := stripe.refund(first))
    assert (shop.facts(order)[:2], shop.fresh(order).holds_name) == (("needs_review", "under_review"), True)
    decisions.accept_payment(shop.decision(order, "second_payment"))
    shop.drain()
    assert shop.facts(shop.finish_by_code(order)) == ("fulfilled", "confirmed", "complete")
    assert shop.purchase(order).payment_id == second.payment_intent

    shop.deliver(stripe.set_refund_status(refund.object_id, "failed"))
    assert shop.reasons() == ["refund_failed", "second_payment"]
