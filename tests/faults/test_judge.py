"""The verdicts that no missing guard brings about."""

import pytest

from orders.cases import open_case
from orders.reasons import Reason
from tests.faults.judge import harm, judge
from tests.payments.leases import lease, wait_for
from tests.support.shop import NAME


def test_a_finished_sale_has_no_problems_and_an_unfinished_one_has(shop, analytics):
    order = shop.paid_order()
    assert judge(shop.sandbox).kinds == {"unfinished"}
    shop.finish_by_code(order)
    assert str(judge(shop.sandbox)).splitlines() == [
        "1 orders (1 fulfilled)",
        "1 payments and 0 refunds at Stripe",
        "0 in review (none)",
        "0 problems",
    ]


def test_sending_an_order_to_review_excuses_nothing_unless_the_reason_is_true(shop):
    shop.expects_damage = True
    order = shop.paid_order()
    payment_id = shop.purchase(order).payment_id
    for reason in Reason:
        open_case(reason, payment_id, evidence={}, order=order, payment_id=payment_id)
    untrue = [problem for problem in judge(shop.sandbox).problems if problem.kind == "untrue reason"]
    assert len(untrue) == len(Reason)


def test_a_second_charge_for_one_instalment_is_found_in_stripes_books(shop, stripe):
    wait_for(shop, order := lease(shop, paid=1), 2)
    assert harm(shop.sandbox) == []
    stripe.create_intent(order.attempts.get(channel="saved_card").params | {"confirm": True})
    assert [problem.kind for problem in harm(shop.sandbox)] == ["instalment charged twice"]


def test_a_second_push_is_a_name_released_twice(shop, registry):
    shop.list(registrar="dnsimple")
    shop.send_to(shop.paid_order(), "dnsimple", "buyer")
    registry.push(NAME, "buyer")
    assert "name released twice" in judge(shop.sandbox).kinds


def test_an_order_is_not_fulfilled_if_the_registry_disagrees(shop, registry):
    shop.finish_by_code(shop.paid_order())
    registry.register(NAME)
    assert judge(shop.sandbox).kinds == {"fulfilled undelivered"}


@pytest.mark.parametrize(("times", "found"), [(0, "analytics is wrong"), (2, "analytics counted twice")])
def test_analytics_must_count_a_purchase_exactly_once(shop, analytics, times, found):
    shop.finish_by_code(shop.paid_order())
    analytics.webhook.counted *= times
    assert judge(shop.sandbox).kinds == {found}
