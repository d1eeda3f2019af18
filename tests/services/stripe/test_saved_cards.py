"""Cards that are saved to a Customer, and charged while the buyer is away."""

from uuid import uuid4

import pytest
import stripe

from tests.sandbox.samples import charge_params, setup_params


def saved(account, token):
    customer = account.customer()
    card = account.sdk.payment_methods.attach(token, {"customer": customer}).id
    return charge_params(customer, card, currency="eur")


def test_checkout_takes_a_customer_a_card_to_save_and_our_words_of_consent(account):
    params = account.session_params() | {"customer": account.customer(), "locale": "de"}
    del params["customer_email"]
    params["payment_intent_data"]["setup_future_usage"] = "off_session"
    params["custom_text"] = {"submit": {"message": "We charge this card every month."}}
    session = account.sdk.checkout.sessions.retrieve(account.open_session(params).id)
    assert (session.customer, session.locale) == (params["customer"], "de")
    assert session.custom_text.submit.message == "We charge this card every month."


def test_a_session_in_setup_mode_asks_for_no_money(account):
    customer = account.customer()
    session = account.sdk.checkout.sessions.create(
        setup_params(customer, allowed_payment_method_types=["card"])
    )
    account.undo(account.sdk.checkout.sessions.expire, session.id)
    assert (session.payment_status, session.amount_total) == ("no_payment_required", None)
    setup = account.sdk.setup_intents.retrieve(session.setup_intent)
    assert (setup.customer, setup.usage) == (customer, "off_session")


def test_a_first_payment_saves_its_card_and_a_repeated_key_charges_it_once(account):
    customer, key = account.customer(), str(uuid4())
    saving = {
        "off_session": None,
        "setup_future_usage": "off_session",
        "allowed_payment_method_types": ["card"],
    }
    card = account.own_intent(charge_params(customer, "pm_card_visa", **saving)).payment_method
    assert [each.id for each in account.sdk.customers.payment_methods.list(customer).data] == [card]
    first, again = (account.own_intent(charge_params(customer, card), key) for _ in range(2))
    assert (first.status, again.id) == ("succeeded", first.id)
    assert account.events("payment_intent.succeeded", first.created, id=first.id)


@pytest.mark.parametrize(
    ("token", "code"),
    [
        ("pm_card_chargeCustomerFail", "card_declined"),
        ("pm_card_authenticationRequired", "authentication_required"),
    ],
)
def test_a_refused_charge_is_a_402_that_holds_its_intent(account, token, code):
    with pytest.raises(stripe.CardError) as refusal:
        account.own_intent(saved(account, token))
    intent = refusal.value.error.payment_intent
    assert (refusal.value.http_status, refusal.value.code, intent.status) == (
        402,
        code,
        "requires_payment_method",
    )
    assert account.events("payment_intent.payment_failed", intent.created, id=intent.id)


def test_a_detached_card_cannot_be_charged(account):
    params = saved(account, "pm_card_visa")
    account.sdk.payment_methods.detach(params["payment_method"])
    with pytest.raises(stripe.InvalidRequestError):
        account.own_intent(params)
