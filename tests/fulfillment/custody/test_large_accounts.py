"""A sync that must pause, lists that leave names out, and names that the catalogue lacks."""

from datetime import timedelta

import pytest
from django.contrib.auth.models import Permission
from django.utils import timezone

from catalog.models import Domain, RegistrarAccount
from core.outbox.models import Job
from fulfillment.custody.models import KeptPage
from fulfillment.custody.sync import sync_custody
from fulfillment.registrars import ADAPTERS
from sandbox.registrars.porkbun import Porkbun
from tests.support.forms import form_on

LIST = "/admin/catalog/registraraccount/"


@pytest.fixture
def stock(shop, monkeypatch):
    """Lists 25 names at a registrar whose pages hold ten."""
    for paged in (*ADAPTERS.values(), Porkbun):
        monkeypatch.setattr(paged, "page_size", 10, raising=False)
    return lambda key: [shop.list(f"n{number:02}.example", registrar=key).name for number in range(25)]


def withheld():
    return dict(Domain.objects.filter(status="withheld").values_list("name", "status_reason"))


def throttle_after_each_call(sandbox, key):
    sandbox.faults.after("*", f"/{key}/", lambda: _throttle_unless_it_is(sandbox.registry, key), times=None)


def _throttle_unless_it_is(registry, key):
    if registry.state.throttled.get(key, timezone.now()) <= timezone.now():
        registry.throttle(key, 50)


@pytest.mark.parametrize("key", ADAPTERS)
def test_a_sync_waits_out_each_pause_and_asks_for_nothing_twice(shop, sandbox, stock, key):
    gone = stock(key)[3]
    shop.registry.lose(gone, "gandi")
    sync_custody()
    needed = len(sandbox.requests)
    Domain.objects.update(status="listed", status_reason="", expires_on=None)
    sandbox.requests.clear()

    throttle_after_each_call(sandbox, key)
    assert "will go on by itself" in sync_custody().failures[key]
    assert not withheld() and not Domain.objects.exclude(expires_on=None).exists()
    shop.wait(minutes=10)
    assert withheld() == {gone: "not_in_account"}
    assert Domain.objects.exclude(expires_on=None).count() == 24
    assert len(sandbox.requests) == needed + (needed - 1)  # Each but the first was turned away once.
    assert (RegistrarAccount.objects.get().sync_error, KeptPage.objects.count()) == ("", 0)


def test_a_name_that_leaves_during_a_pause_makes_a_counted_list_void(shop, sandbox, stock):
    first = stock("namecheap")[0]
    sandbox.faults.answer("*", "/namecheap/", 429, skip=1)
    sync_custody()
    shop.registry.lose(first)
    shop.wait(minutes=2)
    assert "do not add up" in RegistrarAccount.objects.get().sync_error
    assert not withheld()
    assert sync_custody().withheld == 1


@pytest.mark.parametrize("key", ["dynadot", "porkbun"])
def test_a_name_hidden_by_shifting_pages_is_asked_about_and_stays_on_sale(shop, sandbox, stock, key):
    first = stock(key)[0]
    sandbox.faults.after("*", f"/{key}/", lambda: shop.registry.lose(first, "gandi"))
    assert not sync_custody().failures
    assert not withheld()
    assert "n10.example" in sandbox.requests[-1].path


def test_a_name_added_during_a_pause_is_not_judged_by_older_pages(shop, sandbox, stock):
    stock("godaddy")
    sandbox.faults.answer("*", "/godaddy/", 429, skip=1, retry_after=60)
    sync_custody()
    shop.clock.shift(timedelta(seconds=1))
    shop.list("a.example", registrar="godaddy")
    shop.wait(minutes=2)
    assert RegistrarAccount.objects.get().synced_at and not withheld()


def test_pages_from_yesterday_are_read_again(shop, sandbox, stock):
    first = stock("godaddy")[0]
    sandbox.faults.answer("*", "/godaddy/", 429, skip=1)
    sync_custody()
    shop.registry.lose(first)
    shop.clock.shift(timedelta(hours=25))
    shop.drain()
    assert withheld() == {first: "not_in_account"}


def test_syncs_that_meet_one_pause_wait_as_one(shop):
    shop.list()
    shop.registry.throttle("namecom", 600)
    sync_custody()
    sync_custody()
    assert Job.objects.unfinished().count() == 1


def test_an_expired_name_that_dynadot_no_longer_lists_is_frozen_and_not_gone(shop):
    name = shop.list(registrar="dynadot").name
    shop.registry[name].expires_on = timezone.now().date() - timedelta(days=1)
    for _ in range(2):
        sync_custody()
        assert withheld() == {name: "frozen"}


@pytest.fixture
def offer(shop):
    """The page that offers an account's two names that the catalogue lacks."""
    shop.list("sold.example", status="sold")
    shop.registry.register("xn--fa-hia.example")
    shop.registry.register("young.example", registered_on=timezone.now().date())
    shop.registry.register("lapsed.example", expires_on=timezone.now().date() - timedelta(days=1))
    shop.registry.register("no.such-ending")
    sync_custody()
    return f"{LIST}{shop.account('namecom').pk}/names/"


def test_names_that_the_catalogue_lacks_are_offered_and_added_unlisted_once(offer, admin_client, shop):
    assert Domain.objects.count() == 1
    assert f'<a href="{offer}">2 names</a>' in admin_client.get(LIST).text
    assert "faß.example" in admin_client.get(offer).text
    mine, theirs = (form_on(admin_client.get(offer), "count") for _ in range(2))
    assert "2 names were added, unlisted" in mine.send().text
    assert "already has these names" in theirs.send().text
    added = Domain.objects.filter(status="unlisted", price_minor=None, account=shop.account("namecom"))
    assert set(added.values_list("display_name", "transfer_locked_until")) == {
        ("faß.example", None),
        ("young.example", timezone.now().date() + timedelta(days=60)),
    }
    assert Domain.objects.get(name="sold.example").status == "sold"
    assert sync_custody().withheld == 0
    assert offer not in admin_client.get(LIST).text


def test_an_old_page_adds_nothing_once_the_list_has_changed(offer, admin_client, shop):
    old = form_on(admin_client.get(offer), "count")
    shop.registry.register("private.example")
    sync_custody()
    assert "Nothing was added" in old.send().text
    assert Domain.objects.count() == 1


def test_only_staff_who_may_add_names_can_take_the_offer(offer, client, django_user_model):
    user = django_user_model.objects.create_user("viewer@example.com", is_staff=True)
    client.force_login(user)
    assert client.get(offer).status_code == 403
    user.user_permissions.add(Permission.objects.get(codename="view_registraraccount"))
    assert "Add 2 names" not in client.get(offer).text
    assert client.post(offer, {"count": 2}).status_code == 403
