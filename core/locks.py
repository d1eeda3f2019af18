"""Every kind of lock but the outbox's claim on a job. `orders.locks` gives the order in which to take them.

Row locks are `FOR NO KEY UPDATE`, since plain `FOR UPDATE` deadlocks with deferred foreign-key checks.
The connection's lock timeout bounds each wait.
"""

from contextlib import suppress
from typing import Any, TypeVar

from django.db import Error as DatabaseError
from django.db.models import Model, QuerySet

from core import sql

Row = TypeVar("Row", bound=Model)
Rows = TypeVar("Rows", bound=QuerySet[Any])


def locked(rows: Rows) -> Rows:
    """Reading these locks them, and nothing that they are joined to, until the transaction ends."""
    return rows.select_for_update(no_key=True, of=["self"])


def unless_locked(rows: Rows) -> Rows:
    """The same, leaving out rows that somebody else has locked."""
    return rows.select_for_update(no_key=True, of=["self"], skip_locked=True)


def lock_row(model: type[Row], pk: int) -> Row:
    """`locked(…).get(pk=pk)` as a prepared statement."""
    statement = f"SELECT * FROM {model._meta.db_table} WHERE id = %s FOR NO KEY UPDATE"  # noqa: S608
    (row,) = sql.raw(model, statement, pk)
    return row


def lock_subject(subject: str) -> None:
    """Take turns on something that has no row yet, until the transaction ends."""
    sql.run("SELECT pg_advisory_xact_lock(hashtextextended(%s, 0))", subject)


# These last beyond a transaction, until `release` or the end of the connection.


def try_to_hold(subject: str) -> bool:
    return sql.rows("SELECT pg_try_advisory_lock(hashtextextended(%s, 0))", subject) == [(True,)]


def hold(subject: str) -> None:
    sql.run("SELECT pg_advisory_lock(hashtextextended(%s, 0))", subject)


def release(subject: str) -> None:
    with suppress(DatabaseError):  # A connection that has failed has let go already.
        sql.run("SELECT pg_advisory_unlock(hashtextextended(%s, 0))", subject)
