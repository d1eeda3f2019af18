import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from stripe import InvalidRequestError

from tests.sandbox.samples import new_payment, types


def rows(sdk, **filters):
    """Oldest first."""
    return list(sdk.balance_transactions.list({"limit": 3, **filters}).auto_paging_iter())[::-1]


def test_a_payout_lists_every_movement_with_its_source_and_its_own_row(stripe, sdk):
    payment = new_payment(stripe)
    stripe.set_refund_status(stripe.refund(payment, 100).object_id, "failed")
    stripe.set_dispute_status(stripe.dispute(payment).object_id, "won")
    stripe.bill_fee(200)
    stripe.foreign_charge()
    payout = stripe.pay_out()
    new_payment(stripe)

    listed = rows(sdk, payout=payout.object_id, expand=["data.source"])

    assert [(row.reporting_category, row.source and row.source.object) for row in listed] == [
        ("charge", "charge"),
        ("refund", "refund"),
        ("refund_failure", "refund"),
        ("dispute", "dispute"),
        ("dispute_reversal", "dispute"),
        ("fee", None),
        ("charge", "charge"),
        ("payout", "payout"),
    ]
    assert sum(row.net for row in listed[:-1]) == payout.subject["amount"] == -listed[-1].net
    assert [each for each in types(stripe.events) if each.startswith("payout")] == [
        "payout.created",
        "payout.reconciliation_completed",
        "payout.updated",
        "payout.paid",
    ]


def test_each_movement_is_converted_from_minor_units_at_its_days_rate(stripe, sdk):
    stripe.settle_in("eur", jpy=0.6)
    dispute = stripe.dispute(stripe.foreign_charge(10_000, "jpy")).object_id
    stripe.settle_in("eur", jpy=0.5)
    stripe.set_dispute_status(dispute, "won")
    stripe.set_dispute_status(dispute, "won")
    stripe.foreign_charge(1000, "gbp")
    converted = [(row.amount, row.exchange_rate) for row in rows(sdk, currency="eur")]
    assert converted == [(6000, 0.6), (-6000, 0.6), (5000, 0.5)]
    assert [each.currency for each in sdk.balance.retrieve().available] == ["eur", "gbp"]


def test_separate_fees_leave_the_charges_row_whole(stripe, sdk):
    stripe.separate_fees = True
    charge = stripe.charge_of(new_payment(stripe))["id"]
    assert [(row.net, row.fee) for row in rows(sdk, source=charge)] == [(10_000, 0)]
    assert [(row.net, row.source) for row in rows(sdk, type="stripe_fee")] == [(-320, None)]


def test_a_payout_has_no_lines_until_it_is_reconciled(stripe, sdk):
    new_payment(stripe)
    payout = stripe.pay_out(status="in_transit", reconciled=False).object_id
    assert (sdk.payouts.retrieve(payout).reconciliation_status, rows(sdk, payout=payout)) == (
        "in_progress",
        [],
    )
    stripe.reconcile_payout(payout)
    assert len(rows(sdk, payout=payout)) == 2
    with pytest.raises(InvalidRequestError, match="exclude"):
        rows(sdk, payout=payout, source=payout)


def test_a_paid_payout_can_fail_and_the_next_one_takes_its_money(stripe, sdk):
    new_payment(stripe)
    failed = stripe.set_payout_status(stripe.pay_out().object_id, "failed").subject
    returned, _ = rows(sdk, payout=stripe.pay_out().object_id)
    assert (returned.id, returned.net) == (failed["failure_balance_transaction"], failed["amount"])
    assert [each.id for each in sdk.payouts.list({"status": "failed"}).data] == [failed["id"]]


def test_a_manual_payout_has_no_lines_and_cannot_exceed_the_balance(stripe, sdk):
    new_payment(stripe)
    payout = sdk.payouts.create({"amount": 9000, "currency": "usd"})
    assert (payout.automatic, payout.reconciliation_status, payout.status) == (
        False,
        "not_applicable",
        "pending",
    )
    with pytest.raises(InvalidRequestError, match="automatic"):
        rows(sdk, payout=payout.id)
    with pytest.raises(InvalidRequestError) as refusal:
        sdk.payouts.create({"amount": 681, "currency": "usd"})
    assert (refusal.value.code, stripe.balance) == ("balance_insufficient", {"usd": 680})


@settings(max_examples=15)
@given(
    st.lists(
        st.tuples(st.sampled_from(["sell", "fee", "manual", "automatic", "fail"]), st.integers(500, 999))
    )
)
def test_the_lines_of_every_automatic_payout_add_up_to_nothing(stripe, sdk, steps):
    stripe.reset()
    stripe.settle_in("eur", usd=0.9137)
    for step, amount in steps:
        if step == "sell":
            stripe.foreign_charge(amount * 3)
        elif step == "fee":
            stripe.bill_fee(amount)
        elif stripe.balance.get("eur", 0) >= amount:
            stripe.pay_out(
                amount=amount if step == "manual" else None, status="failed" if step == "fail" else "paid"
            )
    for id, payout in stripe.payouts.items():
        if payout["automatic"]:
            lines = rows(sdk, payout=id, limit=100)
            assert (sum(row.net for row in lines), lines[-1].net) == (0, -payout["amount"])
