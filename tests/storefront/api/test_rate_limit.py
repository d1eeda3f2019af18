from datetime import timedelta

import pytest
from django.utils import timezone
from redis import Redis

from core.outbox import broker
from orders.models import Order
from reconciliation.health import alerts
from storefront.api import throttling
from tests.storefront.api.callers import Caller, problem


@pytest.fixture(autouse=True)
def two_an_hour(generous_rate, shop, settings, monkeypatch):
    settings.API_RATE = "2/hour"
    shop.clock.move_to((timezone.now() + timedelta(hours=1)).replace(minute=30, second=0, microsecond=0))
    # The pause after a failure of Redis must not pass from one test to another.
    monkeypatch.setattr(broker, "_paused_until", 0.0)
    # Nor may a mailbox's count.
    throttling._counted_here.clear()
    redis = Redis.from_url(settings.REDIS_URL)
    for counter in redis.keys("rate:*"):
        redis.delete(counter)


def behind_a_proxy(settings):
    settings.REST_FRAMEWORK = settings.REST_FRAMEWORK | {"NUM_PROXIES": 1}


def statuses(caller, *forwarded_for, peer="10.0.0.1"):
    return [
        caller.send("get", "domains/", {"X-Forwarded-For": chain}, REMOTE_ADDR=peer).status_code
        for chain in forwarded_for
    ]


def test_a_mailbox_has_one_allowance_for_all_its_tokens_until_the_period_ends(shop, buyer):
    assert [buyer.get("orders/").status_code for _ in range(2)] == [200, 200]
    refused = Caller("buyer+2@example.com").get("domains/")
    assert problem(refused) == (429, "throttled")
    assert 1700 < int(refused["Retry-After"]) <= 1800
    assert "Too many API requests: buyer@example.com" in alerts()[0].advice
    assert Caller("other@example.com").get("orders/").status_code == 200

    shop.clock.shift(int(refused["Retry-After"]))
    assert buyer.get("orders/").status_code == 200


def test_behind_a_proxy_visitors_are_told_apart_by_what_the_proxy_saw(visitor, settings):
    behind_a_proxy(settings)
    one_visitor = [f"198.51.100.{n}, 192.0.2.1" for n in range(3)]
    assert statuses(visitor, *one_visitor, "192.0.2.2") == [200, 200, 429, 200]


def test_without_a_proxy_the_forwarding_header_is_ignored(visitor):
    assert statuses(visitor, "192.0.2.3", "192.0.2.4", "192.0.2.5", peer="192.0.2.6") == [200, 200, 429]


def test_one_ipv6_network_is_one_visitor(visitor, settings):
    behind_a_proxy(settings)
    addresses = "2001:db8::1", "2001:db8::2", "2001:db8::3", "2001:db8:1::1"
    assert statuses(visitor, *addresses) == [200, 200, 429, 200]


def test_requests_that_other_processes_served_count_too(buyer, settings):
    redis = Redis.from_url(settings.REDIS_URL)
    earlier = set(redis.keys("rate:*"))
    buyer.get("orders/")
    [counter] = set(redis.keys("rate:*")) - earlier
    assert redis.ttl(counter) > 0
    redis.incr(counter)
    assert buyer.get("orders/").status_code == 429


def test_with_redis_down_the_api_answers_and_still_limits(buyer, settings, tmp_path):
    settings.REDIS_URL = f"unix://{tmp_path}/absent"
    assert [buyer.get("orders/").status_code for _ in range(3)] == [200, 200, 429]


@pytest.mark.parametrize(("seen", "sealed"), [("198.51.100.1, 192.0.2.7", "192.0.2.7"), ("unknown", None)])
def test_the_order_is_sealed_with_the_buyers_address_not_the_proxys(shop, buyer, settings, seen, sealed):
    behind_a_proxy(settings)
    shop.list()
    buyer.post("orders/", {"domain": "harbor.example"}, "k", HTTP_X_FORWARDED_FOR=seen)
    assert Order.objects.get().buyer_ip == sealed
