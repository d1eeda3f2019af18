"""SIMULATION_RUNS and SIMULATION_SEED apply here too."""

import random
from collections import Counter

from tests.faults.simulation import banking
from tests.faults.simulation.run import new_run
from tests.faults.test_simulation import RUNS, SEED

STEPS = 18


def test_no_run_by_bank_loses_money_or_releases_a_name_early(db, sandbox, django_db_setup, report):
    reached = Counter()
    for number in range(RUNS):
        dice = random.Random(f"{SEED} {number}")
        with new_run(sandbox, django_db_setup) as run:
            try:
                banking.begin(run, dice)
                for _ in range(STEPS):
                    banking.step(run, dice)
                    run.check_safety()
                    banking.check_releases(run)
                banking.finish(run)
            except Exception as failure:
                raise AssertionError("\n".join([f"Run {number}: {failure}", *run.diary])) from failure
            run.note_cases()
            reached.update(set(run.reached))
    report(f"Seed {SEED}: {RUNS} runs by bank. Runs that reached each: {dict(sorted(reached.items()))}")
    assert set(reached) >= {
        "order awaiting_fulfillment",
        "case second_payment",
        "decision refund",
        "transfer reversed",
    }
