"""Leads a signed-in tab through the shop's pages and states, pausing at each."""

from datetime import timedelta

from django.utils import timezone, translation

from catalog.models import DiscountCode
from config.owners import make_owner
from orders.models import PrivateLink
from tests.orders.offers.steps import offer, seller
from tests.payments.leases import allow, lease, pay_next
from tests.payments.transfers import send, transfer_order
from tests.seller.choices import choose
from tests.storefront.visitors import BUY, page_of
from tests.support.shop import NAME

PASSWORD = "correct horse battery"
LONG_NAME = "a" * 60 + ".example"
LOOK_ALIKE = "xn--pple-43d.example"


def scenes(shop, tab):
    def at(address):
        tab.goto(address)
        return address

    def said(english):
        with translation.override(tab.locator("html").get_attribute("lang")):
            return translation.gettext(english)

    def press(button):
        with tab.expect_navigation():
            tab.get_by_role("button", name=said(button)).click()
        return f"after {button}"

    yield from map(at, ["/", "/orders/", "/terms/", "/contact/", "/nowhere/", "/admin/login/"])

    domain = shop.list(description="A safe place to arrive. Suits logistics, insurance or a calm bank.")
    shop.list(LONG_NAME, price=None)
    shop.list(LOOK_ALIKE, manual=True, transfer_locked_until=timezone.localdate() + timedelta(days=30))
    shop.order("meadow.example", "other@example.com")
    shop.list("harbor.test", featured=True, categories=["Travel"])
    yield from map(at, ["/", "/?sort=length", "/?max_price=x", "/categories/Travel/"])
    yield from (at(f"/names/{name}/") for name in [NAME, LONG_NAME, LOOK_ALIKE, "meadow.example"])
    yield press("Tell me if it comes back")

    yield at(f"/names/{LONG_NAME}/offer/")
    countered = seller(shop, offer(shop, name=LONG_NAME), "offer", 140_000, "It is a rare name.")
    yield from map(at, [f"/offers/{countered.pk}/", "/offers/"])

    PrivateLink.objects.create(
        token_digest=PrivateLink.digest("token"),
        domain=domain,
        price_minor=120_000,
        currency="EUR",
        expires_at=timezone.now() + timedelta(days=1),
        created_by=shop.staff(),
    )
    yield at("/private/token/")

    DiscountCode.objects.create(code="TEN", percent_off=10)
    at(BUY)
    for code in ["WRONG", "TEN"]:
        tab.get_by_label(said("Discount code, if you have one")).fill(code)
        yield press("Apply")

    order = shop.order(discount_code="TEN", language=tab.locator("html").get_attribute("lang"))
    yield at(page_of(order))
    shop.deliver(shop.pay(order))
    at(page_of(order))
    tab.get_by_label(said("Your registrar"), exact=True).select_option("Name.com")
    yield press("Prepare the transfer")
    shop.send_to(order)
    at(page_of(order))
    yield press("Show the code")
    shop.registry.transfer(NAME, shop.reveal(order), "porkbun")
    shop.drain()
    yield from map(at, [page_of(order), page_of(order) + "receipt/", page_of(order) + "terms/"])

    shop.list("juniper.example", registrar="dnsimple")
    pushed = shop.paid_order("juniper.example")
    shop.send_to(pushed, "dnsimple", "buyer-account")
    yield from map(at, [page_of(pushed), "/orders/"])

    choose(wire_details="Harbor Names\nDE89 3704 0044 0532 0130 00")
    by_bank = transfer_order(shop, "willow.example")
    send(shop, by_bank, 50_000)
    yield from map(at, ["/names/harbor.test/buy/", page_of(by_bank), page_of(by_bank) + "pro-forma/"])
    leased = lease(shop, name="alder.example", months=24)
    allow(shop, name="birch.example")
    yield from map(at, ["/names/birch.example/", "/names/birch.example/buy/?months=24", page_of(leased)])
    pay_next(shop, leased)
    yield at(page_of(leased))

    press("Sign out")
    yield at("/accounts/login/")
    tab.get_by_label(said("E-mail")).fill("buyer@example.com")
    yield press("E-mail me a code")

    make_owner("owner@example.com", PASSWORD)
    at("/admin/login/?next=/accounts/2fa/totp/activate/")
    tab.get_by_label("E-mail").fill("owner@example.com")
    for button in ["Sign in", "Confirm"]:
        tab.get_by_label("Password").fill(PASSWORD)
        yield press(button)
    yield at("/accounts/2fa/")
