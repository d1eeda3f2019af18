from functools import partial
from uuid import uuid4

import pytest

from core.money import Money
from fulfillment.actions import staff
from orders.errors import Refusal, Stale
from payments import decisions, refunds
from payments.models import RefundIntent
from tests.support.threads import at_once

CREATE = ("POST", "/v1/refunds$")


@pytest.fixture
def sold(shop):
    return shop.finish_by_code(shop.paid_order())


@pytest.mark.parametrize("fault", ["act_then_drop", "act_then_fail", "drop"])
def test_a_lost_reply_makes_one_refund(shop, sandbox, stripe, sold, fault):
    getattr(sandbox.faults, fault)(*CREATE)
    shop.refund(shop.purchase(sold), 1000)
    shop.wait(hours=1)
    assert (len(stripe.refunds), shop.purchase(sold).refunded_minor, shop.reasons()) == (1, 1000, [])


def test_a_task_that_repeats_after_the_key_is_forgotten_makes_one_refund(shop, sandbox, stripe, sold, clock):
    sandbox.faults.act_then_drop(*CREATE)
    shop.refund(shop.purchase(sold), 1000)
    shop.drain()
    clock.shift(25 * 3600)
    shop.drain()
    assert (len(stripe.refunds), RefundIntent.objects.get().status) == (1, "made")


def test_a_500_with_no_refund_to_be_found_asks_staff(shop, sandbox, stripe, sold):
    sandbox.faults.answer(*CREATE, 500)
    shop.refund(shop.purchase(sold), 1000)
    shop.wait(days=2)
    assert (len(stripe.refunds), shop.reasons()) == (0, ["refund_unknown"])
    with pytest.raises(Refusal, match="unknown"):
        shop.refund(shop.purchase(sold), 1000)

    decisions.confirm_refund_not_made(shop.decision(sold, "refund_unknown"))
    shop.refund(shop.purchase(sold), 1000)
    shop.drain()
    assert len(stripe.refunds) == 1


def test_two_intended_refunds_of_one_amount_are_two_and_one_form_sent_twice_is_one(shop, stripe, sold):
    payment, key = shop.purchase(sold), uuid4()
    send = partial(refunds.request_refund, shop.page_of(sold), payment)
    assert send(Money(1000, "EUR"), key) == send(Money(1000, "EUR"), key)
    with pytest.raises(Refusal, match=r"already requested a refund of €10\.00"):
        send(Money(100, "EUR"), key)
    shop.drain()
    shop.refund(shop.purchase(sold), 1000)
    shop.catch_up()
    assert [refund["amount"] for refund in stripe.refunds.values()] == [1000, 1000]
    assert shop.milestones(sold).count("refunded") == 2


def test_two_staff_at_once_never_refund_more_than_was_paid(shop, stripe, sold):
    payment = shop.purchase(sold)
    pages = [shop.page_of(sold, email=f"staff{n}@example.com") for n in range(2)]
    amount = Money(100_000, "EUR")
    results = at_once(*(partial(refunds.request_refund, page, payment, amount, uuid4()) for page in pages))
    shop.drain()
    assert sorted(type(result).__name__ for result in results) == ["RefundIntent", "Stale"]
    with pytest.raises(Refusal, match=r"At most €500\.00"):
        shop.refund(payment, 100_000)
    assert sum(refund["amount"] for refund in stripe.refunds.values()) == 100_000


def test_a_pending_refund_is_shown_as_such_and_allows_no_second(shop, stripe):
    order = shop.paid_order()
    stripe.next_refund_status = "pending"
    shop.refund(shop.purchase(order))
    shop.catch_up()
    assert shop.facts(order)[1:] == ("confirmed", "withdrawn")
    assert shop.next_step(order).startswith("A refund is under way.")
    with pytest.raises(Refusal, match="pending"):
        shop.refund(shop.purchase(order), 1)

    stripe.set_refund_status(next(iter(stripe.refunds)), "succeeded")
    shop.wait(hours=1)
    assert shop.state(order) == "refunded"


def test_a_refund_that_fails_a_month_later_opens_a_case_and_spares_the_next_buyer(shop, stripe):
    order = shop.paid_order()
    shop.refund(shop.purchase(order))
    shop.catch_up()
    resold = shop.finish_by_code(shop.paid_order(email="next@example.com"))
    shop.wait(days=30)
    shop.deliver(stripe.set_refund_status(next(iter(stripe.refunds)), "failed"))
    assert (shop.state(order), shop.reasons()) == ("needs_review", ["late_payment", "refund_failed"])
    assert shop.milestones(order)[-1] == "refund_failed"

    shop.refund(shop.purchase(order))
    shop.catch_up()
    assert (shop.state(order), shop.state(resold), shop.reasons()) == ("refunded", "fulfilled", [])


def test_a_full_refund_in_the_dashboard_ends_the_sale(shop, stripe, registry):
    order = shop.paid_order()
    shop.deliver(stripe.refund(shop.purchase(order).payment_id))
    assert (shop.state(order), shop.fresh(order).holds_name) == ("refunded", False)
    assert registry.books(order.domain_name).unlocks == 0


def test_a_partial_refund_in_the_dashboard_blocks_until_approved(shop, stripe):
    order = shop.paid_order()
    shop.deliver(stripe.refund(shop.purchase(order).payment_id, 1000))
    assert (shop.state(order), shop.reasons()) == ("needs_review", ["partial_refund"])
    decisions.approve_release(shop.decision(order, "partial_refund"))
    shop.drain()
    assert shop.state(order) == "awaiting_fulfillment"

    shop.deliver(stripe.refund(shop.purchase(order).payment_id, 1000))
    assert (shop.state(order), shop.reasons()) == ("needs_review", ["partial_refund"])


@pytest.mark.parametrize("first", ["refund", "code", "together"])
def test_a_refund_and_a_request_for_the_code_never_both_pass_unnoticed(shop, stripe, first):
    order = shop.paid_order()
    shop.send_to(order)
    refund, reveal = partial(shop.refund, shop.purchase(order)), partial(shop.reveal, order)
    groups = {"refund": [[refund], [reveal]], "code": [[reveal], [refund]], "together": [[refund, reveal]]}
    results = [result for group in groups[first] for result in at_once(*group)]
    shown = any(isinstance(result, str) for result in results)
    shop.catch_up()
    assert first == "together" or shown == (first == "code")
    if any(isinstance(result, Stale) for result in results):
        # The code was shown after the staff's page was, so they are asked to look again.
        assert (first, shown, RefundIntent.objects.count()) == ("together", True, 0)
    else:
        assert (len(stripe.refunds), shop.reasons()) == ((0, ["recall"]) if shown else (1, []))


def test_a_refund_waits_until_a_shown_code_is_taken_back(shop, stripe):
    order = shop.paid_order()
    shop.send_to(order)
    shop.reveal(order)
    shop.refund(shop.purchase(order))
    shop.wait(days=1)
    assert not stripe.refunds
    shop.registry.change_code(order.domain_name)
    staff.confirm_recall(shop.decision(order, "recall"))
    shop.drain()
    assert (len(stripe.refunds), shop.state(order)) == (1, "refunded")


def test_a_refund_is_not_sent_if_the_buyer_took_the_name_first(shop, stripe, registry):
    order = shop.paid_order()
    shop.send_to(order)
    registry.transfer(order.domain_name, shop.reveal(order), "porkbun")
    shop.refund(shop.purchase(order))
    shop.wait(hours=1)
    assert (len(stripe.refunds), shop.state(order), shop.reasons()) == (0, "fulfilled", ["refund_overtaken"])


@pytest.mark.parametrize(("reversal", "state"), [("refund", "refunded"), ("dispute", "needs_review")])
def test_a_reversal_may_be_announced_before_its_payment(shop, stripe, reversal, state):
    order = shop.order()
    paid = shop.pay(order)
    shop.deliver(getattr(stripe, reversal)(paid.payment_intent))
    assert shop.state(order) == state
    shop.deliver(paid)
    assert (shop.state(order), shop.facts(order)[2], shop.tally(order).payments) == (state, "not_started", 1)


def test_a_partial_refund_stops_nothing_once_the_name_has_gone(shop, stripe, registry):
    order = shop.paid_order()
    shop.send_to(order)
    registry.transfer(order.domain_name, shop.reveal(order), "porkbun", pending=True)
    shop.deliver(stripe.refund(shop.purchase(order).payment_id, 1000))
    registry.finish_transfer(order.domain_name)
    shop.wait(minutes=5)
    assert (shop.state(order), shop.reasons()) == ("fulfilled", [])


def test_a_partial_refund_that_fails_leaves_one_case(shop, stripe):
    order = shop.paid_order()
    refund = stripe.refund(shop.purchase(order).payment_id, 1000)
    shop.deliver(refund)
    shop.deliver(stripe.set_refund_status(refund.object_id, "failed"))
    assert (shop.state(order), shop.reasons()) == ("needs_review", ["refund_failed"])


def test_a_refund_that_turns_pending_again_before_the_name_is_safe(shop, sandbox, stripe):
    order = shop.paid_order()
    shop.send_to(order)
    sandbox.faults.answer("*", "/registrars/", 503, times=None)
    refund = stripe.refund(shop.purchase(order).payment_id)
    shop.deliver(refund)
    assert (shop.state(order), shop.fresh(order).holds_name) == ("refunded", True)
    shop.deliver(stripe.set_refund_status(refund.object_id, "requires_action"))
    assert shop.facts(order) == ("awaiting_fulfillment", "confirmed", "withdrawn")


def test_an_unknown_refund_still_needs_its_answer_when_the_dashboard_has_refunded(shop, sandbox, stripe):
    order = shop.paid_order()
    sandbox.faults.answer("POST", "/v1/refunds$", 500)
    shop.refund(shop.purchase(order))
    shop.wait(hours=1)
    shop.deliver(stripe.refund(shop.purchase(order).payment_id))
    decisions.confirm_refund_not_made(shop.decision(order, "refund_unknown"))
    assert (shop.state(order), shop.reasons()) == ("refunded", [])


def test_a_sale_whose_refund_cannot_be_made_can_be_called_off(shop, sandbox):
    order = shop.paid_order()
    sandbox.faults.answer("POST", "/v1/refunds", 400, times=None)
    shop.refund(shop.purchase(order))
    shop.catch_up()
    decisions.call_off(shop.decision(order, "refund_failed"))
    shop.drain()
    assert (shop.state(order), shop.fresh(order).holds_name, shop.reasons()) == ("cancelled", False, [])
