"""Claiming a job, with and without a long history in the same table."""

from django.db import connection
from django.utils import timezone

from core.outbox import lease
from core.outbox.models import Job
from tests.benchmarks import databases
from tests.benchmarks.figures import AS_FAST, Row, medians, require, seconds

FINISHED, CLAIMS = 1_000_000, 500

_ADD = """
    INSERT INTO outbox_job (key, kind, queue, args, created_at, due_at, finished_at)
    SELECT 'payments.process_event:' || gen_random_uuid(), 'payments.process_event', 'payments', '{}', at, at,
        CASE WHEN %s THEN at END
    FROM generate_series(%s::int, 1, -1) n, LATERAL (SELECT now() - n * interval '1 second' AS at) time
"""


def claim(options):
    finished = int(FINISHED * options.scale)
    with databases.temporary("no_history") as fresh, databases.temporary("long_history") as old:
        old.run(_ADD, True, finished)
        old.run("VACUUM ANALYZE outbox_job")
        old.run("CHECKPOINT")
        without, behind = medians(3 * options.rounds, lambda: _each_claim(fresh), lambda: _each_claim(old))
    figure = f"{behind / without:.2f}×: {behind:.2f} ms against {without:.2f} ms"
    measure = f"Claiming a job, {finished:,} finished rows behind it"
    return [Row(measure, f"At most {AS_FAST}× the time with none", figure, behind <= AS_FAST * without)]


def _each_claim(database):
    """Milliseconds for each claim of a new backlog, which the statistics know nothing of."""
    database.run(_ADD, False, CLAIMS)
    with database.in_django():
        connection.ensure_connection()
        claimed = set()
        taken = seconds(lambda: claimed.update(lease.claim("payments") for _ in range(CLAIMS)))
        require(len(claimed - {None}) == CLAIMS, "not every job was claimed once")
        Job.objects.unfinished().update(finished_at=timezone.now(), lease=None)
    return 1000 * taken / CLAIMS
