"""Carrying out a plan: all of it, or none."""

from collections import defaultdict
from collections.abc import Iterable

from django.db import IntegrityError, connection, transaction
from django.utils import timezone

from catalog.models import Domain, RegistrarAccount
from catalog.portfolio.plan import (
    BATCH,
    DomainValues,
    Line,
    Outcome,
    Plan,
    Progress,
    batches,
    holds,
    objection_of,
    stored_values,
)
from catalog.status import Wish, change_status, on_record, reason_for, set_status
from core import locks

_VALUES = ["account_id" if field == "account" else field for field in DomainValues._fields]
_ACCOUNT, _CATEGORIES = _VALUES.index("account_id"), _VALUES.index("categories")
_COLUMNS = ", ".join(["name", "display_name", "ending", "length", "created_at", "status_reason", *_VALUES])
_DETAILS = [column for column in _VALUES if column not in ("status", "hidden")]
_UPDATE = (
    f"UPDATE catalog_domain SET {', '.join(f'{column} = incoming.{column}' for column in _DETAILS)} "  # noqa: S608
    "FROM incoming WHERE incoming.name = catalog_domain.name"
)


class StalePlan(Exception):
    """The catalogue is no longer as the plan found it."""

    def __init__(self, what: str) -> None:
        super().__init__(f"Nothing was imported: {what} changed in the meantime. Import the file again.")


def apply_plan(plan: Plan, actor: str, progress: Progress = lambda done, total: None) -> None:
    added, changed = plan.having(Outcome.ADDED), plan.having(Outcome.CHANGED)
    total = len(added) + len(changed)
    try:
        with transaction.atomic(), on_record(actor), connection.cursor() as cursor:
            # Two imports that add the same names in different orders would deadlock.
            locks.lock_subject("import")
            for number, batch in enumerate(batches(added), start=1):
                _copy(batch, "catalog_domain")
                progress(min(number * BATCH, len(added)), total)
            # Existing names come last, since buyers wait for their locks until the commit.
            if changed:
                cursor.execute(f"CREATE TEMP TABLE incoming AS SELECT {_COLUMNS} FROM catalog_domain LIMIT 0")  # noqa: S608
                for batch in batches(sorted(changed, key=lambda line: line.name.ascii)):
                    _lock_as_planned(batch)
                    _copy(batch, "incoming")
                cursor.execute(_UPDATE)
                cursor.execute("DROP TABLE incoming")
                _change_statuses(changed, actor)
    except IntegrityError as error:
        raise StalePlan("the catalogue") from error
    if total >= BATCH:
        with connection.cursor() as cursor:
            cursor.execute("ANALYZE catalog_domain")  # search chooses its method from the statistics
    progress(total, total)


def _lock_as_planned(lines: list[Line]) -> None:
    domains = Domain.objects.named(line.name.ascii for line in lines)
    current = stored_values(domains.locked())
    held = holds(domains)
    for line in lines:
        name = line.name.ascii
        if current.get(name) != line.before or objection_of(held.get(name), line.before, line.after):
            raise StalePlan(line.name.unicode)


def _change_statuses(lines: list[Line], actor: str) -> None:
    moved, wished = defaultdict(list), defaultdict(list)
    for _row, name, _outcome, _reason, before, after, _why in lines:
        if after.status != before.status:
            moved[after.status].append(name.ascii)
        if after.hidden != before.hidden:
            wished[Wish.UNLIST if after.hidden else Wish.LIST].append(name.ascii)
    for status, names in moved.items():
        set_status(Domain.objects.named(names), status, actor)
    for wish, names in wished.items():
        change_status(Domain.objects.named(names), wish, actor)


def _copy(lines: Iterable[Line], table: str) -> None:
    now = timezone.now().isoformat()
    account_ids: dict[str | None, int | None] = {None: None}
    account_ids.update(RegistrarAccount.objects.values_list("name", "pk"))
    with (
        connection.cursor() as cursor,
        connection.wrap_database_errors,
        cursor.copy(f"COPY {table} ({_COLUMNS}) FROM STDIN") as copy,
    ):
        for line in lines:
            if line.after.account not in account_ids:
                raise StalePlan(f"the account {line.after.account}")
            reason = reason_for(line.after.status, line.status_reason)
            values: list[object] = list(line.after)
            values[_ACCOUNT] = account_ids[line.after.account]
            values[_CATEGORIES] = line.after.categories.split(", ") if line.after.categories else "{}"
            copy.write_row((*line.name, now, reason, *values))
