import pytest
from django.contrib.auth.models import Group, User
from django.test import Client

from orders.people import user_for
from storefront.models import Enquiry
from tests.payments.wires import wire_order
from tests.privacy.stories import (
    ACCOUNT,
    EMAIL,
    IP,
    TRACES,
    abandon,
    buy_by_push,
    enquire,
    her_browser,
    owner,
)
from tests.privacy.traces import tables_with
from tests.storefront.visitors import signed_in, words
from tests.support.forms import form_on

ERASE, DOWNLOAD = "/admin/auth/user/erase/", "/accounts/data/"


def preview(shop, email=EMAIL):
    return form_on(owner(shop).get(ERASE), "email").send(email=email)


def test_an_owner_previews_and_then_erases_and_a_double_click_does_no_harm(shop):
    abandon(shop, her_browser())
    chosen = {"action": "erase", "_selected_action": user_for(EMAIL).pk}
    page = owner(shop).post("/admin/auth/user/", chosen)
    assert "To be erased now Accounts: 1" in words(page) and tables_with(EMAIL)
    form = form_on(page, "seen")
    form.send(confirm="1", follow=False)
    assert "Erased Accounts: 1" in words(form.send(confirm="1"))
    assert tables_with(*TRACES) == set()


def test_a_buyer_downloads_their_own_data_and_nothing_of_staffs_or_of_others(shop):
    browser = her_browser()
    sale = buy_by_push(shop, browser)
    waiting = shop.paid_order("code.example", EMAIL)
    shop.send_to(waiting)
    code = shop.reveal(waiting)
    other = shop.paid_order()
    enquire(shop)
    enquire(shop, "buyer@example.com")

    assert DOWNLOAD in browser.get("/orders/").text
    answer = browser.get(DOWNLOAD)
    copy = answer.json()
    assert "attachment" in answer["Content-Disposition"] and "no-store" in answer["Cache-Control"]
    assert [order["number"] for order in copy["orders"]] == [sale.number, waiting.number]
    assert (copy["orders"][0]["buyer_ip"], copy["transfers"][0]["recipient"]) == (IP, ACCOUNT)
    assert [len(copy[kind]) for kind in ("enquiries", "billing_details", "reported_problems")] == [1, 1, 1]
    for hidden in (code, other.number, "buyer@example.com", "staff@example.com", "Rang Ms", "has found it"):
        assert hidden not in answer.text
    assert Client().get(DOWNLOAD).status_code == 302


def test_an_old_preview_erases_nothing(shop):
    enquire(shop)
    form = form_on(preview(shop), "seen")
    shop.order(email=EMAIL)
    answer = words(form.send(confirm="1"))
    assert "nothing was erased" in answer and "the sale is not finished" in answer
    assert Enquiry.objects.exists()


@pytest.mark.parametrize(
    ("typed", "told"),
    [
        ("olena@", "valid email"),
        ("nobody@example.org", "holds nothing"),
        ("staff@example.com", "on the staff"),
    ],
)
def test_the_form_says_why_there_is_nothing_to_confirm(shop, typed, told):
    page = preview(shop, typed)
    assert told in words(page) and form_on(page, "email").fields["email"] == typed
    assert "Erase for good" not in page.text


def test_only_an_owner_may_erase(shop):
    clerk = shop.staff("clerk@example.com")
    User.objects.update(is_superuser=False)
    clerk.groups.set(Group.objects.all())
    assert signed_in(clerk.email).post(ERASE, {"email": EMAIL}).status_code == 403


def test_the_forms_that_ask_for_personal_data_link_to_the_notice(shop):
    order, browser = shop.paid_order(), signed_in()
    shop.list("free.example")
    shop.list("asked.example", price=None)
    pages = ["/accounts/login/", "/names/asked.example/offer/", "/names/free.example/buy/"]
    for page in [*pages, f"/orders/{order.number}/", f"/orders/{order.number}/receipt/"]:
        assert 'href="/privacy/"' in browser.get(page).text.partition("<footer")[0], page


def test_people_are_found_by_any_part_of_their_address(shop):
    person = user_for(EMAIL)
    assert list(owner(shop).get("/admin/auth/user/?q=NA.K@").context["cl"].result_list) == [person]


def test_the_download_has_no_mail_that_the_seller_got_about_the_order(shop):
    wire_order(shop, email=EMAIL)
    shop.drain()
    assert [mail["recipient"] for mail in her_browser().get(DOWNLOAD).json()["mail"]] == [EMAIL]
