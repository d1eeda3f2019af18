import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from stripe import InvalidRequestError

from sandbox.stripe.errors import StripeRefusal
from tests.sandbox.samples import new_payment, types


def test_refunds_stop_at_what_was_paid(stripe, sdk):
    payment = new_payment(stripe)
    sdk.refunds.create({"payment_intent": payment, "amount": 4000, "metadata": {"intent": "1"}})
    with pytest.raises(InvalidRequestError, match="unrefunded 6000"):
        sdk.refunds.create({"payment_intent": payment, "amount": 6001})
    assert sdk.refunds.create({"payment_intent": payment}).amount == 6000
    with pytest.raises(InvalidRequestError) as refusal:
        sdk.refunds.create({"payment_intent": payment})

    assert refusal.value.code == "charge_already_refunded"
    listed = sdk.refunds.list({"payment_intent": payment}).data
    assert [refund.metadata.to_dict() for refund in listed] == [{}, {"intent": "1"}]
    assert types(stripe.events)[1:] == ["refund.created", "charge.refunded"] * 2


def test_a_failed_refund_can_be_made_again(stripe, sdk):
    payment = new_payment(stripe)
    stripe.next_refund_status = "pending"
    refund = sdk.refunds.create({"payment_intent": payment})
    assert (refund.status, stripe.charge_of(payment)["refunded"]) == ("pending", True)

    assert stripe.set_refund_status(refund.id, "failed").type == "refund.failed"

    assert sdk.refunds.create({"payment_intent": payment}).amount == 10_000


def test_a_payment_that_is_processing_cannot_be_refunded(stripe, sdk):
    with pytest.raises(InvalidRequestError, match="successful charge"):
        sdk.refunds.create({"payment_intent": new_payment(stripe, delayed=True)})


def test_a_chargeback_takes_the_money_and_blocks_refunds_until_it_is_won(stripe, sdk):
    payment = new_payment(stripe)
    dispute = stripe.dispute(payment, status="warning_needs_response").object_id
    sdk.refunds.create({"payment_intent": payment, "amount": 1})
    for status in ("needs_response", "lost"):
        stripe.set_dispute_status(dispute, status)
        with pytest.raises(InvalidRequestError, match="charged back"):
            sdk.refunds.create({"payment_intent": payment})

    assert stripe.set_dispute_status(dispute, "won").type == "charge.dispute.closed"

    (listed,) = sdk.disputes.list({"payment_intent": payment}).data
    assert [(entry.amount, entry.fee) for entry in listed.balance_transactions] == [
        (-10_000, 1500),
        (10_000, 0),
    ]
    assert sdk.refunds.create({"payment_intent": payment}).amount == 9999


def test_a_closed_review_can_be_retrieved_but_is_not_listed(stripe, sdk):
    payment = new_payment(stripe, review=True)
    (review,) = sdk.reviews.list().data
    assert sdk.payment_intents.retrieve(payment, {"expand": ["review"]}).review.open

    stripe.close_review(payment, "refunded_as_fraud")

    assert not sdk.reviews.list().data
    assert sdk.reviews.retrieve(review.id).closed_reason == "refunded_as_fraud"


def test_a_full_refund_ends_a_review_and_a_fraud_warning(stripe, sdk):
    payment = new_payment(stripe, review=True)
    stripe.warn_of_fraud(payment)
    stripe.refund(payment, 1)
    assert sdk.radar.early_fraud_warnings.list({"payment_intent": payment}).data[0].actionable

    stripe.refund(payment)

    assert not sdk.radar.early_fraud_warnings.list({"payment_intent": payment}).data[0].actionable
    assert stripe.reviews.of(payment)[0]["closed_reason"] == "refunded"


@settings(max_examples=40)
@given(st.lists(st.tuples(st.integers(-5, 7000), st.sampled_from(["succeeded", "failed", "canceled"]))))
def test_the_charge_and_the_balance_agree_after_any_refunds(stripe, history):
    stripe.reset()
    payment, returned = new_payment(stripe), 0
    for amount, ending in history:
        with contextlib.suppress(StripeRefusal):
            stripe.set_refund_status(stripe.refund(payment, amount, "pending").object_id, ending)
            returned += amount if ending == "succeeded" else 0

    assert 0 <= stripe.charge_of(payment)["amount_refunded"] == returned <= 10_000
    assert (
        sum(entry["amount"] for entry in stripe.ledger("balance_transaction").values()) == 10_000 - returned
    )
