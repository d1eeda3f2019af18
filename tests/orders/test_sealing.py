from datetime import timedelta
from functools import partial

import pytest
from django.db import Error as DatabaseError
from django.db import connection
from django.utils import timezone

from catalog.models import DiscountCode, Domain
from core.money import Money
from orders.errors import BadDiscount, KeyReused, NameTaken, NotForSale, PriceChanged, TooManyOrders
from orders.models import Order
from orders.people import user_for
from orders.sealing import OrderRequest, place_order
from orders.timeline import Cause
from orders.timeline_kinds import Why
from payments.collecting import checkout, unpaid
from tests.support.shop import NAME
from tests.support.threads import at_once


def test_twenty_buyers_order_one_name_at_once(shop):
    shop.list()
    results = at_once(*(partial(shop.seal, NAME, f"buyer{n}@example.com") for n in range(20)))
    assert Order.objects.count() == 1
    refusals = [str(result) for result in results if isinstance(result, NameTaken)]
    assert refusals == ["This name is reserved for another buyer."] * 19


def test_an_idempotency_key_makes_one_order_for_one_buyer(shop):
    shop.list(), shop.list("other.example")
    one, two = user_for("one@example.com"), user_for("two@example.com")
    results = at_once(*[partial(place_order, one, OrderRequest(NAME), "key")] * 5)
    assert set(results) == {Order.objects.get()}
    with pytest.raises(KeyReused):
        place_order(one, OrderRequest("other.example"), "key")
    assert place_order(two, OrderRequest("other.example"), "key").buyer == two


def test_a_double_click_makes_one_order_and_one_session(shop, sandbox, stripe):
    shop.list()
    buyer = user_for("buyer@example.com")
    sandbox.faults.stall("POST", "/v1/checkout/sessions$", 0.3)
    first, second = at_once(*[lambda: checkout.pay(place_order(buyer, OrderRequest(NAME), "key"))] * 2)
    (session,) = stripe.sessions.values()
    assert first == second == session["url"]
    assert Order.objects.count() == 1


def test_the_seal_outlives_changes_to_the_price_and_the_discount(shop, stripe):
    DiscountCode.objects.create(code="TENTH", percent_off=10)
    order = shop.seal(discount_code=" tenth ")
    Domain.objects.update(price_minor=999_900)
    DiscountCode.objects.update(percent_off=50)
    checkout.pay(order)
    shop.deliver(shop.pay(order))
    assert (
        stripe.sessions[shop.session(order)]["amount_total"] == shop.purchase(order).amount_minor == 135_000
    )


def test_a_price_that_changed_since_the_buyer_saw_it_is_asked_again(shop):
    shop.list(price=200_000)
    with pytest.raises(PriceChanged, match=r"now €2,000\.00") as refusal:
        shop.seal(price_seen=Money(150_000, "EUR"))
    assert not Order.objects.exists()
    assert shop.seal(price_seen=refusal.value.price).amount_minor == 200_000


def test_a_discounts_use_limit_holds_under_concurrent_orders(shop):
    DiscountCode.objects.create(code="TWICE", percent_off=10, max_uses=2)
    names = [shop.list(f"name{n}.example").name for n in range(8)]
    results = at_once(
        *(partial(shop.seal, name, f"{name}@example.com", discount_code="TWICE") for name in names)
    )
    assert Order.objects.count() == 2
    assert sum(isinstance(result, BadDiscount) for result in results) == 6


def test_a_buyer_has_at_most_three_unpaid_orders_even_at_once(shop):
    user_for("buyer@example.com")
    names = [shop.list(f"name{n}.example").name for n in range(6)]
    results = at_once(*(partial(shop.seal, name) for name in names))
    assert Order.objects.count() == 3
    assert sum(isinstance(result, TooManyOrders) for result in results) == 3


def test_a_buyer_reserves_one_name_three_times_a_day(shop):
    for _ in range(3):
        unpaid.cancel(shop.seal(), Cause.buyer(Why.CANCELLED))
    with pytest.raises(TooManyOrders):
        shop.seal()
    shop.wait(days=1, seconds=1)
    assert shop.seal().holds_name


@pytest.mark.parametrize(
    "listing",
    [
        {"status": "unlisted"},
        {"status": "withheld"},
        {"price": None},
        {"price": 100_000_000},
        {"price": 49},
        {"expires_on": timezone.localdate() + timedelta(days=10)},
    ],
)
def test_a_name_that_is_not_on_sale_cannot_be_ordered(shop, listing):
    shop.list(**listing)
    with pytest.raises(NotForSale):
        shop.seal()


@pytest.mark.parametrize(
    ("currency", "minor", "on_the_wire", "shown"),
    [("JPY", 500, 500, "¥500"), ("ISK", 500, 50_000, "ISK500"), ("EUR", 50_000, 50_000, "€500.00")],
)
def test_five_hundred_in_each_kind_of_currency(shop, stripe, currency, minor, on_the_wire, shown):
    shop.list(price=minor, currency=currency)
    order = shop.paid_order()
    assert stripe.sessions[shop.session(order)]["amount_total"] == on_the_wire
    assert str(order.amount) == str(shop.purchase(order).received) == shown


@pytest.mark.parametrize(
    "sql",
    [
        "UPDATE orders_order SET amount_minor = 1, list_price_minor = 1",
        "UPDATE orders_order SET currency = 'JPY'",
        "UPDATE orders_order SET domain_name = 'other.example'",
        "UPDATE orders_order SET livemode = true",
        "UPDATE orders_order SET holds_name = true",
        "UPDATE orders_order SET holds_name = false",
        "UPDATE orders_order SET state = 'awaiting_fulfillment', fulfilled_at = NULL WHERE holds_name",
        "UPDATE orders_order SET state = 'fulfilled', fulfilled_at = now() WHERE NOT holds_name",
        "DELETE FROM orders_order",
        "UPDATE orders_timelineentry SET what = ''",
        "DELETE FROM orders_timelineentry",
        "UPDATE orders_terms SET text = ''",
        "UPDATE orders_shop SET livemode = true",
        "UPDATE orders_reviewcase SET resolved_at = NULL",
        "UPDATE payments_attempt SET session_id = session_id || 'x'",
        "UPDATE payments_attempt SET session_id = NULL",
        "UPDATE payments_attempt SET params = '{}'",
        "UPDATE payments_payment SET amount_minor = 1",
        "UPDATE payments_payment SET accepted = true",
        "DELETE FROM payments_payment",
        "UPDATE fulfillment_transfer SET proof = 'staff'",
    ],
)
def test_plain_sql_cannot_break_the_guarantees(shop, stripe, sql):
    unpaid.cancel(shop.order(), Cause.buyer(Why.CANCELLED))
    order = shop.finish_by_code(shop.paid_order())
    second = stripe.pay(stripe.copy_session(shop.session(order)))
    shop.catch_up()
    shop.deliver(stripe.refund(second.payment_intent))
    refused = r"pgtrigger: Cannot|violates (unique|check) constraint"
    with pytest.raises(DatabaseError, match=refused), connection.cursor() as cursor:
        cursor.execute(sql)


@pytest.mark.parametrize(
    ("rule", "sql"),
    [
        ("no_hand_over_unpaid", "UPDATE orders_order SET paid_at = NULL"),
        ("complete_needs_proof", "UPDATE fulfillment_transfer SET stage = 'complete'"),
        (
            "one_push_that_may_count",
            "INSERT INTO fulfillment_step (transfer_id, action, outcome, revision, detail, intended_at) "
            "SELECT transfer_id, action, 'pending', revision, '{}', now() FROM fulfillment_step",
        ),
    ],
)
def test_plain_sql_cannot_break_a_hand_over_under_way(shop, rule, sql):
    shop.list(registrar="dnsimple")
    shop.send_to(shop.paid_order(), "dnsimple", "buyer")
    with pytest.raises(DatabaseError, match=rule), connection.cursor() as cursor:
        cursor.execute(sql)


def test_the_buyers_address_and_ip_can_be_erased_but_not_rewritten(shop):
    order = Order.objects.filter(pk=shop.seal().pk)
    for rewrite in ({"buyer_email": "other@example.com"}, {"buyer_ip": "192.0.2.9"}):
        with pytest.raises(DatabaseError, match="Cannot update"):
            order.update(**rewrite)
    assert order.update(buyer_email="", buyer_ip=None) == 1
