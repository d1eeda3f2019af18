"""Stripe rations reads. These run at a tenth of the promised size, or at all of it with FULL_SIZE=1."""

import os
from datetime import timedelta

import pytest

from reconciliation.models import Run
from reconciliation.sweep.timetable import start_due_run
from tests.reconciliation.history import make_history

pytestmark = pytest.mark.slow

TENTHS = 10 if os.environ.get("FULL_SIZE") else 1


@pytest.mark.parametrize("old_payments", [0, 5000] if TENTHS == 10 else [500])
def test_an_idle_shop_reads_stripe_under_5000_times_a_month(shop, stripe, with_beat, old_payments):
    make_history(shop, old_payments)
    stripe.reads = 0
    with_beat(days=3 * TENTHS)
    print(f"{stripe.reads} reads in {3 * TENTHS} days with {old_payments} old payments")
    assert stripe.reads < 500 * TENTHS
    assert {(run.kind, run.outcome) for run in Run.objects.all()} == {
        (kind, "clean") for kind in ("events", "recent", "full")
    }


def test_a_full_sweep_of_10000_agreeing_payments_takes_under_500_calls(
    shop, stripe, reconcile, django_assert_max_num_queries
):
    make_history(shop, 1000 * TENTHS)
    stripe.reads = 0
    with django_assert_max_num_queries(200 * TENTHS):
        run = reconcile()
    print(f"{stripe.reads} reads for {run.read} payments")
    assert (run.outcome, run.read) == ("clean", 1000 * TENTHS)
    assert stripe.reads < 50 * TENTHS


def test_a_long_history_is_swept_in_full_less_often(shop, reconcile):
    Run.objects.filter(pk=reconcile().pk).update(pages=500)

    def run_after(days):
        shop.clock.shift(timedelta(days=days))
        start_due_run()
        shop.drain()
        return Run.objects.latest("pk").kind

    assert [run_after(days) for days in (1, 8, 1)] == ["recent", "recent", "full"]
