import pytest
from django.contrib.auth.models import Permission
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from orders.people import user_for
from seller.models import SettingChange
from seller.settings import shop_settings
from tests.seller.choices import choose, picture
from tests.support.forms import form_on
from tests.support.threads import at_once

PAGE = "/admin/seller/shopsettings/"


@pytest.fixture
def open_page(shop):
    def open_as(email="owner@example.com"):
        client = Client()
        client.force_login(shop.staff(email))
        return form_on(client.get(PAGE), "accent")

    return open_as


def save(form, **typed):
    return form.client.post(PAGE, form.fields | typed, follow=True)


def history():
    return list(SettingChange.objects.order_by("id").values_list("by__email", "setting", "old", "new"))


def test_an_owners_change_shows_at_once_and_is_on_record(open_page):
    saved = save(open_page(), name="Harbor Names", **{"terms.de": "Erste Zeile\r\nZweite Zeile"})
    assert "The settings are saved" in saved.text and "| Harbor Names</title>" in saved.text
    assert history() == [
        ("owner@example.com", "name", "DomainSeal", "Harbor Names"),
        ("owner@example.com", "terms", {}, {"de": "Erste Zeile\nZweite Zeile"}),
    ]
    shown = saved.client.get(PAGE + "history/").text
    assert "DomainSeal → Harbor Names" in shown and "Terms of sale in German" in shown


def test_staff_who_are_not_owners_cannot_see_or_change_them(db, client):
    user = user_for("support@example.com")
    user.is_staff = True
    user.save()
    user.user_permissions.set(Permission.objects.all())
    client.force_login(user)
    answers = [client.get(PAGE), client.get(PAGE + "history/"), client.post(PAGE, {"name": "Mine"})]
    assert [answer.status_code for answer in answers] == [403] * 3
    assert PAGE not in client.get("/admin/").text


def test_bad_input_gets_a_message_at_its_field_and_loses_nothing(open_page):
    bad = {"email": "nobody", "accent": "red;}", "languages": [], "time_zone": "Mars/Base", "name": "A\tB"}
    bad |= {"forget_after_days": "1", "terms.uk": "я" * 50_001}
    logo = SimpleUploadedFile("logo.png", picture())
    refused = save(open_page(), headline="Good names", new_logo=logo, **bad)
    assert set(refused.context["form"].errors) == set(bad) and history() == []

    good = {key: open_page().fields[key] for key in bad}
    save(form_on(refused, "accent"), **good)
    assert shop_settings().headline == "Good names" and shop_settings().logo_url


def test_two_owners_keep_each_others_changes(open_page):
    first, second = open_page(), open_page("partner@example.com")
    both = at_once(
        lambda: save(first, headline="Good names", **{"terms.en": "Ours."}),
        lambda: save(second, accent="#003366", **{"terms.de": "Unsere."}),
    )
    assert all("The settings are saved" in answer.text for answer in both)
    shop = shop_settings()
    assert (shop.headline, shop.accent, shop.terms) == (
        "Good names",
        "#003366",
        {"en": "Ours.", "de": "Unsere."},
    )


def test_the_second_owner_to_alter_a_field_is_asked_first(open_page):
    first, second = open_page(), open_page("partner@example.com")
    save(first, name="First", headline="Good names", languages=["uk", "en"])
    asked = save(second, name="Second")
    assert list(asked.context["form"].errors) == ["name"] and "DomainSeal → First" in asked.text
    assert shop_settings().name == "First"
    save(form_on(asked, "accent"))
    shop = shop_settings()
    assert (shop.name, shop.headline, sorted(shop.languages)) == ("Second", "Good names", ["en", "uk"])


def test_a_double_click_is_one_change(open_page):
    form = open_page()
    for _ in range(2):
        answer = save(form, name="Harbor Names", new_logo=SimpleUploadedFile("logo.png", picture()))
        assert "The settings are saved" in answer.text
    assert [setting for _, setting, *_ in history()] == ["name", "logo"]


def test_a_double_click_is_announced_once(open_page):
    form = open_page()
    form.client.post(PAGE, form.fields | {"name": "Harbor Names"})
    assert save(form, name="Harbor Names").text.count("The settings are saved") == 1


def test_saving_the_page_as_it_is_changes_nothing(open_page, settings):
    settings.SHOP_TERMS = "From a file.\n"
    save(open_page())
    settings.SHOP_TERMS = ""
    assert history() == [] and shop_settings().terms_in("en") == "From a file.\n"


def test_a_logo_is_shown_in_the_admin_until_it_is_removed(open_page):
    saved = save(open_page(), new_logo=SimpleUploadedFile("logo.gif", picture(kind="GIF")))
    assert f'rel="icon" href="{shop_settings().logo_url}"' in saved.text
    refused = save(open_page(), new_logo=SimpleUploadedFile("logo.png", b"<svg/>"))
    assert list(refused.context["form"].errors) == ["new_logo"]
    assert list(save(open_page(), logo="no/such").context["form"].errors) == ["logo"]
    save(open_page(), remove_logo="on")
    assert shop_settings().logo_url == ""


def test_only_the_current_stylesheet_is_cached_for_good(db, client):
    old = shop_settings().theme_url
    choose(accent="#003366")
    assert client.get(old)["Cache-Control"] == "no-cache"
    assert "immutable" in client.get(shop_settings().theme_url)["Cache-Control"]
