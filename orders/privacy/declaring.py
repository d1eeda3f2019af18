"""What an app's `personal_data.py` is written with. docs/personal-data.md has an example."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from enum import Enum
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import Any

import pgtrigger
from django.apps import apps
from django.contrib.contenttypes.models import ContentType
from django.db.models import Model, Q, QuerySet
from django.utils.module_loading import module_has_submodule

from core.locks import locked
from orders.models import Order
from orders.privacy.texts import impersonal

Rows = QuerySet[Any]
Eraser = Callable[[Rows], int]
"""Erases what these rows hold, and gives the number of rows that it changed."""


@dataclass(frozen=True)
class Person:
    """The keys by which somebody's rows are found. An erasure leaves out those of what it must keep."""

    addresses: Sequence[str] = ()
    accounts: Sequence[int] = ()
    orders: Sequence[int] = ()
    networks: Sequence[str] = ()


Finder = Callable[[Person], Q]


def any_of(conditions: Iterable[Q]) -> Q:
    return Q(Q(pk__in=[]), *conditions, _connector=Q.OR)


def by_order(path: str = "order") -> Finder:
    return lambda person: Q((f"{path}__in", person.orders))


def by_account(path: str = "user") -> Finder:
    return lambda person: Q((f"{path}__in", person.accounts))


def by_address(column: str = "email") -> Finder:
    return lambda person: any_of(Q((f"{column}__iexact", address)) for address in person.addresses)


def by_mention(column: str) -> Finder:
    """The text has the whole address in it, and not merely a longer one."""
    whole = r"(^|[^\w.+-]){}(?![\w-]|\.\w)"
    return lambda person: any_of(
        Q((f"{column}__iregex", whole.format(re.escape(address)))) for address in person.addresses
    )


def logged(rows: Rows) -> Q:
    """The entries about these rows in the admin's log."""
    ids = [str(pk) for pk in rows.values_list("pk", flat=True)]
    return Q(content_type=ContentType.objects.get_for_model(rows.model), object_id__in=ids)


def delete(rows: Rows) -> int:
    return rows.delete()[1].get(rows.model._meta.label, 0)


def blank(*columns: str, despite: str = "") -> Eraser:
    """Empty these columns; of JSON, only the personal texts. `despite` names a trigger that forbids it."""

    def erase(rows: Rows) -> int:
        meta, changed = rows.model._meta, 0
        for pk, *values in locked(rows).values_list("pk", *columns):
            emptied = {
                column: _emptied(value, nullable=meta.get_field(column).null)
                for column, value in zip(columns, values, strict=True)
            }
            if list(emptied.values()) != values:
                changed += rows.model.objects.filter(pk=pk).update(**emptied)
        return changed

    def erase_despite_trigger(rows: Rows) -> int:
        with pgtrigger.ignore(f"{rows.model._meta.label}:{despite}"):
            return erase(rows)

    return erase_despite_trigger if despite else erase


def _emptied(value: object, *, nullable: bool) -> object:
    return (None if nullable else "") if isinstance(value, str) else impersonal(value)


@dataclass(frozen=True)
class PersonalData:
    """Something that a table holds about a person."""

    # In plain words and the plural. Staff read it in an erasure's report, and it is the download's key.
    name: str
    model: type[Model]
    find: Finder
    # None if the rows name nobody once the rest is erased.
    erase: Eraser | None = delete
    # The columns in the download, as `values` takes them.
    download: Sequence[str] = ()
    # It says whom a sale was made to, so it stays for as long as the seller must keep that sale's records.
    is_record: bool = False
    # The date from which the seller's period runs, for rows that belong to no order.
    expires_from: str = ""

    def of(self, person: Person) -> Rows:
        return self.model._default_manager.filter(self.find(person))


class Purpose(Enum):
    """Why an order's personal data is still needed."""

    UNFINISHED_SALE = "the sale is not finished"
    OPEN_CASE = "a case is open"
    OPEN_DISPUTE = "a dispute is open"
    UNSETTLED_REFUND = "a refund is on its way"
    POSSIBLE_DISPUTE = "the payment can still be disputed"
    RECORDS = "a paid sale's records must be kept"


@dataclass(frozen=True)
class Need:
    order: Order
    purpose: Purpose
    # The last day. None while the end depends on somebody, and then the buyer keeps their account too.
    until: date | None = None


@cache
def _declarations() -> list[ModuleType]:
    having = (app for app in apps.get_app_configs() if module_has_submodule(app.module, "personal_data"))
    return [import_module(f"{app.name}.personal_data") for app in having]


def declared() -> list[PersonalData]:
    """Higher apps come first, so a row goes before whatever it is found through."""
    return [data for module in _declarations() for data in module.PERSONAL_DATA]


def needs_of(order: Order, today: date) -> list[Need]:
    askers = [module.needs_of for module in reversed(_declarations()) if hasattr(module, "needs_of")]
    return [need for ask in askers for need in ask(order) if need.until is None or today <= need.until]
