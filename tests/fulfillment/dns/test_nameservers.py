"""Changing a name's nameservers at its registrar, and putting them back."""

from datetime import timedelta
from functools import partial

import pytest
from django.core.exceptions import ValidationError

from catalog.models import Domain, RegistrarAccount
from fulfillment.custody.accounts import connect
from fulfillment.dns import nameservers
from fulfillment.dns.hosts import parse_nameservers
from fulfillment.dns.models import NameserverChange
from fulfillment.registrars import ADAPTERS
from orders.models import ReviewCase
from tests.support.shop import NAME
from tests.support.threads import at_once

OURS = ("ns1.shop.example", "ns2.shop.example")
OLD = ("a.old.example", "b.old.example")
THEIRS = ("a.buyer.example", "b.buyer.example")
SET = ("POST", ":setNameservers")


@pytest.fixture
def record(shop):
    shop.list()
    shop.registry[NAME].nameservers = OLD
    return shop.registry[NAME]


def names():
    return Domain.objects.all()


def state():
    return NameserverChange.objects.get().state


def sets(shop):
    return sum(request.path.endswith(SET[1]) for request in shop.sandbox.requests)


@pytest.mark.parametrize("registrar", ADAPTERS)
def test_nameservers_are_changed_and_put_back(shop, registrar):
    adapter = connect(shop.list(registrar=registrar).account)
    own = adapter.nameservers(NAME)
    shop.sandbox.requests.clear()
    assert nameservers.change(names(), OURS) == 1
    assert (state(), shop.sandbox.requests) == ("waiting", [])
    shop.drain()
    assert (state(), shop.registry[NAME].nameservers) == ("done", OURS)

    assert nameservers.put_back(names()) == 1
    shop.wait(minutes=1)
    assert (state(), adapter.nameservers(NAME)) == ("done", own)
    assert nameservers.put_back(names()) == 0


def test_a_lost_reply_is_settled_by_reading_and_the_old_values_survive(shop, record):
    shop.sandbox.faults.act_then_drop(*SET)
    nameservers.change(names(), OURS)
    shop.drain()
    assert state() == "waiting"
    shop.wait(minutes=3)
    assert (state(), sets(shop), NameserverChange.objects.get().old_hosts) == ("done", 1, OLD)


def test_a_name_that_is_paid_for_meanwhile_is_left_alone(shop, record):
    shop.sandbox.faults.answer(*SET, 429, retry_after=600)
    nameservers.change(names(), OURS)
    shop.paid_order()
    shop.wait(minutes=11)
    assert (state(), record.nameservers) == ("refused", OLD)
    assert "paid for or sold" in NameserverChange.objects.get().why
    assert shop.reasons() == []
    assert nameservers.change(names(), OURS) == 0


def test_sold_names_and_those_in_no_account_are_not_asked_for(shop):
    shop.list("sold.example", status="sold")
    shop.list("by-hand.example", manual=True)
    assert nameservers.change(names(), OURS) == 0


def test_an_order_changes_its_own_name_and_puts_back_what_it_found(shop, record):
    nameservers.change(names(), OURS)
    order = shop.paid_order()
    shop.list("other.example")
    for hosts in (THEIRS, ("c.buyer.example", "d.buyer.example")):
        assert nameservers.change(names(), hosts, order) == 1
        shop.drain()
        assert (nameservers.change_for(order).state, record.nameservers) == ("done", hosts)
    assert nameservers.put_back(names()) == 0

    assert nameservers.put_back(names(), order) == 1
    shop.drain()
    assert (record.nameservers, NameserverChange.objects.get().old_hosts) == (OURS, OLD)


def test_a_refusal_is_shown_and_leaves_nothing_to_put_back(shop, record):
    shop.sandbox.faults.answer(*SET, 400)
    nameservers.change(names(), OURS)
    shop.wait(days=1)
    assert (state(), sets(shop), record.nameservers) == ("refused", 1, OLD)
    assert "answered 400" in NameserverChange.objects.get().why
    assert nameservers.put_back(names()) == 0


def test_refusals_share_one_case_which_closes_once_the_names_are_changed(shop, record):
    shop.list("other.example")
    shop.sandbox.faults.answer(*SET, 400, times=2)
    nameservers.change(names(), OURS)
    shop.wait(minutes=1)
    assert ReviewCase.objects.open().get(reason="nameservers_failed").evidence["count"] == 2
    nameservers.change(names(), OURS)
    shop.wait(minutes=1)
    assert shop.reasons() == []


@pytest.mark.parametrize("hook", ["before", "after"])
@pytest.mark.parametrize("call", [("GET", NAME), SET], ids=["read", "set"])
@pytest.mark.parametrize("hosts", [THEIRS, OLD], ids=["change", "put back"])
def test_a_request_during_a_call_to_the_registrar_has_the_last_word(shop, record, hook, call, hosts):
    second = (
        partial(nameservers.put_back, names())
        if hosts == OLD
        else partial(nameservers.change, names(), hosts)
    )
    getattr(shop.sandbox.faults, hook)(*call, lambda: at_once(second))
    nameservers.change(names(), OURS)
    shop.wait(minutes=10)
    assert (record.nameservers, shop.reasons()) == (hosts, [])
    assert NameserverChange.objects.get().old_hosts == (() if hosts == OLD else OLD)


def test_a_change_does_not_wait_for_ever_for_an_account_that_was_deleted(shop, record):
    nameservers.change(names(), OURS)
    names().update(account=None)
    RegistrarAccount.objects.all().delete()
    shop.drain()
    assert (state(), record.nameservers) == ("refused", OLD)


def test_a_registrar_that_never_says_what_it_did_ends_as_cannot_tell(shop, record):
    shop.sandbox.faults.answer(*SET, 500, times=None)
    nameservers.change(names(), OURS)
    shop.wait(days=1)
    assert (state(), NameserverChange.objects.get().old_hosts) == ("unknown", OLD)


def test_a_lagging_read_neither_repeats_a_change_nor_passes_for_putting_it_back(shop, record):
    shop.registry.serve_stale(NAME, reads=4)
    nameservers.change(names(), OURS)
    shop.wait(minutes=3)
    assert (state(), sets(shop), record.nameservers) == ("waiting", 1, OURS)
    nameservers.put_back(names())
    shop.wait(hours=1)
    assert (state(), record.nameservers) == ("done", OLD)


def test_putting_back_calls_off_a_change_that_has_not_begun(shop, record):
    nameservers.change(names(), OURS)
    assert nameservers.put_back(names()) == 1
    shop.wait(hours=1)
    assert (state(), shop.sandbox.requests) == ("called_off", [])


def test_what_is_kept_is_the_sellers_last_own_choice(shop, record):
    def kept_after(hosts):
        nameservers.change(names(), hosts)
        shop.wait(minutes=1)
        return NameserverChange.objects.get().old_hosts

    assert [kept_after(OURS), kept_after(THEIRS)] == [OLD, OLD]
    record.nameservers = ("a.new.example", "b.new.example")
    assert kept_after(OURS) == ("a.new.example", "b.new.example")


def test_a_long_list_goes_one_name_at_a_time_and_stops_for_a_rate_limit(shop):
    for number in range(4):
        shop.list(f"name{number}.example")
    shop.sandbox.faults.answer(*SET, 429, retry_after=300, skip=1)
    for _ in range(2):
        nameservers.change(names(), OURS)
    shop.drain()
    assert sets(shop) == 1
    shop.clock.shift(timedelta(seconds=9))
    shop.wait(minutes=4)
    assert sets(shop) == 2
    shop.wait(minutes=3)
    assert set(NameserverChange.objects.values_list("state", flat=True)) == {"done"}


def test_typed_nameservers_are_tidied():
    assert parse_nameservers(" NS2.Bücher.example.,\nns1.a.example; ns1.a.example") == (
        "ns1.a.example",
        "ns2.xn--bcher-kva.example",
    )


@pytest.mark.parametrize(
    "other",
    ["", "a.example", "192.0.2.1", "ns1", "http://b.example", "b..example", "b\0.example", "b" * 5000],
    ids=range(8),
)
def test_what_is_not_a_list_of_nameservers_is_refused(other):
    with pytest.raises(ValidationError):
        parse_nameservers(f"a.example {other}")
