"""Each row of Before you go live ticks from its own story, and from no story that only resembles it."""

import re
import shlex
from importlib import import_module

import pytest
from django.db import connection
from django.test import Client
from django.utils import timezone
from playwright.sync_api import expect
from redis import Redis

from config.local.folder import DataFolder
from reconciliation.admin.lists import url_of
from reconciliation.models import CheckoutReturn, Rehearsal
from reconciliation.rehearsal.steps import steps
from sandbox.stripe.control_page import ACTIONS
from sandbox.stripe.mishaps import MISHAPS
from tests.reconciliation.review_queue.desk import text_of
from tests.support.forms import form_on
from tests.support.threads import at_once

PAGE = "/admin/reconciliation/rehearsal/"


@pytest.fixture
def seen(shop, desk):
    """Lets the race between buyer and webhook end, and gives each ticked row with the order that it links."""

    def seen(after=40):
        shop.wait(seconds=after)
        page = desk.client.get(PAGE)
        ticks = {situation.value: tick.order for situation, _, _, tick in page.context["rows"] if tick}
        assert all(f'href="{url_of(order)}"' in page.text for order in ticks.values() if order)
        assert f"{len(ticks)} of 9 seen" in page.text
        return ticks

    return seen


def come_back(order, signed_in_as=None):
    browser = Client()
    browser.force_login(signed_in_as or order.buyer)
    browser.get(f"/orders/{order.number}/return/")


def bought(shop, **how):
    """As at Stripe: the webhook comes first, and then the buyer."""
    order = shop.paid_order(**how)
    come_back(order)
    return order


def reconcile(shop, desk):
    form_on(desk.client.get("/admin/"), "/start/").send()
    shop.drain()


def look_at_stripe(desk):
    return text_of(form_on(desk.client.get(PAGE), "/look/").send())


def test_an_ordinary_sale_ticks_nothing(shop, desk, seen):
    shop.finish_by_code(bought(shop))
    reconcile(shop, desk)
    assert "None of Stripe's latest 100 charges" in look_at_stripe(desk)
    assert seen() == {}


def test_a_closed_tab_ticks_once_the_buyer_has_stayed_away(shop, desk, seen):
    order = shop.paid_order()
    Client().get(f"/orders/{order.number}/return/")
    come_back(order, signed_in_as=desk.user)
    assert seen(after=0) == {}
    assert seen() == {"tab_closed": order}


def test_a_sale_from_before_returns_were_noted_is_not_taken_for_a_closed_tab(shop, seen):
    shop.paid_order()
    with connection.cursor() as cursor:
        cursor.execute(import_module("reconciliation.migrations.0002_rehearsals").MAY_HAVE_RETURNED)
    assert seen() == {}


def test_a_decline_ticks_after_a_look_at_stripe_even_if_the_next_card_worked(shop, stripe, desk, seen):
    order = shop.order()
    stripe.decline(shop.session(order))
    shop.pay(order)
    shop.catch_up()
    come_back(order)
    assert seen() == {}
    assert "Stripe shows a declined card" in look_at_stripe(desk)
    assert seen() == {"declined": order}


def test_a_look_that_stripe_does_not_answer_says_so_and_not_that_there_is_none(shop, sandbox, desk, seen):
    sandbox.faults.answer("GET", "/v1/charges", 503)
    page = look_at_stripe(desk)
    assert "Stripe could not be asked" in page and "None of" not in page
    assert seen() == {}


def test_two_people_who_look_at_once_make_one_tick(shop, stripe, hire, desk):
    stripe.decline(shop.session(shop.order()))
    desks = desk, hire("other@example.com", groups=["Support"])
    forms = [form_on(each.client.get(PAGE), "/look/") for each in desks]
    assert all("1 of 9 seen" in page.text for page in at_once(*(form.send for form in forms)))


@pytest.mark.parametrize(("succeed", "row"), [(True, "delayed_success"), (False, "delayed_failure")])
def test_a_delayed_payment_ticks_only_its_own_end(shop, stripe, desk, seen, succeed, row):
    order = bought(shop, delayed=True)
    assert seen() == {}
    shop.deliver(stripe.finish_delayed(shop.session(order), succeed))
    look_at_stripe(desk)
    assert seen() == {row: order}


def test_an_expired_checkout_is_no_delayed_failure(shop, stripe, seen):
    shop.deliver(stripe.expire(shop.session(shop.order())))
    assert seen() == {}


def test_an_event_is_repeated_only_when_the_same_one_is_delivered_again(shop, seen):
    order = shop.order()
    paid = shop.pay(order)
    shop.deliver(paid, paid.with_new_id())
    come_back(order)
    assert seen() == {}
    shop.deliver(paid)
    assert seen() == {"repeated_event": order}


def test_the_pages_own_command_ticks_a_wrong_signature_which_outlasts_redis(client, seen, settings):
    _, _, _, body, _, header, address = shlex.split(steps()["wrong_signature"].value)
    path = address.removeprefix(settings.SITE_URL)
    assert client.get(path).status_code == 405
    assert seen() == {}
    assert client.post(path, body, "application/json", headers=dict([header.split(": ")])).status_code == 400
    assert seen() == {"wrong_signature": None}
    with Redis.from_url(settings.REDIS_URL) as redis:
        redis.flushdb()
    assert seen() == {"wrong_signature": None}


def test_a_refund_ticks_once_it_has_succeeded(shop, stripe, seen):
    order = bought(shop)
    stripe.next_refund_status = "pending"
    shop.refund(shop.purchase(order))
    shop.catch_up()
    assert seen() == {}
    stripe.set_refund_status(shop.purchase(order).refunds.get().id, "succeeded")
    shop.catch_up()
    assert seen() == {"refund": order}


def test_the_demos_history_ticks_nothing_and_the_visitors_own_refund_does(shop, seen, settings, tmp_path):
    settings.DATA_FOLDER, earlier = DataFolder(tmp_path), shop.paid_order("acorn.example")
    settings.DATA_FOLDER.history.write_text(timezone.now().isoformat())
    shop.refund(shop.purchase(earlier))
    assert seen() == {}
    shop.refund(shop.purchase(order := bought(shop)))
    assert seen() == {"refund": order}


def test_a_dispute_ticks_and_a_fraud_warning_does_not(shop, stripe, seen):
    order = bought(shop)
    stripe.warn_of_fraud(shop.purchase(order).payment_id)
    shop.catch_up()
    assert seen() == {}
    stripe.dispute(shop.purchase(order).payment_id)
    shop.catch_up()
    assert seen() == {"dispute": order}


def test_a_lost_webhook_ticks_when_the_shops_own_poll_finds_the_payment(shop, stripe, seen):
    order = shop.order()
    stripe.lose(shop.pay(order))
    assert seen() == {}
    assert seen(after=300) == {"lost_webhook": order}


def test_a_lost_webhook_whose_buyer_came_back_ticks_when_a_sweep_finds_the_event(shop, stripe, desk, seen):
    order = shop.order()
    stripe.lose(shop.pay(order))
    come_back(order)
    assert seen() == {}
    reconcile(shop, desk)
    assert seen() == {"lost_webhook": order}


@pytest.mark.parametrize("winner", ["buyer", "sweep"])
def test_a_webhook_that_only_came_second_is_not_lost(shop, desk, seen, winner):
    order = shop.order()
    paid = shop.pay(order)
    come_back(order) if winner == "buyer" else reconcile(shop, desk)
    assert shop.purchase(order).source != "webhook"
    assert seen(after=0) == {}
    shop.deliver(paid)
    reconcile(shop, desk)
    assert seen() == {}


def test_what_happens_to_another_integration_on_the_account_ticks_nothing(shop, stripe, desk, seen):
    shop.order()
    stripe.decline(stripe.foreign_session())
    for succeed in (True, False):
        stripe.pay(session := stripe.foreign_session(), delayed=True)
        stripe.finish_delayed(session, succeed)
    paid = stripe.pay(stripe.foreign_session())
    stripe.refund(paid.payment_intent, 100)
    stripe.dispute(paid.payment_intent)
    stripe.lose(stripe.pay(stripe.foreign_session()))
    shop.catch_up()
    shop.deliver(paid)
    reconcile(shop, desk)
    look_at_stripe(desk)
    assert seen() == {}


def test_loading_the_page_asks_stripe_nothing(shop, sandbox, desk):
    shop.paid_order()
    before = len(sandbox.requests)
    desk.read(PAGE)
    assert len(sandbox.requests) == before > 0


def test_the_demo_names_the_sandboxs_own_choices_and_a_real_account_gets_test_cards(shop, desk, settings):
    named = {label for step in steps().values() for label in re.findall("“(.+?)”", step.do)}
    offered = {mishap.label for mishap in MISHAPS.values()} | {label for label, _ in ACTIONS.values()}
    assert named and named <= offered
    assert "4000" not in desk.read(PAGE)

    settings.STRIPE_API_BASE = settings.STAND_IN_URL = ""
    page = desk.read(PAGE)
    assert "4000 0000 0000 3220" in page and "sandbox" not in page
    assert "DOMAINSEAL_PAYMENT_METHODS=card,sepa_debit" in page
    settings.PAYMENT_METHODS = ["card", "sepa_debit"]
    assert "DOMAINSEAL_PAYMENT_METHODS" not in desk.read(PAGE)


def test_only_those_who_may_read_orders_get_the_page_and_nobody_ticks_by_hand(shop, hire, desk):
    nobody = hire("new@example.com", permissions=["view_reviewcase", "work_cases"])
    reader = hire("reader@example.com", permissions=["view_order"])
    assert desk.client.get("/admin/").text.count(f'href="{PAGE}"') == 2
    assert PAGE not in nobody.client.get("/admin/").text
    assert nobody.client.get(PAGE).status_code == 403
    assert "/look/" not in reader.client.get(PAGE).text
    assert {each.client.post(f"{PAGE}look/").status_code for each in (nobody, reader)} == {403}

    shop.staff(desk.user.email)
    assert desk.client.post(PAGE, {"situation": "refund"}).status_code == 405
    assert desk.client.post(f"{PAGE}add/", {"situation": "refund"}).status_code == 404
    assert not Rehearsal.objects.exists()


def test_a_live_shop_has_no_such_page_and_notes_no_returns(shop, desk, settings):
    order = shop.paid_order()
    shop.staff(desk.user.email)
    settings.LIVE = True
    come_back(order)
    assert PAGE not in desk.client.get("/admin/").text
    assert desk.client.get(PAGE).status_code == desk.client.post(f"{PAGE}look/").status_code == 404
    assert not CheckoutReturn.objects.exists()
    settings.LIVE = False


def test_a_seller_follows_a_decline_from_the_home_page_to_its_order(shop, stripe, page):
    order = shop.order()
    stripe.decline(shop.session(order))
    page.goto("/admin/")
    page.get_by_role("heading", name="Before you go live").get_by_role("link").click()
    page.get_by_role("button", name="Look at Stripe").dblclick()
    expect(page.locator("#declined .badge")).to_contain_text("Seen")
    page.get_by_role("link", name=order.number).click()
    expect(page).to_have_url(re.compile(url_of(order)))
