import pytest
from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import Permission

from catalog.models import Domain, RegistrarAccount
from core.outbox.models import Job
from sandbox.registrars import credentials
from tests.support.forms import form_on

LIST = "/admin/catalog/registraraccount/"


@pytest.fixture
def viewer(client, django_user_model):
    user = django_user_model.objects.create_user("viewer@example.com", is_staff=True)
    user.user_permissions.add(Permission.objects.get(codename="view_registraraccount"))
    client.force_login(user)
    return client


def test_an_account_is_added_tested_and_its_credentials_are_never_shown(admin_client, adapter):
    address = f"{LIST}add/?registrar={adapter.key}"
    assert f'href="?registrar={adapter.key}"' in admin_client.get(f"{LIST}add/").text
    admin_client.post(address, {"name": "main", **credentials(adapter.key)})
    account = RegistrarAccount.objects.get()
    assert (account.registrar, account.live, account.credentials) == (
        adapter.key,
        False,
        credentials(adapter.key),
    )
    tested = admin_client.post(f"{LIST}{account.pk}/test/", follow=True).text
    assert "main works" in tested
    duplicate = admin_client.post(address, {"name": "main", **credentials(adapter.key)}).text
    assert "already exists" in duplicate
    change_page = admin_client.get(f"{LIST}{account.pk}/change/").text
    for shown in (tested, duplicate, change_page, LogEntry.objects.get().change_message):
        assert "seller-secret" not in shown
        assert account.encrypted_credentials not in shown


@pytest.mark.parametrize(
    ("entered", "error"),
    [({}, ""), ({"token": "new"}, "is required"), ({"username": "a", "token": "x\ny"}, "without spaces")],
)
def test_empty_partial_or_bad_credentials_keep_the_old_ones(admin_client, account_at, entered, error):
    response = admin_client.post(f"{LIST}{account_at('namecom').pk}/change/", entered)
    assert response.status_code == (200 if error else 302)
    assert error in response.text
    assert RegistrarAccount.objects.get().credentials == credentials("namecom")


def test_a_space_in_the_name_becomes_a_hyphen(admin_client):
    admin_client.post(f"{LIST}add/?registrar=namecom", {"name": " My  account", **credentials("namecom")})
    account = RegistrarAccount.objects.get()
    assert (account.name, account.credentials) == ("My-account", credentials("namecom"))


def test_a_form_that_comes_back_with_errors_keeps_the_credentials_without_showing_them(admin_client):
    page = admin_client.get(f"{LIST}add/?registrar=namecom")
    for typed in [{"name": "what?", "username": "a b", "token": "seller-secret"}, {"username": "seller"}]:
        page = form_on(page, "token").send(**typed)
        assert "Use only Latin letters" in page.text
        assert "Kept as you entered it" in page.text and "seller-secret" not in page.text
    form_on(page, "token").send(name="main")
    assert RegistrarAccount.objects.get().credentials == credentials("namecom")


def test_new_credentials_replace_the_old_ones_whole(admin_client, account_at):
    admin_client.post(f"{LIST}{account_at('godaddy').pk}/change/", {"api_key": " token ", "live": "on"})
    account = RegistrarAccount.objects.get()
    assert (account.credentials, account.live) == ({"api_key": "token", "api_secret": ""}, False)


def test_a_failed_connection_test_says_why(admin_client, account_at, registry):
    registry.revoke("namecom")
    page = admin_client.post(f"{LIST}{account_at('namecom').pk}/test/", follow=True).text
    assert "answered 401" in page and "Authentication failed" in page


def test_sync_now_queues_the_job_and_only_on_a_post(admin_client, account_at):
    address = f"{LIST}{account_at('namecom').pk}/sync/"
    assert admin_client.get(address).status_code == 405
    admin_client.post(address)
    assert Job.objects.get().kind == "reconciliation.sync_custody"


def test_staff_who_may_only_look_can_do_no_more(viewer, account_at, outside):
    account = f"{LIST}{account_at('namecom').pk}"
    assert viewer.get(f"{account}/change/").status_code == 200
    assert "Test connection" not in viewer.get(LIST).text
    for address in (f"{account}/test/", f"{account}/sync/", f"{account}/change/", f"{LIST}add/"):
        assert viewer.post(address).status_code == 403
    assert outside.requests == []


def test_only_an_account_without_names_can_be_deleted(admin_client, account_at):
    used, unused = account_at("namecom"), account_at("godaddy")
    Domain.objects.create(name="harbor.example", account=used)
    for account in (used, unused):
        admin_client.post(f"{LIST}{account.pk}/delete/", {"post": "yes"})
    assert list(RegistrarAccount.objects.all()) == [used]
