import pytest
from django.core.exceptions import ImproperlyConfigured
from django.db import transaction

from core import sql
from core.outbox.job_types import DECLARED, HANDLERS, JobType, mistakes
from core.outbox.models import Job
from core.outbox.queues import Queue


def takes_a_number(number: int):
    pass


def test_every_declared_job_has_a_handler_that_takes_its_fields():
    assert (list(mistakes()), set(HANDLERS)) == ([], set(DECLARED))


@pytest.mark.parametrize("fields", [{}, {"numbre": int}, {"number": str}, {"number": int, "more": int}])
def test_fields_that_the_handler_does_not_take_are_a_mistake(declare_job, fields):
    declare_job("count", takes_a_number, **fields)
    assert list(mistakes()) == ["The handler of payments.count does not take exactly the job's fields."]


def test_a_job_without_a_handler_is_a_mistake(declare_job):
    del HANDLERS[declare_job("count", takes_a_number, number=int).kind]
    assert list(mistakes()) == ["The job payments.count has no handler."]


def test_a_kind_is_declared_once_and_on_a_queue_that_has_a_worker(declare_job):
    with pytest.raises(ImproperlyConfigured, match="twice"):
        type("Twin", (JobType,), {}, kind="payments.send_refund", queue=Queue.PAYMENTS)
    with pytest.raises(ValueError, match="paymnets"):
        type("Lost", (JobType,), {}, kind="payments.lost", queue="paymnets")


def test_the_writes_of_one_block_take_one_statement_and_those_of_a_block_that_failed_none(
    db, declare_job, django_assert_num_queries
):
    count = declare_job("count", takes_a_number, number=int)

    def fail():
        with sql.writing_together():
            count(2).enqueue("2")
            raise ZeroDivisionError

    count(0).enqueue("0")
    with transaction.atomic(), django_assert_num_queries(1), sql.writing_together():
        count(1).enqueue("1")
        with pytest.raises(ZeroDivisionError):
            fail()
        sql.write("UPDATE outbox_job SET last_error = %s", "100%")
        count(3).enqueue("3")
        count(4).enqueue("1")
    stored = Job.objects.order_by("id").values_list("args__number", "last_error")
    assert list(stored) == [(0, "100%"), (1, ""), (3, "")]
