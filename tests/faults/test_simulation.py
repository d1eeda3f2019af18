"""SIMULATION_SEEDS=1-30 plays other seeds, and SIMULATION_RUNS=1-100 other runs of each."""

import os
import random
from collections import Counter
from itertools import product
from math import ceil

import pytest

from orders.reasons import Reason
from tests.faults.simulation import steps
from tests.faults.simulation.openings import OPENINGS, UNREACHABLE
from tests.faults.simulation.run import new_run

OPENINGS_IN_A_RUN, STEPS = 3, 20
RUNS_IN_A_DECK = ceil(len(OPENINGS) / OPENINGS_IN_A_RUN)
# A whole deck that does not get this far proves little.
MUST_REACH = {f"case {reason}" for reason in Reason if reason not in UNREACHABLE}
MUST_REACH |= {
    "order fulfilled",
    "order refunded",
    "transfer withdrawn",
    "a call overtaken",
    "a move overtaken",
}
MUST_REACH |= {"a sale by the rival", "transfer reversed", "charge paid", "an early end", "decision refund"}


def numbers(variable, default):
    first, _, last = os.environ.get(variable, default).partition("-")
    return range(int(first), int(last or first) + 1)


SEEDS, RUNS = numbers("SIMULATION_SEEDS", "0"), numbers("SIMULATION_RUNS", f"1-{RUNS_IN_A_DECK}")


def dealt(seed, number):
    """The openings are shuffled like a deck of cards, and each is played before any comes again."""
    deck, place = divmod(number - 1, RUNS_IN_A_DECK)
    return random.Random(f"{seed} deck {deck}").sample(OPENINGS, len(OPENINGS))[place::RUNS_IN_A_DECK]


def play(run, seed, number):
    """Gives the reasons of the cases that came after the openings."""
    dice = random.Random(f"{seed} run {number}")
    try:
        groups = steps.begin(run, dice, dealt(seed, number))
        opened = set(run.reached)
        for _ in range(STEPS):
            steps.step(run, dice, groups)
        steps.finish(run, dice)
    except Exception as failure:
        failure.add_note("\n".join([*run.diary, f"Replay: SIMULATION_SEEDS={seed} SIMULATION_RUNS={number}"]))
        raise
    return run.reached - opened


def test_every_reason_for_a_case_has_an_opening_or_is_explained():
    played = {reason for opening in OPENINGS for reason in opening.reasons}
    assert set(Reason) - played == set(UNREACHABLE)


@pytest.mark.usefixtures("db", "analytics", "smtp")
def test_no_run_does_harm_and_every_run_can_be_finished(sandbox, django_db_setup, report):
    reached, by_dice = Counter(), Counter()
    for seed, number in product(SEEDS, RUNS):
        with new_run(sandbox, django_db_setup) as run:
            by_dice.update(play(run, seed, number))
            reached.update(run.reached)
    runs = len(SEEDS) * len(RUNS)
    depth = "\n".join(f"{count:6} {by_dice[what]:6} {what}" for what, count in sorted(reached.items()))
    report(
        f"{runs} runs, {runs * STEPS} steps. Runs that reached each, and those that did so by dice:\n{depth}"
    )
    if set(RUNS) >= set(range(1, RUNS_IN_A_DECK + 1)):
        assert set(reached) >= MUST_REACH
