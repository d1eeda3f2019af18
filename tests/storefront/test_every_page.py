"""What all forms, lists and error pages have in common."""

import io
from wsgiref.util import setup_testing_defaults

import pytest
from django.test import Client
from playwright.sync_api import expect

from catalog.models import Domain
from config.wsgi import application
from orders.offers.models import Move
from orders.people import user_for
from storefront.invitations import invite
from tests.storefront.test_in_a_browser import visit  # noqa: F401
from tests.storefront.visitors import page_of, sign_in_by_code, signed_in, words
from tests.support.forms import form_on
from tests.support.shop import NAME


def test_a_line_break_counts_once_against_a_length(shop):
    shop.list(price=None)
    lines = ["a" * 99] * 19 + ["a" * 100]
    form = form_on(signed_in().get(f"/names/{NAME}/offer/"), "message")
    form.fields |= {"amount": "900", "name": "Ann"}
    assert "it has 2001" in words(form.send(message="\r\n".join(lines) + "a"))
    form.send(message="\r\n".join(lines))
    assert Move.objects.get().message == "\n".join(lines)


def test_the_admins_line_breaks_are_single_too(shop, admin_client):
    page = admin_client.get(f"/admin/catalog/domain/{shop.list().pk}/change/")
    form_on(page, "description").send(description="One\r\nTwo")
    assert Domain.objects.get().description == "One\nTwo"


@pytest.mark.parametrize("key", ["abc", "", "1.5", "١", "9" * 5000], ids=lambda key: key[:4])
def test_no_list_takes_a_ticked_row_that_is_no_number(admin_client, key):
    apps = admin_client.get("/admin/").context["available_apps"]
    lists = [model["admin_url"] for app in apps for model in app["models"] if model["admin_url"]]
    assert len(lists) > 10
    for address in lists:
        for action in ("delete_selected", "revoke"):
            assert admin_client.post(address, {"action": action, "_selected_action": key}).status_code == 400


def status_of(method, path, content_type):
    environ = {"REQUEST_METHOD": method, "PATH_INFO": path, "CONTENT_TYPE": content_type}
    environ |= {"QUERY_STRING": "q=%2B2AA-%ff", "CONTENT_LENGTH": "3", "wsgi.input": io.BytesIO(b"a=b")}
    setup_testing_defaults(environ)
    statuses = []
    application(environ, lambda status, headers: statuses.append(int(status[:3])))
    return statuses[0]


@pytest.mark.parametrize("path", ["/", "/admin/login/", "/webhooks/stripe/", "/healthz", "/api/v1/domains/"])
@pytest.mark.parametrize("kind", ["application/x-www-form-urlencoded", "multipart/form-data; boundary=b"])
def test_a_declared_charset_changes_nothing(db, path, kind):
    declared = [f"charset={codec}" for codec in ("utf-7", "utf8", "utf-16", "hex", "undefined")]
    for method in ("GET", "POST"):
        plain = status_of(method, path, kind)
        odd = {status_of(method, path, f"{kind}; {each}") for each in [*declared, "x*=bogus''%41"]}
        assert plain < 500
        assert odd == {plain}


def test_an_error_in_the_admin_keeps_the_admins_menu(db):
    invite(user_for("helper@example.com"))
    helper = signed_in("helper@example.com")
    strict = Client(enforce_csrf_checks=True)
    strict.cookies = helper.cookies
    pages = [helper.get("/admin/auth/user/"), helper.get("/admin/none/"), strict.post("/admin/auth/user/")]
    assert [page.status_code for page in pages] == [403, 404, 403]
    assert all('class="menu"' in page.text and "Browse the names" not in page.text for page in pages)
    assert "Browse the names" in helper.get("/none/").text


def test_an_error_shows_nothing_of_the_admin_to_a_session_made_by_e_mail_code(shop):
    client = Client()
    sign_in_by_code(client, shop.staff().email)
    client.handler.enforce_csrf_checks = True
    page = client.post("/admin/login/")
    assert page.status_code == 403
    assert 'class="menu"' not in page.text


def test_on_a_phone_each_cell_of_a_list_bears_its_heading(shop, visit, admin_client):  # noqa: F811
    shop.paid_order(amount=100)
    tab = visit(admin_client, viewport={"width": 360, "height": 800})
    for address in ["catalog/domain", "auth/user", "orders/order", "orders/reviewcase", "payments/payment"]:
        tab.goto(f"/admin/{address}/")
        headings = tab.locator("#result_list thead th:not(.action-checkbox-column) .text").all_text_contents()
        cells = tab.locator("#result_list tbody tr:first-child > :not(.action-checkbox)")
        shown = cells.evaluate_all("cells => cells.map(cell => getComputedStyle(cell, '::before').content)")
        assert [text.strip('"') for text in shown] == headings != []
        assert tab.evaluate("document.documentElement.scrollWidth") == 360


def test_a_search_with_no_network_says_so_until_one_gets_through(shop, visit):  # noqa: F811
    shop.list()
    tab = visit()
    tab.goto("/")
    expect(tab.get_by_role("alert")).to_be_hidden()
    tab.context.set_offline(True)
    tab.get_by_role("searchbox").fill("zebra")
    expect(tab.get_by_role("alert")).to_contain_text("The search did not get through")
    tab.context.set_offline(False)
    tab.get_by_role("button", name="Search").click()
    expect(tab.get_by_text("No name matches")).to_be_visible()
    expect(tab.get_by_role("alert")).to_be_hidden()


def test_an_order_page_says_while_it_gets_no_news(shop, visit, buyer):  # noqa: F811
    tab = visit(buyer)
    tab.goto(page_of(shop.order()))
    tab.route("**/*seen=*", lambda route: route.fulfill(status=502))
    expect(tab.get_by_role("alert")).to_contain_text("may be out of date")
    tab.unroute("**/*seen=*")
    expect(tab.get_by_role("alert")).to_be_hidden()
