"""Asking to be told if a reserved name comes back."""

import pytest
from django.utils import timezone

from config.housekeeping import tidy_up
from core.outbox.models import Job
from core.outbox.worker import drop
from orders.timeline import Cause
from orders.timeline_kinds import Why
from payments.collecting import unpaid
from storefront.jobs import WatchName
from storefront.models import Watch
from storefront.watching import KEPT
from tests.storefront.visitors import sign_in_by_code, signed_in, words
from tests.support.shop import NAME

PAGE = f"/names/{NAME}/"
WATCH = PAGE + "watch/"
WATCHER = "watcher@example.com"


@pytest.fixture
def order(shop):
    return shop.order()


@pytest.fixture
def watcher(order):
    client = signed_in(WATCHER)
    client.post(WATCH)
    return client


def told(shop):
    return [mail for mail in shop.inbox() if mail.to == [WATCHER] and PAGE in mail.body]


def cancel(order):
    unpaid.cancel(order, Cause.buyer(Why.CANCELLED_TO_REORDER))


def test_a_visitor_signs_in_asks_twice_and_gets_one_mail_when_the_reservation_ends(shop, order, client):
    assert f'href="{WATCH}"' in client.get(PAGE).text
    assert sign_in_by_code(client, WATCHER, client.get(WATCH).url).url == WATCH
    assert "Tell me if it comes back" in words(client.get(WATCH)) and not Watch.objects.exists()
    client.post(WATCH)
    assert f"We will write to {WATCHER}" in words(client.post(WATCH, follow=True))
    shop.wait(minutes=5)
    assert not told(shop)

    shop.wait(hours=1)
    [mail] = told(shop)
    assert f"{NAME} is on sale again" in mail.subject and "/privacy/" in mail.body
    assert "Buy now" in words(client.get(PAGE)) and not Watch.objects.exists()


def test_nobody_can_ask_for_another_address(shop, order, client):
    assert "/accounts/login/" in client.post(WATCH, {"email": "stranger@example.com"}).url
    signed_in(WATCHER).post(WATCH, {"email": "stranger@example.com"})
    assert Watch.objects.get().user.email == WATCHER


def test_the_mail_waits_until_the_name_is_really_on_sale(shop, order, watcher):
    cancel(order)
    second = shop.order(email="quick@example.com")
    shop.wait(minutes=3)
    shop.set_status("unlisted")
    cancel(second)
    shop.wait(minutes=3)
    assert not told(shop)
    shop.set_status("listed")
    shop.wait(minutes=3)
    assert len(told(shop)) == 1


def test_the_mail_is_in_the_language_of_the_request(shop, order):
    signed_in(WATCHER).post(WATCH, headers={"Accept-Language": "uk"})
    cancel(order)
    shop.wait(minutes=2)
    [mail] = told(shop)
    assert "on sale again" not in mail.subject and "і" in mail.body


@pytest.mark.parametrize("ending", ["stopped", "ordered by the watcher", "too old"])
def test_a_request_that_has_lost_its_point_is_deleted_with_no_mail(shop, order, watcher, ending):
    cancel(order)
    if ending == "stopped":
        watcher.post(WATCH, {"stop": ""})
    elif ending == "ordered by the watcher":
        shop.order(email=WATCHER)
    else:
        shop.clock.shift(KEPT)
    shop.wait(minutes=2)
    assert not Watch.objects.exists() and not told(shop)


def test_whoever_waits_is_told_once_that_the_name_was_sold(shop, order, watcher):
    shop.set_status("sold")
    shop.wait(minutes=5)
    [mail] = [mail for mail in shop.inbox() if mail.to == [WATCHER]]
    assert f"{NAME} has been sold" in mail.subject and not Watch.objects.exists()


def test_an_old_page_says_what_has_become_of_the_name(shop, order, buyer):
    late = signed_in(WATCHER)
    assert "You already have order" in words(buyer.post(WATCH, follow=True))
    cancel(order)
    assert "no longer reserved" in words(late.post(WATCH, follow=True))
    shop.paid_order()
    assert "has been sold" in words(late.post(WATCH, follow=True))
    assert not Watch.objects.exists()


def test_a_request_whose_job_was_dropped_is_deleted_and_can_be_made_again(shop, order, watcher):
    job = Job.objects.filter(kind=WatchName.kind)
    tidy_up()
    job.update(finished_at=timezone.now(), given_up=True)
    tidy_up()
    assert Watch.objects.exists()
    drop(job.get().pk)
    tidy_up()
    assert "We will write" not in words(watcher.get(PAGE))
    watcher.post(WATCH)
    cancel(order)
    shop.wait(minutes=2)
    assert len(told(shop)) == 1
