"""Stripe pays out, and the seller closes months."""

from accounting.payouts.models import Payout
from tests.accounting import books
from tests.faults.simulation.run import one_of


def pay_out(run, dice):
    currency = one_of(dice, sorted(code for code, minor in run.stripe.balance.items() if minor > 0))
    run.note("Stripe pays out its", currency)
    run.stripe.pay_out(currency)


def fail_a_payout(run, dice):
    payout = one_of(dice, [id for id, each in run.stripe.payouts.items() if each["status"] == "paid"])
    run.note("a payout comes back")
    run.stripe.set_payout_status(payout, "failed")


def close_the_month(run, dice):
    run.note("the month ends, and the seller exports it")
    month = books.next_month(run.shop)
    run.months[month] = books.exported(month)
    run.reached.add("a month closed")


def check_the_end(run):
    """No month has changed since it was closed, and each payout is explained."""
    assert {month: books.exported(month) for month in run.months} == run.months
    if run.stripe.payouts:
        books.sweep()
        run.catch_up()
        outcomes = dict(Payout.objects.values_list("payout_id", "outcome"))
        assert outcomes == dict.fromkeys(run.stripe.payouts, "explained"), outcomes


MOVES = {pay_out: 5, fail_a_payout: 1, close_the_month: 1}
