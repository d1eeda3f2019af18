from datetime import timedelta

import pytest

from orders.timeline import Cause
from orders.timeline_kinds import Why
from payments import decisions
from payments.collecting import checkout, unpaid


def test_a_delayed_payment_keeps_the_name_and_is_confirmed_once(shop, stripe):
    order = shop.paid_order(delayed=True)
    shop.wait(days=4)
    assert shop.facts(order) == ("awaiting_payment", "processing", "not_started")
    assert checkout.checkout_url(shop.fresh(order)) is None
    with pytest.raises(checkout.NotPayable):
        checkout.pay(order)
    with pytest.raises(unpaid.NotCancellable):
        unpaid.cancel(order, Cause.buyer(Why.CANCELLED))

    shop.deliver(stripe.finish_delayed(shop.session(order)))
    assert (shop.state(order), shop.reasons()) == ("payment_confirmed", ["release_approval"])
    assert shop.milestones(order) == ["reserved", "processing", "payment_confirmed", "sale"]
    decisions.approve_release(shop.decision(order, "release_approval"))
    shop.drain()
    assert shop.state(order) == "awaiting_fulfillment"


def test_after_a_failure_the_buyer_has_a_day_and_then_the_order_expires(shop, stripe):
    order = shop.paid_order(delayed=True)
    shop.wait(days=3)
    shop.deliver(stripe.finish_delayed(shop.session(order), succeed=False))
    assert shop.next_step(order).startswith("Your payment did not go through. You can pay again until")
    checkout.pay(order)
    shop.wait(hours=23)
    assert shop.facts(order) == ("awaiting_payment", "unpaid", "not_started")
    shop.wait(hours=2)
    assert shop.state(order) == "expired"


def test_failing_again_and_again_holds_no_name_for_ever(shop, stripe):
    order = shop.paid_order(delayed=True)
    shop.deliver(stripe.finish_delayed(shop.session(order), succeed=False))
    checkout.pay(order)
    shop.deliver(shop.pay(order, delayed=True))
    shop.wait(days=2)
    shop.deliver(stripe.finish_delayed(shop.session(order), succeed=False))
    assert (shop.state(order), shop.fresh(order).holds_name) == ("expired", False)


@pytest.mark.parametrize(("succeed", "payment_status"), [(True, "confirmed"), (False, "unpaid")])
def test_the_result_may_arrive_before_completed(shop, stripe, succeed, payment_status):
    order = shop.order()
    completed = shop.pay(order, delayed=True)
    shop.deliver(stripe.finish_delayed(shop.session(order), succeed))
    shop.deliver(completed)
    assert shop.facts(order)[1] == payment_status
    assert order.attempts.get().status == ("paid" if succeed else "failed")


@pytest.mark.parametrize(("succeed", "status"), [(True, "paid"), (False, "failed")])
def test_the_result_is_found_by_polling_when_its_event_is_lost(shop, stripe, succeed, status):
    order = shop.paid_order(delayed=True)
    shop.wait(days=2)
    stripe.finish_delayed(shop.session(order), succeed)
    shop.wait(hours=7)
    assert order.attempts.get().status == status


def test_an_old_attempts_failure_after_a_newer_success_closes_only_that_attempt(shop, stripe):
    order = shop.paid_order(delayed=True)
    failed = stripe.finish_delayed(shop.session(order), succeed=False)
    shop.wait(minutes=5)
    checkout.pay(order)
    shop.deliver(shop.pay(order))
    shop.deliver(failed, failed.altered(id="evt_expiry", type="checkout.session.expired", status="expired"))
    assert shop.facts(order) == ("awaiting_fulfillment", "confirmed", "in_progress")
    assert sorted(order.attempts.values_list("status", flat=True)) == ["failed", "paid"]


def test_a_refused_cancellation_does_not_take_effect_later(shop, stripe):
    order = shop.order()
    shop.pay(order, delayed=True)
    with pytest.raises(unpaid.NotCancellable):
        unpaid.cancel(order, Cause.buyer(Why.CANCELLED))
    shop.deliver(stripe.finish_delayed(shop.session(order), succeed=False))
    assert checkout.pay(order)


def test_the_case_about_a_slow_payment_closes_when_it_arrives(shop, stripe):
    order = shop.order()
    shop.deliver(completed := shop.pay(order, delayed=True))
    shop.clock.shift(timedelta(days=22))
    shop.drain()
    assert shop.reasons() == ["unexpected_status"]
    shop.deliver(stripe.finish_delayed(completed.object_id))
    assert shop.reasons() == ["release_approval"]
