import json
from datetime import timedelta

import pytest
from django.db import connections

from accounting.analytics.sending import resend
from accounting.models import Export
from core.outbox.models import Job
from orders.errors import Stale
from orders.models import ReviewCase
from orders.resolution import dismiss, retry_job
from payments.decisions import accept_payment
from payments.models import WireEntry
from payments.wire import entries
from tests.payments.leases import lease
from tests.payments.wires import record, wire_order
from tests.support.shop import PRICE

WEBHOOK, AMPLITUDE = "/analytics/webhook", "/analytics/amplitude"


def revenue(analytics):
    return sorted((event["event_type"], event["revenue"]) for event in analytics.amplitude.counted)


def kinds(analytics):
    return sorted(message["type"] for message in analytics.webhook.counted)


def come_back_after(shop, **downtime):
    shop.clock.shift(timedelta(**downtime))
    shop.drain("reconciliation")


def test_nothing_is_exported_until_it_is_configured(shop, sandbox):
    shop.paid_order()
    assert not (Export.objects.exists() or sandbox.analytics.webhook.raw or sandbox.analytics.amplitude.raw)


def test_a_purchase_goes_once_to_each_destination_however_often_it_is_announced(shop, analytics):
    order = shop.order()
    paid = shop.pay(order)
    shop.deliver(paid, paid, paid.with_new_id())

    [message], [event] = analytics.webhook.raw, analytics.amplitude.raw
    assert message["data"] == {
        "id": f"purchase_{paid.payment_intent}",
        "order": order.number,
        "payment_id": paid.payment_intent,
        "domain": "harbor.example",
        "amount_minor": PRICE,
        "currency": "EUR",
        "livemode": False,
    }
    assert (event["insert_id"], event["revenue"], event["currency"]) == (message["data"]["id"], 1500, "EUR")
    assert order.buyer_email not in json.dumps([message, event])
    assert not event.keys() & {"user_id", "ip", "user_properties"}


def test_two_purchases_at_one_price_in_one_second_stay_two(shop, analytics):
    shop.deliver(*[shop.pay(shop.order(name)) for name in ("one.example", "two.example")])
    assert len(analytics.webhook.counted) == len(analytics.amplitude.counted) == 2


def test_yen_have_no_decimals(shop, analytics):
    shop.list(price=5000, currency="JPY")
    shop.paid_order()
    assert revenue(analytics) == [("purchase", 5000)]


def test_a_payment_and_its_refund_are_exported_only_once_it_is_a_purchase(shop, stripe, analytics):
    order = shop.paid_order(amount=PRICE + 500)
    stripe.refund(order.payments.get().payment_id, 500)
    shop.catch_up()
    assert kinds(analytics) == []

    accept_payment(shop.decision(order, "amount_mismatch"))
    shop.drain()
    assert revenue(analytics) == [("purchase", 1505), ("refund", -5)]


@pytest.mark.parametrize(
    ("statuses", "expected"),
    [
        ([], ["purchase"]),
        (["failed"], ["purchase"]),
        (["succeeded"], ["purchase", "refund"]),
        (["succeeded", "failed"], ["purchase", "refund", "refund_failed"]),
    ],
)
def test_a_refund_counts_when_it_succeeds_and_is_undone_if_it_then_fails(
    shop, stripe, analytics, statuses, expected
):
    payment = shop.purchase(shop.paid_order())
    refund = stripe.refund(payment.payment_id, 50_000, status="pending")
    shop.catch_up()
    for status in statuses:
        stripe.set_refund_status(refund.object_id, status)
        shop.catch_up()
    assert kinds(analytics) == expected
    assert sum(amount for _, amount in revenue(analytics)) == (1000 if statuses == ["succeeded"] else 1500)


def test_one_destination_being_down_does_not_hold_the_other(shop, sandbox, analytics):
    sandbox.faults.answer("POST", WEBHOOK, 503, times=None)
    shop.paid_order()
    assert (len(analytics.webhook.raw), len(analytics.amplitude.raw)) == (0, 1)


def test_the_intent_is_committed_before_the_call(shop, sandbox, analytics):
    seen = []

    def look():
        seen.append(Export.objects.get(destination="webhook").first_sent_at)
        connections.close_all()

    sandbox.faults.before("POST", WEBHOOK, look)
    shop.paid_order()
    assert len(seen) == 1 and seen[0]


@pytest.mark.parametrize("fault", ["act_then_drop", "act_then_fail"])
def test_a_lost_reply_is_resent_with_the_same_id_inside_the_window(shop, sandbox, analytics, fault):
    for path in (WEBHOOK, AMPLITUDE):
        getattr(sandbox.faults, fault)("POST", path)
    shop.paid_order()
    come_back_after(shop, hours=23)

    for receiver in (analytics.webhook, analytics.amplitude):
        first, second = receiver.raw
        assert first == second
        assert len(receiver.counted) == 1
    assert shop.reasons() == []


@pytest.mark.parametrize(("days", "resent_to_amplitude"), [(1, True), (7, False)])
def test_a_lost_reply_is_a_case_instead_past_each_destinations_window(
    shop, sandbox, analytics, days, resent_to_amplitude
):
    sandbox.faults.act_then_drop("POST", "/analytics/", times=2)
    order = shop.paid_order()
    come_back_after(shop, days=days)

    assert (len(analytics.webhook.raw), len(analytics.amplitude.raw)) == (1, 1 + resent_to_amplitude)
    assert shop.reasons(order) == ["export_unknown"] * (2 - resent_to_amplitude)
    assert shop.state(order) == "awaiting_fulfillment"


def test_a_later_refusal_does_not_settle_an_earlier_doubt(shop, sandbox, analytics):
    sandbox.faults.act_then_drop("POST", WEBHOOK)
    order = shop.paid_order()
    sandbox.faults.answer("POST", WEBHOOK, 429)
    come_back_after(shop, hours=12)
    come_back_after(shop, hours=13)
    assert (len(analytics.webhook.raw), shop.reasons(order)) == (1, ["export_unknown"])


@pytest.mark.parametrize("status", [401, 429, 503])
def test_a_definite_refusal_is_retried_past_the_window_without_a_case(shop, sandbox, analytics, status):
    sandbox.faults.answer("POST", WEBHOOK, status)
    shop.paid_order()
    come_back_after(shop, days=2)
    assert (kinds(analytics), shop.reasons()) == (["purchase"], [])


def test_a_receiver_that_refuses_for_days_reaches_staff_who_can_retry(shop, analytics):
    right, analytics.secret = analytics.secret, "whsec_b3RoZXI="
    shop.paid_order()
    shop.wait(days=3, minutes=20)
    case = ReviewCase.objects.get(reason="job_failed")
    assert case.evidence["error"] == "The analytics receiver answered 401."

    analytics.secret = right
    retry_job(shop.page_of(case, "Mended the secret."))
    shop.drain("reconciliation")
    assert kinds(analytics) == ["purchase"]


@pytest.fixture
def doubtful_order(shop, sandbox, analytics):
    sandbox.faults.drop("POST", WEBHOOK)
    order = shop.paid_order()
    come_back_after(shop, days=1)
    return order


def test_staff_resend_a_message_that_the_receiver_lacks_and_only_once(shop, analytics, doubtful_order):
    decision = shop.decision(doubtful_order, "export_unknown")
    resend(decision)
    with pytest.raises(Stale):
        resend(decision)
    shop.drain()
    assert (len(analytics.webhook.raw), shop.reasons()) == (1, [])


def test_a_dismissed_message_is_never_sent_again(shop, analytics, doubtful_order):
    dismiss(shop.decision(doubtful_order, "export_unknown"))
    shop.refund(shop.purchase(doubtful_order))
    shop.catch_up()
    assert (kinds(analytics), shop.reasons()) == (["refund"], [])


def test_the_case_outlives_the_payments_refund(shop, doubtful_order):
    shop.refund(shop.purchase(doubtful_order))
    shop.catch_up()
    assert (shop.state(doubtful_order), shop.reasons()) == ("refunded", ["export_unknown"])


def test_a_destination_that_was_removed_is_no_longer_called(shop, sandbox, analytics, settings):
    sandbox.faults.answer("POST", AMPLITUDE, 503)
    shop.paid_order()
    settings.AMPLITUDE_API_KEY = ""
    come_back_after(shop, minutes=1)
    assert not analytics.amplitude.raw
    assert not Job.objects.unfinished().filter(queue="reconciliation").exists()


def test_a_wire_that_was_recorded_by_mistake_is_taken_back(shop, analytics):
    record(shop, order := wire_order(shop))
    entries.reverse(shop.page_of(order), WireEntry.objects.get())
    shop.drain()
    assert revenue(analytics) == [("purchase", 1500), ("refund", -1500)]


def test_a_lease_is_one_purchase_and_brings_all_its_revenue(shop, analytics):
    lease(shop, paid=3)
    assert revenue(analytics) == [("instalment", 500), ("instalment", 500), ("purchase", 500)]
    assert kinds(analytics) == ["instalment", "instalment", "purchase"]
