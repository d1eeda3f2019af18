"""Each marketplace, through our adapter. None has a test service, so only a spare name is ever changed."""

from datetime import timedelta

import pytest
from django.utils import timezone

from fulfillment.marketplaces.adapters import ADAPTERS
from fulfillment.marketplaces.adapters.base import Seen
from tests.services.variables import registrar_variable
from tests.services.waiting import eventually


@pytest.fixture(params=ADAPTERS)
def adapter(request):
    return ADAPTERS[request.param]


@pytest.fixture
def market(adapter, variables):
    fields, stand_in = adapter.credential_fields, variables.get("DOMAINSEAL_STAND_IN_URL").rstrip("/")
    values = variables.need(*(registrar_variable(adapter.key, field) for field in fields))
    address = f"{stand_in}/marketplaces/{adapter.key}" if stand_in else adapter.live_url
    return adapter(dict(zip(fields, values, strict=True)), address)


def test_a_name_reads_the_same_alone_as_in_the_list(market):
    entries = market.page().entries
    if not entries:
        pytest.skip("The account lists no name")
    assert market.entry(entries[0].name)[:4] == entries[0][:4]


def test_a_name_that_is_not_listed_is_absent(market):
    assert market.entry("iana.org").state == Seen.ABSENT


def test_sales_can_be_read_from_a_moment_on(market):
    since = timezone.now() - timedelta(days=365)
    assert not [sale for sale in market.sales(since) if sale.at and sale.at < since - timedelta(seconds=1)]


def test_a_spare_name_comes_off_and_goes_back_as_it_was(market, variables):
    name = variables.need(registrar_variable(market.key, "spare_domain"))[0].lower()
    before = market.entry(name)
    assert before.state == Seen.ON_SALE
    market.take_off(name, before.terms)
    try:
        eventually(lambda: market.entry(name), lambda entry: entry.state == market.when_off)
    finally:
        market.put_back(name, before.terms)
    eventually(lambda: market.entry(name), lambda entry: entry == before)
