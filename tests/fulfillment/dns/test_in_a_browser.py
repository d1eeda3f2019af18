import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from fulfillment.dns.models import NameserverChange
from tests.fulfillment.dns.test_admin import DOMAINS, portfolio  # noqa: F401
from tests.seller.test_in_a_browser import page  # noqa: F401


@pytest.mark.usefixtures("portfolio")
@pytest.mark.parametrize(("width", "scheme"), [(1280, "light"), (375, "dark")])
def test_a_seller_points_names_with_a_double_click_and_each_page_fits(shop, page, width, scheme):  # noqa: F811
    def check():
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        # Preloading would put imported styles inline, which the policy forbids.
        audit = Axe().run(page, context="#content", options={"preload": False})
        assert audit.violations_count == 0, audit.generate_report()

    def choose(action):
        page.goto(DOMAINS)
        page.locator("#action-toggle").check()
        page.locator("select[name=action]").select_option(label=action)
        page.locator("button[name=index]").click()
        expect(page.get_by_role("heading", name=action)).to_be_visible()
        check()

    page.set_viewport_size({"width": width, "height": 900})
    page.emulate_media(color_scheme=scheme)
    choose("Change nameservers")
    page.get_by_role("button", name="Change nameservers").dblclick()
    expect(page.locator("#result_list")).to_contain_text("Nameservers: waiting")
    assert NameserverChange.objects.get().version == 1
    shop.drain()
    choose("Put back nameservers")
    page.goto(f"{DOMAINS}dns/")
    check()
