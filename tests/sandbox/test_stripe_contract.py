import re
from importlib import import_module

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import ValidationError

from sandbox.stripe import params
from sandbox.stripe.api import COLLECTIONS
from tests.sandbox.contract import CALLS, StripeContract
from tests.sandbox.samples import new_payment, new_session, session_params

KEY = {"Authorization": "Bearer sk_test_sandbox"}


@pytest.fixture
def contract(reference_dir):
    return StripeContract(reference_dir)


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


@pytest.mark.parametrize(
    ("kind", "module", "name"),
    [
        ("payment_intent", "stripe.params", "PaymentIntentListParams"),
        ("charge", "stripe.params", "ChargeListParams"),
        ("review", "stripe.params", "ReviewListParams"),
        ("radar.early_fraud_warning", "stripe.params.radar", "EarlyFraudWarningListParams"),
    ],
)
def test_the_other_lists_take_only_filters_that_the_sdk_declares(kind, module, name):
    assert COLLECTIONS[kind][1].keys() <= getattr(import_module(module), name).__annotations__.keys()


@pytest.mark.parametrize(
    ("shape", "name"),
    [
        (params.CREATE_ENDPOINT, "WebhookEndpointCreateParams"),
        (params.UPDATE_ENDPOINT, "WebhookEndpointUpdateParams"),
    ],
)
def test_endpoints_take_only_parameters_that_the_sdk_declares(shape, name):
    declared = getattr(import_module("stripe.params"), name).__annotations__
    assert {field.rstrip("!") for field in shape} <= declared.keys()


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

    paths = [f"{path}?limit=100" for path, _ in COLLECTIONS.values()] + [
        "/v1/account",
        "/v1/webhook_endpoints",
    ]
    paths.append("/v1/checkout/sessions?expand[0]=data.payment_intent.latest_charge.balance_transaction")
    checked = contract.check_reply([web.get(path, headers=KEY).raise_for_status().json() for path in paths])

    assert checked == {*COLLECTIONS, "account", "webhook_endpoint"}
    assert len({event.type for event in stripe.events}) == 18


def test_the_contract_notices_a_wrong_parameter_and_a_wrong_reply(contract, stripe):
    with pytest.raises(ValidationError, match="payment_method_types"):
        contract.check_params("checkout.session.create", {"payment_method_types": ["card"]})
    with pytest.raises(ValidationError, match="invented"):
        contract.check_reply(stripe.pay(stripe.foreign_session()).altered(invented=1).payload)
