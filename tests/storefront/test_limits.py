"""What holds on every page: rate limits, odd input, the test mark, headers and the number of queries."""

from urllib.parse import quote

import pytest
from django.db import connection
from django.test import Client, RequestFactory
from django.test.utils import CaptureQueriesContext
from django.views.defaults import server_error
from hypothesis import example, given, settings
from hypothesis import strategies as st

from reconciliation.health import alerts
from storefront.search_form import SearchForm
from tests.storefront.visitors import BUY, BUYER, filled, page_of, signed_in, words
from tests.support.shop import NAME

ASK = {"amount": "900", "currency": "EUR", "name": "Ann", "email": "lead@example.com"}
ODD = ["NaN", "1e999999", "-1", "9" * 400, "xn--", "%", "\0", "\ufffd", "ß", "last", "0.001"]


def statuses(client, times, address, form=None, **headers):
    return [client.post(address, form, headers=headers).status_code for _ in range(times)]


def test_offers_are_limited_for_each_visitor_behind_a_proxy(shop, client, settings, clock):
    shop.list(price=None)
    settings.ALLAUTH_TRUSTED_PROXY_COUNT = 1

    def ask(forwarded_for):
        return client.post(f"/names/{NAME}/offer/", ASK, headers={"X-Forwarded-For": forwarded_for})

    claimed = [ask(f"192.0.2.{number}, 198.51.100.1") for number in range(11)]
    assert [response.status_code for response in claimed] == [302] * 10 + [429]
    assert "Too many tries" in claimed[-1].text
    assert ask("198.51.100.2").status_code == 302
    clock.shift(601)
    assert ask("198.51.100.1").status_code == 302


def test_sign_in_codes_are_limited_for_each_address(shop):
    pages = [Client().post("/accounts/login/", {"email": BUYER}, follow=True) for _ in range(4)]
    assert "Many codes were asked for" in pages[-1].text
    assert len(shop.inbox()) == 3


def test_password_guesses_are_limited(db, client):
    guesses = [client.post("/admin/login/", {"login": BUYER, "password": "guess"}) for _ in range(6)]
    assert ["Too many failed" in guess.text for guess in guesses] == [False] * 5 + [True]


def test_discount_guesses_are_limited(shop, buyer):
    shop.list()
    guess = filled(buyer.get(BUY), discount_code="GUESS", apply="")
    assert statuses(buyer, 16, BUY, guess) == [302] * 15 + [429]


def test_a_mailboxs_aliases_share_their_discount_guesses_and_the_seller_is_told(shop, buyer):
    shop.list()
    guess = filled(buyer.get(BUY), discount_code="GUESS", apply="")
    statuses(buyer, 15, BUY, guess)
    assert statuses(signed_in("buyer+2@example.com"), 1, BUY, guess) == [429]
    assert statuses(signed_in("other@example.com"), 1, BUY, guess) == [302]
    assert f"Too many tries at a form: {BUYER}" in alerts()[0].advice


def test_ordering_and_paying_share_one_limit(shop, buyer):
    shop.list()
    form = filled(buyer.get(BUY))
    assert statuses(buyer, 21, BUY, form) == [302] * 20 + [429]
    assert buyer.post(buyer.get(BUY).url + "pay/").status_code == 429


def test_showing_the_code_is_limited(shop, buyer):
    order = shop.paid_order()
    shop.send_to(order)
    assert statuses(buyer, 11, page_of(order) + "code/") == [200] * 10 + [429]


odd_text = st.sampled_from(ODD) | st.text(max_size=12)


@settings(max_examples=60)
@given(st.dictionaries(st.sampled_from([*SearchForm.base_fields, "page"]), odd_text, max_size=3))
@example({"currency": "ß", "min_price": "1"})
def test_no_query_breaks_the_catalogue(db, client, query):
    assert client.get("/", query).status_code == (400 if "\0" in "".join(query.values()) else 200)


@settings(max_examples=30)
@given(odd_text)
@example("\0")
def test_no_address_breaks_a_page(buyer, admin_client, text):
    part = quote(text, safe="")
    for pattern in ["/names/{}/", "/names/{}/buy/", "/orders/x{}/", "/private/{}/", "/sitemap-{}.xml"]:
        assert buyer.get(pattern.format(part)).status_code in (400, 404)
    for pattern in ["/orders/?page={}", "/accounts/login/?next={}", "/accounts/invitation/MQ/key/x{}/"]:
        assert buyer.get(pattern.format(part)).status_code in (200, 400, 404)
    assert admin_client.get(f"/admin/auth/user/?q={part}").status_code in (200, 400)


@pytest.mark.parametrize("live", [False, True])
def test_every_page_says_test_in_test_mode_only(shop, buyer, settings, live):
    order = page_of(shop.paid_order())
    settings.LIVE = live
    addresses = ["/", f"/names/{NAME}/", "/orders/", order, order + "receipt/", "/terms/", "/contact/"]
    addresses += [
        "/accounts/login/",
        "/accounts/logout/",
        "/accounts/2fa/",
        "/admin/login/",
        "/none/",
        "/%00",
    ]
    pages = [*map(buyer.get, addresses), server_error(RequestFactory().get("/"))]
    assert {"TEST No real money" in words(page) for page in pages} == {not live}


def test_the_policy_lets_forms_lead_to_checkout_and_nothing_else_leave(sandbox, db, client):
    policy = {
        name: set(sources)
        for name, *sources in map(str.split, client.get("/")["Content-Security-Policy"].split(";"))
    }
    assert policy["default-src"] == {"'self'"}
    assert policy["form-action"] == {"'self'", "https://checkout.stripe.com", sandbox.url}
    assert "unsafe" not in str(policy)


def test_pages_take_as_many_queries_for_many_rows_as_for_one(shop, buyer):
    first = shop.paid_order()
    addresses = ["/", "/?q=har&sort=price", "/orders/", page_of(first), "/sitemap.xml", f"/names/{NAME}/"]

    def queries(address):
        with CaptureQueriesContext(connection) as captured:
            assert buyer.get(address).status_code == 200
        return len(captured)

    for_one = [*map(queries, addresses)]
    for number in range(4):
        shop.refund(shop.purchase(shop.paid_order(f"harbor{number}.example")), 1000)
    shop.order("harbor.test")
    shop.catch_up()
    assert [*map(queries, addresses)] == for_one
