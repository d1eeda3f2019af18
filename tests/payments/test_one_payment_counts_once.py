from functools import partial

import pytest
from django.db import IntegrityError, connection

from core.outbox.models import Job
from core.outbox.worker import run_next
from payments.collecting import checkout, unpaid
from payments.models import Attempt, Payment
from tests.support.job_crashes import expect_crash
from tests.support.shop import Tally
from tests.support.threads import at_once

pytestmark = pytest.mark.quick

CONFIRMED = ("awaiting_fulfillment", "confirmed", "in_progress")


def transitions_to(order, state):
    return order.timeline.filter(evidence__state=state).count()


def test_the_buyer_pays_and_closes_the_tab(shop):
    assert shop.facts(shop.paid_order()) == CONFIRMED


def test_coming_back_without_paying_changes_nothing_and_spends_one_read(shop, stripe):
    order = shop.order()
    entries, reads = order.timeline.count(), stripe.reads
    for _ in range(5):
        unpaid.buyer_returned(order)
    assert shop.next_step(order).startswith("We are waiting for your payment.")
    assert (order.timeline.count(), stripe.reads) == (entries, reads + 1)


def test_the_return_page_and_the_webhook_arrive_together(shop, stripe):
    order = shop.order()
    stripe.deliver(shop.pay(order))
    assert at_once(partial(unpaid.buyer_returned, order), partial(run_next, "payments")) == [None, True]
    shop.drain()
    assert shop.tally(order) == Tally(deliveries=1, events=1, payments=1, purchases=1)
    assert transitions_to(order, "awaiting_fulfillment") == 1
    assert shop.milestones(order).count("payment_confirmed") == 1


def test_one_event_delivered_three_times_at_once(shop, stripe):
    order = shop.order()
    paid = shop.pay(order)
    assert at_once(*[partial(stripe.deliver, paid)] * 3) == [[200]] * 3
    shop.drain()
    assert shop.tally(order) == Tally(deliveries=3, events=1, payments=1, purchases=1)


def test_two_events_about_one_payment_count_once(shop):
    order = shop.order()
    paid = shop.pay(order)
    shop.deliver(paid, paid, paid.with_new_id())
    assert shop.tally(order) == Tally(deliveries=3, events=2, payments=1, purchases=1)


def test_an_event_whose_handler_fails_is_handled_later_and_once(shop, stripe):
    expect_crash(IntegrityError)
    order = shop.order()
    stripe.deliver(shop.pay(order))
    with connection.cursor() as cursor:
        cursor.execute("ALTER TABLE outbox_job ADD CONSTRAINT broken CHECK (queue <> 'fulfillment')")
        try:
            shop.drain()
        finally:
            cursor.execute("ALTER TABLE outbox_job DROP CONSTRAINT broken")
    assert not Payment.objects.exists()
    assert Job.objects.get(kind="payments.process_event").last_error == "IntegrityError"

    shop.wait(seconds=5)
    assert shop.facts(order) == CONFIRMED
    assert shop.tally(order) == Tally(deliveries=1, events=1, payments=1, purchases=1)


def test_two_workers_take_one_order(shop, stripe):
    order = shop.order()
    paid = shop.pay(order)
    stripe.deliver(paid, *(paid.with_new_id() for _ in range(3)))
    assert at_once(*[partial(run_next, "payments")] * 4) == [True] * 4
    assert transitions_to(order, "payment_confirmed") == 1
    assert not Job.objects.exclude(last_error="").exists()


def test_a_success_event_after_fulfilment_changes_nothing(shop):
    order = shop.order()
    paid = shop.pay(order)
    shop.deliver(paid)
    shop.finish_by_code(order)
    entries, mails = order.timeline.count(), shop.milestones(order)
    shop.deliver(paid.with_new_id())
    assert (shop.state(order), order.timeline.count(), shop.milestones(order)) == (
        "fulfilled",
        entries,
        mails,
    )


def test_two_names_at_one_price_in_the_same_second_are_two_purchases(shop, clock):
    orders = [shop.order(name) for name in ("one.example", "two.example")]
    first, second = (shop.pay(order) for order in orders)
    shop.deliver(first, second.altered(created=first.payload["created"]))
    assert [shop.tally(order) for order in orders] == [Tally(1, 1, 1, 1)] * 2


def test_an_event_that_outruns_the_saving_of_its_session_id_is_matched_by_its_attempt(shop, sandbox, stripe):
    order = shop.seal()
    unsaved = []

    def pay_at_once():
        (session_id,) = stripe.sessions
        at_once(
            lambda: (unsaved.append(Attempt.objects.get().session_id), shop.deliver(stripe.pay(session_id)))
        )

    sandbox.faults.after("POST", "/v1/checkout/sessions$", pay_at_once)
    (outcome,) = at_once(partial(checkout.pay, order))
    assert unsaved == [None]
    assert isinstance(outcome, checkout.NotPayable)
    assert shop.facts(order) == CONFIRMED
    assert shop.reasons() == []
