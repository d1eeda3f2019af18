import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from catalog.models import DiscountCode
from seller.settings import shop_settings
from tests.seller.choices import picture


@pytest.fixture
def page(shop, browser, live_server, client, settings):
    client.force_login(shop.staff())
    name = settings.SESSION_COOKIE_NAME
    with browser.new_context(base_url=live_server.url) as context:
        context.add_cookies([{"name": name, "value": client.cookies[name].value, "url": live_server.url}])
        complaints = []
        context.on("console", lambda message: complaints.append(message.text))
        yield context.new_page()
    assert complaints == []


def upload(page, file):
    page.get_by_label("Logo", exact=True).set_input_files(
        {"name": "logo.png", "mimeType": "image/png", "buffer": file}
    )


@pytest.mark.parametrize(("width", "scheme"), [(1280, "light"), (375, "dark")])
def test_an_owner_makes_the_shop_their_own(shop, page, width, scheme):
    page.set_viewport_size({"width": width, "height": 900})
    page.emulate_media(color_scheme=scheme)
    page.goto("/admin/seller/shopsettings/")
    page.get_by_label("Shop name").fill("Harbor Names")
    page.get_by_label("Accent colour").fill("#003366")
    page.get_by_role("group", name="Terms of sale").locator("summary", has_text="German").click()
    page.get_by_label("Terms of sale in German").fill("Unsere Bedingungen.")
    upload(page, bytes(3_000_000))
    assert (
        page.evaluate("document.querySelector('[type=file]').validationMessage")
        == "A logo can have at most 1 MB."
    )
    upload(page, picture())
    page.get_by_role("button", name="Save the settings").dblclick()

    expect(page.locator("#site-name")).to_contain_text("Harbor Names")
    assert (shop_settings().terms, shop_settings().accent) == ({"de": "Unsere Bedingungen."}, "#003366")
    assert (
        page.locator("#site-name img").evaluate("logo => logo.decode().then(() => logo.naturalWidth)") == 64
    )
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    audit = Axe().run(page, context="#content")
    assert audit.violations_count == 0, audit.generate_report()


def test_a_discount_can_be_set_and_deleted_with_a_screen_reader(page):
    code = DiscountCode.objects.create(code="TEN", percent_off=10)
    for view in ("change", "delete"):
        page.goto(f"/admin/catalog/discountcode/{code.pk}/{view}/")
        # The content security policy would refuse axe's own copies of the styles.
        audit = Axe().run(page, context="#content", options={"preload": False})
        assert audit.violations_count == 0, audit.generate_report()
