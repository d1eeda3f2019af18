"""One suite for every marketplace's adapter."""

from copy import deepcopy
from datetime import timedelta

import httpx
import pytest
from django.utils import timezone

from core.money import Money
from fulfillment.custody.accounts import WrongMode
from fulfillment.marketplaces import accounts
from fulfillment.marketplaces.adapters.base import Seen
from fulfillment.marketplaces.models import Marketplace
from fulfillment.registrars.base import RateLimited, Refused, Unauthorized, Unknown
from sandbox.marketplaces import credentials
from tests.fulfillment.marketplaces.stories import EXTRAS
from tests.fulfillment.registrars.test_contracts import Spec

NAME = "xn--strae-oqa.example"
with_sales = pytest.mark.parametrize("key", ["afternic", "sellerhub"])


def account(key, **fields):
    return Marketplace(name=key, adapter_key=key, credentials=credentials(key), **fields)


@pytest.fixture
def market(key, markets):
    markets.add(key, NAME, 2000_00, least_offer=500_00, **EXTRAS[key])
    return accounts.connect(account(key))


def yesterday():
    return timezone.now() - timedelta(days=1)


def test_a_listing_is_taken_off_and_put_back_exactly_as_it_was(market, markets, key):
    before, entry = deepcopy(markets[key]), market.entry(NAME)
    assert (entry.state, entry.price) == (Seen.ON_SALE, Money(2000_00, "USD"))
    for _ in range(2):
        market.take_off(NAME, entry.terms)
    assert not markets.is_on_sale(key, NAME)
    assert market.entry(NAME).state == market.when_off
    market.put_back(NAME, entry.terms)
    assert markets[key] == before


def test_a_new_price_changes_nothing_else(market, markets, key):
    expected = deepcopy(markets[key][NAME])
    expected.price = 1500_00
    market.set_price(NAME, market.entry(NAME).terms, Money(1500_00, "USD"))
    assert markets[key][NAME] == expected


@pytest.mark.parametrize("count", [0, 3, 4])
def test_the_pages_give_each_name_once(market, markets, key, count):
    markets[key].clear()
    names = [f"name-{number}.example" for number in range(count)]
    for name in names:
        markets.add(key, name)
    market.page_size, found = 2, []
    while not (page := market.page(len(found))).is_last:
        found += page.entries
    assert [entry.name for entry in found + page.entries] == names


def test_only_the_marketplaces_own_word_makes_a_name_absent(market, sandbox):
    assert market.entry("other.example").state == Seen.ABSENT
    sandbox.faults.answer("*", "^/marketplaces/", 404)
    with pytest.raises((Unknown, Refused)):
        market.entry("other.example")


@pytest.mark.parametrize("status", [200, 500])
def test_a_reply_that_is_not_recognised_is_unknown(market, sandbox, status):
    sandbox.faults.answer("*", "^/marketplaces/", status, times=None)
    for call in (market.page, lambda: market.entry(NAME)):
        with pytest.raises(Unknown):
            call()


@pytest.mark.parametrize(("key", "status"), [("afternic", "listStatus"), ("sellerhub", "status")])
def test_a_status_that_is_new_is_unknown(market, markets, key, status):
    markets[key][NAME].extras = {status: "novel"}
    with pytest.raises(Unknown):
        market.entry(NAME)


@pytest.mark.parametrize(("trouble", "error"), [("revoked", Unauthorized), ("busy", RateLimited)])
def test_a_refused_key_and_a_rate_limit_are_told_apart(market, markets, key, trouble, error):
    terms = market.entry(NAME).terms
    getattr(markets.state, trouble).add(key)
    for call in (market.page, lambda: market.entry(NAME), lambda: market.take_off(NAME, terms)):
        with pytest.raises(error) as caught:
            call()
        assert "seller-secret" not in str(caught.value)


def test_no_secret_is_in_an_address(market, sandbox):
    market.page()
    assert "secret" not in sandbox.requests[-1].path + sandbox.requests[-1].query_string


@pytest.mark.parametrize("key", ["sedo"])
def test_an_error_for_one_name_inside_a_good_reply_is_a_refusal(market, markets, key):
    terms = market.entry(NAME).terms
    markets[key][NAME].extras = {"in_transfer": True}
    with pytest.raises(Refused, match="E3124"):
        market.take_off(NAME, terms)


@with_sales
def test_sales_are_read_to_the_end(market, markets, key):
    for number in range(120):
        markets.deal(key, f"name-{number}.example", 100_00)
    markets.sell(key, NAME)
    *others, sale = market.sales(yesterday())
    assert (len(others), sale.name, sale.price) == (120, NAME, Money(2000_00, "USD"))
    assert market.is_ours(sale)
    assert market.entry(NAME).state == Seen.SOLD


@pytest.mark.parametrize("key", ["afternic"])
def test_a_list_of_sales_that_is_cut_short_is_unknown(market, markets, key):
    markets.deal(key, "other.example", 100_00)
    markets.sell(key, NAME)
    markets.state.cut_at[key] = 1
    with pytest.raises(Unknown):
        market.sales(yesterday())


def test_test_mode_reaches_a_stand_in_or_nothing(key, settings):
    settings.STAND_IN_URL = ""
    for marketplace in (account(key), account(key, live=True)):
        with pytest.raises(WrongMode):
            accounts.connect(marketplace)


@pytest.mark.parametrize("key", ["sellerhub"])
def test_sellerhubs_stand_in_answers_as_the_specification_says(market, markets, key, reference_dir):
    spec, headers = Spec(reference_dir, "spaceship"), {"X-API-Key": "seller", "X-API-Secret": "seller-secret"}
    # It wants this to be both an object and a string, which nothing can be.
    del spec.document["components"]["schemas"]["SoldDomainResponse"]["properties"]["saleDateTime"]["type"]
    markets.deal(key, NAME, 1999_50)
    for path in ("/v1/sellerhub/domains/{domain}", "/v1/sellerhub/domains/reports/sold"):
        reply = httpx.get(market.base_url + path.format(domain=NAME), params={"take": 1}, headers=headers)
        content = spec.document["paths"][path]["get"]["responses"]["200"]["content"]
        spec.validate(reply.json(), content["application/json"]["schema"])
