"""A service that hangs takes its share of the threads, and no more."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import pytest
from django.core import mail
from django.db import connections
from django.test import Client

from accounting.models import Export
from core import bulkhead
from core.outbox.models import Job
from fulfillment.actions import staff
from fulfillment.hand_over import preparing
from storefront.models import SignInCode
from tests.config.commands import eventually
from tests.storefront.visitors import BUYER, words
from tests.support.forms import form_on
from tests.support.shop import NAME


@contextmanager
def calls_hanging(service, number):
    with ExitStack() as calls:
        for _ in range(number):
            calls.enter_context(bulkhead.calling(service))
        yield


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(bulkhead, "PATIENCE", 0.05)


@pytest.fixture
def meanwhile():
    def run(action, *arguments):
        try:
            return action(*arguments)
        finally:
            connections.close_all()

    with ThreadPoolExecutor(8) as pool:
        yield lambda *call: pool.submit(run, *call)


def call(service):
    with bulkhead.calling(service):
        return "called"


def test_one_service_gets_half_of_the_threads_and_all_together_leave_one(threads, impatient):
    threads(8)
    with calls_hanging("Stripe", 4):
        with pytest.raises(bulkhead.NotCalled, match="Stripe is too slow"):
            call("Stripe")
        with calls_hanging("RDAP", 3), pytest.raises(bulkhead.NotCalled):
            call("The mail server")
        assert call("RDAP") == "called"
    assert call("Stripe") == "called"


def test_repeated_clicks_on_a_service_that_hangs_leave_room_for_the_others(threads, impatient):
    threads(8)
    with calls_hanging("Stripe", 4), bulkhead.waiting_behind_a_call(), bulkhead.waiting_behind_a_call():
        with pytest.raises(bulkhead.NotCalled), bulkhead.waiting_behind_a_call():
            pass
        assert call("The mail server") == "called"


def test_no_code_is_shown_unchecked_because_other_services_kept_the_registry_from_being_asked(
    shop, threads, impatient
):
    shop.list(manual=True)
    shop.send_to(order := shop.paid_order())
    staff.supply_code(shop.decision(order, "manual_transfer"), shop.registry[NAME].code)
    threads(8)
    with calls_hanging("GoDaddy", 4), calls_hanging("The mail server", 3), pytest.raises(bulkhead.NotCalled):
        preparing.look_before_release(shop.fresh(order).transfer)


def test_a_burst_to_a_healthy_service_waits_its_turn(threads, monkeypatch, meanwhile):
    monkeypatch.setattr(bulkhead, "PATIENCE", 60)
    threads(2)
    with calls_hanging("Stripe", 1):
        burst = [meanwhile(call, "Stripe") for _ in range(5)]
        eventually(lambda: all(each.running() for each in burst))
    assert [each.result() for each in burst] == ["called"] * 5


def test_nobody_waits_behind_calls_that_are_known_to_be_slow(threads, impatient, monkeypatch, meanwhile):
    threads(2)
    with calls_hanging("Stripe", 1):
        assert isinstance(meanwhile(call, "Stripe").exception(), bulkhead.NotCalled)
        monkeypatch.setattr(bulkhead, "PATIENCE", threading.TIMEOUT_MAX)
        assert isinstance(meanwhile(call, "Stripe").exception(60), bulkhead.NotCalled)


def test_while_the_mail_server_hangs_further_visitors_are_told_without_calling_it(
    db, smtp, threads, impatient, meanwhile
):
    def ask(address):
        return Client().post("/accounts/login/", {"email": address})

    threads(4)
    smtp.hangs = True
    first = [meanwhile(ask, f"early{number}@example.com") for number in range(2)]
    try:
        eventually(lambda: smtp.attempts == 2)
        assert "We could not send the code just now" in words(ask(BUYER))
    finally:
        smtp.hangs = False
    assert [each.result().status_code for each in first] == [302, 302]
    assert (smtp.attempts, SignInCode.objects.count()) == (2, 2)


def test_repeated_clicks_on_a_form_that_hangs_take_no_more_than_their_share(
    db, smtp, threads, impatient, meanwhile
):
    form = form_on(Client().get("/accounts/login/"), "email")
    threads(4)
    smtp.hangs = True
    first = meanwhile(lambda: form.send(email=BUYER))
    try:
        eventually(lambda: smtp.attempts)
        with bulkhead.waiting_behind_a_call():
            assert "Your first click is still being worked on" in words(form.send(email=BUYER))
    finally:
        smtp.hangs = False
    assert (first.result().status_code, len(smtp.messages)) == (200, 1)


def test_a_job_that_is_turned_away_runs_later_and_holds_up_no_other(shop, threads, impatient):
    order = shop.order()
    threads(4)
    with calls_hanging("The mail server", 2):
        shop.deliver(shop.pay(order))
        assert (shop.state(order), mail.outbox) == ("awaiting_fulfillment", [])
        assert Job.objects.filter(last_error="The mail server is too slow to be asked just now.").exists()
    shop.wait(seconds=10)
    assert "payment_confirmed" in shop.milestones(order)


def test_an_export_that_is_turned_away_is_known_not_to_have_been_sent(shop, analytics, threads, impatient):
    threads(4)
    with calls_hanging("The analytics receiver", 2):
        shop.paid_order()
        assert Export.objects.get().first_sent_at is None
    shop.wait(seconds=10)
    assert Export.objects.get().acknowledged_at
