"""The regular check of where names point."""

from datetime import timedelta

import pytest
from django.utils.html import strip_tags

from catalog.models import Domain
from fulfillment.dns import checking, nameservers
from fulfillment.dns.checking import check_dns
from fulfillment.dns.models import DnsCheck
from tests.support.shop import NAME

OURS = ("ns1.shop.example", "ns2.shop.example")


def questions(shop):
    return sum(request.path == "/dns-query" for request in shop.sandbox.requests)


def test_the_check_sees_a_name_arrive_once_its_nameservers_are_changed(shop):
    shop.list()
    check_dns()
    assert DnsCheck.objects.values_list("points_here", "addresses").get() == (False, ["192.0.2.80"])
    nameservers.change(Domain.objects.all(), OURS)
    shop.wait(minutes=61)
    check_dns()
    assert DnsCheck.objects.values_list("points_here", "is_signed", "has_mx").get() == (True, False, False)


@pytest.mark.parametrize(
    ("records", "points_here"),
    [
        ({"A": None}, None),
        ({"AAAA": None}, None),
        ({"A": ["192.0.2.9"], "AAAA": None}, False),
        ({"AAAA": ["2001:db8::9"]}, False),
        ({"A": ["127.0.0.1", "192.0.2.9"]}, False),
        ({"A": []}, False),
        ({"DS": None, "MX": None}, True),
    ],
)
def test_only_an_answer_counts_as_a_no(shop, records, points_here):
    shop.list()
    shop.registry[NAME].nameservers = OURS
    shop.sandbox.resolver.records = {(NAME, kind): values for kind, values in records.items()}
    check_dns()
    assert DnsCheck.objects.get().points_here is points_here


@pytest.mark.parametrize(
    ("addresses", "says"),
    [
        (["192.0.2.9"], "Does not point here at www: it leads to 192.0.2.9."),
        ([], "Does not point here at www: it has no address."),
        (None, "Cannot tell at www."),
    ],
)
def test_www_must_point_here_too(shop, admin_client, addresses, says):
    domain = shop.list()
    shop.registry[NAME].nameservers = OURS
    shop.sandbox.resolver.records = {(f"www.{NAME}", "A"): addresses}
    check_dns()
    assert says in strip_tags(admin_client.get(f"/admin/catalog/domain/{domain.pk}/change/").text)


def test_a_resolver_that_is_down_cannot_tell(shop):
    shop.list()
    shop.sandbox.faults.drop("POST", "/dns-query", times=None)
    check_dns()
    assert DnsCheck.objects.values_list("points_here", "is_signed", "has_mx").get() == (None, None, None)


def test_a_round_asks_about_a_few_listed_names_and_none_twice_in_a_day(shop, monkeypatch):
    monkeypatch.setattr(checking, "NAMES_IN_A_ROUND", 2)
    for number in range(3):
        shop.list(f"name{number}.example")
    shop.list("unlisted.example", status="unlisted")
    shop.paid_order()
    asked = []
    for hours in (0, 1, 1, 24):
        shop.clock.shift(timedelta(hours=hours))
        check_dns()
        asked.append(questions(shop) // 4)
    assert asked == [2, 3, 3, 5]


def test_in_test_mode_nobody_is_asked_without_a_sandbox(shop, settings):
    shop.list()
    settings.STAND_IN_URL = ""
    check_dns()
    assert not DnsCheck.objects.exists()
