"""Taking and stating figures."""

import sys
import time
from dataclasses import dataclass
from statistics import median

# What the targets' words mean. The margins are for noise between two runs of the same thing.
AS_FAST, LINEAR, FLAT = 1.2, 12, 1.1
MOST_ROUNDS = 3  # for what takes seconds, which is steadier than single requests


@dataclass(frozen=True)
class Row:
    measure: str
    target: str
    figure: str
    met: bool


def say(text):
    print(text, file=sys.stderr, flush=True)


def require(condition, problem):
    """A figure counts only if the work was really done."""
    if not condition:
        sys.exit(f"The benchmark is void: {problem}")


def seconds(action, *arguments):
    began = time.perf_counter()
    action(*arguments)
    return time.perf_counter() - began


def interleaved(rounds, *measures):
    """Each measure's samples. They take turns to go first, so that a slow spell falls on all alike."""
    samples = [[] for _ in measures]
    for turn in range(rounds):
        for step in range(len(measures)):
            which = (turn + step) % len(measures)
            samples[which].append(measures[which]())
    return samples


def medians(rounds, *measures):
    return [median(samples) for samples in interleaved(rounds, *measures)]


def wait_until(condition, what, pause=0.02, patience=180):
    deadline = time.monotonic() + patience
    while not condition():
        require(time.monotonic() < deadline, f"waited {patience} s for {what}")
        time.sleep(pause)


def linear(measure, small, large):
    figure = f"{large / small:.1f}×: {large:.2f} s against {small:.2f} s"
    return Row(measure, f"At most {LINEAR}× the time of a tenth", figure, large <= LINEAR * small)
