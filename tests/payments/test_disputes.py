"""A chargeback and a refund of the same payment."""

import pytest

from orders.errors import Refusal
from payments import decisions


def test_a_chargeback_on_a_refunded_payment_reaches_staff(shop, stripe):
    order = shop.paid_order()
    payment_id = shop.purchase(order).payment_id
    shop.deliver(stripe.refund(payment_id))
    dispute = stripe.dispute(payment_id)
    shop.catch_up()
    assert (shop.state(order), shop.reasons()) == ("refunded", ["dispute"])
    shop.deliver(stripe.set_dispute_status(dispute.object_id, "lost"))
    assert shop.decision(order, "dispute").case.evidence["status"] == "lost"


def test_a_chargeback_does_not_close_the_case_of_an_unknown_refund(shop, sandbox, stripe):
    order = shop.finish_by_code(shop.paid_order())
    sandbox.faults.answer("POST", "/v1/refunds", 500)
    shop.refund(shop.purchase(order))
    shop.wait(minutes=11)
    lost = stripe.dispute(shop.purchase(order).payment_id, status="lost")
    shop.deliver(lost)
    shop.deliver(stripe.set_dispute_status(lost.object_id, "won"))
    decisions.confirm_refund_not_made(shop.decision(order, "refund_unknown"))
    shop.refund(shop.purchase(order))
    shop.catch_up()
    assert shop.fresh(order).payment_status == "refunded"


def test_a_sale_that_was_refunded_and_then_charged_back_is_not_called_off(shop, stripe):
    order = shop.paid_order()
    shop.refund(shop.purchase(order))
    shop.catch_up()
    shop.deliver(stripe.dispute(shop.purchase(order).payment_id, 5000, status="lost"))
    with pytest.raises(Refusal):
        decisions.call_off(shop.decision(order, "dispute"))
    decisions.mark_dealt_with(shop.decision(order, "dispute"))
    assert (shop.state(order), shop.reasons()) == ("refunded", [])
