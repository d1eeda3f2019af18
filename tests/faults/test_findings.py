"""Rare sequences of the kind that the simulation and the fuzzing reach, kept as plain stories."""

from datetime import timedelta

import pytest

from orders.errors import Refusal
from payments import decisions
from tests.support.shop import NAME


@pytest.mark.parametrize(("doubt", "reason"), [("dispute", "dispute"), ("warn_of_fraud", "fraud_warning")])
def test_a_doubt_dismissed_before_its_payment_was_accepted_still_stops_the_release(
    shop, stripe, doubt, reason
):
    order = shop.paid_order(amount=100_000)
    shop.deliver(getattr(stripe, doubt)(order.payments.get().payment_id))
    decisions.mark_dealt_with(shop.decision(order, reason))
    decisions.accept_payment(shop.decision(order, "amount_mismatch"))
    shop.drain()
    assert (shop.state(order), shop.reasons()) == ("needs_review", [reason])


@pytest.mark.parametrize("damage", [{"amount_total": None}, {"amount_total": 1500.5}, {"currency": None}])
def test_a_paid_event_that_states_no_amount_is_read_from_stripe(shop, damage):
    order = shop.order()
    shop.deliver(shop.pay(order).altered(**damage))
    assert shop.purchase(order).amount == order.amount


def test_a_push_that_is_accepted_between_two_reads_of_the_name_completes(shop, sandbox, registry):
    shop.list(registrar="dnsimple")
    order = shop.paid_order()
    shop.send_to(order, "dnsimple", "buyer")
    sandbox.faults.before("GET", "/transfer_lock$", lambda: registry.accept_push(NAME))
    shop.clock.shift(20)
    shop.drain()
    assert shop.state(order) == "fulfilled"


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


def test_a_sale_whose_refund_cannot_be_made_can_be_called_off(shop, sandbox):
    order = shop.paid_order()
    sandbox.faults.answer("POST", "/v1/refunds", 400, times=None)
    shop.refund(shop.purchase(order))
    shop.catch_up()
    decisions.call_off(shop.decision(order, "refund_failed"))
    shop.drain()
    assert (shop.state(order), shop.fresh(order).holds_name, shop.reasons()) == ("cancelled", False, [])


def test_the_case_about_a_slow_payment_closes_when_it_arrives(shop, stripe):
    order = shop.order()
    shop.deliver(completed := shop.pay(order, delayed=True))
    shop.clock.shift(timedelta(days=22))
    shop.drain()
    assert shop.reasons() == ["unexpected_status"]
    shop.deliver(stripe.finish_delayed(completed.object_id))
    assert shop.reasons() == ["release_approval"]
