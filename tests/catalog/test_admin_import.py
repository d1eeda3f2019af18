import json
import zlib
from datetime import timedelta
from urllib.parse import urljoin

import pytest
import time_machine
from django.contrib.auth.models import Permission
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.utils import timezone
from playwright.sync_api import expect

from catalog.models import Domain, Upload
from tests.catalog.files import listed, prices
from tests.support.forms import form_on
from tests.support.threads import at_once

IMPORT = "/admin/catalog/domain/import/"


def upload(client, content, **options):
    file = SimpleUploadedFile("names.csv", content.encode())
    return client.post(IMPORT, {"file": file, "currency": "EUR", **options})


def test_an_upload_is_previewed_and_saved_once_on_confirmation(admin_client):
    preview = upload(admin_client, "domain,price\nharbor.example,2400\n<b>.example,1").url
    page = admin_client.get(preview).text
    assert "2400.00 EUR" in page and "&lt;b&gt;.example" in page
    assert prices() == {}
    assert "1 added" in admin_client.post(preview, follow=True).text
    assert "imported already" in admin_client.post(preview, follow=True).text
    assert prices() == {"harbor.example": "€2,400.00"}
    assert not Upload.objects.exists()


def test_a_preview_begins_with_each_kind_of_reason_for_skipping_once(admin_client):
    rows = 'domain,price\na.example,$900\nb.example,"$1,100"\nc.example,$800\nd.example,"$1,200"'
    page = admin_client.get(upload(admin_client, rows, currency="").url).text
    top = page.partition("Change how the file is read")[0]
    assert (top.count("several currencies"), top.count("is ambiguous")) == (1, 1)


def test_columns_that_are_not_read_are_not_stored(admin_client):
    upload(admin_client, "domain,auth code,email\nharbor.example,s3cret,buyer@example.com\nbad,s3cret,")
    stored = zlib.decompress(Upload.objects.get().plan).decode()
    assert "harbor.example" in stored
    assert "s3cret" not in stored and "buyer@" not in stored


def test_confirming_applies_what_was_previewed_or_nothing(admin_client):
    listed()
    preview = upload(admin_client, "domain,price\nharbor.example,5\nnew.example,5").url
    Domain.objects.update(price_minor=700)
    assert "harbor.example changed in the meantime" in admin_client.post(preview, follow=True).text
    assert prices() == {"harbor.example": "€7.00"}


@pytest.mark.parametrize("is_listed", [True, False])
def test_of_two_imports_confirmed_at_once_one_is_applied(admin_client, admin_user, is_listed):
    if is_listed:
        listed()
    other = Client()
    other.force_login(admin_user)
    previews = (
        upload(admin_client, "domain,price\nharbor.example,100"),
        upload(other, "domain,price\nharbor.example,200"),
    )
    forms = [form_on(each.client.get(each.url), each.url) for each in previews]
    told = [answer.text for answer in at_once(*(form.send for form in forms))]
    refused = ["Nothing was imported" in page for page in told]
    assert sorted(refused) == [False, True]
    assert prices() == {"harbor.example": "€200.00" if refused[0] else "€100.00"}


def test_a_preview_expires(admin_client):
    preview = upload(admin_client, "domain\nharbor.example").url
    with time_machine.travel(timezone.now() + timedelta(hours=25)):
        admin_client.post(preview)
        upload(admin_client, "domain\nquay.example")
    assert prices() == {}
    assert Upload.objects.count() == 1


def test_the_full_report_is_safe_in_a_spreadsheet(admin_client):
    preview = upload(admin_client, "domain\n=1+1").url
    assert b"\r\n2,'=1+1,skipped," in admin_client.get(preview + "?report").getvalue()


def test_an_unusable_file_comes_back_with_the_reason(admin_client):
    assert "No column is headed" in upload(admin_client, "a,b\n1,2").text


@pytest.mark.parametrize(("permissions", "status"), [(["view", "change"], 403), (["add", "change"], 302)])
def test_importing_needs_leave_to_add_and_to_change(client, django_user_model, permissions, status):
    clerk = django_user_model.objects.create_user("clerk", is_staff=True)
    clerk.user_permissions.set(Permission.objects.filter(codename__in=[f"{p}_domain" for p in permissions]))
    client.force_login(clerk)
    assert upload(client, "domain\nharbor.example").status_code == status


def send_with_file(page, content, **chosen):
    form = form_on(page, "date_order")
    file = SimpleUploadedFile("names.csv", content.encode())
    return page.client.post(
        urljoin(form.page, form.action), form.fields | chosen | {"file": file}, follow=True
    )


def test_columns_and_words_are_settled_step_by_step_and_nothing_else_is_stored(admin_client):
    content = "Web;Wunsch;Status;Auth code;Valuation\nharbor.example;2400;Lent;s3cret;1777"
    asked = upload(admin_client, content)
    assert "s3cret" not in asked.text and "authcode=" not in asked.text and not Upload.objects.exists()
    first = send_with_file(asked, content, **{"column-1": "web=domain", "column-2": "wunsch=price"})
    assert "Say below what these words mean: Lent." in first.text
    second = send_with_file(first, content, **{"word-1": "lent=unlisted"})
    stored = zlib.decompress(Upload.objects.get().plan)
    assert b"s3cret" not in stored and b"1777" not in stored
    assert "was replaced" in admin_client.post(first.wsgi_request.path, follow=True).text
    admin_client.post(second.wsgi_request.path)
    assert Domain.objects.values_list("price_minor", "currency", "status").get() == (
        240000,
        "EUR",
        "unlisted",
    )


def test_a_second_reading_that_fails_loses_neither_the_preview_nor_the_choices(admin_client):
    content = "domain;ask\nharbor.example;2400"
    preview = admin_client.get(upload(admin_client, content).url)
    failed = send_with_file(preview, 'domain\n"open', **{"column-2": "ask=price"})
    assert "cannot be read" in failed.text and Upload.objects.count() == 1
    assert "2400.00 EUR" in send_with_file(failed, content).text
    assert Upload.objects.count() == 1


def test_a_choice_that_no_menu_offers_is_an_error(admin_client):
    assert "one of: domain" in upload(admin_client, "domain\na.example", **{"column-1": "1=valuation"}).text


def test_a_preview_stored_by_the_first_release_opens_and_imports(admin_client, admin_user):
    name, nothing = ["a.example", "a.example", "example", 1], ["listed", "", False, "", "", None, None, None]
    lines = [[2, name, "added", "", [None, "", *nothing], [500, "EUR", *nothing]]]
    plan = zlib.compress(json.dumps([lines, ["Columns not read: x."]]).encode())
    stored = Upload.objects.create(file_name="old.csv", uploaded_by=admin_user, plan=plan)
    assert "5.00 EUR" in admin_client.get(f"{IMPORT}{stored.pk}/").text
    admin_client.post(f"{IMPORT}{stored.pk}/")
    assert prices() == {"a.example": "€5.00"}


def test_a_browser_keeps_the_file_chosen_between_previews(browser, live_server, admin_client, settings):
    context = browser.new_context(base_url=live_server.url)
    name = settings.SESSION_COOKIE_NAME
    context.add_cookies([{"name": name, "value": admin_client.cookies[name].value, "url": live_server.url}])
    page = context.new_page()
    page.goto(IMPORT)
    content = "harbor.example;€2400;Lent".encode()
    page.get_by_label("CSV or XLSX").set_input_files({"name": "a.csv", "mimeType": "", "buffer": content})
    page.get_by_role("button", name="Preview").click()
    page.get_by_label("Column 1").select_option(label="Domain name")
    page.get_by_role("button", name="Preview").dblclick()
    expect(page.get_by_role("button", name="Import 1 name")).to_be_enabled()
    page.get_by_label("Column 2").select_option(label="Price")
    expect(page.get_by_role("button", name="Import 1 name")).to_be_disabled()
    page.get_by_role("button", name="Preview again").click()
    page.get_by_role("button", name="Import 1 name").dblclick()
    expect(page.get_by_text("Imported a.csv: 1 added")).to_be_visible()
    context.close()
    assert prices() == {"harbor.example": "€2,400.00"}
    assert not Upload.objects.exists()
