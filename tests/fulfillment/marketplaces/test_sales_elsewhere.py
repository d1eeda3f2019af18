from datetime import timedelta

import pytest
from django.utils import timezone

from catalog.models import Domain
from core.money import Money
from fulfillment.marketplaces.adapters import sellerhub
from fulfillment.marketplaces.models import Listing
from orders.errors import Refusal
from orders.models import ReviewCase
from tests.faults.judge import harm
from tests.fulfillment.marketplaces import stories
from tests.fulfillment.marketplaces.stories import list_at, read_list, watch
from tests.support.shop import NAME, PRICE

with_sales = pytest.mark.parametrize("key", ["afternic", "sellerhub"])


def status():
    return Domain.objects.get(name=NAME).status


@with_sales
def test_a_reported_sale_takes_the_name_off_sale_here_and_everywhere(shop, markets, key):
    marketplace = list_at(shop, key)
    list_at(shop, "sedo")
    markets.sell(key, NAME)
    watch(shop)
    domain = Domain.objects.get()
    assert (domain.status, domain.venue, domain.sale_price) == (
        "sold",
        marketplace.name,
        Money(2000_00, "USD"),
    )
    assert domain.commission_minor == {"afternic": 300_00, "sellerhub": 200_00}[key]
    assert not markets.is_on_sale("sedo", NAME)
    assert markets[key][NAME].sold
    assert shop.reasons() == []


def test_a_purchase_in_the_same_feed_is_not_a_sale(shop, markets):
    list_at(shop, "afternic")
    markets.deal("afternic", NAME, 300_00, is_purchase=True)
    watch(shop)
    assert status() == "listed"


@with_sales
@pytest.mark.parametrize("reason", ["name_gone", "name_off_sale"])
def test_a_name_sold_in_both_places_gets_one_case_that_shows_both(shop, markets, key, reason):
    marketplace, order = list_at(shop, key), shop.order()
    shop.pay(order)
    markets.sell(key, NAME)
    if reason == "name_off_sale":  # The shop hears of that sale first.
        stories.sync.watch_marketplaces()
    shop.catch_up()
    case = ReviewCase.objects.open().get()
    assert (case.reason, case.order, case.amount_minor) == (reason, order, PRICE)
    assert (case.evidence["venue"], case.evidence["sold_for"]["minor"]) == (marketplace.name, 2000_00)
    assert shop.fresh(order).cleared_at is None


def test_the_gate_asks_again_just_before_the_code_is_shown(shop, markets):
    shop.send_to(order := stories.delisting_fails(shop))
    markets.sell("afternic", NAME)
    with pytest.raises(Refusal):
        shop.reveal(order)
    shop.drain()
    assert shop.reasons() == ["name_gone"]


def test_the_gate_asks_again_just_before_a_push(shop, markets):
    list_at(shop, "afternic", registrar="dnsimple")
    order = shop.paid_order()
    markets.deal("afternic", NAME, 2000_00)  # Its checkout had begun before the name came off.
    shop.send_to(order, "dnsimple", "buyer")
    assert not shop.registry[NAME].pending_push
    assert shop.reasons() == ["name_gone"]


@pytest.mark.parametrize("ending", ["it answers", "staff look"])
def test_cannot_tell_holds_the_release_until_somebody_can(shop, ending):
    order = stories.afternic_is_down_at_release(shop)
    assert shop.reasons() == ["sale_unknown"]
    with pytest.raises(Refusal, match="try again in a few minutes"):
        shop.reveal(order)
    if ending == "it answers":
        shop.sandbox.faults.clear()
    else:
        stories.dismiss_case(shop, "sale_unknown")
    shop.wait(minutes=2)
    assert shop.reveal(order)
    assert shop.reasons() == []


def test_a_marketplace_that_goes_down_after_the_name_came_off_holds_nothing(shop):
    list_at(shop, "afternic")
    order = shop.paid_order()
    stories.go_down(shop)
    assert shop.finish_by_code(order).state == "fulfilled"


def test_a_marketplace_that_could_not_tell_anyway_holds_nothing(shop):
    list_at(shop, "sedo")
    stories.go_down(shop)
    assert shop.finish_by_code(shop.paid_order()).state == "fulfilled"


def test_a_sale_there_after_the_hand_over_reaches_staff_once(shop):
    stories.sold_there_after_hand_over(shop)
    shop.wait(minutes=1)
    assert shop.reasons() == ["sold_twice"]
    assert Domain.objects.get().venue == ""


def test_a_cancelled_sale_is_left_to_the_seller_whose_word_stands(shop):
    stories.sale_there_is_cancelled(shop)
    assert (status(), shop.reasons()) == ("sold", ["sale_cancelled"])
    shop.set_status("listed")
    watch(shop)
    assert status() == "listed"


def test_a_sale_from_before_the_seller_bought_the_name_back_is_passed_over(shop, markets):
    markets.deal("afternic", NAME, 900_00)
    shop.wait(days=3)
    list_at(shop, "afternic", bought_on=timezone.now().date())
    watch(shop)
    assert status() == "listed"


def test_nothing_is_concluded_from_a_list_that_is_cut_short(shop, markets, key):
    list_at(shop, key, "anchor.example")
    list_at(shop, key)
    markets.state.cut_at[key] = 1
    read_list(shop, key)
    shop.wait(seconds=10)
    assert list(Listing.objects.values_list("seen", flat=True)) == ["on_sale"] * 2
    shop.paid_order()
    assert not markets.is_on_sale(key, NAME)


def test_nothing_is_concluded_from_a_refused_key_and_staff_hear_of_it(shop, markets, key):
    list_at(shop, key)
    markets.state.revoked.add(key)
    read_list(shop, key)
    assert (status(), Listing.objects.get().seen, shop.reasons()) == (
        "listed",
        "on_sale",
        ["marketplace_fails"],
    )
    markets.state.revoked.clear()
    read_list(shop, key)
    assert shop.reasons() == []


def test_a_listing_that_has_really_gone_is_forgotten(shop, markets, key):
    list_at(shop, key)
    del markets[key][NAME]
    read_list(shop, key)
    assert not Listing.objects.exists()


def test_a_long_list_goes_on_from_its_place_after_a_rate_limit(shop, markets):
    for number in range(150):
        markets.add("sellerhub", f"a-{number}.example")
    shop.sandbox.faults.answer("GET", "^/marketplaces/", 429, retry_after=30, skip=1)
    list_at(shop, "sellerhub")
    shop.wait(minutes=1)
    assert [each.query["skip"] for each in shop.sandbox.requests if "skip" in each.query] == [
        "0",
        "100",
        "100",
    ]
    assert Listing.objects.get().seen == "on_sale"


def test_the_judge_sees_a_release_after_a_sale_that_the_shop_did_not_ask_about(shop, markets):
    shop.send_to(order := shop.paid_order())
    markets.deal("afternic", NAME, 2000_00)
    shop.reveal(order)
    assert [problem.kind for problem in harm(shop.sandbox)] == ["released although sold elsewhere"]


def asked(shop, part):
    return sum(part in each.path for each in shop.sandbox.requests)


def test_a_list_that_was_never_read_does_not_show_that_a_name_is_not_on_it(shop, markets):
    markets.add("afternic", NAME)
    markets.state.revoked.add("afternic")
    stories.connect("afternic")
    shop.send_to(order := shop.paid_order())
    with pytest.raises(Refusal):
        shop.reveal(order)
    assert "sale_unknown" in shop.reasons()
    markets.state.revoked.clear()
    shop.wait(minutes=2)
    assert shop.reveal(order)
    assert shop.reasons() == []


def test_a_reported_sale_that_could_not_be_checked_holds_the_release(shop, markets):
    list_at(shop, "afternic")
    shop.send_to(order := shop.paid_order())
    markets.deal("afternic", NAME, 2000_00)  # Its checkout had begun before the name came off.
    shop.sandbox.faults.answer("GET", "/sales/T", 429, times=None)
    with pytest.raises(Refusal):
        shop.reveal(order)
    assert shop.reasons() == ["sale_unknown"]


def test_an_old_purchase_is_asked_about_once_and_a_new_one_each_time(shop, markets):
    list_at(shop, "afternic")
    old = markets.deal("afternic", NAME, 300_00, is_purchase=True)
    old.at -= timedelta(hours=2)
    new = markets.deal("afternic", NAME, 400_00, is_purchase=True)
    for _round in range(3):
        watch(shop)
    assert (asked(shop, f"/sales/{old.id}"), asked(shop, f"/sales/{new.id}"), status()) == (1, 3, "listed")


def test_a_sale_counts_although_its_amounts_make_no_sense(shop, markets):
    list_at(shop, "afternic")
    markets.deal("afternic", NAME, -100)
    watch(shop)
    assert (status(), Domain.objects.get().venue) == ("sold", "Afternic")


def test_a_payout_in_another_currency_gives_no_commission():
    amounts = {
        "salePrice": {"amount": "2000", "currency": "USD"},
        "payout": {"amount": "1500", "currency": "EUR"},
    }
    sale = sellerhub._sale({"name": NAME, "saleDateTime": "2030-01-07T09:00:00Z", **amounts})
    assert (sale.price, sale.commission_minor) == (Money(2000_00, "USD"), None)


def test_listings_that_have_left_the_list_are_asked_about_a_few_at_a_time(shop, markets):
    for number in range(15):
        shop.list(f"gone-{number}.example")
        markets.add("afternic", f"gone-{number}.example")
    read_list(shop, "afternic")
    markets["afternic"].clear()
    read_list(shop, "afternic")
    assert asked(shop, "/gone-") == 10
    shop.wait(seconds=30)
    assert (asked(shop, "/gone-"), Listing.objects.count()) == (15, 0)


@with_sales
def test_a_sale_shows_on_the_listing_and_is_not_found_again_in_the_list(shop, markets, key):
    list_at(shop, key)
    markets.sell(key, NAME)
    watch(shop)
    assert Listing.objects.get().seen == "sold"
    shop.set_status("listed")
    read_list(shop, key)
    assert status() == "listed"


@pytest.mark.parametrize("is_reported", [False, True])
def test_a_listing_that_is_on_sale_again_cancels_a_sale_that_only_it_showed(shop, markets, is_reported):
    list_at(shop, "sellerhub")
    listed = markets["sellerhub"][NAME]
    listed.sold = True
    read_list(shop, "sellerhub")
    if is_reported:
        markets.deal("sellerhub", NAME, 2000_00)
        watch(shop)
    listed.sold = False
    read_list(shop, "sellerhub")
    assert (status(), shop.reasons()) == ("sold", [] if is_reported else ["sale_cancelled"])
