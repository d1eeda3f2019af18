"""Stripe will not make a session, or is slow to."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core import mail

from config.doctor import checkout as doctor
from core import bulkhead
from payments.collecting import checkout
from payments.models import Attempt
from payments.stripe import gateway
from payments.stripe.account import stamp_database
from payments.stripe.refusals import CheckoutRefused
from reconciliation.health import alerts
from tests.support.threads import at_once

CREATE = ("POST", "/v1/checkout/sessions$")
SHOP_WIDE = {
    "no business name": ("business_name", "", "needs a business name"),
    "charges off": ("charges_enabled", False, "cannot make charges"),
    "a slow clock": ("clock_ahead", 600, "expires_at"),
    "no payment method": ("methods_off", {"card"}, "None of the allowed payment methods"),
    "a revoked key": ("key_revoked", True, "401: Expired API Key provided: sk_test_[hidden]"),
    "a read-only key": ("withheld", {"checkout.session:write"}, "403: The key 'sk_test_[hidden]' lacks"),
}


def refusal_of(order, kind=checkout.CheckoutUnavailable):
    with pytest.raises(kind) as refusal:
        checkout.pay(order)
    return str(refusal.value)


def alert_mails():
    return [message for message in mail.outbox if "Buyers cannot pay" in message.subject]


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(bulkhead, "PATIENCE", 0.3)


@pytest.fixture
def first_click(sandbox):
    """Start a Pay whose call hangs at Stripe. Gives a function that lets it go on, and gives its address."""
    arrived, answer = threading.Event(), threading.Event()
    sandbox.faults.before(*CREATE, lambda: (arrived.set(), answer.wait(60)))
    with ThreadPoolExecutor() as pool:

        def click(order):
            paying = pool.submit(at_once, lambda: checkout.pay(order))
            assert arrived.wait(60)
            return lambda: answer.set() or paying.result()[0]

        yield click
        answer.set()


@pytest.mark.parametrize(("setting", "value", "words"), SHOP_WIDE.values(), ids=SHOP_WIDE)
def test_the_seller_is_told_once_in_stripes_words_until_a_session_is_made(
    shop, stripe, client, caplog, setting, value, words
):
    stamp_database()
    sound = getattr(stripe, setting)
    setattr(stripe, setting, value)
    orders = [shop.seal(f"name{number}.example", f"buyer{number}@example.com") for number in range(3)]
    for order in orders:
        told = refusal_of(order)
        assert "cannot take payments at the moment" in told
        assert "try again" not in told and words not in told
        shop.drain()

    (alert,), (message,) = alerts(), alert_mails()
    assert words in alert.advice and words in message.body
    assert "stripe refuses new sessions" in caplog.text and words.split("'")[0] in caplog.text
    client.force_login(shop.staff())
    page = client.get("/admin/", follow=True).text
    assert "Buyers cannot pay" in page
    assert "****" not in page + message.body + caplog.text

    setattr(stripe, setting, sound)
    assert checkout.pay(orders[0])
    assert alerts() == []


def test_a_key_that_is_refused_on_its_first_use_is_announced_too(shop, stripe):
    stripe.key_revoked = True
    assert "cannot take payments" in refusal_of(shop.seal())
    assert [alert.key for alert in alerts()] == ["sessions_refused"]


def test_buyers_who_are_refused_together_cause_one_message(shop, stripe):
    stamp_database()
    stripe.charges_enabled = False
    orders = [shop.seal(f"name{number}.example", f"buyer{number}@example.com") for number in range(4)]
    told = at_once(*[lambda order=order: refusal_of(order) for order in orders])
    shop.drain()
    assert all("cannot take payments" in text for text in told)
    assert len(alert_mails()) == 1


def test_doctor_clears_the_alert_and_trouble_that_comes_back_is_mailed_again(shop, stripe):
    order = shop.seal()
    for messages in (1, 2):
        stripe.business_name = ""
        refusal_of(order)
        shop.drain()
        stripe.business_name = "A seller"
        list(doctor.sessions())
        assert (len(alert_mails()), alerts()) == (messages, [])


def test_an_amount_that_stripe_refuses_is_one_orders_trouble(shop, monkeypatch):
    monkeypatch.setattr("sandbox.stripe.checkout.MAXIMUM_AMOUNT", 1000)
    assert "cannot take this amount" in refusal_of(shop.seal(), CheckoutRefused)
    assert alerts() == []


def test_an_address_that_stripe_refuses_is_one_orders_trouble(shop, caplog):
    assert "your e-mail address" in refusal_of(shop.seal(email="buyer@localhost"), CheckoutRefused)
    assert alerts() == []
    assert "buyer@localhost" not in caplog.text


@pytest.mark.parametrize("status", [429, 500, 503])
def test_an_outage_neither_raises_the_alert_nor_clears_it(shop, sandbox, stripe, status):
    order = shop.seal()
    sandbox.faults.answer(*CREATE, status)
    assert "Please try again" in refusal_of(order)
    assert alerts() == []
    stripe.charges_enabled = False
    refusal_of(order)
    sandbox.faults.answer(*CREATE, status)
    refusal_of(order)
    assert len(alerts()) == 1


def test_a_second_click_gives_up_soon_and_leaves_the_first_its_session(
    shop, sandbox, stripe, impatient, first_click
):
    order = shop.seal()
    finish = first_click(order)
    assert "slow to answer" in refusal_of(order)
    assert 1 <= sum(request.status == 409 for request in sandbox.requests) <= 3
    assert finish() == checkout.pay(order)
    assert (len(stripe.sessions), Attempt.objects.get().status) == (1, "open")


def test_a_second_click_keeps_its_place_in_the_bulkhead_while_it_waits(
    shop, threads, impatient, first_click, monkeypatch
):
    order, others = shop.seal(), []
    threads(4)
    first_click(order)
    monkeypatch.setattr(gateway.time, "sleep", lambda seconds: others.extend(at_once(gateway.account_id)))
    refusal_of(order)
    assert {type(outcome) for outcome in others} == {gateway.StripeNotCalled}


def test_a_pay_that_the_bulkhead_refuses_sends_nothing_and_abandons_nothing(
    shop, sandbox, threads, impatient, first_click
):
    first, other = shop.seal(), shop.seal("other.example", "other@example.com")
    threads(2)
    finish = first_click(first)
    sent = len(sandbox.requests)
    for order in (first, other, other, other):
        assert "slow to answer just now. Nothing was charged" in refusal_of(order)
    assert len(sandbox.requests) == sent

    assert finish() == checkout.pay(first) != checkout.pay(other)
    assert list(Attempt.objects.values_list("status", flat=True)) == ["open", "open"]
    assert alerts() == []
