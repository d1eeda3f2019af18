import pytest
from axe_playwright_python.sync_playwright import Axe

from tests.accounting.books import next_month, pay_out
from tests.accounting.test_payouts import busy_week


@pytest.mark.parametrize("width", [1280, 375])
def test_a_seller_reads_a_payout_and_downloads_the_month(
    shop, admin_client, admin_user, live_server, browser, width
):
    busy_week(shop)
    payout = pay_out(shop)
    month = next_month(shop)
    admin_client.force_login(admin_user)
    with browser.new_context(viewport={"width": width, "height": 900}) as context:
        cookies = admin_client.cookies.items()
        context.add_cookies([{"name": name, "value": c.value, "url": live_server.url} for name, c in cookies])
        page = context.new_page()
        for address in (
            "payout/",
            f"payout/{payout.pk}/",
            "../reconciliation/report/?start=",
            "closedmonth/",
        ):
            assert page.goto(f"{live_server.url}/admin/accounting/{address}").ok
            assert page.evaluate("document.documentElement.scrollWidth") <= width
            violations = Axe().run(page, context="#content").response["violations"]
            assert not [found["id"] for found in violations if found["impact"] in ("serious", "critical")]
        with page.expect_download() as download:
            page.get_by_label(f"{month:%B %Y} as CSV").click()
        assert download.value.path().read_text().count(",sale,") == 3
        page.reload()
        assert "Closed" in page.get_by_role("row", name=f"{month:%B %Y}").inner_text()
