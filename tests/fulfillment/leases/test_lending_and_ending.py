"""The buyer's nameservers on a leased name, and a lease that ends early."""

import pytest
from django.db import connection

from fulfillment.leases import nameservers
from orders.errors import NameTaken, Refusal, Stale
from payments import decisions
from payments.leases import charging, ending
from tests.payments.leases import jump_to, lease, purchase, taken, wait_for
from tests.storefront.visitors import page_of
from tests.support.shop import NAME

OWN = ("a.seller.example", "b.seller.example")
THEIRS = ("a.buyer.example", "b.buyer.example")
ENDED = ("cancelled", "partly_paid", "not_started")


def leased(shop, **how):
    shop.list(**how)
    shop.registry[NAME].nameservers = OWN
    return lease(shop, paid=1)


def lend(shop, order):
    nameservers.ask(order, THEIRS)
    nameservers.approve(shop.decision(order, "nameservers_asked"))
    shop.wait(minutes=10)


def hosts(shop):
    return tuple(shop.registry[NAME].nameservers)


def test_nameservers_are_set_once_staff_approve_and_restored_before_the_name_is_on_sale(shop):
    order = leased(shop)
    nameservers.ask(order, THEIRS)
    shop.wait(minutes=10)
    assert hosts(shop) == OWN
    nameservers.approve(shop.decision(order, "nameservers_asked"))
    shop.wait(minutes=10)
    assert (hosts(shop), shop.milestones(order)[-1], shop.reasons()) == (THEIRS, "nameservers", [])

    ending.end_by_buyer(order)
    with pytest.raises(NameTaken):
        shop.seal(email="next@example.com")
    shop.wait(minutes=10)
    assert (hosts(shop), shop.facts(order), shop.reasons()) == (OWN, ENDED, [])
    assert shop.seal(email="next@example.com").holds_name


def test_the_order_page_shows_the_nameservers_once_they_are_set(shop, client):
    order = leased(shop)
    lend(shop, order)
    client.force_login(order.buyer)
    assert f"<code>{THEIRS[0]}</code>" in client.get(page_of(order)).text


def test_after_the_end_nothing_is_charged_and_both_sides_are_told(shop):
    order = leased(shop)
    ending.end_by_buyer(order)
    ending.end_by_buyer(order)
    wait_for(shop, order, 3)
    assert (taken(shop, order), shop.stripe.cards_of(order.customer.id)) == (["1-1"], [])
    assert shop.milestones(order)[-2:] == ["lease_ended", "lease_news"]
    assert "what you paid stays with the seller" in shop.next_step(order)


def test_staff_set_and_restore_the_nameservers_of_a_name_in_no_connected_account(shop):
    order = leased(shop, manual=True)
    lend(shop, order)
    nameservers.confirm_set(shop.decision(order, "nameservers_to_set"))
    assert nameservers.last_request(order).stage == "set"
    ending.end_by_staff(shop.page_of(order))
    shop.wait(days=3)
    assert shop.fresh(order).holds_name
    nameservers.confirm_restored(shop.decision(order, "nameservers_to_restore"))
    shop.drain()
    assert (shop.fresh(order).holds_name, shop.reasons()) == (False, [])


def test_a_registrar_that_refuses_leaves_the_work_to_staff_and_the_name_held(shop):
    order = leased(shop)
    lend(shop, order)
    shop.sandbox.faults.answer("POST", ":setNameservers", 400, times=None)
    ending.end_by_buyer(order)
    shop.wait(days=1)
    assert (shop.reasons(order), shop.fresh(order).holds_name) == (["nameservers_to_restore"], True)
    assert shop.decision(order, "nameservers_to_restore").case.evidence["old_nameservers"] == " ".join(OWN)


def test_a_refund_of_everything_restores_the_nameservers_too(shop):
    order = leased(shop)
    lend(shop, order)
    shop.refund(purchase(order, 1))
    shop.wait(minutes=15)
    assert (hosts(shop), shop.state(order), shop.fresh(order).holds_name) == (OWN, "refunded", False)


def test_staff_approve_only_the_nameservers_that_they_saw(shop):
    order = leased(shop)
    nameservers.ask(order, THEIRS)
    seen = shop.decision(order, "nameservers_asked")
    nameservers.ask(order, ("a.other.example", "b.other.example"))
    with pytest.raises(Stale):
        nameservers.approve(seen)
    nameservers.decline(shop.decision(order, "nameservers_asked"))
    shop.wait(minutes=10)
    assert (hosts(shop), "not approved" in shop.inbox()[-1].subject) == (OWN, True)


def test_an_ending_calls_back_a_charge_that_is_about_to_be_confirmed(shop):
    def buyer_ends():
        ending.end_by_buyer(order)
        connection.close()

    order = leased(shop)
    jump_to(shop, order, 2)
    shop.sandbox.faults.before("POST", "/confirm$", buyer_ends)
    shop.catch_up()
    assert (taken(shop, order), shop.facts(order)) == (["1-1"], ENDED)


def test_a_payoff_that_has_just_arrived_goes_before_the_ending(shop):
    order = leased(shop)
    charging.pay_by_link(order, pay_off=True)
    shop.pay(order)
    with pytest.raises(Refusal, match="paid for in full"):
        ending.end_by_buyer(order)
    shop.catch_up()
    assert shop.state(order) == "awaiting_fulfillment"


def test_an_ending_that_stripe_does_not_hear_at_first_is_finished_by_the_job(shop):
    order = leased(shop)
    charging.pay_by_link(order)
    shop.sandbox.faults.drop("POST", "/expire$")
    ending.end_by_buyer(order)
    assert "is ending" in shop.next_step(order)
    shop.wait(minutes=10)
    assert shop.facts(order) == ENDED


def test_nothing_is_forfeited_while_the_name_has_gone(shop):
    order = leased(shop)
    shop.set_status("sold")
    ending.end_by_buyer(order)
    shop.drain()
    assert (shop.reasons(order), shop.fresh(order).has_ended_early) == (["name_gone"], False)
    shop.refund(purchase(order, 1))
    shop.catch_up()
    assert (shop.state(order), shop.reasons(order)) == ("refunded", [])


def test_money_for_a_lease_that_has_ended_does_not_revive_it(shop):
    order = leased(shop)
    charging.pay_by_link(order)
    ending.end_by_buyer(order)
    shop.pay(order, force=True)
    shop.catch_up()
    with pytest.raises(Refusal, match="has ended"):
        decisions.may_accept(shop.decision(order, "late_payment").about)
