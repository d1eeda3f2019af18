"""Redis, used only for what may be lost: wake-ups and counters."""

import os
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import structlog
from celery import current_app
from django.conf import settings
from kombu.exceptions import OperationalError
from redis import Redis, RedisError
from redis.backoff import NoBackoff
from redis.retry import Retry

from core.outbox.queues import Queue

log = structlog.get_logger(__name__)

SOCKET_TIMEOUT = 0.25
PAUSE_AFTER_FAILURE = 3
WAKE_UP_LIFETIME = 3
PAUSE_BETWEEN_WAKE_UPS = 0.05

_paused_until = 0.0


@cache
def _client(url: str) -> Redis:
    return Redis.from_url(
        url, socket_timeout=SOCKET_TIMEOUT, socket_connect_timeout=SOCKET_TIMEOUT, retry=Retry(NoBackoff(), 0)
    )


def best_effort(action: Callable[[Redis], object]) -> object:
    """Give the action's result, or None if Redis fails. After a failure, nobody waits on it for a while."""
    global _paused_until
    if time.monotonic() < _paused_until:
        return None
    try:
        return action(_client(settings.REDIS_URL))
    except (RedisError, OperationalError, OSError) as error:
        _paused_until = time.monotonic() + PAUSE_AFTER_FAILURE
        log.warning("redis unavailable", error=type(error).__name__)
        return None


def wake(queue: Queue, kind: str) -> None:
    """Tell a worker to look at the queue, unless a wake-up is already waiting. Call after the commit."""

    def send(redis: Redis) -> None:
        if redis.set(f"wake:{queue}", 1, nx=True, ex=WAKE_UP_LIFETIME):
            current_app.send_task(kind, queue=queue.value, expires=60, retry=False, ignore_result=True)

    best_effort(send)


class _Courier:
    """Sends a process's wake-ups from a thread of its own, and makes one of those that pile up meanwhile."""

    def __init__(self) -> None:
        self.thread = ThreadPoolExecutor(1, "wake-ups")
        self.waiting: set[Queue] = set()

    def add(self, queue: Queue, kind: str) -> None:
        if queue not in self.waiting:
            self.waiting.add(queue)
            self.thread.submit(self._send, queue, kind)

    def _send(self, queue: Queue, kind: str) -> None:
        # Forgotten before it is sent, so that the last row of a burst gets a wake-up after its commit.
        self.waiting.discard(queue)
        wake(queue, kind)
        time.sleep(PAUSE_BETWEEN_WAKE_UPS)


courier = cache(_Courier)
os.register_at_fork(after_in_child=courier.cache_clear)


def wake_soon(queue: Queue, kind: str) -> None:
    """`wake`, without making the caller wait for Redis."""
    courier().add(queue, kind)


def finish_wake_ups() -> None:
    """Call before forking. A child would wait for ever for a lock that the thread held."""
    courier().thread.shutdown()
    courier.cache_clear()


def woken(queue: Queue) -> None:
    """Call before looking for work: a row committed after the look then sends a wake-up of its own."""
    best_effort(lambda redis: redis.delete(f"wake:{queue}"))
