"""The ORM's plainest reads as prepared statements, for the jobs that every sale runs many times.

Each gives what the ORM would. Building and planning the query anew was most of their work.
"""

from functools import cache
from typing import Any, TypeVar, cast

from django.db.models import ForeignObjectRel, Model

from core import sql

M = TypeVar("M", bound=Model)


def select(model: type[M], column: str, value: object) -> list[M]:
    """`model.objects.filter(column=value)`."""
    return sql.raw(model, _selection(model, column), value)


def get(model: type[M], pk: int) -> M:
    """`model.objects.get(pk=pk)`, for a row that must exist."""
    (row,) = select(model, "id", pk)
    return row


def related(instance: Model, name: str) -> list[Any]:
    """The rows that refer to this one, as `instance.name.all()` gives them: the prefetched ones, if any."""
    if name in _prefetched(instance):
        return list(getattr(instance, name).all())
    key = _relation(instance, name).field
    rows = select(key.model, key.attname, instance.pk)
    for row in rows:
        key.set_cached_value(row, instance)
    return rows


def prefetch(instance: Model, name: str, rows: list[Any] | None = None) -> list[Any]:
    """Keep the related rows, or else these, where `prefetch_related` would."""
    relation, rows = _relation(instance, name), related(instance, name) if rows is None else rows
    if relation.one_to_one:
        relation.set_cached_value(instance, next(iter(rows), None))
    else:
        kept = _prefetched(instance)[name] = getattr(instance, name).all()
        kept._result_cache, kept._prefetch_done = rows, True
    return rows


def _prefetched(instance: Model) -> dict[str, Any]:
    return cast(dict[str, Any], vars(instance).setdefault("_prefetched_objects_cache", {}))


def _relation(instance: Model, name: str) -> ForeignObjectRel:
    return cast(ForeignObjectRel, instance._meta.get_field(name))


@cache
def _selection(model: type[Model], column: str) -> str:
    statement = f"SELECT * FROM {model._meta.db_table} WHERE {column} = %s"  # noqa: S608
    ordering = ", ".join(map(str, model._meta.ordering or ()))
    return f"{statement} ORDER BY {ordering}" if ordering else statement
