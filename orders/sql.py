"""Plain statements for the path that every payment takes. Building one through the ORM costs several times
what running it does, and confirming an order takes twenty. Everything else uses the ORM."""

# ruff: noqa: S608  (table and column names come from the models; values are always parameters)

import json
from collections.abc import Sequence
from functools import cache
from typing import Any, TypeVar

import psycopg
from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.utils import CursorWrapper
from django.db.models import JSONField, Model

M = TypeVar("M", bound=Model)


class _Table:
    def __init__(self, model: type[Model]) -> None:
        fields = model._meta.concrete_fields
        self.name, self.key = model._meta.db_table, model._meta.pk.attname
        self.columns = [field.attname for field in fields]
        self.listed = ", ".join(self.columns)
        self.json = {field.attname for field in fields if isinstance(field, JSONField)}

    def values(self, instance: Model, columns: Sequence[str]) -> list[object]:
        values = ((column, getattr(instance, column)) for column in columns)
        return [json.dumps(value) if column in self.json else value for column, value in values]

    def decoded(self, row: Sequence[Any]) -> list[object]:
        values = zip(self.columns, row, strict=True)
        return [json.loads(value) if value and column in self.json else value for column, value in values]


_table = cache(_Table)


def prepared_cursor() -> CursorWrapper:
    """Django's own cursor writes values into the text, so PostgreSQL parses and plans each statement anew."""
    database = connections[DEFAULT_DB_ALIAS]
    database.close_if_health_check_failed()
    database.ensure_connection()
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


def instances(model: type[M], statement: str, *params: Any) -> list[M]:
    """`statement` gives the model's `{columns}`."""
    table = _table(model)
    found = rows(statement.format(columns=table.listed, table=table.name), *params)
    return [model.from_db(DEFAULT_DB_ALIAS, table.columns, table.decoded(row)) for row in found]


def where(model: type[M], condition: str, *params: Any) -> list[M]:
    return instances(model, "SELECT {columns} FROM {table} WHERE " + condition, *params)


def first(model: type[M], condition: str, *params: Any) -> M | None:
    return next(iter(where(model, condition, *params)), None)


def insert(instance: M) -> M:
    """Save a new row whose key the database chooses."""
    table = _table(type(instance))
    columns = [column for column in table.columns if column != table.key]
    places = ", ".join(["%s"] * len(columns))
    statement = f"INSERT INTO {table.name} ({', '.join(columns)}) VALUES ({places}) RETURNING {table.key}"
    ((instance.pk,),) = rows(statement, *table.values(instance, columns))
    instance._state.adding, instance._state.db = False, DEFAULT_DB_ALIAS
    return instance


def update(instance: Model, *columns: str) -> None:
    table = _table(type(instance))
    changes = ", ".join(f"{column} = %s" for column in columns)
    run(
        f"UPDATE {table.name} SET {changes} WHERE {table.key} = %s",
        *table.values(instance, columns),
        instance.pk,
    )
