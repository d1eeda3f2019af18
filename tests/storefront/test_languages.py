"""Buyers are spoken to in their language. Staff, programs and the records are not."""

import json
import re
from datetime import timedelta

import pytest
from django.core import mail
from django.utils import timezone
from playwright.sync_api import expect

from core.money import Money
from fulfillment.buyer_status.progress import progress_of
from orders.mail import Milestone, send, writing_in
from orders.models import Order
from tests.orders.offers.steps import buyer as answer
from tests.orders.offers.steps import offer, seller
from tests.seller.choices import choose
from tests.storefront.api.callers import Caller
from tests.storefront.scenes import scenes
from tests.storefront.test_in_a_browser import visit  # noqa: F401
from tests.storefront.visitors import BUY, BUYER, buy, page_of, words
from tests.support.forms import form_on
from tests.support.shop import NAME

UKRAINIAN = {"Accept-Language": "uk-UA,uk;q=0.9,en;q=0.8"}
# Addresses, order numbers, codes in capitals, and the names of companies.
NOT_WORDS = r"\S*[.@/]\w\S*|\b[A-Z0-9-]{2,}\b|\b(DomainSeal|Stripe|Porkbun|DNSimple|cookie)\b"


def english_in(text):
    return re.findall(r"[A-Za-z]{2,}", re.sub(NOT_WORDS, "", text))


def language_of(response):
    assert f'<html lang="{response["Content-Language"]}"' in response.text
    return response["Content-Language"]


def test_a_sale_stays_in_the_buyers_language_and_its_records_in_english(shop, buyer):
    choose(time_zone="Europe/Kyiv")
    shop.list()
    buyer.get("/?lang=uk")
    buy(buyer)
    order = Order.objects.get()
    shop.drain()
    shop.deliver(shop.pay(order))
    shop.finish_by_code(order)

    to_buyer = [each for each in shop.inbox() if each.to == [BUYER]]
    assert "(Київ, UTC+" in to_buyer[0].body and f"{order.url}?lang=uk" in to_buyer[0].body
    assert to_buyer[-1].subject == f"[TEST] Передачу завершено: домен {NAME} ваш"
    assert [english_in(each.subject + " " + each.body) for each in to_buyer] == [[]] * len(to_buyer)
    [to_seller] = [each for each in shop.inbox() if "Paid for:" in each.subject]
    assert "Price: €1,500.00" in to_seller.body
    stored = [list(rows.values()) for rows in (order.timeline, order.mails, order.attempts, order.cases)]
    assert not re.search("[а-я\xa0]", json.dumps(stored, default=str, ensure_ascii=False))


@pytest.mark.parametrize(
    ("offered", "accepted", "language"),
    [
        (["en", "uk", "de"], "de-AT,en;q=0.5", "de"),
        (["en", "uk", "de"], "fr,ru;q=0.9,uk;q=0.8", "uk"),
        (["en", "uk", "de"], "de;q=0,fr", "en"),
        (["uk", "en"], ";;nonsense", "en"),
        (["es", "de"], "en", "es"),
    ],
)
def test_the_browser_gets_its_first_language_that_the_seller_offers(db, client, offered, accepted, language):
    choose(languages=offered)
    page = client.get("/terms/", headers={"Accept-Language": accepted})
    assert language_of(page) == language
    assert {"Accept-Language", "Cookie"} <= set(page["Vary"].split(", "))
    assert not page.cookies


def test_the_switchers_choice_is_remembered_while_the_seller_offers_it(db, client):
    assert 'href="?q=sea&amp;lang=de"' in client.get("/?q=sea&lang=es").text
    assert language_of(client.get("/?lang=de", headers=UKRAINIAN)) == "de"
    for address in ["/terms/", "/nowhere/", "/?lang=xx", "/?lang=../../x"]:
        assert language_of(client.get(address, headers=UKRAINIAN)) == "de"
    choose(languages=["en", "uk"])
    assert language_of(client.get("/?lang=de", headers=UKRAINIAN)) == "uk"
    choose(languages=["en"])
    assert "lang=" not in client.get("/").text.partition("<head>")[2]


def test_a_link_with_a_language_keeps_it_through_signing_in(shop, client):
    shop.list()
    form = form_on(client.get(BUY + "?lang=de", follow=True), "email")
    assert "Geben Sie eine gültige E-Mail-Adresse ein." in words(form.send(email="nobody"))
    assert "Sehen Sie in Ihr Postfach" in words(form.send(email=BUYER))
    assert mail.outbox[-1].subject == "[TEST] Ihr Anmeldecode für DomainSeal"
    assert mail.outbox[-1].extra_headers["Content-Language"] == "de"


def test_search_engines_get_an_address_for_each_language(shop, client, settings):
    shop.list()
    address = f"{settings.SITE_URL}/names/{NAME}/"
    asked, negotiated = client.get(f"/names/{NAME}/?lang=de").text, client.get(f"/names/{NAME}/").text
    assert f'rel="canonical" href="{address}?lang=de"' in asked
    assert f'rel="canonical" href="{address}"' in negotiated
    assert f'hreflang="uk" href="{address}?lang=uk"' in asked
    assert f'hreflang="x-default" href="{address}"' in asked


def test_a_form_that_was_shown_in_one_language_can_be_sent_in_another(shop, buyer):
    shop.list(price=3_500_050)
    buyer.get("/?lang=de")
    form = form_on(buyer.get(BUY), "amount_minor")
    buyer.get("/?lang=ru")
    form.send(follow=False, terms="on")
    order = Order.objects.get()
    assert (order.amount_minor, order.language) == (3_500_050, "ru")

    shop.deliver(shop.pay(order))
    form = form_on(buyer.get(page_of(order) + "receipt/"), "company")
    buyer.get("/?lang=es")
    assert "<strong>Faro SL</strong>" in form.send(company="Faro SL").text


def test_the_admin_is_english_and_in_the_shops_zone(shop, admin_client):
    choose(time_zone="Asia/Tokyo")
    order = shop.paid_order()
    admin_client.get("/?lang=de")
    page = admin_client.get(f"/admin/orders/order/{order.pk}/", headers=UKRAINIAN, follow=True)
    assert language_of(page) == "en"
    assert "€1,500.00" in page.text and " JST" in page.text and " UTC" not in words(page)


def test_the_api_translates_only_what_is_for_people(shop):
    choose(time_zone="Asia/Tokyo")
    order, caller = shop.order(), Caller(BUYER)
    english, ukrainian = (caller.send("get", f"orders/{order.number}/", asks) for asks in ({}, UKRAINIAN))
    assert {name for name, value in english.json().items() if ukrainian.json()[name] != value} == {
        "next_step"
    }
    assert english_in(ukrainian.json()["next_step"]) == []
    assert ukrainian.json()["created_at"].endswith("Z")
    assert (ukrainian["Content-Language"], "Accept-Language" in ukrainian["Vary"]) == ("uk", True)
    refused = caller.send("get", "orders/DS-NONE/", UKRAINIAN).json()
    assert refused == {"code": "not_found", "detail": "Не знайдено."}


def test_no_mail_to_a_buyer_has_english_left(shop):
    order = shop.paid_order()
    with writing_in("uk"):
        context = {"order": order, "progress": progress_of(order), "amount": Money(100, "EUR")}
    context |= {"destination": "Porkbun", "recipient": BUYER, "code": "BCDF-GHJK", "shared": True}
    context |= {"domain": order.domain}
    to_buyers = set(Milestone) - {Milestone.SALE, Milestone.BANK_ORDER, Milestone.LEASE_NEWS}
    for template in [*to_buyers, "login_code", "back_on_sale", "watched_name_sold"]:
        send(f"mail/{template}.txt", context, [BUYER], template, language="uk")
        assert english_in(f"{mail.outbox[-1].subject} {mail.outbox[-1].body}") == [], template


def test_mail_about_an_offer_and_a_wire_has_no_english_left(shop):
    choose(wire_details="DE89 3704 0044 0532 0130 00")
    countered = seller(shop, offer(shop, details={"language": "uk"}), "offer", 140_000)
    shop.drain()
    shop.seal(
        NAME, private_link=answer(countered, "accept").agreed_price, payment_method="wire", language="uk"
    )
    shop.drain()
    written = " ".join(f"{each.subject} {each.body}" for each in shop.inbox() if each.to == [BUYER])
    assert "Зустрічна пропозиція" in written and "Призначення платежу" in written
    assert english_in(written) == []


# What a reader sees or hears, without what the seller, a bank, a registrar or another language says.
OWN_WORDS = """() => {
  const page = document.documentElement.cloneNode(true);
  const others = `script, [lang], [translate=no], .name, code,
    #registrar option:not([value=''], [value=other])`;
  page.querySelectorAll(others).forEach(e => e.remove());
  const spoken = ["aria-label", "placeholder", "alt"].flatMap(
    name => [...page.querySelectorAll(`[${name}]`)].map(e => e.getAttribute(name)));
  const texts = document.createTreeWalker(page, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) spoken.push(texts.currentNode.data);
  return spoken.join(" ");
}"""
TYPED_IN_THE_SCENES = r"A safe place to .*? bank\.|It is a rare name|Travel|buyer-account"


def test_no_buyers_page_has_english_left_or_outgrows_a_phone(shop, visit, buyer):  # noqa: F811
    tab, left = visit(buyer, locale="uk-UA", viewport={"width": 320, "height": 700}), []
    for scene in scenes(shop, tab):
        assert tab.evaluate("document.documentElement.scrollWidth") == 320, scene
        if "/admin/" not in tab.url and "/2fa/" not in tab.url and "/reauthenticate/" not in tab.url:
            left.append((scene, english_in(re.sub(TYPED_IN_THE_SCENES, "", tab.evaluate(OWN_WORDS)))))
    assert len(left) > 20
    assert [(scene, found) for scene, found in left if found] == []


def test_the_long_words_of_german_fit_a_phone(shop, visit, buyer):  # noqa: F811
    tab = visit(buyer, locale="de-DE", viewport={"width": 320, "height": 700})
    widths = [(scene, tab.evaluate("document.documentElement.scrollWidth")) for scene in scenes(shop, tab)]
    assert [scene for scene, width in widths if width > 320] == []


def test_a_time_is_in_the_readers_zone_or_without_javascript_in_the_shops(shop, visit, buyer):  # noqa: F811
    choose(time_zone="Asia/Tokyo")
    order = shop.order()
    until = timezone.localtime(order.reserved_until)
    plain, scripted = visit(buyer, java_script_enabled=False), visit(buyer, timezone_id="Asia/Kolkata")
    for tab in (plain, scripted):
        tab.goto(page_of(order))
    expect(plain.locator(".next-step time")).to_contain_text(
        f"{until + timedelta(hours=9):%H:%M} (Tokyo, UTC+9)"
    )
    in_india = f"{until + timedelta(hours=5, minutes=30):%H:%M} GMT+5:30"
    expect(scripted.locator(".next-step time")).to_contain_text(in_india)

    plain.locator(".switcher summary").click()
    plain.get_by_role("link", name="Español").click()
    expect(plain.locator(".next-step")).to_contain_text("(Tokio, UTC+9)")


def test_long_words_in_the_legal_pages_headings_are_not_broken_on_a_phone(visit):  # noqa: F811
    tab = visit(viewport={"width": 320, "height": 700})
    for page in ("/terms/?lang=de", "/privacy/?lang=de", "/privacy/?lang=ru"):
        tab.goto(page)
        spare = "h1 => { h1.style.overflowWrap = 'normal'; return h1.clientWidth - h1.scrollWidth }"
        assert tab.locator("h1").evaluate(spare) == 0, page
