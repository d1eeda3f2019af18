from functools import partial

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from catalog.models import DiscountCode, Domain
from orders.models import Order
from tests.storefront.api.callers import Caller, problem
from tests.support.shop import PRICE
from tests.support.threads import at_once

SESSIONS = "/v1/checkout/sessions"


def test_an_order_is_placed_paid_and_followed(shop, stripe, buyer):
    shop.list()
    placed = buyer.order()
    order = Order.objects.get()
    assert placed.status_code == 201
    assert placed.json() == placed.json() | {
        "number": order.number,
        "state": "awaiting_payment",
        "domain": "harbor.example",
        "amount_minor": PRICE,
        "currency": "EUR",
        "checkout_url": stripe.sessions[shop.session(order)]["url"],
        "payment_status": "unpaid",
        "transfer_status": "not_started",
    }

    shop.deliver(shop.pay(order))
    seen = buyer.get(placed["Location"]).json()
    assert (seen["state"], seen["payment_status"], seen["checkout_url"]) == (
        "awaiting_fulfillment",
        "confirmed",
        None,
    )
    assert seen["next_step"] == shop.next_step(order)


def test_the_same_key_gives_the_same_order_even_after_it_is_paid(shop, stripe, buyer):
    shop.list()
    first = buyer.order(key="k").json()
    assert buyer.order("HARBOR.example", key="k").json() == first

    shop.deliver(shop.pay(Order.objects.get()))
    again = buyer.order(key="k")
    assert (again.status_code, again.json()["number"]) == (201, first["number"])
    assert len(stripe.sessions) == 1


def test_the_same_key_at_once_gives_one_order_and_one_session(shop, stripe, buyer):
    shop.list()
    replies = at_once(*[partial(buyer.order, key="k")] * 6)
    assert {reply.status_code for reply in replies} == {201}
    [(_, url)] = {(reply.json()["number"], reply.json()["checkout_url"]) for reply in replies}
    assert url
    assert (Order.objects.count(), len(stripe.sessions)) == (1, 1)


@pytest.mark.parametrize(
    "other", [{"domain": "other.example"}, {"discount_code": "X"}, {"amount_minor": PRICE, "currency": "EUR"}]
)
def test_the_same_key_with_another_body_is_refused(shop, buyer, other):
    shop.list()
    shop.list("other.example")
    buyer.order(key="k")
    assert problem(buyer.order(key="k", **other)) == (422, "idempotency_key_reused")
    assert Order.objects.count() == 1


@pytest.mark.parametrize("key", [None, "", " ", "k" * 256, "clé"])
def test_an_order_needs_a_usable_key(shop, buyer, key):
    shop.list()
    refused = buyer.post("orders/", {"domain": "harbor.example"}, key)
    assert problem(refused) == (400, "invalid")
    assert list(refused.json()["fields"]) == ["Idempotency-Key"]
    assert not Order.objects.exists()


def test_keys_are_each_buyers_own(shop, buyer):
    shop.list()
    shop.list("other.example")
    other = Caller("other@example.com")
    buyer.order(key="k")
    assert problem(other.order(key="k")) == (409, "name_taken")
    assert other.order("other.example", key="k").status_code == 201


def test_of_twenty_buyers_who_order_one_name_at_once_one_gets_it(shop):
    shop.list()
    replies = at_once(*[Caller(f"buyer{n}@example.com").order for n in range(20)])
    assert sorted(reply.status_code for reply in replies) == [201] + [409] * 19
    refusals = [reply.json() for reply in replies if reply.status_code == 409]
    assert all("reserved" in refusal["detail"] and "order" not in refusal for refusal in refusals)


def test_a_buyer_who_already_holds_the_name_is_told_by_which_order(shop, buyer):
    shop.list()
    number = buyer.order().json()["number"]
    assert buyer.order().json()["order"] == number


def test_a_changed_price_is_refused_and_quoted(shop, buyer):
    shop.list(price=200_000)
    refused = buyer.order(key="k", amount_minor=PRICE, currency="EUR")
    assert problem(refused) == (409, "price_changed")
    assert (refused.json()["amount_minor"], refused.json()["currency"]) == (200_000, "EUR")
    assert buyer.order(key="k", amount_minor=200_000, currency="eur").status_code == 201


def test_a_discount_is_sealed_and_an_unknown_one_is_refused(shop, buyer):
    shop.list()
    DiscountCode.objects.create(code="TEN", percent_off=10)
    assert problem(buyer.order(discount_code="ELEVEN")) == (409, "bad_discount")
    assert buyer.order(discount_code="ten").json()["amount_minor"] == 135_000


@pytest.mark.parametrize("spelling", ["faß.de", "Faß.DE", "XN--FA-HIA.de", " faß.de. ", "ｆａß。de"])
def test_a_name_may_be_ordered_in_any_spelling(shop, buyer, spelling):
    shop.list("fass.de")
    shop.list("xn--fa-hia.de")
    assert buyer.order(spelling).json()["domain"] == "xn--fa-hia.de"


@pytest.mark.parametrize("name", ["absent.example", "hidden.example", "unpriced.example", "www.harbor.com"])
def test_a_name_that_is_not_on_offer_cannot_be_ordered(shop, buyer, name):
    shop.list("hidden.example", status=Domain.Status.UNLISTED)
    shop.list("unpriced.example", price=None)
    assert problem(buyer.order(name)) == (404, "not_for_sale")


def test_null_in_an_optional_field_is_the_same_as_leaving_it_out(shop, buyer):
    shop.list()
    assert list(buyer.order(amount_minor=PRICE, currency=None).json()["fields"]) == ["currency"]
    placed = buyer.order(key="k", discount_code=None, amount_minor=None, currency=None)
    assert placed.status_code == 201
    assert buyer.order(key="k").json() == placed.json()


def test_the_limit_on_unpaid_orders_holds(shop, buyer, settings):
    settings.MAX_UNPAID_ORDERS = 1
    shop.order("first.example")
    shop.list()
    assert problem(buyer.order()) == (409, "too_many_orders")


def test_a_refusal_that_no_retry_can_mend_is_not_a_503(shop, buyer, monkeypatch):
    shop.list()
    monkeypatch.setattr("sandbox.stripe.checkout.MAXIMUM_AMOUNT", 1000)
    assert problem(buyer.post(f"orders/{buyer.order().json()['number']}/pay/")) == (409, "checkout_refused")


def test_the_order_survives_stripe_failing_and_paying_again_gives_one_session(shop, sandbox, stripe, buyer):
    shop.list()
    sandbox.faults.answer("POST", SESSIONS, 500, times=None)
    placed = buyer.order()
    assert (placed.status_code, placed.json()["checkout_url"]) == (201, None)
    pay = f"orders/{placed.json()['number']}/pay/"
    assert problem(buyer.post(pay)) == (503, "checkout_unavailable")

    sandbox.faults.clear()
    url = buyer.post(pay).json()["checkout_url"]
    assert url and buyer.post(pay).json()["checkout_url"] == url
    assert len(stripe.sessions) == 1


def test_cancelling_expires_the_session_and_frees_the_name(shop, stripe, buyer):
    order = shop.order()
    for _ in range(2):
        cancelled = buyer.post(f"orders/{order}/cancel/")
        assert (cancelled.status_code, cancelled.json()["state"]) == (200, "cancelled")
    assert stripe.sessions[shop.session(order)]["status"] == "expired"
    assert problem(buyer.post(f"orders/{order}/pay/")) == (409, "not_payable")
    assert Caller("other@example.com").order().status_code == 201


def test_a_cancellation_waits_for_stripes_word(shop, sandbox, buyer):
    order = shop.order()
    sandbox.faults.answer("*", SESSIONS, 503, times=None)
    waiting = buyer.post(f"orders/{order}/cancel/")
    assert (waiting.status_code, waiting.json()["checkout_url"]) == (202, None)

    sandbox.faults.clear()
    shop.wait(minutes=1)
    assert buyer.get(f"orders/{order}/").json()["state"] == "cancelled"


def test_cancelling_just_after_paying_confirms_the_payment(shop, buyer):
    order = shop.order()
    shop.pay(order)
    assert problem(buyer.post(f"orders/{order}/cancel/")) == (409, "not_cancellable")
    assert buyer.get(f"orders/{order}/").json()["payment_status"] == "confirmed"


def test_anothers_order_is_not_found_even_with_a_staff_token(shop, buyer, staff):
    order = shop.order(email="other@example.com")
    for caller in (buyer, staff):
        assert caller.results("orders/") == []
        assert problem(caller.get(f"orders/{order}/")) == (404, "not_found")
        assert problem(caller.post(f"orders/{order}/pay/")) == (404, "not_found")
        assert problem(caller.post(f"orders/{order}/cancel/")) == (404, "not_found")
    assert shop.state(order) == "awaiting_payment"


def test_orders_are_listed_newest_first_in_a_constant_number_of_queries(shop, buyer):
    orders = [shop.paid_order(f"name{n}.example") for n in range(3)] + [shop.order()]
    listed = buyer.results("orders/", limit=3)
    assert [row["number"] for row in listed] == [order.number for order in reversed(orders)]

    with CaptureQueriesContext(connection) as few:
        buyer.get("orders/", limit=1)
    expected = len(few)
    with CaptureQueriesContext(connection) as many:
        buyer.get("orders/")
    assert 0 < len(many) == expected
