from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from orders.models import Order
from tests.accounting.invoices.selling import FRENCH_ID, taxing
from tests.storefront.test_in_a_browser import visit  # noqa: F401
from tests.storefront.visitors import BUY, page_of, signed_in


def test_a_business_sees_its_tax_orders_and_corrects_its_invoice(shop, visit):  # noqa: F811
    taxing()
    shop.list()
    tab = visit(signed_in(), viewport={"width": 390, "height": 800})

    def look():
        assert tab.evaluate("document.documentElement.scrollWidth") <= 390
        assert Axe().run(tab).violations_count == 0

    tab.goto(BUY)
    tab.get_by_label("Name or company").fill("Port SARL")
    tab.get_by_label("Postal address").fill("1 rue du Quai\n75001 Paris")
    tab.get_by_label("Country").select_option("France")
    tab.get_by_label("VAT ID").fill(FRENCH_ID)
    tab.get_by_role("button", name="Show the total").click()
    expect(tab.get_by_text("Reverse charge")).to_be_visible()
    look()
    tab.get_by_label("I accept").check()
    tab.get_by_role("button", name="Continue to payment").click()
    tab.wait_for_url("**/checkout/**")

    shop.deliver(shop.pay(order := Order.objects.get()))
    tab.goto(page_of(order))
    tab.get_by_role("link", name="Correct the invoice").click()
    tab.get_by_label("Name or company").fill("Port SAS")
    look()
    tab.get_by_role("button", name="Issue a new invoice").click()
    expect(tab.get_by_role("link", name="Credit note")).to_be_visible()
    look()
