import pytest

from orders.models import Order
from seller.settings import shop_settings
from tests.seller.choices import choose
from tests.storefront.visitors import BUY, filled, page_of, signed_in, words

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


@pytest.mark.parametrize("button", [{}, {"apply": ""}])
def test_terms_that_change_while_the_page_is_open_must_be_accepted_again(shop, button):
    shop.list()
    buyer = signed_in()
    old_page = filled(buyer.get(BUY), **button)
    choose(terms={"en": "No refunds."})
    refused = buyer.post(BUY, old_page)
    assert "terms of sale have changed" in words(refused) and not Order.objects.exists()
    assert 'name="terms" required>' in refused.text
    buyer.post(BUY, filled(refused))
    assert Order.objects.get().terms.text == "No refunds."


def test_only_its_buyer_reads_the_terms_of_an_order_and_later_ones_do_not_replace_them(shop):
    choose(terms={"en": "First terms."})
    order = shop.order()
    choose(terms={"en": "Second terms."})
    buyer, terms = signed_in(order.buyer_email), page_of(order) + "terms/"
    assert f'href="{terms}"' in buyer.get(page_of(order)).text
    assert "First terms." in words(buyer.get(terms))
    assert signed_in("other@example.com").get(terms).status_code == 404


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
