import pytest
from axe_playwright_python.sync_playwright import Axe

from storefront.landers.pages import LOOKS
from tests.storefront.landers.test_serving import add


def served_by(web):
    def serve(route):
        host, _, path = route.request.url.removeprefix("http://").partition("/")
        answer = web.get(host, f"/{path}")
        route.fulfill(status=answer.status_code, headers=dict(answer.headers), body=answer.content)

    return serve


@pytest.mark.parametrize("look", LOOKS)
def test_each_look_is_styled_under_its_policy_accessible_and_fits_a_phone(browser, web, look):
    name = add("m" * 63 + ".example", description="A calm, memorable name.", price_minor=99_999_999).name
    with browser.new_context(viewport={"width": 320, "height": 640}) as context:
        context.route("**/*", served_by(web))
        page, complaints = context.new_page(), []
        page.on("console", lambda message: complaints.append(message.text))
        page.goto(f"http://{name}.localhost/?look={look}&lang=de")
        assert complaints == []
        assert page.evaluate("document.documentElement.scrollWidth") == 320
        assert page.evaluate("document.images[0].naturalWidth") > 0
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme)
            results = Axe().run(page)
            assert results.violations_count == 0, results.generate_report()
