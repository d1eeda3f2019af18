"""Counts of webhook trouble, for all processes. They live in Redis, as one kind is a database outage."""

import time
from enum import StrEnum

from redis import Redis

from core.outbox.broker import best_effort

BUCKET_SECONDS = 300
RECENT_BUCKETS = 12


class Trouble(StrEnum):
    BAD_SIGNATURE = "bad_signature"
    STORAGE_FAILURE = "storage_failure"
    MISCONFIGURED = "misconfigured"


def _bucket() -> int:
    return int(time.time() // BUCKET_SECONDS)


def count(trouble: Trouble) -> None:
    def add(redis: Redis) -> None:
        bucket = f"trouble:{trouble}:{_bucket()}"
        lifetime = BUCKET_SECONDS * (RECENT_BUCKETS + 1)
        batch = redis.pipeline()
        batch.incr(f"trouble:{trouble}")
        batch.incr(bucket)
        batch.expire(bucket, lifetime)
        batch.execute()

    best_effort(add)


def _read(keys: list[str]) -> list[int]:
    values = best_effort(lambda redis: redis.mget(keys))
    return [int(value or 0) for value in values] if isinstance(values, list) else [0] * len(keys)


def total(trouble: Trouble) -> int:
    return _read([f"trouble:{trouble}"])[0]


def recent(trouble: Trouble) -> list[int]:
    """The last hour in steps of five minutes, newest first."""
    return _read([f"trouble:{trouble}:{_bucket() - age}" for age in range(RECENT_BUCKETS)])
