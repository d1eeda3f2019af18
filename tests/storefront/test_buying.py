import pytest
from django.test import Client

from catalog.models import DiscountCode, Domain
from core.money import Money
from orders.models import Order
from tests.storefront.visitors import BUY, buy, filled, page_of, signed_in, words
from tests.support.forms import form_on
from tests.support.shop import NAME, Tally
from tests.support.threads import at_once

SESSIONS = "/v1/checkout/sessions"


@pytest.fixture(autouse=True)
def domain(shop):
    return shop.list()


def test_buying_seals_the_price_and_leads_to_checkout(buyer):
    response = buy(buyer)
    order = Order.objects.get()
    assert (order.amount, order.buyer_ip) == (Money(150_000, "EUR"), "127.0.0.1")
    assert response.url == order.attempts.get().checkout_url


def test_a_double_click_gives_one_order_and_one_session(buyer, stripe):
    form = filled(buyer.get(BUY))
    twin = signed_in()
    first, second = at_once(lambda: buyer.post(BUY, form), lambda: twin.post(BUY, form))
    assert first.url == second.url == Order.objects.get().attempts.get().checkout_url
    assert len(stripe.sessions) == 1


def test_buying_in_a_second_tab_leads_to_the_first_order(buyer):
    other_tab = filled(buyer.get(BUY))
    buy(buyer)
    assert buyer.post(BUY, other_tab).url == page_of(Order.objects.get())


def test_a_form_sent_again_with_other_terms_leads_to_the_order_that_it_made(buyer):
    form = filled(buyer.get(BUY))
    buyer.post(BUY, form)
    response = buyer.post(BUY, form | {"discount_code": "LATE"}, follow=True)
    assert response.redirect_chain[-1][0] == page_of(Order.objects.get())


def test_a_changed_price_is_shown_and_asked_again(buyer):
    form = filled(buyer.get(BUY))
    Domain.objects.update(price_minor=180_000)
    asked = buyer.post(BUY, form)
    assert "The price is now €1,800.00. Nothing was ordered." in words(asked)
    assert not Order.objects.exists()

    buyer.post(BUY, filled(asked))
    assert Order.objects.get().amount_minor == 180_000


def test_a_name_taken_meanwhile_is_shown_as_reserved(shop, buyer):
    form = filled(buyer.get(BUY))
    first = shop.order(email="first@example.com")
    page = words(buyer.post(BUY, form))
    assert "This name is reserved until" in page
    assert first.number not in page
    assert Order.objects.count() == 1


def test_nothing_is_ordered_without_the_terms(buyer):
    assert "Please accept the terms" in words(buy(buyer, terms=""))
    assert not Order.objects.exists()


@pytest.mark.parametrize("damage", [{"form_key": "x"}, {"amount_minor": "9" * 30}, {"discount_code": "a\0"}])
def test_a_damaged_form_orders_nothing(buyer, damage):
    assert "Nothing was ordered" in words(buy(buyer, **damage))
    assert not Order.objects.exists()


def test_a_discount_is_shown_before_anything_is_ordered(buyer):
    DiscountCode.objects.create(code="TEN", percent_off=10)
    quoted = buy(buyer, discount_code="ten", apply="")
    assert "Discount TEN−€150.00 Total (EUR)€1,350.00" in words(quoted)
    assert not Order.objects.exists()

    buyer.post(BUY, filled(quoted, discount_code="ten"))
    assert Order.objects.get().amount_minor == 135_000


def test_a_wrong_discount_code_never_orders_at_the_full_price(buyer):
    assert "We do not know this discount code." in words(buy(buyer, discount_code="NOPE"))
    assert not Order.objects.exists()


def test_when_stripe_fails_the_order_page_offers_to_pay(sandbox, buyer):
    sandbox.faults.answer("POST", SESSIONS, 500, times=20)
    page = words(buyer.get(buy(buyer).url))
    assert "We could not open the payment page" in page
    assert "Pay €1,500.00" in page

    sandbox.faults.clear()
    order = Order.objects.get()
    assert buyer.post(page_of(order) + "pay/").url == order.attempts.live().get().checkout_url


def test_a_visitor_is_asked_to_sign_in_first(client):
    assert client.get(BUY).url == f"/accounts/login/?next={BUY}"


def test_a_form_from_another_site_is_refused(buyer):
    strict = Client(enforce_csrf_checks=True)
    strict.cookies = buyer.cookies
    response = buy(strict, csrfmiddlewaretoken="")
    assert (response.status_code, "gone stale" in response.text) == (403, True)


def test_coming_back_without_paying_changes_nothing(shop, buyer):
    order = shop.order()
    for _ in range(2):
        assert "We are waiting for your payment" in words(buyer.get(page_of(order) + "return/", follow=True))
    assert shop.facts(order) == ("awaiting_payment", "unpaid", "not_started")


def test_coming_back_after_paying_confirms_before_any_webhook(shop, buyer):
    order = shop.order()
    shop.pay(order)
    for _ in range(2):
        assert "Payment confirmed" in words(buyer.get(page_of(order) + "return/", follow=True))
    assert shop.tally(order) == Tally(deliveries=0, events=0, payments=1, purchases=1)


def test_the_return_and_the_webhook_together_make_one_payment_and_one_mail(shop, stripe, buyer):
    order = shop.order()
    stripe.deliver(shop.pay(order))
    returned, _ = at_once(lambda: buyer.get(page_of(order) + "return/"), shop.drain)
    shop.drain()
    assert returned.url == page_of(order)
    assert shop.tally(order).payments == 1
    assert shop.milestones(order).count("payment_confirmed") == 1


def test_cancelling_frees_the_name(shop, buyer, client):
    order = shop.order()
    assert "This order is cancelled" in words(buyer.post(page_of(order) + "cancel/", follow=True))
    assert "Buy now" in words(client.get(f"/names/{NAME}/"))


def test_cancelling_just_after_paying_tells_the_buyer_that_it_is_paid(shop, buyer):
    order = shop.order()
    shop.pay(order)
    page = words(buyer.post(page_of(order) + "cancel/", follow=True))
    assert "A payment has already arrived" in page
    assert "Payment confirmed" in page


@pytest.mark.parametrize(
    ("currency", "minor", "shown", "sent"),
    [("JPY", 500, "¥500", 500), ("ISK", 500, "ISK500", 50_000), ("EUR", 50_000, "€500.00", 50_000)],
)
def test_the_page_and_stripe_mean_the_same_amount(buyer, stripe, currency, minor, shown, sent):
    Domain.objects.update(price_minor=minor, currency=currency)
    assert f"Total ({currency}){shown} " in words(buyer.get(BUY))
    buy(buyer)
    assert [session["amount_total"] for session in stripe.sessions.values()] == [sent]


@pytest.mark.parametrize(("currency", "applies"), [("EUR", True), ("", True), ("USD", False)])
def test_a_percentage_code_saved_with_a_currency_is_for_that_currency_only(
    buyer, admin_client, currency, applies
):
    form = form_on(admin_client.get("/admin/catalog/discountcode/add/"), "code")
    form.send(code="FIFTH", percent_off="20", currency=currency)
    page = words(buy(buyer, discount_code="FIFTH", apply=""))
    assert ("€1,200.00" in page, "is for prices in USD" in page) == (applies, not applies)


def test_a_closed_order_links_to_its_name(shop, buyer):
    order = shop.order()
    assert f'href="/names/{NAME}/"' in buyer.post(page_of(order) + "cancel/", follow=True).text


def test_a_name_reserved_during_a_bank_debit_promises_no_time(shop, client):
    shop.paid_order(delayed=True)
    page = words(client.get(f"/names/{NAME}/"))
    assert "reserved while an order is settled" in page and "reserved until" not in page
