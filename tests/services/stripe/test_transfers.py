"""Bank transfers in the account's own currency, funded by Stripe's test helper."""

from uuid import uuid4

import pytest
import stripe

from core.money import Money
from payments.bank.instructions import Account
from payments.stripe import bank_transfer, gateway, intents
from payments.stripe.cash_balance import CashBalance
from tests.sandbox.samples import TRANSFERS, transfer_params
from tests.services.waiting import eventually

AMOUNT = 100_000


class Transfer:
    def __init__(self, account, **customer):
        self.sdk, self.customer = account.sdk, account.customer(**customer)
        own = self.sdk.accounts.retrieve_current().default_currency
        self.currency = own if own in TRANSFERS else "eur"
        self.params, self.key = transfer_params(self.customer, AMOUNT, self.currency), str(uuid4())
        try:
            self.intent = account.own_intent(self.params, self.key)
        except stripe.InvalidRequestError as refusal:
            if "customer_balance" in self._offered(account):
                raise
            pytest.skip(f"This account takes no bank transfers: {refusal.user_message}")
        self.id, self.asked = self.intent.id, self.intent.next_action.display_bank_transfer_instructions

    def _offered(self, account):
        """What Stripe offers for the same sum, which tells a method that is off from a wrong parameter."""
        terms = {name: self.params[name] for name in ("amount", "currency", "customer")}
        return account.own_intent(terms).payment_method_types

    def fund(self, amount):
        sent = {"amount": amount, "currency": self.currency, "reference": self.asked.reference}
        return self.sdk.test_helpers.customers.fund_cash_balance(self.customer, sent)

    def read(self, until):
        return eventually(lambda: self.sdk.payment_intents.retrieve(self.id), until)

    def pay(self, amount=AMOUNT):
        self.fund(amount)
        return self.read(until=lambda intent: intent.status == "succeeded")

    def wait_for_cash(self, amount):
        eventually(
            lambda: self.sdk.customers.cash_balance.retrieve(self.customer).to_dict()["available"],
            until=lambda available: (available or {}).get(self.currency, 0) == amount,
        )


@pytest.fixture
def transfer(account):
    return Transfer(account, cash_balance={"settings": {"reconciliation_mode": "automatic"}})


def remaining(intent):
    return intent.next_action.display_bank_transfer_instructions.amount_remaining


def test_a_transfer_waits_with_an_account_to_pay_into_and_is_made_once(account, transfer):
    assert (transfer.intent.status, transfer.asked.amount_remaining) == ("requires_action", AMOUNT)
    assert transfer.asked.financial_addresses and transfer.asked.hosted_instructions_url
    assert account.own_intent(transfer.params, transfer.key).id == transfer.id
    listed = account.sdk.payment_intents.list({"customer": transfer.customer}).data
    assert [each.id for each in listed] == [transfer.id]


def test_a_short_transfer_is_announced_and_the_rest_completes_it(account, transfer):
    transfer.fund(AMOUNT - 400)
    (short,) = account.events("payment_intent.partially_funded", transfer.intent.created, id=transfer.id)
    assert short["next_action"]["display_bank_transfer_instructions"]["amount_remaining"] == 400
    assert transfer.pay(400).amount_received == AMOUNT
    assert account.events("payment_intent.succeeded", transfer.intent.created, id=transfer.id)
    movements = account.sdk.customers.cash_balance_transactions.list(transfer.customer).data
    assert [each.net_amount for each in movements if each.type == "funded"] == [400, AMOUNT - 400]


def test_cancelling_leaves_a_part_payment_and_late_money_in_the_cash_balance(account, transfer):
    transfer.fund(400)
    transfer.read(until=lambda intent: remaining(intent) < AMOUNT)
    assert account.sdk.payment_intents.cancel(transfer.id).status == "canceled"
    transfer.fund(600)
    transfer.wait_for_cash(1000)
    event = "customer_cash_balance_transaction.created"
    assert account.events(
        event, transfer.intent.created, customer=transfer.customer, type="unapplied_from_payment"
    )


def test_a_paid_transfer_cannot_be_cancelled(account, transfer):
    transfer.pay()
    with pytest.raises(stripe.InvalidRequestError) as refusal:
        account.sdk.payment_intents.cancel(transfer.id)
    assert refusal.value.code == "payment_intent_unexpected_state"


def test_in_manual_mode_money_pays_only_when_it_is_applied(account):
    transfer = Transfer(account, cash_balance={"settings": {"reconciliation_mode": "manual"}})
    transfer.fund(AMOUNT)
    transfer.wait_for_cash(AMOUNT)
    assert account.sdk.payment_intents.apply_customer_balance(transfer.id).status == "succeeded"


def test_excess_is_returned_from_the_cash_balance_unless_that_is_cancelled(account, transfer):
    transfer.pay(AMOUNT + 700)
    transfer.wait_for_cash(700)
    excess = {"customer": transfer.customer, "currency": transfer.currency, "amount": 700}
    refund = account.sdk.refunds.create({"origin": "customer_balance", **excess})
    assert (refund.status, refund.payment_intent) == ("requires_action", None)
    transfer.wait_for_cash(0)
    assert account.sdk.refunds.cancel(refund.id).status == "canceled"
    transfer.wait_for_cash(700)


def test_a_refund_waits_for_bank_details_and_then_fails_into_the_cash_balance(account, transfer):
    transfer.pay()
    refund = account.sdk.refunds.create({"payment_intent": transfer.id})
    assert refund.status == "requires_action"
    assert refund.next_action.display_details.expires_at > refund.created
    assert account.sdk.test_helpers.refunds.expire(refund.id).status == "failed"
    transfer.wait_for_cash(AMOUNT)


def test_the_shops_own_requests_take_a_transfer_and_collect_what_is_left_over(account, transfer):
    def ask_for(minor):
        params = bank_transfer.transfer_params(Money(minor, transfer.currency.upper()), account.metadata)
        made = intents.create(params | {"customer": transfer.customer}, str(uuid4()))
        account.undo(intents.cancel, made.id)
        return made

    def cash():
        return CashBalance(gateway.cash_movements(transfer.customer))

    assert intents.cancel(transfer.id).status == "canceled"
    asked = ask_for(AMOUNT)
    assert asked.instructions["remaining_minor"] == AMOUNT
    assert all(Account(**each).rows for each in asked.instructions["accounts"])
    transfer.fund(AMOUNT + 7000)
    eventually(lambda: intents.read(asked.id), until=lambda intent: intent.receipt)
    assert [each.minor for each in cash().left_over] == [7000]
    assert ask_for(7000).receipt.amount.minor == 7000
    assert cash().left_over == []
    paid = account.read(asked.id, until=lambda fetched: fetched.intent.charge_id).intent
    assert (paid.method, paid.customer_id) == ("customer_balance", transfer.customer)
