"""A registrar or registry that hangs gets its share of the threads, and the rest get a clear answer."""

from concurrent.futures import ThreadPoolExecutor
from threading import Event, Semaphore
from uuid import uuid4

import pytest

from catalog.models import RegistrarAccount
from core import bulkhead
from fulfillment.actions import buyer, staff
from fulfillment.jobs import SyncCustody
from fulfillment.models import Step, Transfer
from fulfillment.registrars import ADAPTERS
from fulfillment.registrars.base import whole_list
from fulfillment.tracking import rdap
from orders.errors import Refusal
from orders.models import ReviewCase
from sandbox.registrars import credentials
from tests.storefront.visitors import page_of, signed_in, words
from tests.support.shop import NAME

THREADS, SHARE = 4, 2


class Jam:
    """Fills one service's share with calls that the sandbox does not answer."""

    def __init__(self, sandbox):
        self.sandbox, self.over, self.pool = sandbox, Event(), ThreadPoolExecutor(SHARE)

    def begin(self, key):
        arrived = Semaphore(0)
        self.sandbox.faults.before(
            "*", "stuck|xml.response", lambda: (arrived.release(), self.over.wait(60)), times=SHARE
        )
        address = f"{self.sandbox.url}/registrars/{key}"
        call = rdap.look_up if key == "rdap" else ADAPTERS[key](credentials(key), address).holding
        for _ in range(SHARE):
            self.pool.submit(call, "stuck.example")
            assert arrived.acquire(timeout=30)

    def end(self):
        self.over.set()
        self.pool.shutdown()


@pytest.fixture
def jam(sandbox, monkeypatch):
    monkeypatch.setattr(rdap, "TIMEOUT_SECONDS", 60)
    bulkhead.share_out(THREADS)
    jam = Jam(sandbox)
    yield jam
    jam.end()
    bulkhead.share_out(None)


@pytest.mark.parametrize("key", ADAPTERS)
def test_no_call_is_sent_beyond_a_registrars_share(sandbox, jam, key):
    adapter = ADAPTERS[key](credentials(key), f"{sandbox.url}/registrars/{key}")
    jam.begin(key)
    for call in (
        lambda: adapter.holding(NAME),
        lambda: whole_list(adapter.page),
        lambda: adapter.nameservers(NAME),
        *[lambda: adapter.set_locked(NAME, False)] * adapter.locks,
        *[lambda: adapter.auth_code(NAME)] * adapter.gives_code,
        *[lambda: adapter.push(NAME, "buyer")] * adapter.pushes,
    ):
        with pytest.raises(bulkhead.NotCalled, match=adapter.label):
            call()
    assert len(sandbox.requests) == SHARE


def test_a_registry_that_hangs_is_given_up_on(sandbox, registry, monkeypatch):
    registry.register(NAME)
    monkeypatch.setattr(rdap, "TIMEOUT_SECONDS", 0.2)
    sandbox.faults.stall("GET", "^/rdap/", 5)
    with pytest.raises(rdap.Unanswered):
        rdap.ask(NAME)


def test_a_push_that_was_not_called_is_sent_later_and_is_never_unknown(shop, sandbox, registry, jam):
    shop.list(registrar="dnsimple")
    order = shop.paid_order()
    sandbox.faults.before("GET", "^/v1/", lambda: jam.begin("dnsimple"))  # At the gate, just before the push.
    shop.send_to(order, "dnsimple", "buyer")
    shop.wait(minutes=30)
    assert (registry.books(NAME).pushes, Step.objects.get().outcome) == ([], "not_done")
    jam.end()
    shop.wait(minutes=30)
    assert (registry.books(NAME).pushes, ReviewCase.objects.count()) == (["buyer"], 0)


def test_a_sale_at_another_registrar_goes_on(shop, jam):
    jam.begin("godaddy")
    assert shop.state(shop.finish_by_code(shop.paid_order())) == "fulfilled"


def test_show_code_says_to_come_back_while_the_registrar_hangs(shop, registry, jam):
    order = shop.paid_order()
    shop.send_to(order)
    jam.begin("namecom")
    page = words(signed_in().post(page_of(order) + "code/", follow=True))
    assert "Please try again in a few minutes" in page and registry[NAME].code not in page
    jam.end()
    assert registry[NAME].code in words(signed_in().post(page_of(order) + "code/"))


def test_a_sale_goes_on_while_rdap_hangs_and_the_buyers_word_waits_to_be_checked(shop, registry, jam):
    order = shop.paid_order()
    jam.begin("rdap")
    shop.send_to(order)
    registry.transfer(NAME, shop.reveal(order), "porkbun")
    page = words(signed_in().post(page_of(order) + "received/", follow=True))
    assert "We are checking that the name has arrived" in page
    shop.wait(minutes=1)
    assert (Transfer.objects.get().proof, Transfer.objects.get().unanswered_since) == ("", None)
    jam.end()
    shop.wait(minutes=2)
    assert shop.state(order) == "fulfilled"


@pytest.mark.parametrize("key", ["namecom", "rdap"])
def test_a_name_is_not_called_safe_while_its_records_cannot_be_asked(shop, registry, jam, key):
    order = shop.paid_order()
    shop.send_to(order)
    buyer.reveal_code(order)
    shop.refund(shop.purchase(order))
    shop.drain()
    registry.change_code(NAME)
    jam.begin(key)
    with pytest.raises(Refusal, match="try again in a few minutes"):
        staff.confirm_recall(shop.decision(order, "recall"))


def test_a_connection_test_that_was_not_made_does_not_blame_the_account(shop, admin_client, jam):
    address = f"/admin/catalog/registraraccount/{shop.account('namecom').pk}/test/"
    jam.begin("namecom")
    assert "could not be tested. Name.com is too slow" in words(admin_client.post(address, follow=True))


def test_a_sync_that_was_not_let_through_runs_again(shop, jam):
    shop.list()
    jam.begin("namecom")
    SyncCustody().enqueue(str(uuid4()))
    shop.drain()
    assert RegistrarAccount.objects.get().synced_at is None
    jam.end()
    shop.wait(minutes=1)
    assert RegistrarAccount.objects.get().synced_at
