"""A run from its opening, through its steps, to its end."""

import random
import traceback
from datetime import timedelta

from django.db import connections

from core.outbox.queues import Queue
from fulfillment.buyer_status.next_steps import Turn
from fulfillment.buyer_status.progress import progress_of
from reconciliation.admin.dossier import Dossier
from reconciliation.sweep.runs import start_sweep
from tests.accounting.invoices.selling import taxing
from tests.faults.judge import Problem, judge
from tests.faults.simulation import (
    banking,
    bookkeeping,
    buyers,
    hosting,
    leasing,
    mishaps,
    registrars,
    rival,
    staff,
)
from tests.faults.simulation.openings import any_sale
from tests.faults.simulation.run import make
from tests.payments.wires import DETAILS
from tests.seller.choices import choose

ALWAYS = [buyers.MOVES, buyers.MOVES, staff.MOVES, staff.MOVES, staff.MOVES]
ALWAYS += [mishaps.STRIPE, mishaps.NETWORK, mishaps.CLOCK]
SOMETIMES = [registrars.MOVES, registrars.MOVES, rival.MOVES, bookkeeping.MOVES, hosting.MOVES]
CALLS_TO_OVERTAKE = [
    ("GET", "^/v1/"),
    ("POST", "^/v1/refunds"),
    ("POST", "^/v1/payment_intents"),
    # Calls to Dynadot take turns, so the other workers would only wait.
    ("*", "^/(registrars/(?!dynadot)|rdap/)"),
]
MAX_ROUNDS = 25
ROUNDS = [timedelta(hours=hours) for hours in (0.3, 1, 3, 9, 27, 96)]


def begin(run, dice, openings):
    """Play each opening on a name of its own. Gives the groups of moves that this run draws from."""
    choose(bank_transfer=True, wire_details=DETAILS, accept_floor=dice.random() < 0.5)
    run.stripe.announces_checkout_intents = dice.random() < 0.3
    if dice.random() < 0.4:
        run.note("the seller charges VAT and issues invoices")
        taxing()
    for opening in openings:
        run.note("OPENING", opening.play.__name__)
        recover(run, dice)
        opening.play(run, dice)
        run.catch_up()
        check(run)
        assert run.reached >= {f"case {reason}" for reason in opening.reasons}, "The opening has missed."
    run.note("ANY SALE")
    themes = [any_sale(run, dice), dice.choice(SOMETIMES), *(opening.theme for opening in openings)]
    run.note("RANDOM PLAY")
    return ALWAYS + [theme for theme in themes if theme]


def step(run, dice, groups):
    """One move. The webhooks and the workers may keep up with it, lag behind, or do nothing."""
    if dice.random() < 0.2:
        interrupt_a_call(run, dice)
    while not make(dice.choice(groups), run, dice):
        pass
    pace = dice.random()
    if pace < 0.55:
        run.note("  all catch up")
        run.catch_up()
    elif pace < 0.8:
        jobs, queues = dice.choice([1, 2, 20]), dice.sample(list(Queue), len(Queue))
        run.note("  workers run", jobs)
        run.work(jobs, queues)
    check(run)


def check(run):
    run.check_safety()
    banking.check(run)
    leasing.check(run)


def interrupt_a_call(run, dice):
    """While the shop waits on some later call, somebody else acts, and other workers carry on."""
    side, own_dice = dice.choice(["before", "after"]), random.Random(dice.random())
    method, path = dice.choice(CALLS_TO_OVERTAKE)
    moves = dice.choice([mishaps.STRIPE, mishaps.STRIPE, staff.MOVES, buyers.MOVES])
    moves = leasing.BUYER if "intents" in path and leasing.leases(run) else moves
    # A call that was sent can be overtaken, but not for longer than a lease.
    outlives_lease = side == "after" and dice.random() < 0.3

    def interrupt():
        if run.is_interrupting:
            return
        run.note("meanwhile,", side, method, path, "past the lease" * outlives_lease)
        run.is_interrupting = True
        try:
            with run.ticking():
                run.shop.clock.shift(timedelta(minutes=3 * outlives_lease))
                make(moves, run, own_dice)
                run.catch_up()
            run.reached.add("a call overtaken")
        except Exception:
            run.problems.append(Problem("a request raised", traceback.format_exc()))
        finally:
            run.is_interrupting = False
            connections.close_all()

    getattr(run.sandbox.faults, side)(method, path, interrupt, skip=dice.randrange(4) * (method != "POST"))


def recover(run, dice):
    run.sandbox.faults.clear()
    for theme in (hosting, registrars, rival, banking):
        theme.mend(run, dice)


def finish(run, dice):
    """Once the faults stop, every order ends or has a true case. Then staff can close every case."""
    run.note("THE FAULTS STOP")
    recover(run, dice)
    _let_stripe_decide(run, dice)
    start_sweep("simulation")
    verdict = _go_on(run, dice, lambda: True)
    assert not verdict.problems, verdict

    run.note("STAFF EMPTY THE QUEUE")
    tried = set()
    verdict = _go_on(run, dice, lambda: _work_the_queue(run, dice, tried))
    assert not verdict.problems and not verdict.reasons, verdict
    for theme in (banking, leasing, bookkeeping):
        theme.check_the_end(run)


def _let_stripe_decide(run, dice):
    run.stripe.next_refund_status = "succeeded"
    for refund in run.stripe.refunds.values():
        if refund["status"] == "pending":
            run.stripe.set_refund_status(refund["id"], dice.choice(["succeeded", "succeeded", "failed"]))
    for dispute in run.stripe.disputes.values():
        if dispute["status"].endswith("needs_response"):
            is_inquiry = dispute["status"].startswith("warning")
            run.stripe.set_dispute_status(
                dispute["id"], "warning_closed" if is_inquiry else dice.choice(["won", "lost"])
            )
    for _ in run.stripe.payment_intents:
        make({mishaps.finish_delayed: 1}, run, dice)
        make({mishaps.close_a_review: 1}, run, dice)


def _go_on(run, dice, staff_are_done):
    """Gives the verdict. Time passes ever faster, since a bank or a reservation can take days."""
    for round in range(MAX_ROUNDS):
        run.wait(ROUNDS[min(round, len(ROUNDS) - 1)])
        rival.watch(run, dice)
        run.catch_up()
        while make({banking.settle_a_refund: 1}, run, dice):
            run.catch_up()
        check(run)
        if staff_are_done() and not (verdict := judge(run.sandbox)).problems:
            return verdict
        for order in run.orders(first_paid_at__isnull=False):
            if order.cases.open().exists():
                continue
            if progress_of(order).turn == Turn.LEASE:
                leasing.wind_up(run, dice, order)
            else:
                buyers.follow_the_page(run, dice, order)
    return judge(run.sandbox)


def _work_the_queue(run, dice, tried):
    """Try on each case something that has not been tried on it yet."""
    cases = staff.open_cases()
    for case in cases:
        staff.follow_the_runbook(run, case)
        dossier = Dossier.of(case)
        # No more money comes, and no more mistakes are found.
        actions = [
            each for each in staff.offered(run, dossier) if each.key not in ("record_wire", "reverse_entry")
        ]
        untried = [action for action in actions if (case.reason, case.subject, action.key) not in tried]
        if actions:
            action = dice.choice(untried or actions)
            tried.add((case.reason, case.subject, action.key))
            staff.submit(run, dice, dossier, action, in_full=True)
    return not cases
