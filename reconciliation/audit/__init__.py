"""What must always be true of the records. The rules are restated here in SQL, apart from the code that
keeps them, so that one mistake is unlikely to be made twice."""
# ruff: noqa: S608 (the fragments are constants)

from collections.abc import Iterator
from dataclasses import dataclass

from django.db import connection, transaction

from reconciliation.audit import invoices, ledger, names, offers, orders, payments
from reconciliation.audit.invariant import VIEWS

INVARIANTS = (*payments.RULES, *orders.RULES, *offers.RULES, *names.RULES, *invoices.RULES, *ledger.RULES)

# One statement sees one snapshot, so a change that commits meanwhile is never seen by halves.
_AUDIT = f"WITH {VIEWS} " + " UNION ALL ".join(
    f'SELECT {place}, subject::text COLLATE "C" FROM ({invariant.offenders}) AS offender (subject)'
    for place, invariant in enumerate(INVARIANTS)
)


@dataclass(frozen=True)
class Violation:
    key: str
    rule: str
    subject: str

    def __str__(self) -> str:
        return f"{self.subject}: {self.rule} ({self.key})"


def violations() -> Iterator[Violation]:
    with connection.chunked_cursor() as cursor:
        with transaction.atomic(), connection.cursor() as planner:
            # Every join reads whole tables. Stale statistics must not make one of them quadratic.
            planner.execute("SET LOCAL enable_nestloop = off; SET LOCAL jit = off")
            cursor.execute(_AUDIT)
        # The commit left the result on the server, so a slow reader keeps no transaction open.
        while rows := cursor.fetchmany(1000):
            for place, subject in rows:
                yield Violation(INVARIANTS[place].key, INVARIANTS[place].rule, subject)
