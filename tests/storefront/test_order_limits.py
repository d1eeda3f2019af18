"""What can be reserved without paying, and what the seller hears of it."""

from datetime import timedelta
from functools import partial
from importlib import import_module
from uuid import uuid4

import pytest
from django.apps import apps
from django.utils import timezone

from orders.errors import TooManyOrders
from orders.limits.models import Holder
from orders.models import Order, PrivateLink
from orders.people import mailbox_of, user_for
from orders.sealing import OrderRequest, place_order
from orders.timeline import Cause
from orders.timeline_kinds import Why
from payments.collecting import unpaid
from reconciliation.health import alerts
from reconciliation.staff_mail import queue_alert_mails
from tests.storefront.api.callers import Caller
from tests.storefront.visitors import buy, signed_in, words
from tests.support.shop import NAME
from tests.support.threads import at_once


def reserve(email, ip=None, name=NAME, **request):
    return place_order(user_for(email), OrderRequest(name, **request), str(uuid4()), ip)


def names(shop, count):
    return [shop.list(f"name{number}.example").name for number in range(count)]


def let_lapse(shop, people):
    for email, ip in people:
        reserve(email, ip)
        shop.wait(minutes=36)


def strangers(count):
    return [(f"stranger{number}@example.com", f"192.0.2.{number}") for number in range(count)]


def link_to(shop):
    return PrivateLink.objects.create(
        token_digest=PrivateLink.digest("token"),
        domain=Order.objects.filter(domain_name=NAME).first().domain,
        price_minor=100_000,
        currency="EUR",
        expires_at=timezone.now() + timedelta(days=1),
        created_by=shop.staff(),
    )


@pytest.mark.parametrize(
    ("address", "mailbox"),
    [
        ("one+0+x@example.com", "one@example.com"),
        ('"o\\ne"@example.com', "one@example.com"),
        ("o.n.e+shop@googlemail.com", "one@gmail.com"),
        ("o-n_e.@proton.me", "one@proton.me"),
        ("one@mac.com", "one@icloud.com"),
        ("anything@one.fastmail.com", "one@fastmail.com"),
        ("o.n-e@example.com", "o.n-e@example.com"),
    ],
)
def test_aliases_have_one_mailbox(address, mailbox):
    assert mailbox_of(address) == mailbox


def test_a_mailbox_has_three_unpaid_orders_even_at_once_and_its_aliases_stay_apart(shop):
    tries = [partial(reserve, f"one+{name}@example.com", name=name) for name in names(shop, 8)]
    assert sum(isinstance(result, TooManyOrders) for result in at_once(*tries)) == 5
    assert Order.objects.values("buyer").distinct().count() == 3


def test_paying_or_cancelling_makes_room(shop):
    first, second, _ = (shop.order(name, f"one+{name}@example.com") for name in names(shop, 3))
    shop.deliver(shop.pay(first))
    unpaid.cancel(second, Cause.buyer(Why.CANCELLED))
    shop.seal("fourth.example", "one@example.com")
    shop.seal("fifth.example", "one@example.com")
    with pytest.raises(TooManyOrders):
        shop.seal("sixth.example", "one@example.com")


def test_a_mailbox_reserves_one_name_three_times_a_day(shop):
    for tag in "abc":
        unpaid.cancel(shop.seal(email=f"one+{tag}@example.com"), Cause.buyer(Why.CANCELLED))
    with pytest.raises(TooManyOrders, match="3 times in a day"):
        shop.seal(email="one+d@example.com")
    assert shop.seal(email="two@example.com").holds_name


def test_one_ipv6_network_has_three_peoples_unpaid_orders_even_at_once(shop):
    *wanted, last = names(shop, 15)
    tries = [partial(reserve, f"{name}@example.com", f"2001:db8::{n}", name) for n, name in enumerate(wanted)]
    assert sum(isinstance(result, TooManyOrders) for result in at_once(*tries)) == 5
    assert reserve("neighbour@example.com", "2001:db8:0:1::1", last).holds_name


def test_the_browser_counts_its_address_and_the_api_neither_counts_nor_is_counted(shop, settings):
    settings.MAX_UNPAID_ORDERS, wanted = 1, iter(names(shop, 9))

    def by_api(name):
        return Caller(f"{name}@example.com").order(name).status_code

    assert [by_api(next(wanted)) for _ in range(4)] == [201] * 4
    pages = [buy(signed_in(f"{n}@example.com"), f"/names/{next(wanted)}/buy/") for n in range(4)]
    assert [page.status_code for page in pages] == [302, 302, 302, 200]
    assert "from your network" in words(pages[-1])
    assert by_api(next(wanted)) == 201


def test_the_setting_raises_the_limit_of_a_mailbox_and_of_a_network(shop, settings):
    settings.MAX_UNPAID_ORDERS = 12
    assert all(reserve("one@example.com", "192.0.2.1", name).holds_name for name in names(shop, 12))


def test_one_mailbox_keeps_a_name_from_sale_for_six_reservations_in_a_week(shop):
    shop.list()
    for _day in range(2):
        let_lapse(shop, [(f"one+{n}@example.com", f"192.0.2.{n}") for n in range(3)])
        shop.wait(days=1)
    with pytest.raises(TooManyOrders, match="this week"):
        reserve("one+new@example.com", "198.51.100.1")
    shop.wait(days=5)
    assert reserve("one@example.com").holds_name


def test_so_does_one_site_with_any_number_of_mailboxes(shop):
    shop.list()
    let_lapse(shop, [(f"{n}@example.com", f"2001:db8:0:{n}::1") for n in range(6)])
    with pytest.raises(TooManyOrders, match="this week"):
        reserve("new@example.com", "2001:db8:0:ffff::1")
    assert reserve("new@example.com", "2001:db8:1::1").holds_name


def test_whatever_others_did_a_newcomer_can_buy_and_the_seller_is_told(shop):
    shop.list()
    let_lapse(shop, strangers(8))
    with pytest.raises(TooManyOrders):
        reserve(*strangers(1)[0])
    shop.wait(hours=2)
    assert reserve("honest@example.com", "192.0.2.1").holds_name
    assert f"{NAME} keeps being reserved and not paid for" in [alert.title for alert in alerts()]


def test_reservations_that_are_cancelled_at_once_shut_nobody_out(shop):
    shop.list()
    for person in strangers(8):
        unpaid.cancel(reserve(*person), Cause.buyer(Why.CANCELLED))
    assert reserve(*strangers(1)[0]).holds_name


def test_a_private_link_lets_in_a_buyer_whom_a_neighbour_has_shut_out(shop):
    shop.list()
    let_lapse(shop, [(f"{n}@example.com", "192.0.2.1") for n in range(6)])
    for name in names(shop, 9):
        reserve(f"{name}@example.com", "192.0.2.1", name)
    with pytest.raises(TooManyOrders):
        reserve("honest@example.com", "192.0.2.1")
    assert reserve("honest@example.com", "192.0.2.1", private_link=link_to(shop)).holds_name


def test_many_refusals_leave_no_order_and_send_the_seller_one_message(shop, settings, admin_client):
    for name in names(shop, 8):
        Caller(f"one+{name}@example.com").order(name)
        queue_alert_mails()
        shop.wait(minutes=1)
    assert Order.objects.count() == Holder.objects.count() == 3
    [told] = [message for message in shop.inbox() if settings.SHOP_EMAIL in message.to]
    assert "Too many unpaid orders: one@example.com" in told.body
    assert "A limit refused an order" in admin_client.get("/admin/").text
    shop.wait(hours=1)
    assert alerts() == []


def test_orders_from_before_the_upgrade_count(shop):
    for name in names(shop, 3):
        reserve(f"one+{name}@example.com", name=name)
    Holder.objects.all().delete()
    import_module("orders.limits.migrations.0002_count_earlier_orders").count_earlier_orders(apps, None)
    with pytest.raises(TooManyOrders):
        shop.seal(email="one@example.com")
