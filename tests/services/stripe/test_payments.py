"""A payment as the release gate reads it, and what can be raised against it."""

from datetime import timedelta
from uuid import uuid4

import pytest
from django.utils import timezone

from payments.stripe import gateway
from payments.stripe.webhooks.events import Envelope
from tests.services.stripe.account import PRICE


def test_a_payment_is_read_with_its_amount_mark_and_charge(account):
    payment = account.pay()
    reading = account.read(payment)
    intent = reading.intent
    assert (intent.status, intent.received, intent.method) == ("succeeded", PRICE, "card")
    assert intent.metadata == account.metadata
    assert abs(intent.charged_at - timezone.now()) < timedelta(minutes=2)
    assert gateway.payment_id_of(intent.charge_id) == payment
    assert (reading.refunds, reading.disputes, reading.fraud_warnings) == ((), (), ())


def test_the_fee_comes_with_the_expanded_balance_transaction(account):
    reading = account.read(account.pay(), until=lambda reading: reading.intent.fee)
    assert reading.intent.fee.minor > 0


def test_a_payment_made_outside_checkout_has_no_session(account):
    assert gateway.session_of(account.pay()) is None


@pytest.mark.parametrize(
    ("card", "status"),
    [
        ("pm_card_visa_chargeDeclined", "requires_payment_method"),
        ("pm_card_threeDSecure2Required", "requires_action"),
    ],
)
def test_a_declined_or_unfinished_payment_has_received_nothing(account, card, status):
    intent = account.read(account.pay(card)).intent
    assert (intent.status, intent.received.minor) == (status, 0)


def test_the_result_of_3d_secure_is_where_we_read_it(account):
    assert account.read(account.pay("pm_card_mastercard")).intent.three_d_secure == "attempt_acknowledged"


def test_a_card_that_is_not_enrolled_pays_without_being_authenticated(account):
    intent = account.read(account.pay("pm_card_visa")).intent
    assert intent.status == "succeeded"
    assert intent.three_d_secure != "authenticated"


def test_a_chargeback_takes_the_money_has_a_deadline_and_bars_refunds(account):
    payment = account.pay("pm_card_createDispute")
    reading = account.read(payment, until=lambda it: it.disputes and it.disputes[0].funds_withdrawn)
    (dispute,) = reading.disputes
    assert (dispute.status, dispute.reason, dispute.amount) == ("needs_response", "fraudulent", PRICE)
    assert dispute.due_by > dispute.created
    assert dispute.fee.minor > 0
    assert account.read(payment).intent.disputed
    assert Envelope.of(account.payment_event("charge.dispute.created", payment)).payment_id == payment
    with pytest.raises(gateway.StripeRefused):
        gateway.create_refund(payment, 100, str(uuid4()))


@pytest.mark.parametrize(
    ("evidence", "status", "withdrawn"),
    [("winning_evidence", "won", False), ("losing_evidence", "lost", True)],
)
def test_the_money_comes_back_only_when_a_dispute_is_won(account, evidence, status, withdrawn):
    payment = account.pay("pm_card_createDispute")
    (dispute,) = account.read(payment, until=lambda reading: reading.disputes).disputes
    account.answer_dispute(dispute.id, evidence)
    assert account.payment_event("charge.dispute.closed", payment)["data"]["object"]["status"] == status
    reading = account.read(payment, until=lambda reading: reading.disputes[0].funds_withdrawn is withdrawn)
    assert reading.disputes[0].status == status


def test_an_inquiry_takes_no_money(account):
    payment = account.pay("pm_card_createDisputeInquiry")
    (inquiry,) = account.read(payment, until=lambda reading: reading.disputes).disputes
    assert (inquiry.status, inquiry.funds_withdrawn) == ("warning_needs_response", False)


def test_a_fraud_warning_is_listed_by_its_charge_and_announced(account):
    payment = account.pay("pm_card_createIssuerFraudRecord")
    reading = account.read(payment, until=lambda reading: reading.fraud_warnings)
    since = int(reading.intent.charged_at.timestamp())
    event = account.event("radar.early_fraud_warning.created", since, charge=reading.intent.charge_id)
    assert reading.fraud_warnings == (event["data"]["object"]["id"],)


def test_a_payment_under_review_has_succeeded_and_the_closed_review_gives_its_reason(account):
    payment = account.pay("pm_card_riskLevelElevated")
    intent = account.read(payment).intent
    if not intent.review_id:
        pytest.skip("No Radar rule of this account reviews a payment with elevated risk")
    assert (intent.status, intent.review_status) == ("succeeded", "open")
    account.sdk.reviews.approve(intent.review_id)
    assert gateway.read_intent(payment, intent.review_id).review_status == "approved"
