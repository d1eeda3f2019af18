"""SIMULATION_RUNS=100 makes this long, and SIMULATION_SEED=N tries, or replays, other runs."""

import os
import random
from collections import Counter
from contextlib import ExitStack

import hypothesis
from hypothesis import Phase
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from tests.faults.simulation import bargaining, buyers, mishaps, rival, staff, steps
from tests.faults.simulation.run import new_run

RUNS, SEED = int(os.environ.get("SIMULATION_RUNS", 6)), int(os.environ.get("SIMULATION_SEED", 0))
STEPS = 34
# Runs that do not get this far prove little.
MUST_REACH = {"order fulfilled", "order refunded", "transfer withdrawn", "case recall", "a call overtaken"}
MUST_REACH |= {"offer accepted", "a move overtaken", "a sale by the rival"}

seeds = st.integers(0, 2**32)


def playing(moves):
    @rule(seed=seeds)
    def play(self, seed):
        self.steps += 1
        steps.step(self.run, self.dice(seed), moves)

    return play


class Simulation(RuleBasedStateMachine):
    """Hypothesis chooses who acts, and a seed for the details, which depend on the state."""

    def __init__(self, sandbox, emptying, reached):
        super().__init__()
        self.stack, self.reached, self.steps, self.opening = ExitStack(), reached, 0, None
        self.run = self.stack.enter_context(new_run(sandbox, emptying))
        self.is_safe = False

    def dice(self, seed):
        self.is_safe = False
        return random.Random(f"{SEED} {self.opening} {self.steps} {seed}")

    @initialize(seed=seeds)
    def begin(self, seed):
        self.opening = seed
        steps.begin(self.run, self.dice(seed))

    a_buyer_acts = playing(buyers.MOVES)
    another_buyer_acts = playing(buyers.MOVES)
    somebody_bargains = playing(bargaining.MOVES)
    staff_act = playing(staff.MOVES)
    other_staff_act = playing(staff.MOVES)
    stripe_acts = playing(mishaps.STRIPE)
    the_network_acts = playing(mishaps.NETWORK)
    a_registrar_acts = playing(mishaps.REGISTRARS)
    the_rival_acts = playing(rival.MOVES)
    time_passes = playing(mishaps.CLOCK)

    @invariant()
    def no_harm_is_done(self):
        self.run.check_safety()
        self.is_safe = True

    def teardown(self):
        with self.stack:
            try:
                if self.is_safe:
                    steps.finish(self.run, self.dice("the end"))
            finally:
                hypothesis.note("\n".join(self.run.diary))
                self.reached.update({"runs": 1, "steps": self.steps, **dict.fromkeys(self.run.reached, 1)})


def test_no_run_does_harm_and_every_run_can_be_finished(db, sandbox, analytics, django_db_setup, report):
    reached = Counter()
    run_state_machine_as_test(
        hypothesis.seed(SEED)(lambda: Simulation(sandbox, django_db_setup, reached)),
        settings=hypothesis.settings(
            max_examples=RUNS,
            stateful_step_count=STEPS,
            # Shrinking takes minutes. The diary of the failing run is printed instead.
            phases=[Phase.generate],
            suppress_health_check=list(hypothesis.HealthCheck),
            report_multiple_bugs=False,
        ),
    )
    runs, steps_taken = reached.pop("runs"), reached.pop("steps")
    depth = "\n".join(f"{count:6} {what}" for what, count in sorted(reached.items()))
    report(f"Seed {SEED}: {runs} runs, {steps_taken} steps. Runs that reached each:\n{depth}")
    assert set(reached) >= MUST_REACH
