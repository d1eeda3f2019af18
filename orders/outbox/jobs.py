"""Adding work to the outbox. A job's kind is `queue.name`, and is also the name of its Celery task."""

import json
from datetime import datetime
from functools import partial

from django.db import transaction
from django.utils import timezone

from orders import sql
from orders.outbox import broker

_INSERT = """
    INSERT INTO outbox_job (key, kind, queue, args, order_id, created_at, due_at)
    VALUES (%s, %s, %s, %s, %s, %s, %s) ON CONFLICT (key) DO NOTHING
"""


def enqueue(
    kind: str, *, key: str, order_id: int | None = None, due_at: datetime | None = None, **args: object
) -> None:
    """Add a job in the caller's transaction. `key` names the cause, and one cause makes one job of a kind.

    The handler is called with `args`, and with `order_id` if there is one.
    """
    now = timezone.now()
    row = [f"{kind}:{key}", kind, broker.queue_of(kind), json.dumps(args), order_id, now, due_at or now]
    sql.run(_INSERT, *row)
    if due_at is None:
        transaction.on_commit(partial(broker.wake_soon, kind))
