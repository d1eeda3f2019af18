from datetime import timedelta

import pytest

from accounting.reports.selection import Selection
from accounting.reports.takings import ledgers
from catalog.models import Domain
from orders.errors import NotForSale
from orders.models import ReviewCase, TimelineEntry
from orders.resolution import dismiss
from payments.models import Dispute, Event, Payment, Refund
from reconciliation.models import Run
from tests.support.threads import at_once

CONFIRMED = ("awaiting_fulfillment", "confirmed", "in_progress")


def findings(run):
    return list(run.findings.values_list("subject", "result"))


def sold(shop, name="harbor.example"):
    order = shop.finish_by_code(shop.paid_order(name))
    return order, shop.purchase(order).payment_id


def test_with_every_webhook_lost_a_card_payment_is_confirmed_within_five_minutes(shop, stripe):
    stripe.makes_events = False
    order = shop.order()
    shop.wait(minutes=4, seconds=1)
    shop.pay(order)
    shop.wait(minutes=5)
    assert shop.facts(order) == CONFIRMED


def test_the_sweep_confirms_a_payment_with_no_worker_and_the_late_webhook_changes_nothing(shop, reconcile):
    order = shop.order()
    paid = shop.pay(order)
    run = reconcile()
    assert shop.state(order) == "payment_confirmed"
    assert (run.outcome, findings(run)[0]) == ("repaired", (paid.payment_intent, "repaired"))

    shop.drain()
    history = TimelineEntry.objects.count()
    shop.deliver(paid)
    assert (shop.tally(order), TimelineEntry.objects.count()) == ((1, 1, 1, 1), history)


def test_a_missed_event_is_replayed_within_half_an_hour(shop, stripe, with_beat):
    order, payment_id = sold(shop)
    with_beat(minutes=30)
    disputed = stripe.dispute(payment_id)
    with_beat(minutes=30)
    assert Run.objects.latest("pk").kind == "events"
    assert shop.reasons(order) == ["dispute"]
    assert not Event.objects.get(pk=disputed.id).deliveries.exists()


@pytest.mark.parametrize(
    ("happening", "state", "reasons"),
    [
        ("refund", "refunded", []),
        ("dispute", "needs_review", ["dispute"]),
        ("warn_of_fraud", "needs_review", ["fraud_warning"]),
        ("open_review", "needs_review", ["radar_review"]),
    ],
)
def test_what_stripe_made_no_event_for_is_found_within_hours(
    shop, stripe, with_beat, happening, state, reasons
):
    order = shop.paid_order()
    shop.clock.shift(timedelta(days=3))
    with_beat(minutes=30)
    stripe.makes_events = False
    getattr(stripe, happening)(shop.purchase(order).payment_id)
    with_beat(hours=3)
    assert (shop.state(order), shop.reasons(order)) == (state, reasons)
    assert Run.objects.exclude(findings=None).get().kind == "recent"


def test_an_abandoned_checkout_whose_expiry_is_lost_expires_and_frees_the_name(shop, stripe, reconcile):
    stripe.makes_events = False
    order = shop.order()
    shop.clock.shift(timedelta(hours=1))
    assert findings(reconcile()) == [(order.number, "repaired")]
    assert shop.state(order) == "expired"
    assert shop.state(shop.order(email="second@example.com")) == "awaiting_payment"


def test_a_shop_that_was_down_for_forty_days_catches_up_from_the_objects(shop, stripe, with_beat):
    _, refunded = sold(shop, "refunded.example")
    disputed_order, disputed = sold(shop, "disputed.example")
    with_beat(minutes=30)
    order = shop.order()
    shop.pay(order)
    stripe.refund(refunded)
    stripe.dispute(disputed)
    shop.clock.shift(timedelta(days=40))
    events = Event.objects.count()

    with_beat(minutes=30)
    assert shop.facts(order) == CONFIRMED
    assert Refund.objects.get().payment.payment_id == refunded
    assert shop.reasons() == shop.reasons(disputed_order) == ["dispute"]
    assert Event.objects.count() == events


def test_an_old_refund_that_fails_and_an_old_dispute_that_is_won_are_noticed(shop, stripe, reconcile):
    refund, dispute = (
        stripe.refund(sold(shop)[1]),
        stripe.dispute(sold(shop, "two.example")[1], status="lost"),
    )
    shop.catch_up()
    shop.clock.shift(timedelta(days=60))
    stripe.makes_events = False
    stripe.set_refund_status(refund.object_id, "failed")
    stripe.set_dispute_status(dispute.object_id, "won")
    assert reconcile().flagged == 2
    assert (Refund.objects.get().status, Dispute.objects.get().status) == ("failed", "won")
    assert shop.reasons() == ["dispute", "refund_failed"]


def test_a_fee_that_comes_late_is_filled_in(shop, stripe, reconcile):
    order = shop.order()
    charge = stripe.charge_of(shop.pay(order).payment_intent)
    booked, charge["balance_transaction"] = charge["balance_transaction"], None
    shop.catch_up()
    assert shop.purchase(order).fee_minor is None

    charge["balance_transaction"] = booked
    assert reconcile().outcome == "repaired"
    assert shop.purchase(order).fee_minor == stripe.ledger("balance_transaction")[booked]["fee"]


@pytest.mark.parametrize("in_the_catalogue", [True, False])
def test_a_payment_with_our_mark_and_no_order_opens_a_case_and_takes_the_name_off_sale(
    shop, stripe, reconcile, in_the_catalogue
):
    stripe.makes_events = False
    if in_the_catalogue:
        shop.list("lost.example")
    mark = {
        "domainseal_order": "DS-LOST",
        "domainseal_attempt": "att_lost",
        "domainseal_domain": "lost.example",
    }
    paid = stripe.pay(stripe.copy_session(shop.session(shop.order()), metadata=mark))
    assert findings(reconcile()) == [(paid.payment_intent, "flagged")]
    assert shop.reasons() == ["unknown_order"]
    assert Domain.objects.get(name="lost.example").status == "withheld"
    with pytest.raises(NotForSale):
        shop.order("lost.example")


def test_another_integrations_payments_cost_no_read_of_their_own(shop, stripe, reconcile):
    stripe.makes_events = False
    for happening in (stripe.refund, stripe.dispute, stripe.warn_of_fraud, stripe.open_review):
        happening(stripe.pay(stripe.foreign_session()).payment_intent)
    run = reconcile()
    assert (run.outcome, run.read, Payment.objects.count()) == ("clean", 8, 0)
    # One read tells whose key it is, one lists the payouts, and one the balance.
    assert stripe.reads == run.pages + 3


@pytest.mark.parametrize("stripe_says", [None, {"status": "canceled"}, {"amount_received": 1}])
def test_a_payment_that_stripe_does_not_bear_out_opens_a_case_and_is_not_rewritten(
    shop, stripe, reconcile, stripe_says
):
    order, payment_id = sold(shop)
    if stripe_says:
        stripe.rewrite(payment_id, **stripe_says)
    else:
        stripe.forget(payment_id)
    run = reconcile()
    assert (run.outcome, findings(run)) == ("flagged", [(payment_id, "flagged")])
    assert (shop.state(order), shop.reasons(order)) == ("fulfilled", ["stripe_disagrees"])
    assert shop.purchase(order).amount == order.amount

    reconcile()
    assert ReviewCase.objects.count() == 1


@pytest.mark.parametrize("happening", ["refund", "dispute"])
def test_a_reversal_that_stripe_does_not_list_is_kept_and_shown_to_staff(shop, stripe, reconcile, happening):
    reversal = getattr(stripe, happening)(sold(shop)[1], 100)
    shop.catch_up()
    shop.clock.shift(timedelta(hours=1))
    assert reconcile().outcome == "clean"

    stripe.ledger(happening).remove(reversal.object_id)
    assert findings(reconcile()) == [(reversal.object_id, "flagged")]
    assert Refund.objects.count() + Dispute.objects.count() == 1

    dismiss(shop.decision(None, "audit"))
    assert reconcile().outcome == "clean"


@pytest.mark.parametrize("happening", ["refund", "dispute"])
def test_an_old_reversal_that_the_sweep_itself_finds_is_not_reported_as_unlisted(
    shop, stripe, reconcile, happening
):
    _, payment_id = sold(shop)
    stripe.makes_events = False
    getattr(stripe, happening)(payment_id, 100)
    shop.clock.shift(timedelta(hours=1))
    assert [subject for subject, _ in findings(reconcile())] == [payment_id]
    assert "audit" not in shop.reasons()


def test_a_refund_of_another_amount_than_ours_is_shown_to_staff(shop, stripe, reconcile):
    refund = stripe.refund(sold(shop)[1], 100)
    shop.catch_up()
    stripe.rewrite(refund.object_id, amount=200)
    assert findings(reconcile()) == [(refund.object_id, "flagged")]
    assert Refund.objects.get().amount_minor == 100


def test_a_payment_whose_session_lags_is_late_at_first_and_wrong_only_later(shop, stripe, reconcile):
    stripe.makes_events = False
    order = shop.order()
    payment_id = shop.pay(order).payment_intent
    stripe.rewrite(shop.session(order), status="open", payment_status="unpaid")
    assert (findings(reconcile()), shop.reasons()) == ([(payment_id, "not_yet")], [])

    shop.clock.shift(timedelta(minutes=20))
    assert (findings(reconcile()), shop.reasons()) == ([(payment_id, "flagged")], ["audit"])


def test_a_payment_recorded_during_the_sweep_is_not_taken_for_one_that_stripe_lacks(
    shop, sandbox, stripe, reconcile
):
    order = shop.order()
    sandbox.faults.after(
        "GET", "^/v1/payment_intents$", lambda: at_once(lambda: shop.deliver(shop.pay(order)))
    )
    assert reconcile().outcome == "clean"
    assert (shop.facts(order), shop.reasons()) == (CONFIRMED, [])


def test_a_session_that_stripe_does_not_know_stops_no_sweep(shop, stripe, reconcile):
    order = shop.order()
    stripe.sessions.remove(shop.session(order))
    assert findings(reconcile()) == [(order.number, "flagged")]


def test_a_sweep_fetches_the_fee_of_a_payment_that_no_gate_reads(shop, stripe, reconcile):
    order = shop.paid_order()
    shop.deliver(stripe.pay(stripe.copy_session(shop.session(order))))
    assert Payment.objects.filter(fee_minor=None).count() == 1
    reconcile()
    (ledger,) = ledgers(Selection())
    assert (ledger.total.fees_unknown, ledger.total.fees_minor) == (0, 2 * shop.purchase(order).fee_minor)


def test_a_won_dispute_whose_movements_differ_by_an_exchange_rate_is_not_lost(shop, stripe):
    _, payment_id = sold(shop)
    dispute = stripe.dispute(payment_id)
    stripe.set_dispute_status(dispute.object_id, "won")
    stripe.disputes[dispute.object_id]["balance_transactions"][1]["amount"] -= 731
    shop.catch_up()
    (ledger,) = ledgers(Selection())
    assert ledger.total.disputes_minor == 0


@pytest.mark.parametrize(("reversal", "model"), [("refund", Refund), ("dispute", Dispute)])
@pytest.mark.parametrize("announced", [True, False])
@pytest.mark.parametrize("was_read", [True, False])
def test_a_reversal_that_names_only_its_charge_is_found(
    shop, stripe, reconcile, reversal, model, announced, was_read
):
    order = shop.paid_order(amount=None if was_read else 100)
    event = getattr(stripe, reversal)(order.payments.get().payment_id)
    stripe.ledger(reversal)[event.object_id]["payment_intent"] = None
    if announced:
        shop.deliver(event.altered(payment_intent=None))
    else:
        assert findings(reconcile())[0][0] == event.payment_intent
    assert model.objects.get().payment.order == order
