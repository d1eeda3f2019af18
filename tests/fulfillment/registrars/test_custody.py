from datetime import timedelta
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from catalog.models import Domain
from catalog.status import Wish, change_status, set_status
from fulfillment.custody import listings, sync
from fulfillment.custody.listings import SyncReport
from fulfillment.custody.sync import sync_custody
from orders.models import ReviewCase
from sandbox.http import Response
from tests.catalog.files import imported

NAME = "harbor.example"


def in_days(days):
    return timezone.now().date() + timedelta(days=days)


def stored(name=NAME):
    return Domain.objects.get(name=name)


def standing(name=NAME):
    return stored(name).status, stored(name).status_reason


def ask_for(wish):
    return change_status(Domain.objects.all(), wish, "staff")


@pytest.fixture
def account(account_at, registry):
    """A Name.com account with one listed name in it."""
    account = account_at("namecom")
    registry.register(NAME, "namecom")
    Domain.objects.create(name=NAME, account=account)
    return account


def test_a_listings_account_and_expiry_are_found(adapter, account_at, registry):
    account = account_at(adapter.key)
    Domain.objects.create(name=NAME)
    registry.register("private.example", adapter.key)
    assert sync_custody() == SyncReport(updated=1)
    assert (stored().account, stored().expires_on) == (account, registry[NAME].expires_on)
    assert stored().account.synced_at is not None
    assert Domain.objects.count() == 1
    assert sync_custody() == SyncReport()


@pytest.mark.parametrize(
    ("age", "reported", "entered", "expected"),
    [
        (10, None, None, 50),
        (10, 20, 55, 20),
        (900, None, 30, 30),
        (900, None, -1, None),
        (900, -5, None, None),
    ],
)
def test_the_lock_is_the_registrars_date_or_else_an_estimate(
    account, registry, age, reported, entered, expected
):
    registry.register(NAME, registered_on=in_days(-age), transfer_locked_until=reported and in_days(reported))
    Domain.objects.update(transfer_locked_until=entered and in_days(entered))
    sync_custody()
    assert stored().transfer_locked_until == (expected and in_days(expected))


def test_a_name_sold_elsewhere_comes_off_sale_and_returns_if_it_comes_back(account, registry):
    registry.lose(NAME)
    assert sync_custody().withheld == 1
    assert standing() == ("withheld", "not_in_account")
    registry.move(NAME, "namecom", "seller")
    assert sync_custody().relisted == 1
    assert standing() == ("listed", "")


@pytest.mark.parametrize(("days", "reason"), [(16, ""), (15, "expiring"), (-1, "frozen")])
def test_a_name_near_its_expiry_is_withheld_until_renewed(account, registry, days, reason):
    registry[NAME].expires_on = in_days(days)
    sync_custody()
    assert standing() == ("withheld" if reason else "listed", reason)
    registry[NAME].expires_on = in_days(380)
    sync_custody()
    assert standing() == ("listed", "")


def test_a_manual_name_is_left_to_the_registry_and_comes_back_with_a_new_date(account):
    Domain.objects.create(name="manual.example", expires_on=in_days(3))
    Domain.objects.create(name="undated.example")
    sync_custody()
    assert standing("manual.example") == ("listed", "")
    call_command("sync_custody", stdout=StringIO())  # It asks the registries too.
    assert standing("manual.example") == ("withheld", "expiring")
    assert standing("undated.example") == ("listed", "")
    Domain.objects.filter(name="manual.example").update(expires_on=in_days(300))
    sync_custody()
    assert standing("manual.example") == ("listed", "")


@pytest.mark.parametrize("status", ["listed", "unlisted"])
def test_a_name_comes_back_as_the_seller_left_it(account, registry, status):
    Domain.objects.update(status=status, status_note="Talking to a lead.")
    registry.lose(NAME)
    sync_custody()
    assert standing() == ("withheld", "not_in_account")
    assert sync_custody() == SyncReport()
    registry.move(NAME, "namecom", "seller")
    sync_custody()
    assert (*standing(), stored().status_note) == (status, "", "Talking to a lead.")


@pytest.mark.parametrize(
    ("wish", "status"),
    [
        (lambda: ask_for(Wish.UNLIST), "unlisted"),
        (lambda: imported(f"domain,status\n{NAME},unlisted"), "unlisted"),
        (lambda: imported(f"domain,hidden\n{NAME},Y"), "unlisted"),
        (lambda: ask_for(Wish.UNLIST) + ask_for(Wish.LIST), "listed"),
    ],
)
def test_what_the_seller_asks_for_while_a_name_is_withheld_holds_afterwards(account, registry, wish, status):
    registry[NAME].expires_on = in_days(5)
    sync_custody()
    wish()
    assert standing() == ("withheld", "expiring")
    registry[NAME].expires_on = in_days(370)
    sync_custody()
    assert standing() == (status, "")


@pytest.mark.parametrize("status", ["withheld", "sold"])
@pytest.mark.parametrize("gone", [True, False])
def test_what_others_took_off_sale_stays_as_they_left_it(account, registry, status, gone):
    set_status(Domain.objects.all(), status, "staff")
    before = standing()
    if gone:
        registry.lose(NAME)
    sync_custody()
    assert standing() == before


@pytest.mark.parametrize(
    ("facts", "status"),
    [({"in_hand_over": True}, "listed"), ({"cleared_at": timezone.now()}, "listed"), ({}, "withheld")],
)
def test_a_name_in_hand_over_is_expected_to_leave(account, registry, order_for, facts, status):
    order_for(stored(), **facts)
    registry.lose(NAME)
    sync_custody()
    assert stored().status == status


@pytest.mark.parametrize(("registrar", "lock_days"), [("namecom", None), ("spaceship", 60)])
def test_a_name_moved_between_the_sellers_accounts_stays_on_sale(
    account, account_at, registry, registrar, lock_days
):
    other = account_at(registrar, "second")
    registry.move(NAME, registrar, "second")
    sync_custody()
    assert (stored().account, stored().status) == (other, "listed")
    assert stored().transfer_locked_until == (lock_days and in_days(lock_days))


@pytest.mark.parametrize("status", [401, 404, 429, 500])
def test_a_failed_account_is_not_an_empty_one_and_stops_no_other(account, account_at, outside, status):
    Domain.objects.create(name="gone.example", account=account_at("spaceship"))
    outside.faults.answer("GET", "/namecom/", status)
    report = sync_custody()
    account.refresh_from_db()
    assert report.failures == {account.name: account.sync_error}
    assert account.sync_error.startswith("The registrar")
    assert account.synced_at is None
    assert (stored().status, stored("gone.example").status) == ("listed", "withheld")
    assert ReviewCase.objects.exclude(reason="names_withheld").count() == (status == 401)
    sync_custody()
    assert stored().account.sync_error == ""


def test_a_list_that_breaks_off_changes_nothing(account_at, registry, outside):
    account = account_at("spaceship")
    for number in range(150):
        registry.register(f"n{number:03}.example", "spaceship")
    Domain.objects.create(name="n149.example", account=account)
    outside.faults.drop("GET", "/spaceship/", skip=1)
    with pytest.raises(CommandError, match="Could not read spaceship-seller"):
        call_command("sync_custody", stdout=StringIO())
    assert standing("n149.example") == ("listed", "")


def test_a_well_formed_empty_list_is_not_believed_while_a_name_is_still_there(account, answer):
    answer(Response.json({"domains": [], "totalCount": 0}))
    assert "leaves out" in sync_custody().failures[account.name]
    assert standing() == ("listed", "")


def test_a_failed_account_puts_nothing_back_on_sale(account, registry):
    registry.lose(NAME)
    sync_custody()
    registry.revoke("namecom")
    sync_custody()
    assert standing() == ("withheld", "not_in_account")


def test_changes_made_while_the_registrar_is_read_are_kept(account, registry, outside):
    def meanwhile():
        Domain.objects.update(status="sold")
        Domain.objects.create(name="new.example", account=account)
        connection.close()

    registry.lose(NAME)
    outside.faults.after("GET", "/domains$", meanwhile)
    sync_custody()
    assert (stored().status, stored("new.example").status) == ("sold", "listed")


def test_queries_grow_with_batches_and_not_with_names(account, registry, monkeypatch):
    monkeypatch.setattr(sync, "BATCH", 100)
    names = [registry.register(f"n{number}.example").name for number in range(250)]
    Domain.objects.bulk_create(Domain(name=name, length=1) for name in names)
    with CaptureQueriesContext(connection) as queries:
        assert sync_custody().updated == 251
    assert len(queries) < 35
    assert account.domains.count() == 251


def test_a_name_comes_back_although_its_note_was_rewritten(account, registry):
    registry.lose(NAME)
    sync_custody()
    Domain.objects.update(status_note="Asked the registrar.")
    registry.move(NAME, "namecom", "seller")
    sync_custody()
    assert standing() == ("listed", "")
    assert list(stored().changes.order_by("id").values_list("actor", "status", "status_reason")) == [
        ("custody sync", "withheld", "not_in_account"),
        ("custody sync", "listed", ""),
    ]


def test_staff_get_one_case_for_all_that_a_sync_withholds(account, registry, monkeypatch):
    monkeypatch.setattr(sync, "BATCH", 50)
    Domain.objects.bulk_create(Domain(name=f"n{n}.example", length=1, account=account) for n in range(120))
    registry[NAME].expires_on = in_days(3)
    sync_custody()
    sync_custody()
    case = ReviewCase.objects.get(reason="names_withheld")
    assert case.evidence["withheld"] == {"not_in_account": 120, "expiring": 1}
    assert len(case.evidence["examples"]) == listings.EXAMPLES
