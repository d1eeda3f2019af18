"""Offers through the buyer's pages and the seller's inbox."""

import pytest
from django.contrib.auth.models import Group
from django.core.exceptions import ValidationError
from django.utils import translation
from hypothesis import given, settings
from hypothesis import strategies as st

from catalog.models import Domain
from core.money import CURRENCIES, Money
from orders.models import Order
from orders.offers.models import Move, Offer
from orders.people import user_for
from storefront.offer_forms import amount_as_typed
from tests.orders.offers.steps import BUYER, LIMITS, RIVAL, accepted, fresh, offer, seller
from tests.orders.offers.steps import buyer as buyers_move
from tests.storefront.visitors import buy, mailed_code, signed_in, stored_enquiry, words
from tests.support.forms import form_on
from tests.support.shop import NAME

PAGE = f"/names/{NAME}/"
FORM, INBOX = PAGE + "offer/", "/admin/offers/offer/"
TYPED = {
    "amount": "900",
    "name": "Ann Lee",
    "company": "Lee & Co",
    "phone": "+1 555",
    "message": "<b>Cash</b>",
}
LANGUAGES = ["en", "de", "es", "ru", "uk"]


def answer(client, address, move, **typed):
    return form_on(client.get(address), "version").send(move=move, **typed)


def test_a_visitor_offers_proves_their_address_accepts_a_counter_and_pays(shop, client, admin_client):
    shop.list(**LIMITS)
    assert f'href="{FORM}"' in client.get(PAGE).text
    asked = form_on(client.get(FORM), "amount").send(**TYPED, email=BUYER)
    assert f"Your offer of €900 for {NAME} is sent once you enter the code" in words(asked)
    shop.drain()
    assert not Offer.objects.exists() and len(shop.inbox()) == 1

    thread = form_on(asked, "code").send(code=mailed_code())
    assert "You offered €900 <b>Cash</b>" in words(thread)
    made = Offer.objects.get()
    assert (made.buyer.email, made.buyer_name, made.company, made.phone) == (
        BUYER,
        "Ann Lee",
        "Lee & Co",
        "+1 555",
    )
    assert "Offers (1)" in words(admin_client.get("/admin/"))
    assert "Ann Lee, Lee & Co" in words(admin_client.get(INBOX + "?show=waiting&q=harb"))

    answer(admin_client, f"{INBOX}{made.pk}/change/", "offer", amount="1,200")
    assert "Nobody waits" in words(admin_client.get("/admin/"))
    agreed = answer(client, f"/offers/{made.pk}/", "accept")
    assert "reserved for you at €1,200" in words(agreed)
    assert "/checkout/" in buy(client, f"/offers/{made.pk}/buy/").url
    order = Order.objects.get()
    assert order.amount_minor == 120_000 and "Go to your order" in words(client.get(f"/offers/{made.pk}/"))
    assert "Agreed in an offer" in words(admin_client.get(f"/admin/orders/order/{order.pk}/"))


def test_a_reserved_name_says_so_everywhere_and_only_its_buyer_can_go_on(shop, buyer, admin_client, client):
    made, rival = accepted(shop), signed_in(RIVAL)
    for address in (PAGE, PAGE + "buy/", FORM):
        page = words(rival.get(address))
        assert "This name is reserved until" in page and "Tell me if it comes back" in page
    assert "Reserved until" in words(client.get("/?q=harbor"))
    assert client.get("/api/v1/domains/").json()["results"] == []
    assert "Reserved Accepted offer" in words(admin_client.get("/admin/catalog/domain/")).replace("dA", "d A")
    assert "Go to your offer" in words(buyer.get(PAGE)) and "Price agreed" in words(buyer.get("/offers/"))
    assert {rival.get(f"/offers/{made.pk}/{end}").status_code for end in ("", "buy/")} == {404}
    assert "€900" not in words(admin_client.get("/admin/orders/privatelink/"))


def test_a_double_click_sends_one_offer(shop, buyer):
    shop.list()
    form = form_on(buyer.get(FORM), "amount")
    assert {form.send(**TYPED).status_code for _ in range(2)} == {200}
    assert Move.objects.count() == 1 and buyer.get(FORM).url == f"/offers/{Offer.objects.get().pk}/"


@pytest.mark.parametrize(
    ("amount", "objection"),
    [
        ("499", "lowest offer that the seller considers is €500"),
        ("1500", "can be bought now for €1,500"),
        *((text, "Write an amount in EUR") for text in ["lots", "0", "-900", "$900", "1.200", "9" * 30]),
    ],
)
def test_a_bad_amount_is_refused_before_any_code_and_loses_nothing(shop, client, amount, objection):
    shop.list(**LIMITS)
    page = form_on(client.get(FORM), "amount").send(**TYPED | {"amount": amount}, email=BUYER)
    assert objection in words(page) and not shop.inbox() and "1,234" not in page.text
    assert form_on(page, "amount").fields.items() >= (TYPED | {"amount": amount}).items()


def test_an_offer_that_is_refused_after_the_code_comes_back_as_it_was_typed(shop, client):
    shop.list()
    asked = form_on(client.get(FORM), "amount").send(**TYPED, email=BUYER)
    Domain.objects.update(min_offer_minor=100_000, offer_currency="EUR")
    page = form_on(asked, "code").send(code=mailed_code())
    assert "considers is €1,000" in words(page) and not Offer.objects.exists()
    assert form_on(page, "amount").fields.items() >= TYPED.items()


def test_a_page_from_before_a_change_of_currency_sends_nothing_the_first_time(shop, buyer):
    shop.list()
    form = form_on(buyer.get(FORM), "amount")
    Domain.objects.update(currency="USD")
    page = form.send(**TYPED)
    assert "are made in USD" in words(page) and not Offer.objects.exists()
    assert "You offered $900" in words(form_on(page, "amount").send())


def test_an_old_page_accepts_nothing_and_keeps_the_message(shop, admin_client):
    seen = offer(shop)
    form = form_on(admin_client.get(f"{INBOX}{seen.pk}/change/"), "version")
    buyers_move(seen, "offer", 60_000)
    page = form.send(move="accept", message="Glad to")
    assert "nothing was done" in words(page) and "Accept €600" in words(page) and "Glad to" in page.text
    assert fresh(seen).status == "open"


def test_accepting_with_another_amount_typed_is_taken_for_a_slip(shop, buyer):
    seen = seller(shop, offer(shop), "offer", 140_000)
    assert "Nothing was sent" in words(answer(buyer, f"/offers/{seen.pk}/", "accept", amount="1000"))
    assert "Write your message" in words(answer(buyer, f"/offers/{seen.pk}/", "message"))
    assert "This offer has ended" in words(answer(buyer, f"/offers/{seen.pk}/", "decline"))


@pytest.mark.parametrize(("role", "may_answer"), [("Support", False), ("Finance", True)])
def test_support_reads_offers_and_finance_answers_them(shop, role, may_answer):
    seen, user = offer(shop), user_for("helper@example.com")
    offer(shop, 70_000, RIVAL)
    user.is_staff = True
    user.save()
    client, address = signed_in(user.email), f"{INBOX}{seen.pk}/change/"
    assert client.get(address).status_code == 403
    user.groups.add(Group.objects.get(name=role))
    page = words(client.get(address))
    assert f"€700 {RIVAL}" in page and "0 in 30 days" in page and ("Accept €900" in page) == may_answer
    client.post(address, {"move": "accept", "version": seen.version})
    assert fresh(seen).holds_name == may_answer


def test_an_enquiry_from_an_old_page_keeps_its_words_and_a_stored_one_is_still_mailed(shop, client):
    stored_enquiry(shop.list(price=None), "lead@example.com", "<i>900</i> & cash?")
    shop.drain()
    [mail] = shop.inbox()
    assert mail.reply_to == ["lead@example.com"] and "<i>900</i> & cash?" in mail.body
    page = client.post(PAGE, {"email": BUYER, "message": "How much?"}, follow=True)
    assert form_on(page, "amount").fields.items() >= {"email": BUYER, "message": "How much?"}.items()


@pytest.mark.parametrize(
    ("language", "text", "minor"),
    [
        ("en", "1,500", 150_000),
        ("en", "€1500,5", 150_050),
        ("de", "1.500", 150_000),
        ("de", "1.500,- €", 150_000),
        ("es", "1.500,50", 150_050),
        ("uk", "1 500.50", 150_050),
        ("de", "1,500", None),
    ],
)
def test_an_amount_is_read_as_its_language_writes_it(language, text, minor):
    with translation.override(language):
        if minor:
            assert amount_as_typed(text, "EUR") == Money(minor, "EUR")
        else:
            with pytest.raises(ValidationError):
                amount_as_typed(text, "EUR")


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.sampled_from(LANGUAGES), st.sampled_from(list(CURRENCIES)), st.integers(1, 10**11))
def test_any_amount_that_a_page_shows_can_be_typed_back(language, currency, minor):
    with translation.override(language):
        assert amount_as_typed(Money(minor, currency).short, currency) == Money(minor, currency)


def test_buy_now_leads_to_the_agreed_price_unless_the_list_price_is_lower(shop):
    agreed, client = accepted(shop), signed_in()
    assert client.get(f"{PAGE}buy/?months=6").url == f"/offers/{agreed.pk}/buy/?months=6"
    assert signed_in(RIVAL).get(f"{PAGE}buy/").status_code == 200
    Domain.objects.update(price_minor=80_000, floor_minor=None)
    assert "€800" in words(client.get(f"{PAGE}buy/"))
