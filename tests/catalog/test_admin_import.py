import zlib
from datetime import timedelta

import pytest
import time_machine
from django.contrib.auth.models import Permission
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from orders.catalog.models import Domain, Upload
from tests.catalog.files import listed, prices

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
