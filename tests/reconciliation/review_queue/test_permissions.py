import pytest
from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import Group, Permission
from django.core.management.sql import emit_post_migrate_signal

from orders.models import Shop
from reconciliation.admin.actions import ACTIONS
from reconciliation.admin.lists import url_of
from reconciliation.groups import GROUPS
from reconciliation.models import Run
from storefront.admin.groups import PERMISSIONS
from tests.reconciliation.review_queue.desk import ORDERS, PAYMENTS, QUEUE, open_case
from tests.support.forms import form_on
from tests.support.shop import PRICE

NEEDS = {
    "work_cases": "check assign note resend retry_job drop_job resend_export dismiss",
    "approve_release": "approve",
    "decide_payments": "accept reinstate ask_again keep keep_excess call_off settled"
    " record_wire reverse_entry end_order end_lease",
    "refund_payments": "refund refund_not_made record_refund",
    "hand_over": "supply_code clear_push confirm_push no_push confirm_recall new_code retry_hand_over by_hand"
    " correct_destination not_handed_over confirm_complete without_key"
    " approve_nameservers decline_nameservers nameservers_set nameservers_restored",
}
VIEWS = ["view_reviewcase", "view_order", "view_payment"]


@pytest.fixture
def case(shop):
    shop.paid_order(amount=PRICE // 2)
    return open_case("amount_mismatch")


def test_every_action_has_its_permission_listed_here():
    assert sorted(" ".join(NEEDS.values()).split()) == sorted(ACTIONS)


@pytest.mark.parametrize("needed", NEEDS)
def test_each_action_needs_its_own_permission_and_no_other(case, hire, needed):
    without = hire("without@example.com", permissions=[*VIEWS, *(set(NEEDS) - {needed})])
    only = hire("only@example.com", permissions=[*VIEWS, needed])
    for action in NEEDS[needed].split():
        for record in (case, case.order, case.order.payments.get()):
            assert without.post(record, action).status_code == 403
        assert only.post(case, action, note="").status_code == 200


def test_a_page_offers_only_what_fits_the_case_and_the_person(case, hire, desk):
    support = hire("support@example.com", groups=["Support"])
    assert (desk.offered(case), support.offered(case)) == (["accept", "refund", "keep"], [])
    assert "A colleague with more permissions can: Accept the payment; Refund; Keep" in support.read(case)


def test_support_cannot_close_a_case_about_money_even_when_no_name_waits(shop, sandbox, stripe, hire, desk):
    order = shop.finish_by_code(shop.paid_order())
    stripe.dispute(shop.purchase(order).payment_id)
    shop.catch_up()
    case, support = open_case("dispute"), hire("support@example.com", groups=["Support"])
    assert "is not possible as things stand now" in support.do(case, "dismiss")
    assert (shop.reasons(), support.offered(case)) == (["dispute"], [])
    sandbox.faults.answer("GET", "/v1/", 503)
    desk.post(case, "settled")
    assert shop.reasons() == ["dispute"]
    desk.post(case, "settled")
    assert shop.reasons() == []


def test_finance_makes_private_links_and_support_is_not_offered_one(shop, hire):
    shop.list().enquiries.create(email="lead@example.com", message="Would you take 2000?")
    for role, may in (("Finance", True), ("Support", False)):
        person = hire(f"{role}@example.com", groups=[role])
        assert ("Make a private link" in person.read("/admin/storefront/enquiry/")) == may
        assert person.client.get("/admin/orders/privatelink/add/").status_code == (200 if may else 403)


def test_staff_without_a_role_see_no_record(case, hire):
    nobody = hire("new@example.com", permissions=["work_cases"])
    for path in (QUEUE, ORDERS, PAYMENTS, url_of(case), url_of(case.order), f"{PAYMENTS}disputes/dp_1/"):
        assert nobody.client.get(path).status_code == 403
    assert nobody.post(case, "check").status_code == 403
    assert "You have no role yet" in nobody.read("/admin/")


def test_not_even_an_owner_has_a_form_that_edits_or_deletes(shop, case, client):
    client.force_login(shop.staff("owner@example.com"))
    for record in (case, case.order, case.order.payments.get()):
        page = url_of(record)
        assert client.post(f"{page}delete/", {"post": "yes"}).status_code == 404
        assert client.get(f"{page.rsplit('/', 2)[0]}/add/").status_code == 404
        assert client.post(page, {"state": "fulfilled", "_save": ""}).status_code == 400
        assert client.get(f"{page}change/").url == page
    assert client.get("/admin/orders/shop/1/change/").status_code == 404


def test_pausing_holds_a_release_until_it_is_resumed_and_both_are_recorded(shop, hire, desk):
    order, support = shop.order(), hire("support@example.com", groups=["Support"])
    assert support.client.post("/admin/orders/shop/pause/").status_code == 403
    assert desk.client.get("/admin/orders/shop/pause/").status_code == 405
    assert not Shop.objects.get().releases_paused

    desk.client.post("/admin/orders/shop/pause/")
    shop.deliver(shop.pay(order))
    assert shop.state(order) == "payment_confirmed"
    assert "Releases are paused" in support.read("/admin/catalog/domain/")
    assert "Releases paused. staff@example.com" in support.read("/admin/")

    form_on(desk.client.get("/admin/"), "/resume/").send()
    shop.wait(minutes=2)
    assert shop.state(order) == "awaiting_fulfillment"
    assert [entry.user for entry in LogEntry.objects.all()] == [desk.user, desk.user]


def test_reconcile_now_finds_a_payment_whose_webhook_was_lost(shop, stripe, hire, desk):
    order, start = shop.order(), "/admin/reconciliation/run/start/"
    shop.drain()
    stripe.lose(shop.pay(order))
    assert hire("support@example.com", groups=["Support"]).client.post(start).status_code == 403

    run_page = desk.client.post(start).url
    shop.drain()
    assert shop.fresh(order).payment_status == "confirmed"
    assert Run.objects.get().started_by == "staff@example.com"
    assert "Outcome Repaired" in desk.read(run_page)
    assert "All payments" in desk.read("/admin/reconciliation/run/", kind="full")


def test_migrating_again_keeps_the_sellers_changes_to_a_group(db):
    support, refunding = Group.objects.get(name="Support"), Permission.objects.get(codename="refund_payments")
    assert refunding not in support.permissions.all()
    support.permissions.add(refunding)
    try:
        emit_post_migrate_signal(verbosity=0, interactive=False, db="default")
        assert refunding in support.permissions.all()
    finally:
        support.permissions.remove(refunding)


def test_reconcile_now_after_an_outage_shows_a_run_that_is_under_way(shop, sandbox, desk):
    shop.order()
    sandbox.faults.answer("GET", "/v1/payment_intents", 503, times=None)
    form_on(desk.client.get("/admin/"), "/start/").send()
    shop.drain()
    sandbox.faults.clear()
    page = form_on(desk.client.get("/admin/"), "/start/").send()
    assert "Running" in page.text and "Stripe answered 503" not in page.text
    shop.drain()
    assert "Clean" in desk.read(page.wsgi_request.path)


def test_the_group_editor_offers_what_the_shop_asks_for_in_a_sellers_words(admin_client):
    finance = Group.objects.get(name="Finance")
    page = admin_client.get(url_of(finance))
    assert "Refund payments" in page.text and "Outbox" not in page.text
    offered = {name for section in PERMISSIONS.values() for name in section}
    assert offered >= {action.permission for action in ACTIONS.values()}.union(*GROUPS.values())
