"""The calls by which the shop charges a lease, through its own gateway and channel."""

from uuid import uuid4

import pytest

from orders.models import Order
from payments.models import Attempt, Customer
from payments.stripe import checkout, gateway, intents
from payments.stripe.saved_card import SavedCard, card_saved_by
from tests.services.stripe.account import PRICE

CHANNEL = SavedCard()


def begun(account, token):
    """An attempt whose intent is made and not yet confirmed."""
    customer = account.customer()
    card = account.sdk.payment_methods.attach(token, {"customer": customer}).id
    params = CHANNEL.params_for(PRICE, customer, card, account.metadata)
    attempt = Attempt(id=str(uuid4()), params=params)
    attempt.session_id = CHANNEL.start(attempt).id
    account.undo(account.unwind, attempt.session_id)
    return attempt


def test_an_intent_takes_no_money_until_it_is_confirmed_and_then_only_once(account):
    attempt = begun(account, "pm_card_visa")
    (listed,) = intents.of_customer(attempt.params["customer"])
    assert (listed.id, listed.status) == (attempt.session_id, "requires_confirmation")
    first, again = CHANNEL.confirm(attempt), CHANNEL.confirm(attempt)
    assert (first.status, first.receipt.amount, again) == ("paid", PRICE, first)
    assert CHANNEL.cancel(attempt).status == "paid"
    assert len([*gateway.CHARGES.every({"payment_intent": attempt.session_id})]) == 1


def test_a_cancelled_intent_cannot_be_confirmed(account):
    attempt = begun(account, "pm_card_visa")
    assert (CHANNEL.cancel(attempt).status, CHANNEL.confirm(attempt).status) == ("expired", "expired")


@pytest.mark.parametrize("token", ["pm_card_chargeCustomerFail", "pm_card_authenticationRequired"])
def test_confirming_a_declined_intent_again_does_not_try_the_card_again(account, token):
    attempt = begun(account, token)
    assert [CHANNEL.confirm(attempt).status for _ in range(2)] == ["failed", "failed"]
    assert len([*gateway.CHARGES.every({"payment_intent": attempt.session_id})]) <= 1


def test_a_removed_card_shows_no_customer_can_be_removed_again_and_is_not_charged(account):
    attempt = begun(account, "pm_card_visa")
    card = attempt.params["payment_method"]
    assert gateway.read_card(card)["customer"] == attempt.params["customer"]
    gateway.detach_card(card)
    gateway.detach_card(card)
    assert (gateway.read_card(card)["customer"], CHANNEL.confirm(attempt).status) == (None, "failed")


def test_checkout_takes_the_session_that_saves_another_card(account):
    order = Order(number=account.metadata.order)
    order.customer = Customer(id=account.customer())
    session = account.open_session(checkout.setup_params(order, "We charge this card every month."))
    read = gateway.read_session_with_card(session.id)
    assert (read["mode"], read["status"], card_saved_by(read)) == ("setup", "open", None)
