from playwright.sync_api import expect

from tests.catalog.files import listed, prices
from tests.catalog.test_admin import DOMAINS
from tests.storefront.test_in_a_browser import visit  # noqa: F401


def test_enter_in_a_price_saves_it_and_runs_no_action(admin_client, visit):  # noqa: F811
    listed(), listed("other.example")
    tab = visit(admin_client)
    tab.goto("/admin/")
    tab.goto(DOMAINS)
    tab.get_by_label("Price of harbor.example").fill("3 000")
    tab.keyboard.press("Enter")
    expect(tab.get_by_text("Saved. harbor.example: €2,400.00 → €3,000.00.")).to_be_visible()
    assert prices() == {"harbor.example": "€3,000.00", "other.example": "€2,400.00"}
    tab.get_by_role("link", name="harbor.example").click()
    expect(tab.get_by_label("Price:", exact=True)).to_have_value("3000.00")
