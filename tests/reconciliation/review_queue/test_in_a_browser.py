from datetime import UTC, datetime

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from catalog.models import DiscountCode
from orders.models import Order
from orders.reasons import Reason
from reconciliation.admin.actions import DECISIONS
from reconciliation.admin.lists import url_of
from reconciliation.admin.runbooks import RUNBOOKS
from tests.accounting.invoices.selling import billed, taxing
from tests.orders.offers.steps import offer
from tests.payments.leases import lease
from tests.reconciliation.review_queue.desk import open_case
from tests.reconciliation.review_queue.situations import SITUATIONS, arrange

ANSWERS = {
    "Note": "Looked into it.",
    "Transfer code": "s3cret-c0de",
    "Buyer's registrar": "Gandi",
    "Amount on the statement": "1500",
    "The bank's reference": "TX-2002",
}


def click_through(page, label):
    if label != "Check with Stripe":
        page.locator("summary").get_by_text(label, exact=True).click()
        for question, answer in ANSWERS.items():
            for field in page.locator(".decision[open]").get_by_label(question).all():
                field.fill(answer)
    page.get_by_role("button", name=label).click()
    if label == "Refund":
        expect(page.get_by_role("heading", name="Confirm the refund")).to_be_visible()
        page.get_by_role("button", name="Refund").click()
    expect(page.locator(".messagelist li")).to_have_class("success")


def test_no_reason_and_no_action_is_left_out():
    assert {situation.reason for situation in SITUATIONS.values()} == set(Reason.values) == set(RUNBOOKS)
    clicked = {label for situation in SITUATIONS.values() for label in situation.clicks}
    assert clicked >= {str(action.label) for action in DECISIONS}


@pytest.mark.parametrize("name", SITUATIONS)
def test_staff_resolve_the_case_through_the_pages(shop, page, settings, name):
    situation = arrange(shop, name, settings)
    case = open_case(situation.reason)

    page.goto("/admin/")
    page.get_by_role("link", name=case.get_reason_display()).click()
    for label in situation.clicks:
        click_through(page, label)
    shop.catch_up()

    page.reload()
    expect(page.get_by_role("heading", name="Closed:")).to_be_visible()
    assert situation.reason not in shop.reasons()
    assert Order.objects.get().state == situation.ends_as


@pytest.mark.parametrize("form", ["name", "discount", "person"])
def test_going_back_to_an_edit_form_and_saving_undoes_no_other_change(shop, page, desk, form):
    shop.staff(desk.user.email)
    row, field, typed, change = {
        "name": (shop.list(), "Price:", "1700", {"status": "unlisted", "price_minor": 900_000}),
        "discount": (
            DiscountCode.objects.create(code="TEN", percent_off=10, ends_at="2040-01-01T00:00Z"),
            "Use limit",
            "5",
            {"active": False, "ends_at": datetime(2020, 1, 1, tzinfo=UTC)},
        ),
        "person": (shop.staff("other@example.com"), "", "", {"is_active": False, "is_superuser": False}),
    }[form]
    stored = type(row).objects.filter(pk=row.pk)
    page.goto(url_of(row))
    if field:
        page.get_by_label(field, exact=form == "name").fill(typed)
    page.get_by_role("link", name="Orders", exact=True).click()
    expect(page.get_by_role("heading", name="Orders")).to_be_visible()
    stored.update(**change)

    page.go_back()
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.locator(".messagelist li, .errornote")).to_be_visible()
    assert stored.values(*change).get() == change


def test_the_sellers_other_pages_fit_a_phone_and_have_no_accessibility_fault(shop, page, desk):
    shop.staff(desk.user.email)
    taxing()
    negotiation, leased = offer(shop, name="meadow.example"), lease(shop, paid=2, billing=billed())
    page.set_viewport_size({"width": 375, "height": 800})
    page.emulate_media(color_scheme="dark")
    lists = "offers/offer", "reconciliation/lease", "accounting/invoice", "seller/taxrule", "auth/user"
    others = "reconciliation/report", "marketplaces/marketplace/add", "auth/user/erase"
    records = f"offers/offer/{negotiation.pk}/change", f"orders/order/{leased.pk}"
    for address in ["/admin/", *(f"/admin/{each}/" for each in (*lists, *others, *records))]:
        assert page.goto(address).ok
        assert page.evaluate("document.documentElement.scrollWidth") <= 375, address
        audit = Axe().run(page, options={"preload": False})
        assert audit.violations_count == 0, (address, audit.generate_report())
