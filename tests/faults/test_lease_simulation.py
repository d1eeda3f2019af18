"""SIMULATION_RUNS and SIMULATION_SEED apply here too."""

import random
from collections import Counter

from payments.models import Attempt
from tests.faults.simulation import leasing
from tests.faults.simulation.run import new_run
from tests.faults.test_simulation import RUNS, SEED

STEPS = 16


def test_no_run_of_a_lease_charges_an_instalment_twice(db, sandbox, django_db_setup, report):
    reached = Counter()
    for number in range(RUNS):
        dice = random.Random(f"{SEED} {number}")
        with new_run(sandbox, django_db_setup) as run:
            try:
                leasing.begin(run)
                ends_early = number % 2 == 0
                for _ in range(STEPS // 2 if ends_early else STEPS):
                    leasing.step(run, dice)
                    run.check_safety()
                if ends_early:
                    leasing.break_off(run, dice)
                leasing.finish(run)
            except Exception as failure:
                raise AssertionError("\n".join([f"Run {number}: {failure}", *run.diary])) from failure
            charges = Attempt.objects.filter(channel="saved_card").values_list("status", flat=True)
            reached.update({*run.reached, *(f"charge {status}" for status in charges)})
    report(f"Seed {SEED}: {RUNS} leases. Runs that reached each: {dict(sorted(reached.items()))}")
    assert set(reached) >= {"charge paid", "a call overtaken", "an early end"}
