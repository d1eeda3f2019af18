import pytest

from tests.fulfillment.marketplaces.stories import list_at, list_by_file
from tests.reconciliation.review_queue.conftest import desk, hire, page  # noqa: F401

LIST = "/admin/marketplaces/marketplace/"


@pytest.mark.parametrize("width", [1280, 390])
def test_no_page_about_marketplaces_is_wider_than_the_screen(shop, page, desk, width):  # noqa: F811
    shop.staff(desk.user.email)
    by_file = list_by_file(shop)
    list_at(shop, "afternic", "copper.example", currency="USD")
    connected = list_at(shop, "afternic", "lumen.example")
    list_at(shop, "sedo")
    shop.paid_order()
    page.set_viewport_size({"width": width, "height": 700})
    own = ["", "add/", "add/?kind=afternic", "files/", f"{connected.pk}/prices/"]
    in_domains = ["", f"import/listings/{by_file.pk}/"]
    for address in [
        *(LIST + each for each in own),
        *(f"/admin/catalog/domain/{each}" for each in in_domains),
    ]:
        assert page.goto(address).ok
        assert page.evaluate("document.documentElement.scrollWidth") <= width, address
