"""Checkout Sessions, made with the shop's own parameters."""

import time
from uuid import uuid4

import pytest

from core.money import CHECKOUT_CEILING, CURRENCIES, Money
from payments.stripe import gateway, refusals
from payments.stripe.objects import Session
from payments.stripe.webhooks.events import Envelope
from tests.services.stripe.account import PRICE


def test_a_new_session_is_open_for_exactly_our_price_and_bears_our_mark(account):
    session = account.open_session()
    assert (session.status, session.payment_status, session.payment_id) == ("open", "unpaid", "")
    assert (session.amount, session.metadata) == (PRICE, account.metadata)
    assert session.url
    assert gateway.read_session(session.id) == session


def test_a_session_offers_no_method_that_we_did_not_allow(account, settings):
    settings.PAYMENT_METHODS = ["card"]
    assert account.open_session().methods == ("card",)


def test_a_repeated_key_gives_the_same_session(account):
    params, key = account.session_params(), str(uuid4())
    assert account.open_session(params, key) == account.open_session(params, key)


def test_a_repeated_key_gives_the_first_answer_and_not_todays_state(account):
    params, key = account.session_params(), str(uuid4())
    gateway.expire_session(account.open_session(params, key).id)
    assert account.open_session(params, key).status == "open"


def test_a_key_cannot_be_repeated_with_other_parameters(account):
    params, key = account.session_params(), str(uuid4())
    account.open_session(params, key)
    with pytest.raises(gateway.StripeUnavailable, match="400"):
        account.open_session(params | {"expires_at": params["expires_at"] + 1}, key)


def test_an_expired_session_has_no_address_and_cannot_be_expired_again(account):
    expired = gateway.expire_session(account.open_session().id)
    assert (expired.status, expired.payment_status, expired.url) == ("expired", "unpaid", "")
    with pytest.raises(gateway.StripeRefused), gateway._stripe() as api:
        api.checkout.sessions.expire(expired.id)
    assert gateway.expire_session(expired.id) == expired


def test_an_expiry_makes_an_event_that_holds_the_session(account):
    expired = gateway.expire_session(account.open_session().id)
    since = account.sdk.checkout.sessions.retrieve(expired.id).created
    event = account.event("checkout.session.expired", since, id=expired.id)
    envelope = Envelope.of(event)
    assert (envelope.livemode, envelope.is_thin, envelope.connected_account) == (False, False, "")
    assert Session.from_stripe(event["data"]["object"]) == expired


@pytest.mark.parametrize("minutes", [32, 1380])
def test_the_shortest_and_longest_life_that_the_settings_allow_are_taken(account, settings, minutes):
    settings.CHECKOUT_MINUTES = minutes
    assert account.open_session().status == "open"


@pytest.mark.parametrize("minutes", [25, 24 * 60 + 5])
def test_a_life_under_half_an_hour_or_over_a_day_is_refused(account, minutes):
    with pytest.raises(gateway.StripeRefused, match="expires_at"):
        account.open_session(account.session_params() | {"expires_at": int(time.time()) + minutes * 60})


def test_an_unknown_parameter_is_refused_and_not_ignored(account):
    with pytest.raises(gateway.StripeRefused) as refusal:
        account.open_session(account.session_params() | {"no_such_parameter": "1"})
    assert refusal.value.code == "parameter_unknown"


def test_the_refusal_of_a_buyers_address_is_not_taken_for_the_sellers_trouble(account):
    with pytest.raises(gateway.StripeRefused) as refusal:
        account.open_session(account.session_params() | {"customer_email": "buyer@"})
    assert refusals.of_one_order(refusal.value, "shop@example.com")


@pytest.mark.parametrize("currency", CURRENCIES)
def test_each_of_our_currencies_is_taken(account, currency):
    price = Money(1000 * CURRENCIES[currency].minimum_minor, currency)
    assert account.open_session(account.session_params(price)).amount == price


@pytest.mark.parametrize("price", [Money(1000, "JPY"), Money(10_000, "KRW"), Money(1001, "ISK")], ids=str)
def test_a_currency_without_decimals_is_not_read_as_hundredths(account, price):
    """A hundredth of each of these is under Stripe's minimum."""
    assert account.open_session(account.session_params(price)).amount == price


def test_our_highest_price_is_taken(account):
    price = Money(CHECKOUT_CEILING, "USD")
    assert account.open_session(account.session_params(price)).amount == price


@pytest.mark.parametrize(
    ("cents", "code"), [(1, "amount_too_small"), (CHECKOUT_CEILING + 1, "amount_too_large")]
)
def test_an_amount_out_of_range_is_refused_with_the_code_that_we_look_for(account, cents, code):
    with pytest.raises(gateway.StripeRefused) as refusal:
        account.open_session(account.session_params(Money(cents, "USD")))
    assert refusal.value.code == code
