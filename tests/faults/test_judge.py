"""The verdicts that no missing guard brings about."""

import pytest
from django.db import connection

from accounting.invoices.models import Invoice
from accounting.payouts.models import Payout
from orders.cases import open_case
from orders.reasons import Reason
from tests.accounting.invoices.selling import sold, taxing
from tests.faults.judge import harm, judge
from tests.payments.leases import lease, pay_next, wait_for
from tests.payments.transfers import send, transfer_order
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


def test_a_payment_that_only_stripe_knows_is_lost(shop):
    shop.pay(shop.order())
    assert "payment lost" in judge(shop.sandbox).kinds


def test_two_purchases_of_one_instalment_are_a_payment_counted_twice(shop, stripe):
    shop.expects_damage = True
    order = shop.paid_order()
    shop.deliver(stripe.pay(stripe.copy_session(shop.session(order))))
    assert harm(shop.sandbox) == []
    with connection.cursor() as cursor:
        cursor.execute("SET CONSTRAINTS ALL IMMEDIATE; DROP INDEX one_purchase_per_instalment")
    order.payments.update(accepted=True)
    assert "payment counted twice" in judge(shop.sandbox).kinds


def test_a_name_that_was_unlocked_before_the_last_instalment_was_released_early(shop, registry):
    order = lease(shop, paid=1)
    registry.set_locked(NAME, False)
    registry.set_locked(NAME, True)
    shop.clock.shift(60)
    pay_next(shop, order, pay_off=True)
    assert [problem.kind for problem in harm(shop.sandbox)] == ["name released early"]


@pytest.mark.parametrize(("network", "found"), [("ach", ["name released early"]), ("domestic_wire_us", [])])
def test_a_name_is_released_early_while_the_bank_can_take_the_money_back(shop, registry, network, found):
    send(shop, transfer_order(shop, currency="USD"), network=network)
    registry.set_locked(NAME, False)
    assert [problem.kind for problem in harm(shop.sandbox)] == found


@pytest.mark.parametrize(("ending", "found"), [("3", "missing"), ("1", "repeated")])
def test_invoice_numbers_must_follow_one_another(shop, ending, found):
    shop.expects_damage = True
    taxing()
    sold(shop)
    assert harm(shop.sandbox) == []
    copy = Invoice.objects.get()
    copy.pk, copy.occasion, copy.position, copy.number = None, "new_address", 2, f"{copy.series}-{ending}"
    copy.save()
    assert f"invoice number {found}" in judge(shop.sandbox).kinds


def test_a_purchase_needs_its_invoice_in_the_end(shop):
    taxing()
    shop.stripe.deliver(shop.pay(shop.order()))
    shop.drain("payments", "fulfillment")
    assert "invoice never issued" in judge(shop.sandbox).kinds


def test_a_payout_must_be_known_and_made_of_stripes_own_rows(shop, stripe):
    shop.expects_damage = True
    shop.finish_by_code(shop.paid_order())
    stripe.pay_out("eur")
    assert judge(shop.sandbox).kinds == {"payout lost"}
    shop.catch_up()
    assert judge(shop.sandbox).kinds == set()
    Payout.objects.update(outcome="waiting")
    assert judge(shop.sandbox).kinds == {"payout unexplained"}
    Payout.objects.update(outcome="explained")
    Payout.objects.get().lines.filter(category="payout").update(payout=None)
    assert judge(shop.sandbox).kinds == {"payout unexplained"}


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
