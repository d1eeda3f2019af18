import os
import signal
from datetime import timedelta
from functools import partial

import pytest
from django.conf import settings as django_settings
from django.db import transaction
from django.utils import timezone
from redis import Redis

from core.outbox import broker, lease
from core.outbox.errors import LeaseLost, Outage
from core.outbox.models import Job
from core.outbox.queues import Queue
from core.outbox.tasks import wake_due
from core.outbox.worker import run_next
from fulfillment.jobs import SendOrderMail
from orders.errors import Refusal
from orders.models import ReviewCase
from orders.resolution import drop_job, retry_job
from tests.support.job_crashes import expect_crash
from tests.support.threads import at_once


@pytest.fixture
def add_job(shop, declare_job):
    """Enqueue a job whose handler is the given function."""

    def add(name, function, key="cause", **args):
        declare_job(name, function, **dict.fromkeys(args, int))(**args).enqueue(key)

    return add


def wait_for_wake_ups():
    broker.courier().thread.submit(int).result()


@pytest.fixture
def redis(shop):
    wait_for_wake_ups()
    broker._paused_until = 0
    client = Redis.from_url(django_settings.REDIS_URL)
    client.flushall()
    yield client
    broker._paused_until = 0


def test_a_job_commits_with_its_cause_and_one_cause_makes_one_job(shop, add_job):
    runs = []
    with transaction.atomic():
        add_job("undone", partial(runs.append, "undone"))
        transaction.set_rollback(True)
    add_job("done", partial(runs.append, "done"))
    add_job("done", partial(runs.append, "done"))
    shop.drain()
    assert runs == ["done"]


def test_workers_at_once_run_each_job_once(shop, add_job):
    runs = []
    for n in range(40):
        add_job("note", lambda n: runs.append(n), key=str(n), n=n)
    at_once(*[shop.drain] * 4)
    assert sorted(runs) == list(range(40))


def test_a_dead_workers_job_runs_again_and_the_old_lease_cannot_write(shop, add_job, clock):
    runs = []
    add_job("note", partial(runs.append, "ran"))
    abandoned = lease.claim("payments")
    assert not run_next("payments")
    shop.wait(seconds=121)
    assert runs == ["ran"]
    with pytest.raises(LeaseLost), lease.holding(abandoned), lease.fenced():
        pass


def test_an_outage_is_retried_for_days_and_then_opens_a_case_that_staff_can_retry(shop, add_job):
    order, down = shop.paid_order(three_d_secure=False), [True]

    def call(order_id):
        if down:
            raise Outage("It is down.")

    add_job("call", call, order_id=order.pk)
    shop.wait(days=2)
    assert "job_failed" not in shop.reasons()
    shop.wait(days=1, hours=1)
    down.clear()
    retry_job(shop.decision(order, "job_failed"))
    shop.drain()
    assert Job.objects.filter(kind="payments.call", given_up=False).get().finished_at


def test_days_in_which_no_worker_ran_do_not_use_up_the_patience_with_an_outage(shop, add_job):
    def call():
        raise Outage("It is down.")

    add_job("call", call)
    shop.drain()
    shop.clock.shift(timedelta(days=15))
    shop.wait(hours=6)
    assert shop.reasons() == []


def test_a_job_that_cannot_succeed_opens_a_case_and_blocks_no_other(shop, add_job):
    expect_crash(ZeroDivisionError)
    add_job("broken", lambda: 1 / 0)
    assert shop.paid_order().state == "awaiting_fulfillment"
    shop.wait(hours=1)
    assert shop.reasons() == ["job_failed"]


def test_staff_can_drop_a_failed_mail_but_no_work_on_money(shop, add_job):
    expect_crash(ZeroDivisionError)
    expect_crash(TypeError)
    add_job("broken", lambda: 1 / 0)
    SendOrderMail(None, milestone="", cause="", details={}).enqueue("no such order")
    shop.wait(hours=1)
    mail, money = (shop.page_of(case) for case in ReviewCase.objects.order_by("subject"))
    drop_job(mail)
    with pytest.raises(Refusal):
        drop_job(money)
    assert ReviewCase.objects.open().get() == money.case


def test_an_order_is_polled_by_one_row(shop, add_job):
    for key in "abc":
        add_job("poll", lambda order_id: timezone.now() + timedelta(hours=1), key=key, order_id=1)
    shop.drain()
    assert Job.objects.unfinished().count() == 1


def test_a_burst_sends_one_wake_up_and_its_last_event_is_never_stranded(shop, redis):
    for _ in range(5):
        broker.wake_soon(Queue.PAYMENTS, "payments.process_event")
    wait_for_wake_ups()
    assert redis.llen("payments") == 1
    broker.woken("payments")
    broker.wake_soon(Queue.PAYMENTS, "payments.process_event")
    wait_for_wake_ups()
    assert redis.llen("payments") == 2


def test_work_is_woken_again_after_redis_is_emptied(shop, stripe, redis):
    stripe.deliver(shop.pay(shop.order()))
    wait_for_wake_ups()
    redis.flushall()
    wake_due()
    assert redis.llen("payments") == 1


def test_webhooks_are_acknowledged_while_redis_is_frozen(shop, stripe, redis):
    order = shop.order()
    paid, process = shop.pay(order), redis.info()["process_id"]
    os.kill(process, signal.SIGSTOP)
    try:
        assert stripe.deliver(paid, paid.with_new_id()) == [200, 200]
    finally:
        os.kill(process, signal.SIGCONT)
    shop.drain()
    assert shop.state(order) == "awaiting_fulfillment"


def test_webhooks_are_acknowledged_while_redis_is_down(shop, stripe, redis, settings, tmp_path):
    order = shop.order()
    settings.REDIS_URL = f"unix://{tmp_path}/none"
    shop.deliver(shop.pay(order))
    assert shop.state(order) == "awaiting_fulfillment"


def test_a_mail_that_was_sent_again_after_a_crash_has_the_same_message_id(shop):
    order = shop.order()
    shop.drain()
    order.mails.all().delete()
    Job.objects.filter(queue="notifications").update(finished_at=None, due_at=timezone.now())
    shop.drain()
    first, second = shop.inbox()
    assert first.extra_headers["Message-ID"] == second.extra_headers["Message-ID"]
    assert first.subject == "[TEST] harbor.example is reserved for you"
