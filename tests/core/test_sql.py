from datetime import UTC, datetime

import pytest
from django.db import DataError, connection

from core import sql
from core.outbox.models import Job

NOON = datetime(2027, 1, 1, 12, 0, 0, 1, UTC)


def test_a_row_is_written_and_read_as_the_orm_would(db):
    job = Job(key="a", args={"list": [1]}, due_at=NOON, attempts=2, last_error="100%", given_up=False)
    sql.create(job)
    read = sql.first(Job, "SELECT * FROM outbox_job WHERE id = %s", job.pk)
    versions = [vars(each) | {"_state": vars(each._state)} for each in (job, read, Job.objects.get())]
    assert versions[0] == versions[1] == versions[2]
    assert read.due_at.tzinfo is UTC


def test_a_statement_works_again_with_other_values_after_an_error_and_on_a_new_connection(transactional_db):
    assert sql.rows("SELECT 6 / %s", 2) == [(3,)]
    with pytest.raises(DataError):
        sql.rows("SELECT 6 / %s", 0)
    assert sql.rows("SELECT 6 / %s", 0.5) == [(12,)]
    connection.close()
    assert sql.rows("SELECT 6 / %s", None) == [(None,)]
