import pickle

import pytest
from stripe import CardError, InvalidRequestError

from sandbox.stripe.books import Books
from tests.sandbox.samples import charge_params, new_customer, new_session, saved_card, setup_params, types

SAVING = {"setup_future_usage": "off_session"}


def test_a_card_saved_by_checkout_is_charged_disputed_and_refunded_like_any_other(stripe, sdk):
    customer, card = saved_card(stripe, sdk)
    before = len(stripe.events)
    first, second = (sdk.payment_intents.create(charge_params(customer, card)) for _ in range(2))
    assert (first.status, first.amount_received) == ("succeeded", 5000)
    assert types(stripe.events[before:])[:3] == [
        "payment_intent.created",
        "charge.succeeded",
        "payment_intent.succeeded",
    ]
    assert stripe.charge_of(first.id)["payment_method_details"]["card"]["three_d_secure"] is None
    assert sdk.refunds.create({"payment_intent": first.id}).status == "succeeded"
    assert stripe.dispute(second.id).payment_intent == second.id


@pytest.mark.parametrize(
    ("trouble", "code"),
    [
        ("insufficient_funds", "card_declined"),
        ("expired_card", "expired_card"),
        ("authentication_required", "authentication_required"),
    ],
)
def test_a_refused_charge_is_a_402_with_its_intent_which_its_key_replays(stripe, sdk, trouble, code):
    customer, card = saved_card(stripe, sdk)
    stripe.decline_card(customer, trouble)
    for _ in range(2):
        with pytest.raises(CardError) as refusal:
            sdk.payment_intents.create(charge_params(customer, card), {"idempotency_key": "k"})
        stripe.mend_card(card)
    error = refusal.value.error
    assert (refusal.value.http_status, error.code, error.decline_code) == (402, code, trouble)
    assert (error.payment_intent.status, error.payment_intent.payment_method) == (
        "requires_payment_method",
        None,
    )
    assert (len(stripe.intents_of(customer)), stripe.events[-1].type) == (2, "payment_intent.payment_failed")
    again = sdk.payment_intents.confirm(
        error.payment_intent.id, {"payment_method": card, "off_session": True}
    )
    assert (again.status, again.last_payment_error) == ("succeeded", None)


@pytest.mark.parametrize("changes", [{"customer_creation": "always"}, {"payment_intent_data": SAVING}])
def test_a_card_is_saved_only_with_both_a_customer_and_setup_future_usage(stripe, sdk, changes):
    intent = sdk.payment_intents.retrieve(stripe.pay(new_session(sdk, **changes)).payment_intent)
    with pytest.raises(InvalidRequestError, match="not be used again"):
        sdk.payment_intents.create(charge_params(intent.customer, intent.payment_method))


def test_a_card_pays_only_for_its_own_customer_and_only_while_attached(stripe, sdk):
    customer, card = saved_card(stripe, sdk)
    with pytest.raises(InvalidRequestError, match="another Customer"):
        sdk.payment_intents.create(charge_params(new_customer(sdk), card))
    sdk.payment_methods.detach(card)
    with pytest.raises(InvalidRequestError, match="detached"):
        sdk.payment_intents.create(charge_params(customer, card))


def test_a_session_in_setup_mode_saves_a_second_card_and_charges_nothing(stripe, sdk):
    customer, old = saved_card(stripe, sdk)
    stripe.decline_card(old)
    session = sdk.checkout.sessions.create(
        setup_params(customer, setup_intent_data={"metadata": {"order": "A"}})
    )
    assert stripe.pay(session.id, last4="4444").subject["payment_status"] == "no_payment_required"
    setup = sdk.checkout.sessions.retrieve(
        session.id, {"expand": ["setup_intent.payment_method"]}
    ).setup_intent
    assert (setup.status, setup.metadata.order, setup.payment_method.card.last4) == ("succeeded", "A", "4444")
    assert [each.id for each in sdk.customers.payment_methods.list(customer).data] == [
        setup.payment_method.id,
        old,
    ]
    assert len(stripe.charges) == 1
    assert sdk.payment_intents.create(charge_params(customer, setup.payment_method.id)).status == "succeeded"


@pytest.mark.parametrize(
    "changes",
    [
        {"currency": None},
        {"customer_email": "buyer@example.com"},
        {"customer_creation": "always"},
        {"payment_intent_data": SAVING},
        {"submit_type": "pay"},
        {"locale": "uk"},
        {"custom_text": {"submit": {"message": "x" * 1201}}},
        {"consent_collection": {"terms_of_service": "required"}},
    ],
)
def test_a_bad_session_is_refused(stripe, sdk, changes):
    with pytest.raises(InvalidRequestError):
        sdk.checkout.sessions.create(setup_params(new_customer(sdk), **changes))
    assert not stripe.sessions and not stripe.setup_intents


def test_consent_to_the_terms_is_recorded_on_the_session(stripe, sdk):
    stripe.terms_url = "https://shop.example/terms/"
    paid = stripe.pay(new_session(sdk, consent_collection={"terms_of_service": "required"}))
    assert paid.subject["consent"] == {"terms_of_service": "accepted"}


def test_checkouts_payment_can_be_announced_as_an_intent_too(stripe, sdk):
    stripe.announces_checkout_intents = True
    stripe.pay(new_session(sdk))
    assert types(stripe.events) == [
        "charge.succeeded",
        "payment_intent.succeeded",
        "checkout.session.completed",
    ]


def test_a_deleted_customer_is_a_stub_that_cannot_be_charged(stripe, sdk):
    customer, card = saved_card(stripe, sdk)
    sdk.customers.delete(customer)
    assert sdk.customers.retrieve(customer).to_dict() == {
        "id": customer,
        "object": "customer",
        "deleted": True,
    }
    assert not sdk.customers.list().data
    with pytest.raises(InvalidRequestError, match="No such customer"):
        sdk.payment_intents.create(charge_params(customer, card))


def test_books_saved_before_there_were_customers_still_load():
    old = Books()
    del old.cash
    assert pickle.loads(pickle.dumps(old)).cash == {}
