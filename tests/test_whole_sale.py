import pytest

from fulfillment.actions import staff

pytestmark = pytest.mark.quick


def test_a_name_is_sold_and_handed_over_by_code(shop, registry):
    order = shop.order()
    shop.drain()
    assert shop.facts(order) == ("awaiting_payment", "unpaid", "not_started")

    shop.deliver(shop.pay(order))
    assert shop.facts(order) == ("awaiting_fulfillment", "confirmed", "in_progress")

    order = shop.finish_by_code(order)
    assert shop.facts(order) == ("fulfilled", "confirmed", "complete")
    assert (order.transfer.proof, order.domain.status) == ("rdap", "sold")
    assert registry.books(order.domain_name).moves == [("porkbun", "buyer")]
    assert shop.milestones(order) == [
        "reserved",
        "payment_confirmed",
        "sale",
        "choose_destination",
        "code_ready",
        "complete",
    ]


def test_a_name_is_sold_and_pushed(shop, registry):
    shop.list(registrar="dnsimple")
    order = shop.paid_order()
    shop.send_to(order, "dnsimple", "buyer-account")
    assert shop.next_step(order) == "Sign in at DNSimple and accept the name."

    registry.accept_push(order.domain_name)
    shop.wait(minutes=1)
    assert shop.fresh(order).transfer.proof == "registrar"
    assert registry.books(order.domain_name).pushes == ["buyer-account"]


def test_a_manual_hand_over_in_test_mode_gives_a_dummy_code(shop):
    shop.list(registrar="namecheap", manual=True)
    order = shop.paid_order()
    shop.send_to(order)
    staff.supply_code(shop.decision(order, "manual_transfer"), "the-real-code")
    assert shop.reveal(order).startswith("TEST-")


def test_a_refund_during_the_hand_over_locks_the_name_and_frees_it(shop, stripe, registry):
    order = shop.paid_order()
    shop.send_to(order)
    shop.refund(shop.purchase(order))
    shop.catch_up()
    assert shop.facts(order) == ("refunded", "refunded", "withdrawn")
    assert registry[order.domain_name].locked
    assert not shop.fresh(order).holds_name
    assert len(stripe.refunds) == 1
