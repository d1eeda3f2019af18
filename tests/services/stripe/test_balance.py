"""The rows of the seller's balance, and payouts."""

import pytest
import stripe
from django.utils import timezone

from accounting.payouts.mirror import WITH_SOURCES
from accounting.payouts.storing import payout_from, transaction_from
from payments.stripe import gateway
from tests.sandbox.samples import charge_params
from tests.services.stripe.account import PRICE
from tests.services.waiting import eventually


def row_of(account, source):
    wanted = {"source": source, "expand": WITH_SOURCES}
    (row,) = eventually(lambda: gateway.BALANCE_TRANSACTIONS.page(wanted).items)
    return transaction_from(row, {})


def test_a_charge_and_its_refund_each_have_a_row_that_leads_to_the_payment(account):
    payment = account.pay()
    charged = row_of(account, account.sdk.payment_intents.retrieve(payment).latest_charge)
    refunded = row_of(account, account.sdk.refunds.create({"payment_intent": payment}).id)
    for row, category, sign in ((charged, "charge", 1), (refunded, "refund", -1)):
        assert (row.category, row.payment_id, row.source_amount) == (category, payment, PRICE)
        theirs = account.sdk.balance_transactions.retrieve(row.id)
        assert row.net.stripe_amount == theirs.net
        assert theirs.amount == pytest.approx(sign * PRICE.minor * (theirs.exchange_rate or 1), abs=1)


def test_a_manual_payout_has_its_own_row_and_no_lines(account):
    currency = account.sdk.accounts.retrieve_current().default_currency
    at_once = {"amount": 100_000, "currency": currency}
    payment = account.own_intent(charge_params(None, "pm_card_bypassPending", **at_once))
    row_of(account, payment.latest_charge)
    try:
        payout = account.sdk.payouts.create({"amount": 1000, "currency": currency})
    except stripe.InvalidRequestError as refusal:
        pytest.skip(f"This account makes no manual payout: {refusal.user_message}")
    assert (payout.automatic, payout.reconciliation_status) == (False, "not_applicable")
    row = row_of(account, payout.id)
    assert (row.id, row.category, row.amount.stripe_amount) == (payout.balance_transaction, "payout", -1000)
    mirrored = payout_from(gateway.read_payout(payout.id), timezone.now())
    assert mirrored.is_manual and mirrored.amount.stripe_amount == 1000
    assert payout.id in [each["id"] for each in gateway.PAYOUTS.every({"created": {"gte": payout.created}})]
    assert account.events("payout.created", payout.created, id=payout.id)
    with pytest.raises(gateway.StripeRefused):
        gateway.BALANCE_TRANSACTIONS.page({"payout": payout.id})
