"""Prepared statements, for the path that every payment takes. Everything else uses the ORM as it is.

Django's own cursor writes values into the text, so PostgreSQL parses and plans each statement anew.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from itertools import chain
from typing import Any, TypeVar

import psycopg
from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.utils import CursorWrapper
from django.db.models import Field, Model
from django.db.models.query import RawQuerySet

M = TypeVar("M", bound=Model)

_waiting: ContextVar[list[tuple[str, tuple[Any, ...]]] | None] = ContextVar("waiting_inserts", default=None)


@contextmanager
def prepared() -> Iterator[None]:
    """Cursors made inside send their values apart. It suits statements whose text never varies."""
    database = connections[DEFAULT_DB_ALIAS]
    database.close_if_health_check_failed()
    database.ensure_connection()
    session = database.connection
    usual, session.cursor_factory = session.cursor_factory, psycopg.Cursor
    try:
        yield
    finally:
        session.cursor_factory = usual


def prepared_cursor() -> CursorWrapper:
    with prepared():
        return connections[DEFAULT_DB_ALIAS].cursor()


def run(statement: str, *params: Any) -> None:
    with prepared_cursor() as cursor:
        cursor.execute(statement, params)


def rows(statement: str, *params: Any) -> list[tuple[Any, ...]]:
    with prepared_cursor() as cursor:
        cursor.execute(statement, params)
        return list(cursor.fetchall())


class _WholeRows(RawQuerySet):  # type: ignore[type-arg]
    """`raw()` works out for each call which column is which field, at twice the cost of the query."""

    model: Any

    @property
    def columns(self) -> list[str]:
        return _columns_of(self.model)

    @property
    def model_fields(self) -> dict[str, "Field[Any, Any]"]:  # type: ignore[override]
        return _converting_fields_of(self.model)

    def resolve_model_init_order(self) -> tuple[list[str], list[int], list[tuple[str, int]]]:
        return self.columns, list(range(len(self.columns))), []


@cache
def _columns_of(model: type[Model]) -> list[str]:
    return [field.attname for field in model._meta.concrete_fields]


@cache
def _converting_fields_of(model: type[Model]) -> dict[str, "Field[Any, Any]"]:
    database, fields = connections[DEFAULT_DB_ALIAS], model._meta.concrete_fields
    return {field.attname: field for field in fields if field.cached_col.get_db_converters(database)}


def raw(model: type[M], statement: str, *params: Any) -> list[M]:
    """The first `*` in `statement` is spelled out as the model's columns, and it must give no others."""
    statement = statement.replace("*", ", ".join(_columns_of(model)), 1)
    with prepared():
        return list(_WholeRows(statement, model, params=params, using=DEFAULT_DB_ALIAS))


def first(model: type[M], statement: str, *params: Any) -> M | None:
    return next(iter(raw(model, statement, *params)), None)


def insert(statement: str, *row: Any) -> None:
    """`statement` has `VALUES {rows}`. Inside `batched_inserts`, the row is written at that block's end."""
    if (waiting := _waiting.get()) is None:
        _insert(statement, [row])
    else:
        waiting.append((statement, row))


@contextmanager
def batched_inserts() -> Iterator[None]:
    """One statement for all the rows of each table. A block inside another joins it, unless it fails."""
    outer, waiting = _waiting.get(), list[tuple[str, tuple[Any, ...]]]()
    token = _waiting.set(waiting)
    try:
        yield
    finally:
        _waiting.reset(token)
    if outer is not None:
        outer += waiting
        return
    batches = defaultdict(list)
    for statement, row in waiting:
        batches[statement].append(row)
    for statement, batch in batches.items():
        _insert(statement, batch)


def _insert(statement: str, batch: list[tuple[Any, ...]]) -> None:
    places = f"({', '.join(['%s'] * len(batch[0]))})"
    run(statement.format(rows=", ".join([places] * len(batch))), *chain(*batch))
