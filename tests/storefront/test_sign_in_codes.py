"""A stranger can neither flood a mailbox, nor guess its codes, nor keep its owner out."""

from datetime import timedelta
from functools import partial

import pytest
from django.core import mail
from django.test import Client
from django.utils import timezone

from config.owners import make_owner
from orders.models import PrivateLink
from reconciliation.health import alerts
from storefront.models import SignInCode
from tests.storefront.visitors import BUY, BUYER, mailed_code, sign_in_by_code, words
from tests.support.forms import form_on
from tests.support.shop import NAME
from tests.support.threads import at_once

START, CONFIRM = "/accounts/login/", "/accounts/login/code/confirm/"

pytestmark = pytest.mark.usefixtures("db", "clock")


def ask(email=BUYER, ip="203.0.113.1", client=None):
    client = client or Client(REMOTE_ADDR=ip)
    assert client.post(START, {"email": email}).url == CONFIRM
    return client


def enters(client, code):
    client.post(CONFIRM, {"code": code})
    return client.get("/orders/").status_code == 200


def newest_code(address):
    return [message for message in mail.outbox if message.to == [address]][-1].body.split("\n\n")[2]


def test_twenty_aliases_at_once_put_three_codes_into_the_mailbox_and_the_seller_is_told():
    at_once(*(partial(ask, f"one+{number}@example.com") for number in range(12)))
    for number in range(12, 20):
        ask(f"one+{number}@example.com")
    assert len(mail.outbox) == 3
    assert "codes for one mailbox: one@example.com" in alerts()[0].advice


@pytest.mark.parametrize(("address", "most"), [("one@example.com", 15), ("one+{}@example.com", 27)])
def test_an_hour_of_asking_from_many_networks_sends_few_codes(clock, address, most):
    for number in range(118):
        ask(address.format(number), f"198.51.100.{number}")
        clock.shift(29)
    assert len(mail.outbox) == most


@pytest.mark.parametrize("address", [BUYER, "first.time+shop@gmail.com"])
def test_the_owner_signs_in_however_often_a_stranger_asked_and_guessed(address):
    for _ in range(5):
        stranger = ask(address)
        assert not any(enters(stranger, f"GUESS{number}") for number in range(4))
    owner = ask(address, "192.0.2.1")
    assert "Enter the newest code of 16 letters" in words(owner.get(CONFIRM))
    code = newest_code(address)
    assert len(code.replace("-", "")) == 16
    assert enters(owner, code.lower().replace("-", " "))
    assert not enters(stranger, code)


def test_whoever_asks_has_ten_minutes_for_the_shared_code_and_it_ends_after_twenty(clock):
    for _ in range(3):
        late = ask()
    code = mailed_code()
    clock.shift(590)
    owner = [ask(ip="192.0.2.1") for _ in range(3)][-1]
    clock.shift(611)
    assert not enters(late, code)
    clock.shift(-20)
    assert enters(owner, code)


def test_made_up_aliases_keep_out_neither_the_plain_address_nor_a_customers_alias(clock):
    sign_in_by_code(Client(), "one+shop@example.com")
    clock.shift(61)
    for number in range(10):
        ask(f"one+{number}@example.com", f"198.51.100.{number}")

    customer, newcomer = ask("one+shop@example.com"), ask("one+new@example.com")
    page = words(newcomer.get(CONFIRM))
    assert "If there is none, sign in as one@example.com" in page
    assert page == words(customer.get(CONFIRM)).replace("+shop", "+new")
    assert enters(customer, newest_code("one+shop@example.com"))
    assert enters(ask("one@example.com"), newest_code("one@example.com"))


def test_a_stranger_in_one_network_keeps_out_no_alias_at_all():
    for number in range(10):
        ask(f"one+{number}@example.com")
    assert enters(ask("one+new@example.com", "192.0.2.1"), newest_code("one+new@example.com"))


def test_a_short_code_works_only_in_its_browser_and_no_code_for_another_address():
    ask()
    assert not enters(ask(), mail.outbox[0].body.split("\n\n")[2])
    ask()
    assert not enters(ask("buyer+other@example.com", "192.0.2.1"), newest_code(BUYER))


def test_guesses_sent_at_once_get_three_tries_between_them():
    session = ask().cookies["sessionid"].value
    guessers = [Client(HTTP_COOKIE=f"sessionid={session}") for _ in range(8)]
    at_once(*(partial(each.post, CONFIRM, {"code": f"GUESS{n}"}) for n, each in enumerate(guessers)))
    assert len(SignInCode.objects.get().wrong_guesses) == 3


def test_the_same_wrong_code_again_costs_no_try():
    buyer = ask()
    assert not any(enters(buyer, code) for code in ["A", "A", "B", "B"])
    assert enters(buyer, mailed_code())


def test_asking_again_leaves_the_first_code_good_and_neither_is_stored():
    buyer, first = ask(), mailed_code()
    ask(client=buyer)
    stored = str([*SignInCode.objects.values(), dict(buyer.session)])
    assert first not in stored and first.replace("-", "") not in stored
    assert enters(buyer, first)


def test_a_strangers_wrong_passwords_do_not_lock_staff_out():
    make_owner("owner@example.com", "correct horse battery")

    def attempt(password, ip):
        return Client(REMOTE_ADDR=ip).post(
            "/admin/login/", {"login": "owner@example.com", "password": password}
        )

    guesses = [attempt("guess", f"2001:db8:0:{number}::1") for number in range(6)]
    assert "Too many failed" in guesses[-1].text
    assert attempt("correct horse battery", "192.0.2.1").url == "/admin/"


@pytest.mark.parametrize(("place", "price"), [(BUY, "€1,500.00"), ("/private/s3cret/", "€900.00")])
def test_the_name_its_price_and_the_buyers_place_outlast_wrong_and_late_codes(shop, client, place, price):
    PrivateLink.objects.create(
        token_digest=PrivateLink.digest("s3cret"),
        domain=shop.list(),
        price_minor=90_000,
        currency="EUR",
        expires_at=timezone.now() + timedelta(days=1),
        created_by=shop.staff(),
    )
    pages = [client.get(f"{START}?next={place}")]
    pages.append(form_on(pages[-1], "email").send(email=BUYER))
    for code in "ABC":
        pages.append(form_on(pages[-1], "code").send(code=code))
    assert "Ask for a new one" in words(pages[-1])
    pages.append(form_on(pages[-1], "email").send())
    shop.clock.shift(601)
    pages.append(form_on(pages[-1], "code").send(code=mailed_code()))
    pages.append(form_on(pages[-1], "email").send())
    assert all(f"You are buying {NAME} {price}" in words(page) for page in pages)
    assert form_on(pages[-1], "code").send(code=mailed_code()).wsgi_request.path == place


@pytest.mark.parametrize(
    "place", [BUY, "/private/wrong/", "/names/%ff/buy/", "/names/a%00/buy/", "/none/", "//["]
)
def test_the_sign_in_page_shows_no_name_that_is_not_on_offer(shop, client, place):
    shop.list(status="unlisted")
    page = client.get(START, {"next": place})
    assert page.status_code == 200
    assert "You are buying" not in page.text
