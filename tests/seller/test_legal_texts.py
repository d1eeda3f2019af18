import pytest

from seller.settings import shop_settings
from tests.seller.choices import choose

pytestmark = pytest.mark.django_db


def test_an_order_keeps_the_terms_that_it_was_sealed_with(shop):
    choose(terms={"en": "First terms.", "de": "Erste Bedingungen."})
    english, german = shop.seal("one.example"), shop.seal("two.example", language="de")
    choose(terms={"en": "Second terms."})
    later = shop.seal("three.example")
    assert [shop.fresh(order).terms.text for order in (english, german, later)] == [
        "First terms.",
        "Erste Bedingungen.",
        "Second terms.",
    ]


def test_a_shop_with_a_terms_file_shows_those_terms_in_every_language(settings):
    settings.SHOP_TERMS = "No refunds."
    assert {shop_settings().terms_in(code) for code, _ in settings.LANGUAGES} == {"No refunds."}


def test_a_language_without_a_text_gets_the_english_one_or_else_another():
    choose(privacy_notice={"uk": "Українською."})
    assert shop_settings().privacy_notice_in("en") == "Українською."
    choose(privacy_notice={"en": "In English."})
    assert [shop_settings().privacy_notice_in(code) for code in ("de", "uk")] == [
        "In English.",
        "Українською.",
    ]
    assert shop_settings().language_of_privacy_notice("de") == "en"


def test_the_built_in_texts_return_when_the_last_own_one_is_removed():
    choose(terms={"de": "Eigene."}, name="100% Names", email="sales@example.com")
    choose(terms={"de": ""})
    assert shop_settings().terms_in("en").startswith("You buy the registration")
    assert shop_settings().privacy_notice_in("en").startswith("100% Names is responsible")
