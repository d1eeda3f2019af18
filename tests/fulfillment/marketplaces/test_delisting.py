from copy import deepcopy
from datetime import timedelta

import pytest
from django.db import connection

from catalog.editing import record_sale_elsewhere
from catalog.models import Domain
from core.outbox.models import Job
from core.outbox.queues import Queue
from fulfillment.marketplaces.jobs import AlignListing
from fulfillment.marketplaces.models import Listing
from orders.timeline import Cause
from orders.timeline_kinds import Why
from payments.collecting import unpaid
from payments.leases import ending
from tests.fulfillment.marketplaces import stories
from tests.fulfillment.marketplaces.stories import list_at, watch
from tests.orders.offers.steps import accepted
from tests.payments.leases import lease
from tests.payments.wires import wire_order
from tests.seller.choices import choose
from tests.support.shop import NAME


def cancel(order):
    unpaid.cancel(order, Cause.buyer(Why.CANCELLED))


def test_a_paid_name_comes_off_and_goes_back_as_it_was_after_a_refund(shop, markets, key):
    list_at(shop, key)
    before, order = deepcopy(markets[key]), shop.paid_order()
    assert not markets.is_on_sale(key, NAME)
    assert any("The shop takes it off sale at" in each.body for each in shop.inbox())
    shop.refund(shop.purchase(order))
    shop.catch_up()
    assert markets[key] == before
    assert shop.reasons() == []


def test_an_unpaid_card_reservation_delists_nothing(shop, markets):
    list_at(shop, "afternic")
    shop.order()
    watch(shop)
    assert markets.is_on_sale("afternic", NAME)


def transfer_order(shop):
    choose(bank_transfer=True)
    return shop.order(payment_method="bank_transfer")


def lapse(shop, order):
    shop.clock.shift(timedelta(days=31))
    shop.wait(hours=1)


@pytest.mark.parametrize(
    ("commit", "fall_through"),
    [
        (wire_order, lapse),
        (transfer_order, lapse),
        (lambda shop: lease(shop, paid=1), lambda shop, order: ending.end_by_buyer(order)),
    ],
    ids=["wire", "bank transfer", "lease"],
)
def test_a_name_that_is_held_or_leased_comes_off_at_once_and_goes_back_afterwards(
    shop, markets, commit, fall_through
):
    list_at(shop, "afternic")
    before, order = deepcopy(markets["afternic"]), commit(shop)
    shop.drain()
    assert not markets.is_on_sale("afternic", NAME)
    fall_through(shop, shop.fresh(order))
    shop.catch_up()
    assert (markets["afternic"], shop.reasons()) == (before, [])


@pytest.mark.parametrize(("venue", "reasons"), [("Anatomy Brokers", ["delist"]), ("atom.com", [])])
def test_a_venue_is_known_by_whole_words(shop, venue, reasons):
    stories.list_by_file(shop)
    record_sale_elsewhere(Domain.objects.get(), "staff", venue=venue)
    shop.drain()
    assert shop.reasons() == reasons


def test_an_accepted_offer_keeps_the_name_off_until_it_lapses(shop, markets):
    list_at(shop, "afternic")
    accepted(shop)
    shop.drain()
    assert not markets.is_on_sale("afternic", NAME)
    shop.wait(days=3, minutes=5)
    assert markets.is_on_sale("afternic", NAME)


def test_a_missed_signal_heals_both_ways(shop, markets):
    list_at(shop, "afternic")
    order = wire_order(shop)
    Job.objects.filter(kind=AlignListing.kind).delete()
    watch(shop)
    assert not markets.is_on_sale("afternic", NAME)
    cancel(order)
    Job.objects.filter(kind=AlignListing.kind).delete()
    watch(shop)
    assert markets.is_on_sale("afternic", NAME)


@pytest.mark.parametrize("trouble", ["deaf", "busy"])
def test_delisting_is_retried_and_read_back_and_staff_hear_after_an_hour(shop, markets, key, trouble):
    list_at(shop, key)
    getattr(markets.state, trouble).add(key)
    wire_order(shop)
    shop.wait(minutes=59)
    assert shop.reasons() == []
    shop.wait(minutes=17)
    assert shop.reasons() == ["delist"]
    getattr(markets.state, trouble).clear()
    shop.wait(minutes=16)
    assert not markets.is_on_sale(key, NAME)
    assert shop.reasons() == []


def test_the_buyer_does_not_wait_for_a_delisting(shop, markets):
    assert shop.finish_by_code(stories.delisting_fails(shop)).state == "fulfilled"
    assert markets.is_on_sale("afternic", NAME)


def test_a_listing_comes_back_although_the_reply_to_its_removal_was_lost(shop, markets):
    list_at(shop, "afternic")
    shop.sandbox.faults.act_then_drop("DELETE", "^/marketplaces/")
    order = wire_order(shop)
    shop.drain()
    assert not markets.is_on_sale("afternic", NAME)
    cancel(order)
    shop.wait(minutes=1)
    assert markets.is_on_sale("afternic", NAME)


def test_what_the_seller_took_off_is_not_put_back(shop, markets, key):
    list_at(shop, key)
    markets[key][NAME].for_sale = False
    order = wire_order(shop)
    shop.drain()
    cancel(order)
    shop.drain()
    assert not markets.is_on_sale(key, NAME)


def test_a_withheld_name_goes_back_only_when_it_is_on_sale_here(shop, markets):
    list_at(shop, "afternic")
    wire_order(shop)
    shop.drain()
    shop.set_status("withheld")
    watch(shop)
    assert not markets.is_on_sale("afternic", NAME)
    shop.set_status("listed")
    shop.drain()
    assert markets.is_on_sale("afternic", NAME)


def test_a_name_listed_there_since_the_last_sync_is_found_and_taken_off(shop, markets):
    stories.read_list(shop, "afternic")
    markets.add("afternic", NAME)
    shop.paid_order()
    assert not markets.is_on_sale("afternic", NAME)


def test_a_listing_that_was_not_matched_is_never_touched(shop, markets, key):
    markets.add(key, "stranger.example")
    list_at(shop, key)
    shop.paid_order()
    assert markets.is_on_sale(key, "stranger.example")
    assert list(Listing.objects.values_list("domain__name", flat=True)) == [NAME]
    assert Domain.objects.count() == 1


def test_any_other_marketplace_becomes_a_task_and_a_line_in_the_sales_mail(shop):
    stories.paid_while_listed_by_file(shop)
    assert shop.reasons() == ["delist"]
    (mail,) = [each for each in shop.inbox() if "Paid for:" in each.subject]
    assert "It is also listed at Atom." in mail.body


def test_staff_are_asked_to_list_again_what_they_took_off(shop):
    stories.refunded_after_staff_delisted(shop)
    assert shop.reasons() == ["relist"]


def test_a_task_that_nobody_did_ends_with_the_sale(shop):
    shop.refund(shop.purchase(stories.paid_while_listed_by_file(shop)))
    shop.catch_up()
    assert shop.reasons() == []
    assert Listing.objects.get().seen == "on_sale"


def test_confirming_a_payment_asks_nothing_about_listings(shop):
    list_at(shop, "afternic")
    order, statements = shop.order(), []
    shop.stripe.deliver(shop.pay(order))
    with connection.execute_wrapper(lambda run, sql, *rest: statements.append(sql) or run(sql, *rest)):
        shop.drain(Queue.PAYMENTS)
    assert shop.state(order) == "payment_confirmed"
    assert not [each for each in statements if "marketplaces_" in each]
