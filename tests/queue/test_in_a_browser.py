import pytest
from playwright.sync_api import expect

from orders.models import Order
from orders.reasons import Reason
from reconciliation.admin.actions import DECISIONS
from reconciliation.admin.runbooks import RUNBOOKS
from tests.queue.desk import open_case
from tests.queue.situations import SITUATIONS, arrange

ANSWERS = {"Note": "Looked into it.", "Transfer code": "s3cret-c0de", "Buyer's registrar": "Gandi"}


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
