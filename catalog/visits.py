"""Visits to each name's lander, by day. A year of them is kept, since that is what a renewal buys."""

from collections.abc import Mapping
from datetime import date, timedelta

from django.db import transaction

from catalog.models import DailyVisits, Domain
from core import locks, sql

KEPT = timedelta(days=365)

_ADD = """
    WITH counted AS (
        UPDATE catalog_interest SET visits = visits + added
        FROM unnest(%s::bigint[], %s::bigint[]) AS new (id, added) WHERE domain_id = id
        RETURNING id, added
    )
    INSERT INTO catalog_dailyvisits AS earlier (domain_id, day, visits) SELECT id, %s, added FROM counted
    ON CONFLICT (domain_id, day) DO UPDATE SET visits = earlier.visits + excluded.visits
"""
_FORGET = """
    WITH gone AS (DELETE FROM catalog_dailyvisits WHERE day <= %s RETURNING domain_id, visits)
    UPDATE catalog_interest SET visits = visits - taken
    FROM (SELECT domain_id AS id, sum(visits) AS taken FROM gone GROUP BY domain_id) AS old
    WHERE domain_id = id
"""


@transaction.atomic
def add_visits(day: date, by_domain_id: Mapping[int, int]) -> None:
    """Those of a name that has since been deleted are dropped."""
    locks.lock_subject("visits")  # Or two processes would lock the same rows in different orders.
    sql.run(_ADD, list(by_domain_id), list(by_domain_id.values()), day)


@transaction.atomic
def forget_old_visits(today: date) -> None:
    locks.lock_subject("visits")
    sql.run(_FORGET, today - KEPT)


def visits_by_day(domain: Domain, today: date, days: int) -> dict[date, int]:
    """Oldest first, with the days on which nobody came."""
    first = today - timedelta(days=days - 1)
    counted = dict(DailyVisits.objects.filter(domain=domain, day__gte=first).values_list("day", "visits"))
    return {day: counted.get(day, 0) for day in (first + timedelta(days=step) for step in range(days))}
