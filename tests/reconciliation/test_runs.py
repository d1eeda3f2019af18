"""Runs that fail, resume and overlap."""

from datetime import timedelta

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.core.management import CommandError
from django.utils import timezone

from core.outbox.job_types import periodic
from core.outbox.models import Job
from core.outbox.schedule import tick
from orders.models import ReviewCase
from payments.models import Event, Payment, Refund
from payments.stripe import gateway
from reconciliation.health import last_good_sweep
from reconciliation.models import Run, Sighting
from reconciliation.sweep.runs import advance, start_sweep
from tests.reconciliation.history import make_history
from tests.support.threads import at_once

PAYMENTS = "^/v1/payment_intents$"


@pytest.fixture
def twenty_pages(shop, stripe, monkeypatch):
    """Forty payments at two a page. Each has a fee that we lack, so a skipped one would show."""
    monkeypatch.setattr(gateway, "PAGE_SIZE", 2)
    ids = make_history(shop, 40)
    Payment.objects.update(fee_minor=None)
    return ids


def without_fee():
    return Payment.objects.filter(fee_minor=None).count()


@pytest.mark.parametrize("status", [429, 500])
def test_a_run_that_fails_on_page_seven_is_not_clean_and_resumes_there(
    twenty_pages, sandbox, reconcile, status
):
    sandbox.faults.answer("GET", PAYMENTS, status, skip=6)
    with pytest.raises(CommandError, match=f"incomplete: it stopped at payments. Stripe answered {status}"):
        reconcile()
    run = Run.objects.get()
    assert (run.outcome, run.pages, without_fee(), last_good_sweep()) == ("interrupted", 6, 28, None)

    reconcile()
    run.refresh_from_db()
    assert (run.outcome, run.read, run.repaired, without_fee()) == ("repaired", 40, 40, 0)
    assert not Sighting.objects.exists()


def test_a_worker_resumes_an_interrupted_run_by_itself(twenty_pages, shop, sandbox):
    sandbox.faults.drop("GET", "^/v1/refunds$", skip=13)
    run = start_sweep("staff@example.com")
    shop.drain()
    run.refresh_from_db()
    assert (run.outcome, run.error) == ("interrupted", "Stripe did not answer.")

    shop.wait(minutes=3)
    run.refresh_from_db()
    assert (run.outcome, run.repaired, without_fee()) == ("repaired", 40, 0)


def test_a_run_goes_on_by_time_when_its_cursor_is_gone(twenty_pages, shop):
    run = start_sweep("staff@example.com")
    advance(run)
    Run.objects.update(cursor="pi_gone")
    shop.drain()
    run.refresh_from_db()
    assert (run.outcome, without_fee()) == ("repaired", 0)


def test_the_command_also_sees_what_came_after_the_run_that_it_resumes(shop, sandbox, stripe, reconcile):
    stripe.makes_events = False
    payment_id = shop.purchase(paid_and_polled(shop)).payment_id
    sandbox.faults.answer("GET", "^/v1/reviews$", 503)
    with pytest.raises(CommandError):
        reconcile()
    stripe.refund(payment_id)
    reconcile()
    assert Refund.objects.count() == 1


def paid_and_polled(shop, name="harbor.example"):
    order = shop.order(name)
    shop.pay(order)
    shop.wait(minutes=5)
    return order


def test_overlapping_and_repeated_sweeps_repeat_no_effect_and_no_case(shop, stripe, reconcile):
    disputed = paid_and_polled(shop)
    stripe.dispute(shop.purchase(disputed).payment_id)
    orders = [shop.order(f"name{number}.example") for number in range(3)]
    for order in orders:
        shop.pay(order)
    start_sweep("schedule", Run.Kind.RECENT)

    outcomes = at_once(reconcile, reconcile, lambda: shop.drain("reconciliation"))
    assert not [outcome for outcome in outcomes if isinstance(outcome, Exception)]
    shop.drain()
    assert reconcile().outcome == "clean"
    assert not Run.objects.unfinished().exists()
    assert ReviewCase.objects.get().reason == "dispute"
    for order in orders:
        assert shop.tally(order).payments == shop.milestones(order).count("payment_confirmed") == 1


def test_a_process_that_is_behind_does_not_disturb_a_finished_run(shop, stripe):
    stripe.refund(shop.purchase(shop.paid_order()).payment_id)
    shop.catch_up()
    shop.clock.shift(timedelta(hours=1))
    run = start_sweep("staff@example.com")
    while run.stage != "unlisted_refunds":
        advance(run)
    shop.drain()
    advance(run)
    assert (run.outcome, shop.reasons()) == ("clean", [])


def test_pressing_the_button_twice_starts_one_run(shop):
    first, second = at_once(*[lambda: start_sweep("staff@example.com")] * 2)
    assert first == second
    assert Job.objects.count() == 1


def test_the_command_refuses_a_key_of_another_account(shop, stripe, settings, reconcile):
    reconcile()
    settings.STRIPE_SECRET_KEY, stripe.account_id = "sk_test_other", "acct_other"
    with pytest.raises(ImproperlyConfigured, match="belongs to Stripe account"):
        reconcile()


def test_a_replayed_event_is_stored_once_however_often_it_is_listed(shop, with_beat):
    shop.pay(shop.order())
    with_beat(hours=2)
    assert Event.objects.get().outcome == "applied"


def test_many_ticks_make_one_job_for_each_period(shop, clock):
    clock.move_to(timezone.now().replace(hour=12, minute=0))
    for _ in range(3):
        tick()
        shop.drain()
    kinds = [job_type.kind for job_type in periodic()]
    assert sorted(Job.objects.filter(kind__in=kinds).values_list("kind", flat=True)) == sorted(kinds)


def test_periodic_work_does_not_pile_up_behind_a_stopped_worker(shop, clock):
    for _ in range(3):
        tick()
        clock.shift(timedelta(days=1))
    assert Job.objects.count() == len(periodic())


def test_custody_is_synced_every_night(shop, registry, with_beat):
    domain = shop.list()
    with_beat(minutes=30)
    registry.lose(domain.name)
    with_beat(step=timedelta(days=1), days=1)
    domain.refresh_from_db()
    assert domain.status == "withheld"
