import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import ValidationError
from stripe import CardError

from sandbox.stripe import params
from sandbox.stripe.cards import ApiWithCards
from sandbox.stripe.lists import COLLECTIONS
from tests.sandbox import samples, sdk_types
from tests.sandbox.contract import CALLS, StripeContract
from tests.sandbox.samples import new_payment, new_session, session_params

KEY = {"Authorization": "Bearer sk_test_sandbox"}
NOT_MADE = {"customer", "setup_intent", "payout"}  # By a plain sale.


@pytest.fixture
def contract(reference_dir):
    return StripeContract(reference_dir)


def everything(web):
    paths = [f"{path}?limit=100" for path, _ in COLLECTIONS.values()]
    paths += [
        "/v1/account",
        "/v1/balance",
        "/v1/webhook_endpoints",
        "/v1/customers?expand[0]=data.cash_balance",
    ]
    paths.append("/v1/checkout/sessions?expand[0]=data.payment_intent.latest_charge.balance_transaction")
    paths.append("/v1/balance_transactions?limit=100&expand[0]=data.source")
    return [web.get(path, headers=KEY).raise_for_status().json() for path in paths]


def with_every_field(shape):
    match shape:
        case dict():
            return st.fixed_dictionaries({name.rstrip("!"): with_every_field(s) for name, s in shape.items()})
        case [item, _]:
            return st.lists(with_every_field(item), min_size=1, max_size=1)
        case str():
            return st.sampled_from(shape.split("|")) if re.fullmatch(r"[\w|]+", shape) else st.just("auto")
    return st.just({int: 1, bool: False, dict: {"order": "A"}}[shape])


@pytest.mark.parametrize(("call", "shape"), CALLS.values(), ids=[call for call, _ in CALLS.values()])
@settings(max_examples=10)
@given(data=st.data())
def test_every_parameter_that_the_sandbox_accepts_is_one_of_stripes(contract, call, shape, data):
    contract.check_params(call, data.draw(with_every_field(shape)))


def test_every_call_and_each_of_its_parameters_is_declared_by_the_sdk(stripe):
    shapes = ApiWithCards(stripe).shapes
    assert len(shapes) > len(COLLECTIONS)
    for (method, path), shape in shapes.items():
        sdk_types.check_call(method, path, shape)


def test_what_the_sdk_sends_is_read_back_exactly(contract, outside, sdk):
    new_session(sdk)
    assert params.parse(outside.requests[0].params, params.CREATE_SESSION) == session_params()
    assert contract.check_requests(outside.requests) == {"checkout.session.create"}


def test_every_object_and_event_has_stripes_shape(contract, stripe, sdk, web, monkeypatch):
    monkeypatch.setattr(stripe, "webhook_url", "http://shop.example/webhooks/stripe/")
    stripe.decline(new_session(sdk))
    stripe.expire(new_session(sdk))
    for succeed in (True, False):
        stripe.finish_delayed(stripe.pay(new_session(sdk), delayed=True).object_id, succeed)
    new_payment(stripe, review=True, three_d_secure=False)
    payment = stripe.pay(new_session(sdk), review=True).payment_intent
    stripe.warn_of_fraud(payment)
    stripe.set_refund_status(stripe.refund(payment, 100, "pending").object_id, "failed")
    dispute = stripe.dispute(payment).object_id
    for status in ("under_review", "won"):
        stripe.set_dispute_status(dispute, status)

    checked = contract.check_reply(everything(web))

    assert checked == {*COLLECTIONS, "account", "balance", "payment_method", "webhook_endpoint"} - NOT_MADE
    assert len({event.type for event in stripe.events}) == 18


def test_transfers_saved_cards_and_payouts_have_stripes_shapes(contract, outside, stripe, sdk, web):
    stripe.settle_in("eur", usd=0.9)
    stripe.terms_url = "https://shop.example/terms/"
    for currency in samples.TRANSFERS:
        customer = samples.new_customer(sdk, name="A Buyer", address={"country": "DE"})
        transfer = samples.new_transfer(sdk, customer, currency=currency)
        stripe.fund(transfer, 4000)
        sdk.payment_intents.cancel(transfer, {"cancellation_reason": "abandoned"})
        stripe.fund(transfer := samples.new_transfer(sdk, customer, currency=currency), 7000)
        excess = {"origin": "customer_balance", "customer": customer, "currency": currency, "amount": 1000}
        sdk.refunds.cancel(sdk.refunds.create(excess).id)
        stripe.sweep_cash_balance(customer, currency)
        stripe.expire_refund(sdk.refunds.create({"payment_intent": transfer, "amount": 100}).id)
        if currency == "usd":
            stripe.reverse_funding(transfer)
    customer, card = samples.saved_card(stripe, sdk)
    consent = {"consent_collection": {"terms_of_service": "required"}}
    setup = samples.setup_params(customer, custom_text={"submit": {"message": "Monthly"}}, **consent)
    for ending in (stripe.decline, stripe.expire, stripe.pay):
        ending(sdk.checkout.sessions.create(setup).id)
    stripe.require_authentication(card)
    with pytest.raises(CardError) as declined:
        sdk.payment_intents.create(samples.charge_params(customer, card))
    sdk.payment_methods.detach(card)
    stripe.bill_fee(200)
    stripe.pay_out(amount=100, status="canceled")
    stripe.set_payout_status(stripe.pay_out().object_id, "failed")

    replies = [*everything(web), declined.value.json_body, *(event.payload for event in stripe.events)]
    checked = contract.check_reply(replies)

    assert checked >= {*NOT_MADE, "payment_method", "cash_balance", "customer_cash_balance_transaction"}
    assert {event.type for event in stripe.events} <= sdk_types.event_types()
    assert contract.check_requests(outside.requests) >= {"refund.create", "checkout.session.create"}


def test_the_sdks_types_notice_a_wrong_call_and_a_wrong_reply(stripe):
    customer = stripe.create_customer({})
    for wrong in ({"invented": 1}, {"created": "today"}, {"livemode": None}, {"address": {"town": "Bonn"}}):
        with pytest.raises(AssertionError):
            sdk_types.check_object(customer | wrong)
    for wrong in ({"payment_method_types": ["card", 1]}, {"amount": bool}, {"setup_future_usage": "always"}):
        with pytest.raises(AssertionError):
            sdk_types.check_call("POST", "/v1/payment_intents", wrong)


def test_the_contract_notices_a_wrong_parameter_and_a_wrong_reply(contract, stripe):
    with pytest.raises(ValidationError, match="payment_method_types"):
        contract.check_params("checkout.session.create", {"payment_method_types": ["card"]})
    with pytest.raises(ValidationError, match="invented"):
        contract.check_reply(stripe.pay(stripe.foreign_session()).altered(invented=1).payload)
