from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Situation:
    reason: str
    arrange: Callable
    clicks: tuple[str, ...]
    ends_as: str | None


SITUATIONS = {}


def case(reason, *clicks, ends_as):
    def register(arrange):
        SITUATIONS[arrange.__name__] = Situation(reason, arrange, clicks, ends_as)
        return arrange

    return register
