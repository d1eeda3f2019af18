"""Carrying out a plan: all of it, or none."""

from collections.abc import Iterable

from django.db import IntegrityError, connection, transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from orders.catalog.models import Domain, RegistrarAccount
from orders.catalog.portfolio.plan import (
    BATCH,
    Line,
    Listing,
    Outcome,
    Plan,
    Progress,
    batches,
    is_barred_while_held,
    listings,
)

_LISTING = [*Listing._fields[:-1], "account_id"]
_COLUMNS = ", ".join(["name", "display_name", "ending", "length", "created_at", *_LISTING])
_UPDATE = (
    f"UPDATE catalog_domain SET {', '.join(f'{column} = incoming.{column}' for column in _LISTING)} "  # noqa: S608
    "FROM incoming WHERE incoming.name = catalog_domain.name"
)


class StalePlan(Exception):
    """The catalogue is no longer as the plan found it."""

    def __init__(self, what: str) -> None:
        super().__init__(_("Nothing was imported: %s changed in the meantime. Import the file again.") % what)


def apply_plan(plan: Plan, progress: Progress = lambda done, total: None) -> None:
    added, changed = plan.having(Outcome.ADDED), plan.having(Outcome.CHANGED)
    total = len(added) + len(changed)
    try:
        with transaction.atomic(), connection.cursor() as cursor:
            # Two imports that add the same names in different orders would deadlock.
            cursor.execute("SELECT pg_advisory_xact_lock('catalog_domain'::regclass::oid::bigint)")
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
    except IntegrityError as error:
        raise StalePlan(_("the catalogue")) from error
    if total >= BATCH:
        with connection.cursor() as cursor:
            cursor.execute("ANALYZE catalog_domain")  # search chooses its method from the statistics
    progress(total, total)


def _lock_as_planned(lines: list[Line]) -> None:
    domains = Domain.objects.named(line.name.ascii for line in lines)
    current = listings(domains.locked())
    held = set(domains.held().values_list("name", flat=True))
    for line in lines:
        name = line.name.ascii
        if current.get(name) != line.before or (
            name in held and is_barred_while_held(line.before, line.after)
        ):
            raise StalePlan(line.name.unicode)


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
                raise StalePlan(_("the account %s") % line.after.account)
            copy.write_row((*line.name, now, *line.after[:-1], account_ids[line.after.account]))
