"""An agreed price is paid in any way that a list price is."""

import pytest
from django.urls import reverse

from catalog.models import Domain
from core.money import Money
from orders.models import Order
from tests.accounting.invoices.selling import billed, documents, taxing
from tests.orders.offers.steps import BUYER, OFFERED, RIVAL, accepted, fresh, offer, seller
from tests.payments.transfers import send
from tests.payments.wires import record
from tests.seller.choices import choose
from tests.storefront.visitors import filled, signed_in, words

BY_BANK = ["bank_transfer", "wire"]


@pytest.fixture
def agreed(shop):
    choose(bank_transfer=True, wire_details="Harbor Names\nAccount 12345", max_lease_months=12)
    return accepted(shop)


def ordered_on_the_last_day(shop, agreed, way):
    shop.wait(hours=71)
    order = (shop.seal if way == "wire" else shop.order)(private_link=agreed.agreed_price, payment_method=way)
    shop.catch_up()
    return order


@pytest.mark.parametrize("way", BY_BANK)
def test_a_bank_may_take_longer_than_the_price_was_good_for(shop, agreed, way):
    order = ordered_on_the_last_day(shop, agreed, way)
    shop.wait(days=2)
    assert (order.amount_minor, fresh(agreed).status) == (OFFERED, "accepted")
    record(shop, order, OFFERED) if way == "wire" else send(shop, order)
    shop.drain()
    assert (shop.fresh(order).payment_status, fresh(agreed).status) == ("confirmed", "bought")


@pytest.mark.parametrize("way", BY_BANK)
def test_money_that_never_comes_frees_the_name_from_the_order_and_the_offer(shop, agreed, way):
    ordered_on_the_last_day(shop, agreed, way)
    shop.wait(days=16)
    assert fresh(agreed).status == "expired"
    assert shop.seal(email=RIVAL)


def test_the_first_instalment_of_a_lease_ends_every_negotiation(shop):
    choose(max_lease_months=12)
    rival, agreed = offer(shop, email=RIVAL), accepted(shop)
    order = shop.order(private_link=agreed.agreed_price, months=9)
    shop.deliver(shop.pay(order))
    shop.drain()
    assert (shop.state(order), order.amount_minor) == ("leasing", OFFERED)
    assert (fresh(agreed).status, fresh(rival).status) == ("bought", "lost")


@pytest.mark.parametrize("is_included", [False, True])
def test_both_sides_are_told_if_tax_comes_on_top(shop, admin_client, is_included):
    choose(country="AU", vat_percent=10, prices_include_tax=is_included)
    countered = seller(shop, offer(shop), "offer", 100_000)
    shop.drain()
    warned = {"Tax may be added" in mail.body for mail in shop.inbox() if mail.to == [BUYER]}
    page = admin_client.get(f"/admin/offers/offer/{countered.pk}/change/").text
    assert warned == {"are before tax" in page} == {not is_included}


@pytest.mark.parametrize(
    ("listed", "status", "asked"),
    [
        ((80_000, "EUR"), "listed", 80_000),
        ((80_000, "USD"), "listed", OFFERED),
        ((80_000, "EUR"), "unlisted", OFFERED),
    ],
)
def test_the_mailed_link_asks_no_more_than_anybody_else_could_pay(shop, agreed, listed, status, asked):
    Domain.objects.update(
        price_minor=listed[0], currency=listed[1], offer_currency=listed[1], floor_minor=None
    )
    shop.set_status(status)
    page = (browser := signed_in()).get(link := reverse("buy_agreed", args=[agreed.pk]))
    assert ("At the price agreed with you" in words(page)) == (asked == OFFERED)
    browser.post(link, filled(page))
    shop.deliver(shop.pay(order := Order.objects.get()))
    assert (order.amount, fresh(agreed).status) == (Money(asked, "EUR"), "bought")


def test_an_agreed_price_is_taxed_on_the_order_the_pro_forma_and_the_invoice(shop, agreed):
    taxing()
    order = shop.seal(private_link=agreed.agreed_price, payment_method="wire", billing=billed())
    pro_forma = words(signed_in().get(f"/orders/{order.number}/pro-forma/"))
    assert "Net€900.00 VAT at 19%€171.00 Total (EUR)€1,071.00" in pro_forma
    record(shop, order, 107_100)
    assert documents(order) == [("payment", 107_100, 17_100)]
