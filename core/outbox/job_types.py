"""Declaring a kind of job, and adding one to the outbox.

    class SendReceipt(JobType, kind="notifications.receipt", queue=Queue.NOTIFICATIONS):
        order_id: int

An app declares its jobs in `jobs.py` and names their handlers in `tasks.py`. The fields are the handler's
arguments. They and the kind are stored, so a change to either needs a migration.
"""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from typing import ClassVar, dataclass_transform

from django.core.exceptions import ImproperlyConfigured
from django.db import transaction
from django.utils import timezone

from core import sql
from core.outbox import broker
from core.outbox.queues import Queue

Handler = Callable[..., object]

DECLARED: dict[str, type["JobType"]] = {}
HANDLERS: dict[str, Handler] = {}

_INSERT_IF = """
    INSERT INTO outbox_job (key, kind, queue, args, order_id, created_at, due_at)
    SELECT key, kind, queue, args, order_id, created_at, due_at
    FROM jsonb_populate_recordset(NULL::outbox_job, %s) WHERE {} ON CONFLICT (key) DO NOTHING
"""


@dataclass_transform()
class JobType:
    kind: ClassVar[str]
    queue: ClassVar[Queue]
    # How often it runs by itself, if it does.
    every: ClassVar[timedelta | None]
    # The shop does not depend on it, so staff may drop one that keeps failing.
    is_optional: ClassVar[bool]

    def __init_subclass__(
        cls, *, kind: str, queue: Queue, every: timedelta | None = None, is_optional: bool = False
    ) -> None:
        if kind in DECLARED:
            raise ImproperlyConfigured(f"The job {kind} is declared twice.")
        cls.kind, cls.queue, cls.every, cls.is_optional = kind, Queue(queue), every, is_optional
        DECLARED[kind] = dataclass(cls)

    def enqueue(self, key: str, due_at: datetime | None = None) -> None:
        """Add it in the caller's transaction. `key` names the cause: one cause makes one job of a kind."""
        sql.insert(_INSERT_IF.format("true"), **self._row(key, due_at))
        if due_at is None:
            transaction.on_commit(partial(broker.wake_soon, self.queue, self.kind))

    def enqueue_if(self, key: str, query: str, *params: object) -> None:
        """The same if the query finds a row, with no round trip of its own. Beat wakes the worker."""
        sql.write(_INSERT_IF.format(f"EXISTS ({query})"), sql.as_json([self._row(key)]), *params)

    def _row(self, key: str, due_at: datetime | None = None) -> dict[str, object]:
        args, now = dict(vars(self)), timezone.now()
        order_id = args.pop("order_id", None)
        job = {"key": self.key_for(key), "kind": self.kind, "queue": self.queue, "args": args}
        return {**job, "order_id": order_id, "created_at": now, "due_at": due_at or now}

    @classmethod
    def key_for(cls, cause: str) -> str:
        return f"{cls.kind}:{cause}"


def periodic() -> dict[type[JobType], timedelta]:
    return {job_type: job_type.every for job_type in DECLARED.values() if job_type.every}


def mistakes() -> Iterator[str]:
    """Start-up fails on any of these, so that no job is stored that nothing could run."""
    for kind, job_type in DECLARED.items():
        fields = inspect.get_annotations(job_type)
        if kind not in HANDLERS:
            yield f"The job {kind} has no handler."
        elif fields != {p.name: p.annotation for p in inspect.signature(HANDLERS[kind]).parameters.values()}:
            yield f"The handler of {kind} does not take exactly the job's fields."
        elif job_type.every and fields:
            yield f"The job {kind} is periodic, so it can have no fields."
