"""Refunds, made and read as the shop does."""

from uuid import uuid4

import pytest

from core.money import Money
from payments.stripe import gateway
from payments.stripe.webhooks.events import Envelope
from tests.services.stripe.account import PRICE

PART = Money(40_000, PRICE.currency)


def refund(payment, minor=PART.minor, key=None):
    gateway.create_refund(payment, minor, key or str(uuid4()))


def test_the_next_reading_has_the_refund_with_our_key_on_it(account):
    payment, key = account.pay(), str(uuid4())
    refund(payment, key=key)
    (made,) = account.read(payment).refunds
    assert (made.intent_id, made.payment_id, made.amount, made.status) == (key, payment, PART, "succeeded")


def test_a_repeated_key_refunds_once(account):
    payment, key = account.pay(), str(uuid4())
    refund(payment, key=key)
    refund(payment, key=key)
    assert [each.amount for each in account.read(payment).refunds] == [PART]


def test_partial_refunds_add_up_on_the_charge_and_leave_the_amount_received(account):
    payment, other_payment = account.pay(), account.pay()
    for each in (payment, other_payment, payment):
        refund(each)
    reading = account.read(payment)
    assert [each.amount for each in reading.refunds] == [PART, PART]
    assert (reading.intent.refunded_minor, reading.intent.received) == (2 * PART.minor, PRICE)


def test_no_more_than_was_paid_can_be_refunded(account):
    payment, rest = account.pay(), PRICE.minor - PART.minor
    refund(payment)
    with pytest.raises(gateway.StripeRefused):
        refund(payment, rest + 1)
    refund(payment, rest)
    with pytest.raises(gateway.StripeRefused):
        refund(payment, 1)
    assert account.read(payment).intent.refunded_minor == PRICE.minor


@pytest.mark.parametrize("event_type", ["refund.created", "charge.refunded"])
def test_a_partial_refund_is_announced_with_its_payment(account, event_type):
    payment = account.pay()
    refund(payment)
    assert Envelope.of(account.payment_event(event_type, payment)).payment_id == payment


@pytest.mark.parametrize(
    ("card", "first", "event_type", "last"),
    [
        ("pm_card_pendingRefund", "pending", "refund.updated", "succeeded"),
        ("pm_card_refundFail", "succeeded", "refund.failed", "failed"),
    ],
)
def test_a_refund_can_change_its_status_later_and_says_so(account, card, first, event_type, last):
    payment = account.pay(card)
    refund(payment)
    assert account.payment_event("refund.created", payment)["data"]["object"]["status"] == first
    account.payment_event(event_type, payment, status=last)
    assert [each.status for each in account.read(payment).refunds] == [last]
