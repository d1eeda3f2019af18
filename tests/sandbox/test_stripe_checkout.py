import time

import pytest
from stripe import AuthenticationError, InvalidRequestError, StripeClient

from sandbox.stripe.errors import StripeRefusal
from tests.sandbox.samples import new_payment, new_session, session_params, types


def test_a_paid_session_leads_to_its_charge_and_fee(stripe, sdk):
    id = new_session(sdk)
    assert sdk.checkout.sessions.retrieve(id).payment_intent is None

    paid = stripe.pay(id)

    expand = ["payment_intent.latest_charge.balance_transaction", "payment_intent.review"]
    session = sdk.checkout.sessions.retrieve(id, {"expand": expand})
    intent, charge = session.payment_intent, session.payment_intent.latest_charge
    assert (session.status, session.payment_status, session.url) == ("complete", "paid", None)
    assert (intent.id, intent.amount_received, intent.review) == (paid.payment_intent, 240_000, None)
    assert intent.metadata.to_dict() == {"order": "A"}
    assert charge.payment_method_details.card.three_d_secure.result == "authenticated"
    assert charge.balance_transaction.fee == 6990
    assert sdk.checkout.sessions.retrieve(id).payment_intent == intent.id
    assert stripe.reads == 3


@pytest.mark.parametrize(
    ("changes", "code", "param"),
    [
        ({"payment_method_types": ["card"]}, "parameter_unknown", "payment_method_types"),
        ({"payment_intent_data": {"colour": "red"}}, "parameter_unknown", "payment_intent_data[colour]"),
        ({"mode": None}, "parameter_missing", "mode"),
        ({"amount": 49}, "amount_too_small", None),
        ({"amount": 100_000_000}, "amount_too_large", None),
        ({"amount": 12.5}, None, "line_items[0][price_data][unit_amount]"),
        ({"success_url": "/paid/"}, None, "success_url"),
        ({"customer_email": ""}, None, "customer_email"),
        ({"metadata": {"order": "x" * 501}}, None, "metadata"),
        ({"automatic_tax": {"enabled": "no"}}, None, "automatic_tax[enabled]"),
        ({"expand": ["amount_total"]}, None, None),
    ],
)
def test_a_bad_parameter_is_refused_and_makes_no_session(stripe, sdk, changes, code, param):
    with pytest.raises(InvalidRequestError) as refusal:
        new_session(sdk, **changes)
    assert (refusal.value.http_status, refusal.value.code, refusal.value.param) == (400, code, param)
    assert not stripe.sessions


def test_a_declined_card_leaves_the_session_open_for_the_same_payment_intent(stripe, sdk):
    id = new_session(sdk)
    stripe.decline(id)

    session = sdk.checkout.sessions.retrieve(id, {"expand": ["payment_intent"]})
    intent = session.payment_intent
    assert (session.status, session.payment_status) == ("open", "unpaid")
    assert (intent.status, intent.last_payment_error.code) == ("requires_payment_method", "card_declined")
    (failed,) = sdk.charges.list()
    assert (failed.status, failed.paid, failed.metadata.to_dict()) == ("failed", False, {"order": "A"})

    assert stripe.pay(id).payment_intent == intent.id
    assert sdk.payment_intents.retrieve(intent.id).last_payment_error is None
    assert [charge.status for charge in sdk.charges.list()] == ["succeeded", "failed"]


def test_a_session_lives_from_half_an_hour_to_a_day(stripe, sdk, frozen):
    for life in (1799, 86_401):
        with pytest.raises(InvalidRequestError, match="expires_at"):
            new_session(sdk, expires_at=int(time.time()) + life)
    for life in (1800, 86_400):
        new_session(sdk, expires_at=int(time.time()) + life)
    assert len(stripe.sessions) == 2


def test_a_live_key_is_refused(outside):
    with pytest.raises(AuthenticationError):
        StripeClient("sk_live_x", base_addresses={"api": outside.url}).v1.accounts.retrieve_current()


def test_a_session_expires_by_the_clock_and_then_only_force_pays_it(stripe, sdk, frozen):
    id = new_session(sdk, expires_at=int(time.time()) + 2100)
    frozen.shift(2099)
    assert sdk.checkout.sessions.retrieve(id).status == "open"
    frozen.shift(1)
    assert types(stripe.undelivered()) == ["checkout.session.expired"]
    with pytest.raises(StripeRefusal, match="expired"):
        stripe.pay(id)
    assert stripe.pay(id, force=True).subject["payment_status"] == "paid"


def test_only_an_open_session_can_be_expired(stripe, sdk):
    assert sdk.checkout.sessions.expire(new_session(sdk)).status == "expired"
    paid = stripe.pay(new_session(sdk))
    with pytest.raises(InvalidRequestError, match="Only an open"):
        sdk.checkout.sessions.expire(paid.object_id)


@pytest.mark.parametrize("feature", ["automatic_tax", "adaptive_pricing", "managed_payments"])
def test_an_account_default_changes_the_total_unless_the_session_turns_it_off(stripe, sdk, feature):
    stripe.defaults.add(feature)
    assert sdk.checkout.sessions.create(session_params()).amount_total == 240_000
    assert sdk.checkout.sessions.create(session_params(**{feature: None})).amount_total > 240_000


@pytest.mark.parametrize(
    ("succeed", "ending", "session_status", "intent_status"),
    [(True, "succeeded", "paid", "succeeded"), (False, "failed", "unpaid", "requires_payment_method")],
)
def test_a_delayed_payment_is_processing_until_it_ends(
    stripe, sdk, succeed, ending, session_status, intent_status
):
    completed = stripe.pay(new_session(sdk), delayed=True)
    assert sdk.payment_intents.retrieve(completed.payment_intent).status == "processing"

    result = stripe.finish_delayed(completed.object_id, succeed)

    assert result.type == f"checkout.session.async_payment_{ending}"
    assert (completed.subject["payment_status"], result.subject["payment_status"]) == (
        "unpaid",
        session_status,
    )
    assert sdk.payment_intents.retrieve(completed.payment_intent).status == intent_status


def test_a_copied_session_is_another_payment_with_the_same_marks(stripe, sdk):
    first = stripe.pay(new_session(sdk))
    second = stripe.pay(
        stripe.copy_session(first.object_id, amount=100), currency="EUR", metadata={"order": "B"}
    )

    intent = sdk.payment_intents.retrieve(second.payment_intent)
    assert (intent.amount_received, intent.currency, intent.metadata.order) == (100, "eur", "B")
    assert second.subject["metadata"] == {"order": "B", "shop": "ours"}
    assert sdk.checkout.sessions.retrieve(first.object_id).metadata.order == "A"


def test_a_session_that_needs_no_payment_has_no_payment_intent(stripe):
    assert not new_payment(stripe, payment_status="no_payment_required")
    assert not stripe.payment_intents


def test_the_api_can_disagree_with_an_event_or_forget_the_payment(stripe, sdk):
    paid = stripe.pay(new_session(sdk))
    stripe.rewrite(paid.payment_intent, amount_received=1)
    assert sdk.payment_intents.retrieve(paid.payment_intent).amount_received == 1

    stripe.forget(paid.payment_intent)

    with pytest.raises(InvalidRequestError) as refusal:
        sdk.payment_intents.retrieve(paid.payment_intent)
    assert (refusal.value.http_status, refusal.value.code) == (404, "resource_missing")
    assert not sdk.payment_intents.list().data
    assert not sdk.checkout.sessions.list({"payment_intent": paid.payment_intent}).data
    assert sdk.checkout.sessions.retrieve(paid.object_id).payment_status == "unpaid"
    assert stripe.events == [paid]
