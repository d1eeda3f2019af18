import pytest
from django.core.exceptions import ValidationError

from catalog.models import DiscountCode
from orders.errors import TooManyOrders
from orders.limits.holds import UNPAID_BY_BANK
from orders.models import Order
from orders.people import user_for
from orders.sealing import OrderRequest, place_order
from orders.timeline import Cause
from orders.timeline_kinds import Why
from payments.collecting import unpaid
from tests.payments.transfers import send
from tests.seller.choices import choose
from tests.storefront.visitors import BUY, buy, filled, page_of, signed_in, words
from tests.support.shop import NAME

DETAILS = "Harbor <b>Names</b> GmbH\nDE89 3704 0044 0532 0130 00"


@pytest.fixture(autouse=True)
def domain(shop):
    choose(bank_transfer=True, wire_details=DETAILS)
    return shop.list()


def offered(buyer, address=BUY):
    page = buyer.get(address).text
    return [way for way in ("card", "bank_transfer", "wire") if f'"payment_method" value="{way}"' in page]


def test_page_pro_forma_and_mail_give_stripes_account_until_it_is_paid(shop, stripe, buyer):
    response = buy(buyer, payment_method="bank_transfer")
    order = Order.objects.get()
    shop.drain()
    asked = stripe.payment_intents[shop.session(order)]["next_action"]["display_bank_transfer_instructions"]
    pages = [buyer.get(page_of(order)), buyer.get(page_of(order) + "pro-forma/")]
    assert response.url == order.url and all("data:image/svg+xml" in page.text for page in pages)
    for text in [*map(words, pages), shop.inbox()[-1].body]:
        assert asked["reference"] in text
        assert asked["financial_addresses"][0]["iban"]["iban"] in text.replace(" ", "")
    assert signed_in("other@example.com").get(page_of(order) + "pro-forma/").status_code == 404
    send(shop, order)
    assert asked["reference"] not in words(buyer.get(page_of(order) + "pro-forma/", follow=True))


def test_a_wire_shows_the_details_that_it_was_sealed_with_as_text(shop, buyer):
    buy(buyer, payment_method="wire")
    choose(wire_details="Somebody else")
    shop.drain()
    page = buyer.get(page_of(Order.objects.get()))
    assert "Harbor <b>Names</b> GmbH" in words(page) and "data:image/svg+xml" in page.text
    assert DETAILS in shop.inbox()[-1].body


def test_the_buyer_sees_what_each_way_means_and_a_discount_code_keeps_the_choice(buyer):
    DiscountCode.objects.create(code="TEN", percent_off=10)
    page = buy(buyer, payment_method="wire", discount_code="TEN", apply="")
    assert "The name is held for 7 days" in words(page) and 'value="wire" required checked' in page.text


@pytest.mark.parametrize(
    ("price", "currency", "ways", "said"),
    [
        (100_000, "EUR", ["card", "bank_transfer", "wire"], "by card or by bank"),
        (100_001, "EUR", ["bank_transfer", "wire"], "Payment by bank"),
        (250_000_000, "USD", ["wire"], "Payment by bank"),
        (500_000, "GBP", ["card", "wire"], "by card or by bank"),
    ],
)
def test_the_price_decides_the_ways_and_the_names_page_says_so(shop, buyer, price, currency, ways, said):
    choose(card_limits="eur=1000")
    shop.list("meadow.example", price, currency)
    assert offered(buyer, "/names/meadow.example/buy/") == ways
    assert said in words(buyer.get("/names/meadow.example/"))


def test_a_way_that_was_switched_off_after_the_page_was_shown_orders_nothing(buyer):
    form = filled(buyer.get(BUY), payment_method="card")
    choose(card_limits="EUR=1000")
    assert "cannot be paid for in that way" in words(buyer.post(BUY, form))
    assert not Order.objects.exists()


@pytest.mark.parametrize(
    "values",
    [
        {"card_limits": "5000"},
        {"card_limits": "EUR=5.000"},
        {"card_limits": "EUR=5,000"},
        {"card_limits": "XXX=1"},
        {"transfer_currencies": "CHF"},
        {"bank_hold_days": 0},
    ],
)
def test_a_setting_that_could_be_misread_is_refused(values):
    with pytest.raises(ValidationError):
        choose(**values)


def test_the_details_can_be_fetched_again_after_stripe_has_failed(sandbox, buyer):
    sandbox.faults.answer("POST", "/v1/payment_intents", 503)
    buy(buyer, payment_method="bank_transfer")
    address = page_of(Order.objects.get())
    assert "Get the bank details" in words(buyer.get(address))
    buyer.post(address + "pay/")
    assert "IBAN" in words(buyer.get(address))


def test_a_mailbox_has_one_unpaid_order_by_bank_at_a_time(shop):
    shop.seal(payment_method="wire")
    with pytest.raises(TooManyOrders, match="unpaid order by bank"):
        shop.seal("meadow.example", "buyer+two@example.com", payment_method="bank_transfer")
    assert shop.seal("meadow.example").holds_name


def test_a_buyer_who_has_waited_for_days_can_change_to_a_card(shop):
    order = shop.seal(payment_method="wire")
    shop.wait(days=3)
    unpaid.cancel(order, Cause.buyer(Why.CANCELLED))
    assert shop.seal().holds_name


def test_nobody_keeps_a_name_by_ordering_it_by_bank_again_and_again(shop):
    for _ in range(2):
        shop.seal(payment_method="wire")
        shop.wait(days=7, minutes=1)
    with pytest.raises(TooManyOrders, match="more than once"):
        shop.seal(NAME, payment_method="wire")


def newcomer_orders(shop, number, ip, name=None, way="wire", **request):
    name = name or shop.list(f"name{number}.example").name
    wanted = OrderRequest(name, payment_method=way, **request)
    return place_order(user_for(f"new{number}@example.com"), wanted, "key", ip)


def test_new_mailboxes_do_not_let_one_address_keep_a_name_by_bank(shop):
    for number in range(2):
        newcomer_orders(shop, number, "192.0.2.1", NAME)
        shop.wait(days=7, minutes=1)
    with pytest.raises(TooManyOrders, match="more than once"):
        newcomer_orders(shop, 2, "192.0.2.1", NAME)
    assert newcomer_orders(shop, 3, "198.51.100.1", NAME).holds_name


@pytest.mark.parametrize(
    ("ip", "most"), [("192.0.2.1", 3), ("2001:db8:0:{}::1", 3), ("192.0.2.{}", UNPAID_BY_BANK)]
)
def test_nobody_holds_the_catalogue_with_orders_by_bank(shop, ip, most):
    for number in range(most):
        newcomer_orders(shop, number, ip.format(number))
    with pytest.raises(TooManyOrders, match="waiting for a bank"):
        newcomer_orders(shop, 50, ip.format(50))
    assert newcomer_orders(shop, 51, ip.format(51), way="card").holds_name
    assert newcomer_orders(shop, 52, ip.format(52), by_api=True).holds_name
