"""What can go wrong with a request, on any route.

A rule names a method ("*" for any) and a regular expression searched for in the path. It lets `skip`
matches pass and then applies `times` times (None: until `clear`). Rules that meet on one request all apply.
"""

import random
import re
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from http import HTTPStatus
from typing import TypedDict, Unpack

from sandbox.http import Request, Response, error

Act = Callable[[], Response | None]
Effect = Callable[[Act], Response | None]  # None drops the connection.


class Schedule(TypedDict, total=False):
    times: int | None
    skip: int


@dataclass
class Rule:
    method: str
    path: str
    effect: Effect
    times: int | None = 1
    skip: int = 0
    hits: int = 0

    def claim(self, request: Request) -> bool:
        if self.method not in ("*", request.method) or not re.search(self.path, request.path):
            return False
        if self.skip:
            self.skip -= 1
            return False
        if self.hits == self.times:
            return False
        self.hits += 1
        return True


def failure(status: int, retry_after: int = 1) -> Response:
    if status == HTTPStatus.TOO_MANY_REQUESTS:
        return error(status, "Too many requests.", {"Retry-After": str(retry_after)}, code="rate_limit")
    return error(status, f"{HTTPStatus(status).phrase} (simulated).")


def _instead(response: Response | None, *, acting: bool) -> Effect:
    def effect(act: Act) -> Response | None:
        if acting:
            act()
        return response

    return effect


class Faults:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._rules: list[Rule] = []
        self._cleared = threading.Event()

    def answer(
        self, method: str, path: str, status: int, *, retry_after: int = 1, **when: Unpack[Schedule]
    ) -> Rule:
        """Answer with an error, without acting."""
        return self._add(method, path, _instead(failure(status, retry_after), acting=False), when)

    def act_then_fail(self, method: str, path: str, status: int = 500, **when: Unpack[Schedule]) -> Rule:
        return self._add(method, path, _instead(failure(status), acting=True), when)

    def drop(self, method: str, path: str, **when: Unpack[Schedule]) -> Rule:
        """Close the connection, without acting."""
        return self._add(method, path, _instead(None, acting=False), when)

    def act_then_drop(self, method: str, path: str, **when: Unpack[Schedule]) -> Rule:
        return self._add(method, path, _instead(None, acting=True), when)

    def stall(self, method: str, path: str, seconds: float, **when: Unpack[Schedule]) -> Rule:
        """Wait, then act. `clear` ends the wait, and the request is dropped."""
        cleared = self._cleared
        return self._add(method, path, lambda act: None if cleared.wait(seconds) else act(), when)

    def before(self, method: str, path: str, hook: Callable[[], object], **when: Unpack[Schedule]) -> Rule:
        """Call `hook()`, then act. It runs in the server's thread, with no lock held."""

        def effect(act: Act) -> Response | None:
            hook()
            return act()

        return self._add(method, path, effect, when)

    def after(self, method: str, path: str, hook: Callable[[], object], **when: Unpack[Schedule]) -> Rule:
        """Act, call `hook()`, then send the reply, which the hook may have made stale."""

        def effect(act: Act) -> Response | None:
            response = act()
            hook()
            return response

        return self._add(method, path, effect, when)

    def at_random(
        self, rate: float, seed: int, path: str = r"^/(v1|registrars|marketplaces|rdap|analytics)/"
    ) -> Rule:
        """Spoil about `rate` of the matching requests, until `clear`. Its `hits` counts all matches."""
        dice = random.Random(seed)  # noqa: S311
        effects = [_instead(failure(status), acting=False) for status in (429, 500, 503)]
        effects += [
            _instead(None, acting=False),
            _instead(None, acting=True),
            _instead(failure(500), acting=True),
        ]
        return self._add(
            "*",
            path,
            lambda act: dice.choice(effects)(act) if dice.random() < rate else act(),
            {"times": None},
        )

    def clear(self) -> None:
        with self._lock:
            self._rules = []
            self._cleared.set()
            self._cleared = threading.Event()

    def apply(self, request: Request, act: Act) -> Response | None:
        with self._lock:
            effects = [rule.effect for rule in self._rules if rule.claim(request)]
        for effect in reversed(effects):
            act = partial(effect, act)
        return act()

    def _add(self, method: str, path: str, effect: Effect, when: Schedule) -> Rule:
        rule = Rule(method, path, effect, **when)
        with self._lock:
            self._rules.append(rule)
        return rule
