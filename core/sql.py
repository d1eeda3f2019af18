"""Prepared statements, for the paths that must be fast. Everything else uses the ORM as it is.

Django's own cursor writes values into the text, so PostgreSQL parses and plans each statement anew.
"""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import datetime
from functools import cache, lru_cache, partial
from typing import Any, NamedTuple, TypeVar, cast

import psycopg
from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Field, Model
from psycopg.types.datetime import TimestamptzLoader

M = TypeVar("M", bound=Model)
Cursor = psycopg.Cursor[tuple[Any, ...]]


class _Waiting(NamedTuple):
    writes: list[tuple[str, tuple[Any, ...]]]
    rows: dict[str, list[dict[str, object]]]


_waiting: ContextVar[_Waiting | None] = ContextVar("waiting_writes", default=None)


def run(statement: str, *params: Any) -> None:
    _execute(statement, params)


def rows(statement: str, *params: Any) -> list[tuple[Any, ...]]:
    return _execute(statement, params).fetchall()


def rows_by_name(statement: str, **params: Any) -> list[tuple[Any, ...]]:
    return _execute(statement, params).fetchall()


def _execute(statement: str, params: Any) -> Cursor:
    """Each statement keeps its cursor, which has learnt how to convert its values and its columns."""
    database = connections[DEFAULT_DB_ALIAS]
    database.close_if_health_check_failed()
    database.ensure_connection()
    session = database.connection
    if not hasattr(session, "cursor_for"):
        session.cursor_for = lru_cache(session.prepared_max)(partial(_new_cursor, session))
    # psycopg knows a statement again only if it is the very same string.
    statement, cursor = session.cursor_for(statement)
    wrap = database.make_debug_cursor if database.queries_logged else database.make_cursor
    wrap(cursor).execute(statement, params)
    return cast("Cursor", cursor)


def _new_cursor(session: psycopg.Connection[Any], statement: str) -> tuple[str, Cursor]:
    cursor = psycopg.Cursor(session)
    # Django's loader is slower, and adds nothing: the session's zone is UTC.
    cursor.adapters.register_loader("timestamptz", TimestamptzLoader)
    return statement, cursor


def raw(model: type[M], statement: str, *params: Any) -> list[M]:
    """The first `*` in `statement` is spelled out as the model's columns, and it must give no others."""
    columns, converters, found = _columns_of(model), _converters_of(model), []
    for row in rows(_spelled_out(model, statement), *params):
        values = list(row)
        for position, convert, context in converters:
            values[position] = convert(values[position], *context)
        found.append(model.from_db(DEFAULT_DB_ALIAS, columns, values))
    return found


def first(model: type[M], statement: str, *params: Any) -> M | None:
    return next(iter(raw(model, statement, *params)), None)


def create(instance: Model) -> None:
    """Insert a row whose id the database gives. Unlike `save()`, this sends no signal."""
    database, (statement, fields) = connections[DEFAULT_DB_ALIAS], _insertion_of(type(instance))
    values = [field.get_db_prep_save(field.pre_save(instance, add=True), database) for field in fields]
    [(instance.pk,)] = rows(statement, *values)
    instance._state.adding, instance._state.db = False, DEFAULT_DB_ALIAS


@cache
def _columns_of(model: type[Model]) -> list[str]:
    return [field.attname for field in model._meta.concrete_fields]


@lru_cache
def _spelled_out(model: type[Model], statement: str) -> str:
    return statement.replace("*", ", ".join(_columns_of(model)), 1)


@cache
def _converters_of(model: type[Model]) -> list[tuple[int, Callable[..., Any], tuple[object, object]]]:
    database = connections[DEFAULT_DB_ALIAS]
    return [
        (position, convert, (field.cached_col, database))
        for position, field in enumerate(model._meta.concrete_fields)
        for convert in field.cached_col.get_db_converters(database)
    ]


@cache
def _insertion_of(model: type[Model]) -> tuple[str, list["Field[Any, Any]"]]:
    fields = [field for field in model._meta.concrete_fields if not field.primary_key]
    columns, places = ", ".join(field.attname for field in fields), ", ".join(["%s"] * len(fields))
    return f"INSERT INTO {model._meta.db_table} ({columns}) VALUES ({places}) RETURNING id", fields  # noqa: S608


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
