"""What a process leaves behind when it is killed: the rows that it committed, and the world outside.

At each point these are copied, the rows through a connection of their own. So an open transaction is not
in the copy, and nor is anything that an `except` or `finally` clause would have gone on to do.
"""

import json
import pickle
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from unittest.mock import patch

import psycopg
from django.db import connection, transaction
from django.utils import timezone

from tests.conftest import FILLED_BY_MIGRATIONS

WRITABLE_COLUMNS = """
    SELECT table_name::text, string_agg(quote_ident(column_name), ', ') FROM information_schema.columns
    WHERE table_schema = 'public' AND is_generated = 'NEVER' GROUP BY table_name
"""


@dataclass(frozen=True)
class Remains:
    """Points that leave the same rows and the same world cannot be told apart, and compare equal."""

    rows: str
    outside: str
    at: datetime = field(compare=False)
    pickled: bytes = field(compare=False)


class Recorder:
    def __init__(self, sandbox, observer):
        self.sandbox, self.observer = sandbox, observer
        self.services = (
            sandbox.stripe,
            sandbox.registry,
            sandbox.mailbox,
            sandbox.analytics,
            sandbox.marketplaces,
        )
        self.tables = sorted(set(connection.introspection.table_names()) - FILLED_BY_MIGRATIONS)
        self.columns = dict(observer.execute(WRITABLE_COLUMNS).fetchall())
        parts = (f"SELECT '{name}', jsonb_agg(t ORDER BY t::text) FROM \"{name}\" t" for name in self.tables)
        self.dump = (
            f"SELECT json_object_agg(name, rows)::text FROM ({' UNION ALL '.join(parts)}) t (name, rows)"
        )

    def copy(self):
        (rows,) = self.observer.execute(self.dump, prepare=True).fetchone()
        with self.sandbox.lock:
            books, *others = states = [service.state for service in self.services]
            ledgers = [list(ledger.values()) for ledger in books.ledgers.values() if ledger]
            outside = repr((ledgers, list(books.deliveries), books.replies, others))
            return Remains(rows, outside, timezone.now(), pickle.dumps(states))

    def restore(self, remains):
        for service, state in zip(self.services, pickle.loads(remains.pickled), strict=True):
            service.state = state
        with transaction.atomic(), connection.cursor() as cursor:
            emptying = "".join(f'DELETE FROM "{table}";' for table in self.tables)
            cursor.execute(f"SET LOCAL session_replication_role = replica; {emptying}")
            for table, rows in json.loads(remains.rows).items():
                if rows:
                    source = f'json_populate_recordset(NULL::"{table}", %s)'
                    filling = f'INSERT INTO "{table}" ({{0}}) SELECT {{0}} FROM {source}'
                    cursor.execute(filling.format(self.columns[table]), [json.dumps(rows)])

    @contextmanager
    def watching(self, found):
        """Call `found(point, remains)` on both sides of every commit and of every outside call."""
        commit, take_mail, requests = (
            connection.commit,
            self.sandbox.mailbox.handle_DATA,
            self.sandbox.requests,
        )

        def committing():
            found("before a commit", self.copy())
            commit()
            found("after a commit", self.copy())

        def executing(execute, sql, params, many, context):
            if connection.in_atomic_block or sql.lstrip().startswith("SELECT"):
                return execute(sql, params, many, context)
            before, result, after = self.copy(), execute(sql, params, many, context), self.copy()
            if after != before:
                found("before a commit", before)
                found("after a commit", after)
            return result

        async def taking_mail(server, session, envelope):
            found("before a call to mail", self.copy())
            reply = await take_mail(server, session, envelope)
            found("after a call to mail", self.copy())
            return reply

        for side in ("before", "after"):

            def calling(side=side):
                found(f"{side} a call to {requests[-1].method} {requests[-1].path}", self.copy())

            getattr(self.sandbox.faults, side)("*", "", calling, times=None)
        with (
            patch.object(connection, "commit", committing),
            patch.object(self.sandbox.mailbox, "handle_DATA", taking_mail),
            connection.execute_wrapper(executing),
        ):
            yield
        self.sandbox.faults.clear()


@contextmanager
def recorder_of(sandbox):
    with psycopg.connect(**connection.get_connection_params(), autocommit=True) as observer:
        yield Recorder(sandbox, observer)
