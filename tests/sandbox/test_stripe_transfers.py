import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from stripe import InvalidRequestError

from sandbox.stripe.errors import StripeRefusal
from sandbox.stripe.transfers import amount_due
from tests.sandbox.samples import new_customer, new_session, new_transfer, transfer_params, types

DAY = 86_400
MOVED = "customer_cash_balance_transaction.created"


@pytest.fixture
def customer(sdk):
    return new_customer(sdk)


@pytest.fixture
def paid(stripe, sdk, customer):
    stripe.fund(transfer := new_transfer(sdk, customer))
    return transfer


def asked(sdk, transfer):
    return sdk.payment_intents.retrieve(transfer).next_action.display_bank_transfer_instructions


def cash(sdk, customer):
    return sdk.customers.cash_balance.retrieve(customer).to_dict()["available"]


def movements(sdk, customer):
    listed = sdk.customers.cash_balance_transactions.list(customer, {"limit": 2}).auto_paging_iter()
    return [(each.type, each.net_amount) for each in listed][::-1]


@pytest.mark.parametrize(
    ("currency", "addresses"),
    [
        ("eur", ["iban"]),
        ("usd", ["aba", "swift"]),
        ("gbp", ["sort_code"]),
        ("jpy", ["zengin"]),
        ("mxn", ["spei"]),
    ],
)
def test_a_transfer_waits_with_the_accounts_of_its_currency(sdk, customer, currency, addresses):
    instructions = asked(sdk, new_transfer(sdk, customer, currency=currency))
    assert [each.type for each in instructions.financial_addresses] == addresses
    assert (instructions.amount_remaining, instructions.currency) == (10_000, currency)


@pytest.mark.parametrize(("country", "length"), [("DE", 22), ("FR", 27), ("IE", 22), ("NL", 18)])
def test_an_iban_has_its_countrys_length_and_a_right_checksum(sdk, customer, country, length):
    transfer = new_transfer(sdk, customer, eu_bank_transfer={"country": country})
    iban = asked(sdk, transfer).financial_addresses[0].iban.iban
    assert (iban[:2], len(iban)) == (country, length)
    assert int("".join(str(int(character, 36)) for character in iban[4:] + iban[:4])) % 97 == 1


def test_a_split_transfer_reaches_the_seller_only_when_it_is_whole(stripe, sdk, customer):
    transfer = new_transfer(sdk, customer)
    stripe.fund(transfer, 4000)
    assert (asked(sdk, transfer).amount_remaining, stripe.balance) == (6000, {})
    stripe.fund(transfer)
    intent = sdk.payment_intents.retrieve(transfer, {"expand": ["latest_charge.balance_transaction"]})
    assert (intent.status, intent.amount_received, intent.next_action) == ("succeeded", 10_000, None)
    assert intent.latest_charge.balance_transaction.type == "payment"
    assert types(stripe.events)[1:] == [
        *["payment_intent.created", "payment_intent.requires_action"],
        *[MOVED, MOVED, "payment_intent.partially_funded"],
        *[MOVED, MOVED, "charge.succeeded", "payment_intent.succeeded"],
    ]


def test_excess_stays_in_the_cash_balance_and_pays_the_next_intent_at_once(stripe, sdk, customer):
    stripe.fund(new_transfer(sdk, customer), 25_000)
    assert (cash(sdk, customer), stripe.events[-1].type) == ({"eur": 15_000}, "cash_balance.funds_available")
    assert sdk.payment_intents.create(transfer_params(customer)).status == "succeeded"
    assert asked(sdk, new_transfer(sdk, customer)).amount_remaining == 5000


def test_cancelling_frees_a_part_payment_and_late_money_pays_nothing(stripe, sdk, customer):
    stripe.fund(transfer := new_transfer(sdk, customer), 4000)
    assert sdk.payment_intents.cancel(transfer).status == "canceled"
    stripe.fund(transfer, 6000)
    assert movements(sdk, customer)[2:] == [("unapplied_from_payment", 4000), ("funded", 6000)]
    assert (cash(sdk, customer), stripe.balance) == ({"eur": 10_000}, {})


def test_neither_a_paid_intent_nor_one_of_checkouts_can_be_cancelled(stripe, sdk, paid):
    with pytest.raises(InvalidRequestError) as refusal:
        sdk.payment_intents.cancel(paid)
    assert refusal.value.code == "payment_intent_unexpected_state"
    with pytest.raises(InvalidRequestError, match="Checkout"):
        sdk.payment_intents.cancel(stripe.decline(new_session(sdk)).object_id)


def test_money_is_matched_by_reference_then_by_amount_then_by_age(stripe, sdk, customer):
    oldest, exact, named = (new_transfer(sdk, customer, amount) for amount in (1000, 2000, 3000))
    stripe.fund(named, 1000)
    stripe.fund_customer(customer, 2000, "eur")
    stripe.fund_customer(customer, 300, "eur")
    assert [asked(sdk, each).amount_remaining for each in (oldest, named)] == [700, 2000]
    assert stripe.payment_intents[exact]["status"] == "succeeded"


def test_in_manual_mode_money_waits_until_it_is_applied(stripe, sdk):
    customer = new_customer(sdk, cash_balance={"settings": {"reconciliation_mode": "manual"}})
    stripe.fund(transfer := new_transfer(sdk, customer), 9000)
    with pytest.raises(InvalidRequestError):
        sdk.payment_intents.apply_customer_balance(transfer)
    sdk.payment_intents.apply_customer_balance(transfer, {"amount": 9000})
    stripe.fund(transfer)
    assert asked(sdk, transfer).amount_remaining == 1000
    assert sdk.payment_intents.apply_customer_balance(transfer).status == "succeeded"


def test_a_repeated_key_makes_one_intent_which_is_listed_by_its_customer(sdk, customer):
    new_transfer(sdk, new_customer(sdk))
    made = {
        sdk.payment_intents.create(transfer_params(customer), {"idempotency_key": "k"}).id for _ in range(2)
    }
    assert [each.id for each in sdk.payment_intents.list({"customer": customer}).data] == list(made)


@pytest.mark.parametrize(
    "changes",
    [
        {"customer": None},
        {"customer": "cus_unknown"},
        {"currency": "usd"},
        {"currency": "chf"},
        {"amount": 100_000_000},
        {"payment_method_options": None},
        {"payment_method_types": ["customer_balance"]},
        {"allowed_payment_method_types": ["card"]},
        {"setup_future_usage": "off_session"},
    ],
)
def test_a_bad_transfer_is_refused_and_makes_no_intent(stripe, sdk, customer, changes):
    with pytest.raises(InvalidRequestError):
        sdk.payment_intents.create(transfer_params(customer) | changes)
    assert not stripe.payment_intents


def test_an_account_that_has_not_enabled_transfers_refuses_them(stripe, sdk, customer):
    stripe.methods_off.add("customer_balance")
    with pytest.raises(InvalidRequestError, match="available"):
        new_transfer(sdk, customer)


def test_a_reversed_ach_transfer_leaves_the_intent_paid_and_takes_the_sellers_money(stripe, sdk, customer):
    stripe.fund(transfer := new_transfer(sdk, customer, currency="usd"), 11_000)
    stripe.reverse_funding(transfer)
    assert movements(sdk, customer)[2:] == [("funding_reversed", -11_000), ("adjusted_for_overdraft", 10_000)]
    assert (stripe.payment_intents[transfer]["status"], stripe.balance) == ("succeeded", {"usd": -50})
    with pytest.raises(StripeRefusal, match="only once"):
        stripe.reverse_funding(transfer)


def test_a_reversed_part_payment_is_asked_for_again(stripe, sdk, customer):
    stripe.fund(transfer := new_transfer(sdk, customer, currency="usd"), 4000)
    stripe.reverse_funding(transfer)
    assert (asked(sdk, transfer).amount_remaining, stripe.balance) == (10_000, {})


@pytest.mark.parametrize(
    ("currency", "network", "days"), [("eur", "ach", 0), ("usd", "domestic_wire_us", 0), ("usd", "ach", 8)]
)
def test_other_transfers_are_final(stripe, sdk, frozen, customer, currency, network, days):
    stripe.fund(transfer := new_transfer(sdk, customer, currency=currency), network=network)
    frozen.shift(days * DAY)
    with pytest.raises(StripeRefusal):
        stripe.reverse_funding(transfer)


def test_a_refund_waits_for_bank_details_and_again_after_a_bounce(stripe, sdk, frozen, paid):
    refund = sdk.refunds.create({"payment_intent": paid})
    assert refund.next_action.display_details.email_sent.email_sent_to == "buyer@example.com"
    frozen.shift(44 * DAY)
    assert stripe.give_bank_details(refund.id).subject["status"] == "pending"
    with pytest.raises(InvalidRequestError):
        sdk.refunds.cancel(refund.id)
    stripe.bounce_refund(refund.id)
    frozen.shift(44 * DAY)
    assert sdk.refunds.retrieve(refund.id).status == "requires_action"
    frozen.shift(DAY)
    assert sdk.refunds.retrieve(refund.id).status == "failed"


@pytest.mark.parametrize(("to_cash", "buyers", "sellers"), [(True, 10_000, -50), (False, 0, 9950)])
def test_an_expired_refunds_money_is_in_one_place(stripe, sdk, customer, paid, to_cash, buyers, sellers):
    stripe.expired_refunds_go_to_cash_balance = to_cash
    assert sdk.test_helpers.refunds.expire(sdk.refunds.create({"payment_intent": paid}).id).status == "failed"
    assert (cash(sdk, customer), stripe.balance) == ({"eur": buyers}, {"eur": sellers})
    assert stripe.charge_of(paid)["amount_refunded"] == buyers


def test_a_refund_needs_an_address_and_comes_within_180_days(sdk, frozen, customer, paid):
    sdk.customers.update(customer, {"email": ""})
    with pytest.raises(InvalidRequestError, match="email"):
        sdk.refunds.create({"payment_intent": paid})
    part = {"payment_intent": paid, "amount": 100, "instructions_email": "other@example.com"}
    assert sdk.refunds.create(part).status == "requires_action"
    frozen.shift(181 * DAY)
    with pytest.raises(InvalidRequestError, match="180 days"):
        sdk.refunds.create(part)


def test_money_that_came_by_swift_cannot_be_refunded(stripe, sdk, customer):
    stripe.fund(transfer := new_transfer(sdk, customer, currency="usd"), network="swift")
    with pytest.raises(InvalidRequestError, match="international wire"):
        sdk.refunds.create({"payment_intent": transfer})


def test_excess_is_returned_without_touching_the_sellers_balance(stripe, sdk, customer, paid):
    stripe.fund(paid, 700)
    excess = {"origin": "customer_balance", "customer": customer, "currency": "eur", "amount": 700}
    refund = sdk.refunds.create(excess)
    assert (refund.payment_intent, refund.status, stripe.balance) == (None, "requires_action", {"eur": 9950})
    with pytest.raises(InvalidRequestError, match="cash balance of 0"):
        sdk.refunds.create(excess)
    sdk.refunds.cancel(refund.id)
    assert movements(sdk, customer)[-2:] == [("return_initiated", -700), ("return_canceled", 700)]


@settings(max_examples=20)
@given(st.lists(st.tuples(st.sampled_from(["ask", "send", "cancel", "reverse"]), st.integers(50, 300))))
def test_all_that_arrived_is_in_the_cash_balance_in_an_intent_or_with_the_seller(stripe, steps):
    stripe.reset()
    customer, standing = stripe.create_customer({})["id"], []
    for step, amount in steps:
        waiting = [each for each in stripe.intents_of(customer) if each["next_action"]]
        if step == "ask":
            stripe.create_intent(transfer_params(customer, amount, "usd"))
        elif step == "send":
            standing.append(stripe.fund_customer(customer, amount, "usd").subject)
        elif step == "cancel" and waiting:
            stripe.cancel_intent(waiting[0]["id"])
        elif step == "reverse" and standing:
            stripe.reverse_funding(standing.pop()["id"])

    left = (stripe.cash_balance(customer)["available"] or {"usd": 0})["usd"]
    in_intents = sum(each["amount"] - amount_due(each) for each in stripe.intents_of(customer))
    sellers = sum(row["amount"] for row in stripe.balance_transactions.values())
    assert left >= 0 and left + in_intents + sellers == sum(each["net_amount"] for each in standing)
