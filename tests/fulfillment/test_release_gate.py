from datetime import timedelta

import pytest

from fulfillment.actions import staff
from orders.errors import Refusal, Stale
from orders.models import Shop
from orders.resolution import dismiss
from orders.timeline import Cause
from orders.timeline_kinds import Why
from payments import decisions
from payments.recording.recorder import Origin
from payments.recording.sync import sync_payment
from tests.support.threads import at_once

STOPS = [("dispute", "dispute"), ("warn_of_fraud", "fraud_warning"), ("open_review", "radar_review")]


@pytest.mark.parametrize(("signal", "reason"), STOPS)
def test_a_signal_whose_event_never_came_stops_the_release(shop, stripe, signal, reason):
    order = shop.order()
    paid = shop.pay(order)
    getattr(stripe, signal)(paid.payment_intent)
    shop.deliver(paid)
    shop.deliver(paid.with_new_id())
    assert (shop.state(order), shop.facts(order)[2], shop.reasons()) == (
        "needs_review",
        "not_started",
        [reason],
    )
    with pytest.raises(Refusal):
        dismiss(shop.decision(order, reason))
    told = " ".join([shop.next_step(order), *(m.body for m in shop.inbox() if m.to == [order.buyer_email])])
    assert not any(word in told.lower() for word in ("fraud", "radar", "risk"))


@pytest.mark.parametrize(("signal", "reason"), STOPS)
def test_the_gate_is_passed_again_before_the_code_is_shown(shop, stripe, registry, signal, reason):
    order = shop.paid_order()
    shop.send_to(order)
    assert not registry[order.domain_name].locked
    getattr(stripe, signal)(shop.purchase(order).payment_id)
    with pytest.raises(Refusal):
        shop.reveal(order)
    shop.drain()
    assert registry[order.domain_name].locked
    assert (shop.reasons(), shop.fresh(order).transfer.encrypted_code) == ([reason], "")


def test_a_dispute_that_is_won_can_be_approved(shop, stripe):
    order = shop.paid_order()
    dispute = stripe.dispute(shop.purchase(order).payment_id)
    shop.catch_up()
    assert shop.facts(order) == ("needs_review", "disputed", "withdrawn")
    with pytest.raises(Refusal, match="cannot be approved"):
        decisions.approve_release(shop.decision(order, "dispute"))

    shop.deliver(stripe.set_dispute_status(dispute.object_id, "won"))
    assert shop.state(order) == "needs_review"
    decisions.approve_release(shop.decision(order, "dispute"))
    shop.drain()
    assert shop.finish_by_code(order).state == "fulfilled"


def test_a_dispute_that_is_lost_ends_the_sale_and_one_won_on_appeal_reopens_it(shop, stripe):
    order = shop.paid_order()
    dispute = stripe.dispute(shop.purchase(order).payment_id)
    shop.deliver(stripe.set_dispute_status(dispute.object_id, "lost"))
    assert (shop.state(order), shop.fresh(order).holds_name, shop.reasons()) == ("refunded", False, [])
    shop.deliver(stripe.set_dispute_status(dispute.object_id, "won"))
    assert (shop.state(order), shop.reasons()) == ("needs_review", ["dispute", "late_payment"])


def test_a_sale_that_was_partly_charged_back_can_be_called_off(shop, stripe):
    order = shop.paid_order()
    dispute = stripe.dispute(shop.purchase(order).payment_id, 149_000)
    shop.deliver(stripe.set_dispute_status(dispute.object_id, "lost"))
    decisions.call_off(shop.decision(order, "dispute"))
    shop.drain()
    assert (shop.state(order), shop.fresh(order).holds_name, shop.reasons()) == ("cancelled", False, [])


@pytest.mark.parametrize("outcome", ["won", "lost"])
def test_a_dispute_after_fulfilment_is_a_case_with_its_deadline(shop, stripe, registry, outcome):
    order = shop.finish_by_code(shop.paid_order())
    mails = shop.milestones(order)
    dispute = stripe.dispute(shop.purchase(order).payment_id)
    shop.catch_up()
    case = shop.decision(order, "dispute").case
    assert case.due_at.timestamp() == dispute.subject["evidence_details"]["due_by"]
    assert shop.facts(order) == ("fulfilled", "disputed", "complete")

    shop.deliver(stripe.set_dispute_status(dispute.object_id, outcome))
    assert shop.decision(order, "dispute").case.evidence["status"] == outcome
    decisions.mark_dealt_with(shop.decision(order, "dispute"))
    shop.catch_up()
    mails += ["disputed", "dispute_ended" if outcome == "won" else "charged_back"]
    assert (shop.state(order), shop.milestones(order), shop.reasons()) == ("fulfilled", mails, [])
    assert registry.books(order.domain_name).unlocks == 1


def test_a_well_signed_event_that_the_api_does_not_bear_out_releases_nothing(shop, stripe):
    order = shop.order()
    paid = shop.pay(order)
    stripe.forget(paid.payment_intent)
    shop.deliver(paid)
    assert shop.facts(order) == ("needs_review", "under_review", "not_started")
    with pytest.raises(Refusal):
        decisions.approve_release(shop.decision(order, "stripe_disagrees"))
    decisions.call_off(shop.decision(order, "stripe_disagrees"))
    shop.drain()
    assert (shop.facts(order), shop.reasons()) == (("cancelled", "unpaid", "not_started"), [])


def test_an_event_that_cites_somebody_elses_real_payment_releases_nothing(shop, stripe):
    order = shop.order()
    foreign = stripe.pay(stripe.foreign_session(order.amount_minor, "eur"))
    shop.deliver(shop.pay(order).altered(payment_intent=foreign.payment_intent))
    assert (shop.facts(order)[2], shop.reasons()) == ("not_started", ["stripe_disagrees"])


def test_release_waits_for_stripe_and_then_goes_on_by_itself(shop, sandbox):
    order = shop.order()
    sandbox.faults.answer("GET", "/v1/", 503, times=None)
    shop.deliver(shop.pay(order))
    shop.wait(hours=5)
    assert (shop.facts(order), shop.reasons()) == (("payment_confirmed", "confirmed", "not_started"), [])
    sandbox.faults.clear()
    shop.wait(minutes=16)
    assert shop.state(order) == "awaiting_fulfillment"


def test_a_reading_older_than_a_minute_releases_nothing(shop, sandbox, clock):
    order = shop.paid_order()
    shop.send_to(order)
    sandbox.faults.after("GET", "/v1/disputes", lambda: clock.shift(timedelta(seconds=61)))
    with pytest.raises(Refusal):
        shop.reveal(order)
    assert shop.reveal(order)


def test_an_earlier_reading_never_overwrites_a_later_one(shop, sandbox, stripe):
    order = shop.finish_by_code(shop.paid_order())
    payment_id = shop.purchase(order).payment_id
    dispute = stripe.dispute(payment_id)

    def read():
        sync_payment(payment_id, Origin("sweep", Cause.shop(Why.SCHEDULED_CHECK)))

    sandbox.faults.after(
        "GET", "/v1/disputes", lambda: (stripe.set_dispute_status(dispute.object_id, "won"), at_once(read))
    )
    read()
    assert shop.purchase(order).disputes.get().status == "won"


@pytest.mark.parametrize(
    ("listing", "how"),
    [
        ({"price": 200_001}, {}),
        ({"currency": "CHF"}, {}),
        ({}, {"three_d_secure": False}),
        ({}, {"three_d_secure": "attempt_acknowledged"}),
        ({}, {"method": "link"}),
    ],
)
def test_only_a_small_authenticated_card_payment_passes_by_itself(shop, listing, how):
    shop.list(**listing)
    order = shop.paid_order(**how)
    assert (shop.state(order), shop.reasons()) == ("payment_confirmed", ["release_approval"])
    assert "Expect news by" in shop.next_step(order)
    with pytest.raises(Refusal):
        dismiss(shop.decision(order, "release_approval"))
    decisions.approve_release(shop.decision(order, "release_approval"))
    shop.drain()
    assert shop.finish_by_code(order).state == "fulfilled"


def test_a_payment_at_the_limit_passes_by_itself(shop):
    shop.list(price=200_000)
    assert shop.paid_order().transfer.automatic


def test_approval_waives_only_the_evidence_shown(shop, stripe):
    order = shop.paid_order(review=True)
    payment_id = shop.purchase(order).payment_id
    shop.deliver(stripe.close_review(payment_id, "acknowledged"))
    decision = shop.decision(order, "radar_review")
    stripe.warn_of_fraud(payment_id)
    with pytest.raises(Stale):
        decisions.approve_release(decision)
    decisions.approve_release(shop.decision(order, "radar_review"))
    shop.drain()
    assert (shop.state(order), shop.reasons()) == ("needs_review", ["fraud_warning"])


def test_a_decision_on_evidence_that_has_changed_at_stripe_is_refused(shop, stripe):
    order = shop.paid_order()
    shop.deliver(stripe.refund(shop.purchase(order).payment_id, 1000))
    decision = shop.decision(order, "partial_refund")
    stripe.refund(shop.purchase(order).payment_id, 100_000)
    with pytest.raises(Stale):
        decisions.approve_release(decision)


def test_the_daily_cap_holds_further_releases_for_approval(shop, settings):
    settings.DAILY_RELEASE_CAP = 2
    orders = [shop.paid_order(f"name{n}.example") for n in range(3)]
    assert [shop.reasons(order) for order in orders] == [[], [], ["release_approval"]]
    decisions.approve_release(shop.decision(orders[2], "release_approval"))
    shop.wait(days=1, minutes=1)
    assert shop.state(orders[2]) == shop.paid_order("next.example").state == "awaiting_fulfillment"


def test_nothing_is_released_while_releases_are_paused(shop, stripe):
    ready = shop.paid_order("ready.example")
    shop.send_to(ready)
    Shop.objects.update(releases_paused=True)
    waiting, reads = shop.paid_order(), stripe.reads
    shop.wait(minutes=30)
    with pytest.raises(Refusal):
        shop.reveal(ready)
    assert (shop.state(waiting), stripe.reads) == ("payment_confirmed", reads)
    Shop.objects.update(releases_paused=False)
    shop.wait(minutes=2)
    assert shop.state(waiting) == "awaiting_fulfillment"


def test_staff_cannot_call_a_name_complete_that_never_passed_the_gate(shop):
    order = shop.paid_order(three_d_secure=False)
    with pytest.raises(Refusal):
        staff.confirm_complete(shop.page_of(order, "Trust me."))


@pytest.mark.parametrize("summary", [{"disputed": True}, {"amount_refunded": 500}])
def test_a_reversal_that_only_the_charge_shows_stops_the_release(shop, stripe, summary):
    order = shop.order()
    paid = shop.pay(order)
    stripe.rewrite(stripe.charge_of(paid.payment_intent)["id"], **summary)
    shop.deliver(paid)
    assert (shop.fresh(order).transfer_status, shop.reasons()) == ("not_started", ["stripe_disagrees"])


def test_a_review_that_only_the_charge_names_stops_the_release(shop, stripe):
    order = shop.order()
    paid = shop.pay(order)
    stripe.open_review(paid.payment_intent)
    stripe.rewrite(paid.payment_intent, review=None)
    shop.deliver(paid)
    assert (shop.fresh(order).transfer_status, shop.reasons()) == ("not_started", ["radar_review"])


@pytest.mark.parametrize(("doubt", "reason"), [("dispute", "dispute"), ("warn_of_fraud", "fraud_warning")])
def test_a_doubt_dismissed_before_its_payment_was_accepted_still_stops_the_release(
    shop, stripe, doubt, reason
):
    order = shop.paid_order(amount=100_000)
    shop.deliver(getattr(stripe, doubt)(order.payments.get().payment_id))
    decisions.mark_dealt_with(shop.decision(order, reason))
    decisions.accept_payment(shop.decision(order, "amount_mismatch"))
    shop.drain()
    assert (shop.state(order), shop.reasons()) == ("needs_review", [reason])
