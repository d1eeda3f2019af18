"""The opening of a run, its steps, and its end."""

import random
import traceback
from datetime import timedelta

from django.db import connections

from core.outbox.queues import Queue
from reconciliation.admin.dossier import Dossier
from reconciliation.sweep.runs import start_sweep
from tests.faults.judge import Problem, judge
from tests.faults.simulation import bargaining, buyers, mishaps, rival, staff
from tests.faults.simulation.run import BARGAINED, NAMES, make

MAX_ROUNDS = 40
ROUND = timedelta(minutes=20)


def begin(run, dice):
    """Take each name some way into a sale, so that a short run starts deep."""
    rival.begin(run, random.Random(dice.random()))
    bargaining.begin(run, dice)
    for name in (name for name in NAMES if name != BARGAINED):
        buyers.order_a_name(run, dice, name)
        for _ in range(dice.choice([0, 1, 2, 2, 3, 3]) if run.orders() else 0):
            if dice.random() < 0.2:
                mishaps.spoil_calls(run, dice)
            buyers.follow_the_page(run, dice, run.orders()[-1])
            run.catch_up()


def step(run, dice, moves):
    """One move. The webhooks and the workers may keep up with it, lag behind, or do nothing."""
    if dice.random() < 0.2:
        interrupt_a_call(run, dice)
    make(moves, run, dice)
    pace = dice.random()
    if pace < 0.55:
        run.note("  all catch up")
        run.catch_up()
    elif pace < 0.8:
        jobs, queues = dice.choice([1, 2, 20]), dice.sample(list(Queue), len(Queue))
        run.note("  workers run", jobs)
        run.work(jobs, queues)


def interrupt_a_call(run, dice):
    """While the shop waits on some later call, somebody else acts, and other workers carry on."""
    side, own_dice = dice.choice(["before", "after"]), random.Random(dice.random())
    method, path = dice.choice([("GET", "^/v1/"), ("POST", "^/v1/refunds"), ("*", "^/(registrars|rdap)/")])
    moves = dice.choice([mishaps.STRIPE, mishaps.STRIPE, staff.MOVES, buyers.MOVES])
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
            run.reached["a call overtaken"] += 1
        except Exception:
            run.problems.append(Problem("a request raised", traceback.format_exc()))
        finally:
            run.is_interrupting = False
            connections.close_all()

    getattr(run.sandbox.faults, side)(method, path, interrupt, skip=dice.randrange(4) * (method != "POST"))


def finish(run, dice):
    """Once the faults stop, every order ends or has a true case. Then staff can close every case."""
    run.note("the faults stop")
    run.note_cases()
    run.sandbox.faults.clear()
    run.registry.mend()
    rival.mend(run, dice)
    _let_stripe_decide(run, dice)
    start_sweep("simulation")
    _go_on(run, dice, lambda: True)
    verdict = judge(run.sandbox)
    assert not verdict.problems, verdict

    tried = set()
    _go_on(run, dice, lambda: _work_the_queue(run, dice, tried))
    verdict = judge(run.sandbox)
    assert not verdict.problems and not verdict.reasons, verdict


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
    for round in range(MAX_ROUNDS):
        run.shop.clock.shift(ROUND * (1 + round))
        rival.watch(run, dice)
        run.catch_up()
        run.check_safety()
        if staff_are_done() and not judge(run.sandbox).problems:
            return
        for order in run.orders():
            if order.paid_at and not order.cases.open().exists():
                buyers.follow_the_page(run, dice, order)


def _work_the_queue(run, dice, tried):
    """Try on each case something that has not been tried on it yet."""
    cases = staff.open_cases()
    for case in cases:
        if case.reason == "recall":
            staff.follow_the_runbook(run, case)
        dossier = Dossier.of(case)
        actions = staff.offered(run, dossier)
        untried = [action for action in actions if (case.reason, case.subject, action.key) not in tried]
        if actions:
            action = dice.choice(untried or actions)
            tried.add((case.reason, case.subject, action.key))
            staff.submit(run, dice, dossier, action, in_full=True)
    return not cases
