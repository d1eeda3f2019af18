import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from catalog.models import DiscountCode
from orders.models import Order
from tests.payments.leases import allow
from tests.storefront.scenes import scenes
from tests.storefront.visitors import BUYER, mailed_code, page_of
from tests.support.shop import NAME

expect.set_options(timeout=20_000)


@pytest.fixture
def visit(browser, live_server, shop, settings):
    """Opens a tab, signed in if given a test client. Any breach of the content security policy fails."""
    settings.SITE_URL = live_server.url
    contexts, complaints = [], []

    def open_tab(client=None, **options):
        context = browser.new_context(base_url=live_server.url, **options)
        context.on("console", lambda message: complaints.append(message.text))
        contexts.append(context)
        if client:
            session = {"name": "sessionid", "value": client.cookies["sessionid"].value}
            context.add_cookies([session | {"url": live_server.url}])
        return context.new_page()

    yield open_tab
    for context in contexts:
        context.close()
    assert [text for text in complaints if "Content Security Policy" in text] == []


def sign_in_and_order(tab):
    tab.get_by_role("link", name="harbor").click()
    tab.get_by_role("link", name="Buy now").click()
    tab.get_by_label("E-mail").fill(BUYER)
    tab.get_by_role("button", name="E-mail me a code").click()
    tab.wait_for_url("**/confirm/**")
    tab.get_by_label("Code").fill(mailed_code())
    tab.get_by_role("button", name="Sign in").click()
    tab.get_by_label("I accept").check()
    tab.get_by_role("button", name="Continue to payment").click()
    tab.wait_for_url("**/checkout/**")


def test_a_buyer_pays_closes_the_tab_and_sees_both_facts_arrive_without_a_reload(shop, registry, visit):
    shop.list()
    shop.list("meadow.example")
    tab = visit()
    tab.goto("/")
    tab.get_by_role("searchbox").press_sequentially("arb")
    expect(tab.get_by_role("status")).to_have_text("1 name")
    sign_in_and_order(tab)

    account = tab.context.new_page()
    account.goto("/orders/")
    account.evaluate("window.neverReloaded = true")
    expect(account.get_by_text("Not paid")).to_be_visible()
    # The payment is made, but the browser never follows Checkout's redirect back to the shop.
    tab.route("**/checkout/*", lambda route: route.fulfill(body=route.fetch(max_redirects=0).status_text))
    with tab.expect_navigation():
        tab.get_by_role("button", name="Pay").click()
    tab.close()
    shop.catch_up()
    expect(account.get_by_text("Payment confirmed")).to_be_visible()
    expect(account.get_by_text("Transfer in progress")).to_be_visible()
    order = Order.objects.get()
    assert shop.purchase(order).source == "webhook"

    tab = account.context.new_page()
    tab.goto(page_of(order))
    tab.get_by_label("Your registrar", exact=True).select_option("Porkbun")
    with tab.expect_navigation():
        tab.get_by_role("button", name="Prepare the transfer").click()
    shop.drain()
    tab.get_by_role("button", name="Show the code").click()
    registry.transfer(NAME, tab.locator("#transfer-code").inner_text(), "porkbun")
    shop.drain()
    for page in [tab, account]:
        expect(page.get_by_text("Transfer complete")).to_be_visible()
        expect(page.locator("[hx-trigger]")).to_have_count(0)
    assert account.evaluate("window.neverReloaded")


def test_a_name_is_bought_without_javascript(shop, visit):
    shop.list()
    tab = visit(java_script_enabled=False)
    tab.goto("/")
    tab.get_by_role("searchbox").fill("harb")
    with tab.expect_navigation():
        tab.keyboard.press("Enter")
    sign_in_and_order(tab)
    tab.get_by_role("button", name="Pay").click()
    expect(tab.get_by_text("Payment confirmed")).to_be_visible()


def test_an_update_wipes_neither_a_half_filled_form_nor_a_shown_code(shop, stripe, registry, visit, buyer):
    order = shop.paid_order()
    tab = visit(buyer)
    tab.goto(page_of(order))
    tab.get_by_label("Your registrar", exact=True).select_option("Another registrar")
    tab.get_by_label("Name of the other registrar").fill("Corner Na")
    shop.deliver(stripe.pay(stripe.copy_session(shop.session(order))))
    expect(tab.get_by_text("Second payment received")).to_be_visible()
    expect(tab.get_by_label("Name of the other registrar")).to_have_value("Corner Na")
    expect(tab.get_by_label("Name of the other registrar")).to_be_focused()

    shop.send_to(order)
    tab.get_by_role("button", name="Show the code").click()
    code = tab.locator("#transfer-code").inner_text()
    tab.get_by_text("Report a problem").click()
    tab.get_by_label("What happened?").fill("It is slo")
    registry.transfer(NAME, code, "porkbun", pending=True)
    shop.drain()
    expect(tab.locator(".next-step")).to_contain_text("is under way")
    expect(tab.locator("#transfer-code")).to_have_text(code)
    expect(tab.get_by_label("What happened?")).to_have_value("It is slo")


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 360)])
def test_no_page_has_a_serious_accessibility_fault_or_scrolls_sideways(shop, visit, buyer, scheme, width):
    tab = visit(buyer, color_scheme=scheme, viewport={"width": width, "height": 800})
    faults = []
    for scene in scenes(shop, tab):
        found = Axe().run(tab).response["violations"]
        faults += [(scene, each["id"]) for each in found if each["impact"] in ("serious", "critical")]
        if tab.evaluate("document.documentElement.scrollWidth") > width:
            faults.append((scene, "too wide"))
    assert faults == []


def test_enter_applies_a_new_code_keeps_the_tick_and_then_goes_on(shop, buyer, visit):
    shop.list()
    DiscountCode.objects.create(code="TEN", percent_off=10)
    tab = visit(buyer)
    tab.goto(f"/names/{NAME}/buy/")
    tab.get_by_label("I accept").check()
    tab.get_by_label("Discount code").fill("ten")
    tab.keyboard.press("Enter")
    expect(tab.get_by_text("€1,350.00")).to_be_visible()
    expect(tab.get_by_label("I accept")).to_be_checked()
    assert not Order.objects.exists()

    tab.get_by_label("I accept").press("Enter")
    tab.wait_for_url("**/checkout/**")
    assert Order.objects.get().amount_minor == 135_000


def test_on_a_phone_the_leases_schedule_comes_before_the_order_button(shop, buyer, visit):
    allow(shop)
    tab = visit(buyer, viewport={"width": 375, "height": 800})
    tab.goto(f"/names/{NAME}/buy/?months=12")
    button = tab.get_by_role("button", name="Continue to payment")
    assert tab.locator(".schedule").bounding_box()["y"] < button.bounding_box()["y"]
