"""Calls to the outside get a bounded share of the threads, so a service that hangs stops nothing else."""

import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from core.outbox.errors import Outage

# Seconds. A healthy service answers well within this, so a burst of calls to it queues and is not refused.
PATIENCE = 2


class NotCalled(Outage):
    """Too many calls are waiting already. Nothing was sent."""


class TooSlow(NotCalled):
    """Those calls wait for this very service."""


class _Share:
    def __init__(self, size: int) -> None:
        self._free = threading.BoundedSemaphore(size)
        self._is_slow = False

    @contextmanager
    def taken(self, otherwise: NotCalled) -> Iterator[None]:
        # Waiting takes a thread too, so nobody waits behind calls that are known to be slow.
        if not self._free.acquire(timeout=0 if self._is_slow else PATIENCE):
            self._is_slow = True
            raise otherwise
        began = time.monotonic()
        try:
            yield
        finally:
            self._is_slow = time.monotonic() - began > PATIENCE
            self._free.release()


class _Shares:
    def __init__(self, threads: int) -> None:
        self.each: defaultdict[str, _Share] = defaultdict(lambda: _Share(threads // 2))
        self.behind_a_call = _Share(max(threads // 4, 1))
        self.together = _Share(threads - 1)


_shares: _Shares | None = None


def share_out(threads: int | None) -> None:
    """Say how many threads do this process's work. A command has one, and no limit."""
    global _shares
    _shares = _Shares(threads) if threads else None


@contextmanager
def calling(service: str) -> Iterator[None]:
    """Wrap each call to the outside. `service` is its name as staff know it. Raises `NotCalled`."""
    if _shares is None:
        yield
        return
    with (
        _shares.each[service].taken(TooSlow(f"{service} is too slow to be asked just now.")),
        _shares.together.taken(NotCalled(f"{service} was not asked, since other services are slow.")),
    ):
        yield


@contextmanager
def waiting_behind_a_call() -> Iterator[None]:
    """Wrap a wait for another request, which may itself be waiting for a service that hangs."""
    if _shares is None:
        yield
        return
    with _shares.behind_a_call.taken(NotCalled()), _shares.together.taken(NotCalled()):
        yield
