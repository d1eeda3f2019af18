"""What a request wrote, and taking it back, so that every try meets the same shop."""

import json
import pickle
from collections import Counter
from dataclasses import dataclass
from decimal import Decimal

from tests.faults.remains import Remains

# These change with a refusal too.
BOOKKEEPING = {
    *("cache", "django_session", "django_admin_log", "submissions_submission", "limits_hit"),
    *("seller_logo", "storefront_signincode"),
}


@dataclass(frozen=True)
class Moment:
    tables: dict
    outside: bytes

    def changed_since(self, earlier):
        return {name for name, rows in self.tables.items() if rows != earlier.tables[name]} - BOOKKEEPING

    def rows_added_since(self, earlier):
        return +Counter(
            {name: len(self.tables[name]) - len(earlier.tables[name]) for name in self.changed_since(earlier)}
        )

    def written_since(self, earlier):
        """Each text and number in the rows that are new or changed. Money is in whole units, as a pair."""
        changed = self.changed_since(earlier)
        return set(_leaves([row for t in changed for row in self.tables[t] if row not in earlier.tables[t]]))


class Books:
    """It reads and writes only the tables that have changed, since it does so thousands of times."""

    def __init__(self, recorder):
        self.recorder, self.rows, self.marks, self.calls = recorder, {}, set(), None
        mark = """SELECT '{0}', count(*), sum(xmin::text::bigint) FROM "{0}" """
        self.marking = "UNION ALL ".join(
            map(mark.format, [*recorder.tables, "auth_group", "auth_group_permissions"])
        )

    def now(self):
        ask = self.recorder.observer.execute
        marks = set(ask(self.marking, prepare=True))
        for table, *_ in marks - self.marks:
            (rows,) = ask(f'SELECT jsonb_agg(t ORDER BY t::text)::text FROM "{table}" t').fetchone()
            self.rows[table] = json.loads(rows or "[]")
        if self.calls != len(self.recorder.sandbox.requests):
            self.outside = pickle.dumps([service.state for service in self.recorder.services])
        self.marks, self.calls = marks, len(self.recorder.sandbox.requests)
        return Moment(dict(self.rows), self.outside)

    def go_back_to(self, earlier):
        now = self.now()
        if now != earlier:
            rows = {name: rows for name, rows in earlier.tables.items() if rows != now.tables[name]}
            self.recorder.tables, self.outside = list(rows), earlier.outside
            self.recorder.restore(Remains(json.dumps(rows), "", None, earlier.outside))


def _leaves(value, key=""):
    if isinstance(value, dict | list):
        for name, each in value.items() if isinstance(value, dict) else ((key, each) for each in value):
            yield from _leaves(each, name)
    elif isinstance(value, str):
        yield value
    elif type(value) in (int, float) and not key.endswith("id"):
        yield ("money", Decimal(value) / 100) if key.endswith("minor") else Decimal(str(value))
