from base64 import b64encode

import pytest

from seller.models import SETTINGS, SettingChange
from tests.seller.choices import picture
from tests.storefront.api.callers import faults


def test_the_given_settings_change_and_the_history_says_who_did_it(seller):
    before = seller.get("settings/").json()
    assert set(before) == {*SETTINGS, "logo_url"} - {"logo"}
    changed = seller.patch("settings/", legal_details="Harbor Ltd", time_zone="Europe/Kyiv")
    assert changed.json() == seller.get("settings/").json()
    assert changed.json() == before | {"legal_details": "Harbor Ltd", "time_zone": "Europe/Kyiv"}
    assert set(SettingChange.objects.values_list("by__email", "through_api")) == {
        ("seller@example.com", True)
    }


def test_what_was_read_can_be_sent_back(seller):
    assert seller.patch("settings/", **seller.get("settings/").json()).status_code == 200
    assert not SettingChange.objects.exists()


def test_a_legal_text_changes_only_in_the_given_languages(seller):
    seller.patch("settings/", terms={"en": "Ours.", "de": "Unsere."})
    assert seller.patch("settings/", terms={"uk": "я" * 50_000, "de": ""}).json()["terms"] == {
        "en": "Ours.",
        "uk": "я" * 50_000,
    }


@pytest.mark.parametrize(
    "bad",
    [
        {"name": ""},
        {"name": "Shop\nBcc: x@example.com"},
        {"email": "sales@пример.example"},
        {"accent": "red"},
        {"languages": []},
        {"languages": ["en", "fr"]},
        {"languages": [None]},
        {"time_zone": "../etc"},
        {"terms": "Just text"},
        {"terms": {"fr": "Les nôtres."}},
        {"terms": {"en": None}},
        {"terms": {"en": "\0"}},
        {"terms": {"\0": "Ours."}},
        {"privacy_notice": {"en": "x" * 50_001}},
        {"forget_after_days": 0},
        {"logo": "not Base64!"},
        {"logo": b64encode(b"<svg/>").decode()},
        {"colour": "#003366"},
    ],
    ids=lambda bad: ascii(bad)[:40],
)
def test_a_bad_value_is_refused_at_its_field_and_nothing_changes(seller, bad):
    [(field, messages)] = faults(seller.patch("settings/", headline="Good names", **bad)).items()
    assert field in bad and isinstance(messages, list)
    assert seller.get("settings/").json()["headline"] == ""


def test_a_logo_is_sent_in_base64_and_removed_with_null(seller, visitor):
    address = seller.patch("settings/", logo=b64encode(picture()).decode()).json()["logo_url"]
    assert visitor.get(address)["Content-Type"] == "image/png"
    assert seller.patch("settings/", logo=None).json()["logo_url"] == ""
