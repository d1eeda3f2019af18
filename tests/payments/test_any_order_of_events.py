"""Whatever happened at Stripe, and however it is announced, the shop's books end as Stripe's."""

from itertools import count
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fulfillment.models import Transfer
from payments.balance import PaymentBalance
from sandbox.stripe.errors import StripeRefusal

pytestmark = pytest.mark.slow

HAPPENINGS = [
    "pay again",
    "refund",
    "refund part",
    "pend",
    "fail",
    "dispute",
    "win",
    "lose",
    "warn",
    "review",
]
names = (f"name{n}.example" for n in count())


def happen(stripe, session_id, payment_ids, what, pick):
    payment_id = payment_ids[pick % len(payment_ids)]
    refunds, disputes = stripe.refunds.of(payment_id), stripe.disputes.of(payment_id)
    match what:
        case "pay again":
            payment_ids.append(stripe.pay(stripe.copy_session(session_id)).payment_intent)
        case "refund":
            stripe.refund(payment_id)
        case "refund part":
            stripe.refund(payment_id, 40_000)
        case "pend":
            stripe.refund(payment_id, 10_000, status="pending")
        case "fail" if refunds:
            stripe.set_refund_status(refunds[pick % len(refunds)]["id"], "failed")
        case "dispute":
            stripe.dispute(payment_id)
        case "win" | "lose" if disputes:
            stripe.set_dispute_status(disputes[-1]["id"], "won" if what == "win" else "lost")
        case "warn":
            stripe.warn_of_fraud(payment_id)
        case "review":
            stripe.open_review(payment_id)


def has_a_stop(stripe, payment_id):
    return any(
        ledger.of(payment_id)
        for ledger in (stripe.refunds, stripe.disputes, stripe.fraud_warnings, stripe.reviews)
    )


@settings(max_examples=40)
@given(
    history=st.lists(st.tuples(st.sampled_from(HAPPENINGS), st.integers(0, 2), st.booleans()), max_size=7),
    seed=st.integers(0, 2**16),
)
def test_any_order_and_repetition_of_events_ends_in_stripes_totals(shop, stripe, settings, history, seed):
    dice = Random(seed)
    settings.DAILY_RELEASE_CAP = 10_000
    name = next(names)
    order = shop.order(name, f"{name}@example.com")
    payment_ids = [shop.pay(order).payment_intent]

    def deliver_some(share):
        events = [
            e for e in stripe.undelivered() if dice.random() <= share for _ in range(dice.randint(1, 2))
        ]
        dice.shuffle(events)
        for event in events:
            released_before = Transfer.objects.filter(order=order).exists()
            shop.deliver(event if dice.random() < 0.8 else event.with_new_id())
            stripe.lose(event)
            if not released_before and Transfer.objects.filter(order=order).exists():
                assert not has_a_stop(stripe, shop.purchase(order).payment_id)

    for what, pick, announce_now in history:
        try:
            happen(stripe, shop.session(order), payment_ids, what, pick)
        except StripeRefusal:
            continue
        if announce_now:
            deliver_some(0.5)
    deliver_some(1)

    ours = {p.payment_id: PaymentBalance.of(p) for p in order.payments.all()}
    assert {id: (books.refunded, books.charged_back) for id, books in ours.items()} == {
        id: (
            sum(refund["amount"] for refund in stripe.refunds.of(id) if refund["status"] == "succeeded"),
            sum(dispute["amount"] for dispute in stripe.disputes.of(id) if dispute["status"] == "lost"),
        )
        for id in payment_ids
    }
    assert [id for id, books in ours.items() if books.payment.accepted] == payment_ids[:1]
    going_on = shop.facts(order)[2] == "in_progress"
    assert not (going_on and has_a_stop(stripe, payment_ids[0]))
