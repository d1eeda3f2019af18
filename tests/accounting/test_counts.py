from datetime import timedelta

from django.utils import timezone

from accounting.analytics.sending import resend
from accounting.reports import counts
from accounting.reports.counts import Counts
from accounting.reports.selection import Selection
from orders.timeline import Cause
from orders.timeline_kinds import Why
from payments.models import Payment
from payments.recording.recorder import Origin
from payments.recording.sync import sync_payment

EVERYTHING = Selection()


def findings(selection=EVERYTHING):
    """The marks of each abnormal payment. The short list, its count and the full list must agree."""
    number, marked = counts.abnormal(selection)
    assert marked == [line for line in counts.lines(selection) if line.anomalies]
    assert number == len(marked)
    return [line.anomalies for line in marked]


def test_three_deliveries_of_one_event_for_one_purchase_are_normal(shop, analytics):
    paid = shop.pay(shop.order())
    shop.deliver(paid, paid, paid)
    shop.wait(hours=1)
    assert counts.totals(EVERYTHING) == Counts(deliveries=3, events=1, payments=1, purchases=1, exported=1)
    assert findings() == []


def test_with_analytics_off_a_purchase_that_is_not_exported_is_normal(shop, settings):
    shop.paid_order()
    shop.wait(hours=1)
    assert (counts.totals(EVERYTHING).exported, findings()) == (0, [])
    settings.ANALYTICS_ENABLED = True
    assert findings() == [["not_exported"]]


def test_a_payment_that_only_polling_found_is_marked_once_its_webhook_is_late(shop):
    shop.pay(shop.order())
    shop.wait(minutes=5)
    assert (counts.totals(EVERYTHING), findings()) == (Counts(0, 0, 1, 1, 0), [])
    shop.wait(minutes=15)
    assert findings() == [["no_delivery"]]


def test_events_that_no_worker_has_handled_are_counted_and_marked(shop, stripe):
    paid = shop.pay(shop.order())
    stripe.deliver(paid, paid, paid.with_new_id())
    assert (counts.totals(EVERYTHING), findings()) == (Counts(3, 2, 0, 0, 0), [["not_recorded"]])
    [line] = counts.lines(Selection.of(payments=paid.payment_intent))
    assert (line.deliveries, line.events, line.payments) == (3, 2, 0)

    shop.drain()
    assert (counts.totals(EVERYTHING), findings()) == (Counts(3, 2, 1, 1, 0), [])

    stripe.deliver(paid.with_new_id())
    shop.clock.shift(timedelta(minutes=11))
    assert findings() == [["event_waiting"]]


def test_another_integrations_payment_is_not_counted(shop, stripe):
    shop.deliver(stripe.pay(stripe.foreign_session()))
    assert (counts.totals(EVERYTHING), findings()) == (Counts(0, 0, 0, 0, 0), [])


def test_a_second_payment_is_recorded_but_is_no_purchase(shop, stripe, analytics):
    order = shop.paid_order()
    shop.deliver(stripe.pay(stripe.copy_session(shop.session(order))))
    shop.wait(hours=1)
    assert (counts.totals(EVERYTHING), findings()) == (Counts(2, 2, 2, 1, 1), [["not_accepted"]])


def test_a_payment_that_stripe_does_not_bear_out_is_marked(shop, stripe):
    payment = shop.purchase(shop.paid_order())
    stripe.rewrite(payment.payment_id, amount_received=1)
    sync_payment(payment.payment_id, Origin(Payment.Source.STAFF, Cause.shop(Why.SCHEDULED_CHECK)))
    assert findings() == [["stripe_disagrees"]]


def test_a_payment_recorded_twice_is_marked(shop):
    shop.expects_damage = True
    twin = shop.purchase(shop.paid_order())
    twin.pk, twin.account, twin.accepted = None, "acct_other", False
    twin.save()
    assert findings() == [["recorded_twice", "not_accepted"], ["recorded_twice"]]


def test_a_purchase_is_exported_when_every_destination_has_it_and_a_resend_is_marked(
    shop, sandbox, analytics
):
    sandbox.faults.drop("POST", "/analytics/webhook")
    order = shop.paid_order()
    shop.clock.shift(timedelta(days=1))
    shop.drain()
    assert (counts.totals(EVERYTHING).exported, findings()) == (0, [["not_exported"]])

    resend(shop.decision(order, "export_unknown"))
    shop.drain()
    assert (counts.totals(EVERYTHING).exported, findings()) == (1, [["resent"]])


def test_a_report_covers_a_period_or_chosen_payments(shop):
    first, first_day = shop.paid_order("first.example"), timezone.localdate()
    shop.clock.shift(timedelta(days=2))
    second, last_day = shop.paid_order("second.example"), timezone.localdate()

    def orders(**choice):
        selection = Selection.of(**choice)
        numbers = [line.order for line in counts.lines(selection)]
        assert counts.totals(selection).deliveries == len(numbers)
        return numbers

    assert orders(end=first_day) == orders(payments=first.number.lower()) == [first.number]
    assert orders(start=last_day) == orders(payments=shop.purchase(second).payment_id) == [second.number]
    both = [second.number, first.number]
    assert orders(start=last_day, end=first_day) == orders(payments=f"{first}, {second} {first}") == both
    assert Selection.of(start=last_day, payments=f"{first},{second},pi_x").unmatched() == [
        first.number,
        "pi_x",
    ]
