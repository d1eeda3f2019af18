"""Prepared statements, for the path that every payment takes. Everything else uses the ORM as it is.

Django's own cursor writes values into the text, so PostgreSQL parses and plans each statement anew.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import datetime
from functools import cache
from typing import Any, NamedTuple, TypeVar, cast

import psycopg
from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.utils import CursorWrapper
from django.db.models import Field, Model
from django.db.models.query import RawQuerySet

M = TypeVar("M", bound=Model)


class _Waiting(NamedTuple):
    writes: list[tuple[str, tuple[Any, ...]]]
    rows: dict[str, list[dict[str, object]]]


_waiting: ContextVar[_Waiting | None] = ContextVar("waiting_writes", default=None)


def _connected() -> BaseDatabaseWrapper:
    database = connections[DEFAULT_DB_ALIAS]
    database.close_if_health_check_failed()
    database.ensure_connection()
    return database


@contextmanager
def prepared() -> Iterator[None]:
    """The ORM's statements inside send their values apart. It suits those whose text never varies."""
    session = _connected().connection
    usual, session.cursor_factory = session.cursor_factory, psycopg.Cursor
    try:
        yield
    finally:
        session.cursor_factory = usual


def prepared_cursor() -> CursorWrapper:
    database = _connected()
    wrap = database.make_debug_cursor if database.queries_logged else database.make_cursor
    with database.wrap_database_errors:
        return wrap(psycopg.Cursor(database.connection))  # type: ignore[arg-type]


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


def write(statement: str, *params: Any) -> None:
    """Run it now, or else at the end of `writing_together`, inside which nothing can read it back."""
    if (waiting := _waiting.get()) is None:
        run(statement, *params)
    else:
        waiting.writes.append((statement, params))


def insert(statement: str, **row: object) -> None:
    """The same for a statement whose one parameter is a JSON array of rows. Rows that wait share it."""
    if (waiting := _waiting.get()) is None:
        run(statement, as_json([row]))
    else:
        waiting.rows.setdefault(statement, []).append(row)


@contextmanager
def writing_together() -> Iterator[None]:
    """Send all of the block's writes as one statement, unless it fails. No two may change the same row."""
    token = _waiting.set(waiting := _Waiting([], {}))
    try:
        yield
    finally:
        _waiting.reset(token)
    writes = waiting.writes + [(statement, (as_json(rows),)) for statement, rows in waiting.rows.items()]
    if writes:
        parts = (f"write_{number} AS ({statement})" for number, (statement, _) in enumerate(writes))
        run(f"WITH {', '.join(parts)} SELECT", *(param for _, params in writes for param in params))


def as_json(rows: list[dict[str, object]]) -> str:
    return json.dumps(rows, default=datetime.isoformat)


def for_database(instance: Model, column: str) -> Any:
    """A field's value, converted as `save()` would."""
    field = cast("Field[Any, Any]", instance._meta.get_field(column))
    return field.get_db_prep_save(getattr(instance, column), connections[DEFAULT_DB_ALIAS])
