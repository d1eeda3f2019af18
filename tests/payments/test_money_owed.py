"""What the seller owes is asked for once, and no longer once it is settled."""

from uuid import uuid4

import pytest

from core.money import Money
from fulfillment.actions import staff
from orders.errors import Refusal, Stale
from payments import decisions, refunds
from tests.orders.test_status_messages import case, payment_id, refund_form, told
from tests.support.shop import NAME, PRICE


@pytest.fixture
def sold(shop):
    return shop.finish_by_code(shop.paid_order())


@pytest.fixture
def released(shop):
    order = shop.paid_order()
    shop.send_to(order)
    shop.reveal(order)
    return order


def make_safe(shop, order):
    shop.registry.change_code(NAME)
    staff.confirm_recall(shop.decision(order, "recall"))
    shop.catch_up()


def test_no_refund_is_taken_while_another_waits_to_be_sent(shop, sold):
    shop.refund(shop.purchase(sold), 11_000)
    with pytest.raises(Refusal, match="waiting to be sent"):
        shop.refund(shop.purchase(sold), 11_000)


def test_a_waiting_refund_is_not_sent_once_it_was_made_in_the_dashboard(shop, stripe, released):
    shop.refund(shop.purchase(released), 20_000)
    shop.wait(hours=3)
    shop.deliver(stripe.refund(payment_id(shop, released), 20_000))
    make_safe(shop, released)
    assert (len(stripe.refunds), shop.reasons()) == (1, ["partial_refund"])


def test_keeping_a_payment_settles_its_failed_refund(shop, stripe):
    order = shop.paid_order()
    shop.deliver(refund := stripe.refund(payment_id(shop, order)))
    shop.deliver(stripe.set_refund_status(refund.object_id, "failed"))
    decisions.keep_payment(shop.decision(order, "late_payment"))
    shop.catch_up()
    assert shop.reasons() == []


def test_reinstating_after_a_failed_refund_is_mailed(shop, stripe):
    order = shop.paid_order()
    shop.deliver(refund := stripe.refund(payment_id(shop, order)))
    shop.deliver(stripe.set_refund_status(refund.object_id, "failed"))
    decisions.accept_payment(shop.decision(order, "late_payment"))
    shop.catch_up()
    assert told(shop, order)[0] == "Payment confirmed"


def test_an_old_page_does_not_refund_what_a_colleague_has_settled_by_wire(shop, stripe, sold):
    shop.deliver(stripe.refund(payment_id(shop, sold), 50_000, "failed"))
    old = shop.page_of(sold)
    decisions.mark_dealt_with(shop.decision(sold, "refund_failed"))
    with pytest.raises(Stale):
        refunds.request_refund(old, shop.purchase(sold), Money(50_000, "EUR"), uuid4())


def test_a_failed_refund_that_the_buyer_charges_back_is_no_longer_owed(shop, stripe, sold):
    shop.deliver(stripe.refund(payment_id(shop, sold), 50_000, "failed"))
    shop.wait(days=1)
    shop.deliver(stripe.dispute(payment_id(shop, sold), 50_000, "lost"))
    assert shop.reasons() == ["dispute"]
    assert "Your bank has taken €500.00 back" in shop.next_step(sold)


def test_a_failure_and_a_new_refund_that_are_learnt_together_suggest_no_amount(
    shop, stripe, admin_client, sold
):
    shop.deliver(first := stripe.refund(payment_id(shop, sold), 50_000))
    stripe.set_refund_status(first.object_id, "failed")
    stripe.refund(payment_id(shop, sold), 50_000)
    shop.catch_up()
    assert case("refund_failed").evidence["maybe_replaced_by"] == [{"minor": 50_000, "currency": "EUR"}]
    assert refund_form(admin_client, case("refund_failed")).fields["amount"] == ""


def test_a_failed_refund_of_an_excess_is_owed_once_and_holds_up_nothing(shop, stripe):
    order = shop.paid_order(amount=PRICE + 14_500)
    decisions.accept_payment(shop.decision(order, "amount_mismatch"))
    stripe.next_refund_status = "failed"
    shop.refund(shop.purchase(order), 14_500)
    shop.catch_up()
    assert (shop.state(order), shop.reasons()) == ("awaiting_fulfillment", ["excess_payment"])
    assert "refund_failed" in shop.milestones(order)


def test_a_sale_called_off_during_a_recall_is_not_left_under_review(shop, stripe, released):
    shop.deliver(stripe.refund(payment_id(shop, released), status="failed"))
    decisions.call_off(shop.decision(released, "refund_failed"))
    make_safe(shop, released)
    assert told(shop, released)[0] == "Payment settled with the seller"


def test_a_refund_that_stripe_refuses_is_mailed(shop, sandbox, sold):
    sandbox.faults.answer("POST", "/v1/refunds", 400)
    shop.refund(shop.purchase(sold))
    shop.catch_up()
    assert "A refund of €1,500.00 did not go through" in shop.inbox()[-1].body
