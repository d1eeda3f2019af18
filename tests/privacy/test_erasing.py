from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.core import mail
from django.core.management import CommandError
from django.db import DatabaseError, transaction
from django.test import Client
from django.utils import timezone

from config.housekeeping import tidy_up
from orders.errors import Refusal
from orders.mail import Milestone, notify
from orders.models import CaseNote, Erasure, Order, PrivateLink, ReviewCase, TimelineEntry
from orders.models.order import SEAL
from orders.people import user_for
from orders.privacy.erasing import erase_person
from orders.resolution import drop_job
from orders.sealing import OrderRequest, place_order
from payments.decisions import accept_payment
from storefront.models import ApiToken, Enquiry, Watch
from tests.privacy.stories import (
    ACCOUNT,
    EMAIL,
    IP,
    NAME,
    TRACES,
    abandon,
    buy_by_push,
    enquire,
    erase,
    get_refunded,
    her_browser,
    owner,
    reserve,
)
from tests.privacy.traces import tables_with
from tests.support.threads import at_once


def after(shop, **time):
    shop.clock.shift(timedelta(**time))
    tidy_up()


def seals_and_timelines():
    return list(Order.objects.order_by("pk").values(*SEAL)), list(TimelineEntry.objects.values())


def open_every_page(shop):
    staff = owner(shop)
    for order in Order.objects.all():
        pages = [f"orders/order/{order.pk}", *(f"orders/reviewcase/{case.pk}" for case in order.cases.all())]
        pages += [f"payments/payment/{payment.pk}" for payment in order.payments.all()]
        assert {staff.get(f"/admin/{page}/", follow=True).status_code for page in pages} == {200}
    for page in ("", "orders/order/", "orders/reviewcase/", "auth/user/", "orders/privatelink/"):
        assert staff.get(f"/admin/{page}").status_code == 200


def test_somebody_who_never_paid_leaves_no_trace_and_others_keep_theirs(shop):
    browser = her_browser()
    abandon(shop, browser)
    domain = enquire(shop)
    enquire(shop, "other@example.org")
    ApiToken.issue(user_for(EMAIL))
    Watch.objects.create(user=user_for(EMAIL), domain=domain, language="en")
    link = {"price_minor": 100, "currency": "EUR", "expires_at": timezone.now(), "created_by": shop.staff()}
    PrivateLink.objects.create(domain=domain, lead_email=EMAIL, token_digest="1", **link)
    for _ in range(3):
        Client(REMOTE_ADDR=IP).post("/accounts/login/", {"email": EMAIL})
    other, before = shop.order(), seals_and_timelines()
    assert {"cache", "django_session", "limits_hit", "orders_mail"} <= tables_with(*TRACES)

    said = erase(EMAIL.upper())

    assert tables_with(*TRACES) == set()
    assert "Watched names: 1" in said and not Watch.objects.exists()
    assert "Enquiries: 1" in said and "Kept:\n  Nothing." in said and "Stripe keeps" in said
    assert seals_and_timelines() == before
    assert (Enquiry.objects.count(), shop.fresh(other).buyer_email) == (1, "buyer@example.com")
    assert browser.get("/orders/").status_code == 302
    assert "holds nothing" in erase()
    open_every_page(shop)


def test_paid_sales_lose_their_evidence_and_then_their_records_each_in_its_time(shop):
    browser = her_browser()
    sale = buy_by_push(shop, browser)
    get_refunded(shop, browser)
    assert "orders_timelineentry" not in tables_with(*TRACES)
    assert f"Ms {NAME}" in owner(shop).get(f"/admin/orders/order/{sale.pk}/", follow=True).text
    before, today = seals_and_timelines(), timezone.localdate()

    said = erase()
    assert f"can still be disputed, until {today + timedelta(days=180)}" in said
    assert f"records must be kept, until {today.year + 10}-12-31" in said
    assert not User.objects.filter(email=EMAIL).exists()
    after(shop, days=179)
    assert shop.fresh(sale).buyer_ip == IP

    after(shop, days=3)
    assert tables_with(IP, ACCOUNT) == set()
    assert tables_with(*TRACES) == {"orders_order", "storefront_billingdetails"}
    assert "records must be kept" in erase()

    after(shop, days=11 * 366)
    assert tables_with(*TRACES) == set()
    assert Erasure.objects.get().finished_at and seals_and_timelines() == before
    open_every_page(shop)
    with pytest.raises(DatabaseError, match="pgtrigger"), transaction.atomic():
        ReviewCase.objects.update(resolution_note="Rewritten.")
    assert CaseNote.objects.get().text == ""


def test_an_unfinished_sale_keeps_its_buyer_until_it_ends(shop):
    browser = her_browser()
    order = reserve(shop, browser, "open.example")
    enquire(shop)
    said = erase()
    assert "the sale is not finished" in said and "The account" in said and not Enquiry.objects.exists()
    assert browser.get(f"/orders/{order.number}/").status_code == 200

    shop.wait(hours=2)
    shop.catch_up()
    tidy_up()
    assert tables_with(*TRACES) == set()


def test_an_order_placed_after_the_request_is_not_covered_by_it(shop):
    first = shop.order(email=EMAIL)
    erase()
    second = shop.order("second.example", EMAIL)
    shop.wait(hours=2)
    tidy_up()
    assert (shop.fresh(first).buyer_email, shop.fresh(second).buyer_email) == ("", EMAIL)
    assert user_for(EMAIL) == second.buyer


def test_an_open_dispute_keeps_the_evidence_however_old_the_sale(shop):
    sale = buy_by_push(shop, her_browser())
    shop.stripe.dispute(shop.purchase(sale).payment_id)
    shop.catch_up()
    assert "a dispute is open" in erase()
    after(shop, days=400)
    assert (shop.fresh(sale).buyer_ip, shop.fresh(sale).transfer.recipient) == (IP, ACCOUNT)


def test_a_bounced_address_goes_from_the_job_and_its_case(shop, smtp):
    smtp.refuse("RCPT", f"550 5.1.1 {EMAIL} is unknown")
    shop.order(email=EMAIL)
    shop.wait(hours=2)
    assert "a case is open" in erase()
    for case in ReviewCase.objects.open():
        drop_job(shop.page_of(case))
    assert {"outbox_job", "orders_reviewcase"} <= tables_with(EMAIL)
    tidy_up()
    assert tables_with(EMAIL) == set()


def test_late_events_and_queued_mail_bring_nothing_back(shop):
    order = shop.order(email=EMAIL)
    shop.wait(hours=2)
    notify(order, Milestone.UPDATE)
    erase()
    mail.outbox.clear()
    assert shop.stripe.undelivered()
    shop.catch_up()
    assert (tables_with(EMAIL), mail.outbox) == (set(), [])


def test_a_payment_after_the_erasure_can_only_be_refunded(shop):
    order = shop.order(email=EMAIL)
    late = shop.stripe.copy_session(shop.session(order))
    shop.wait(hours=2)
    erase()
    shop.stripe.pay(late)
    shop.catch_up()
    with pytest.raises(Refusal, match="erased"):
        accept_payment(shop.page_of(order.cases.open().get()))
    shop.refund(order.payments.get())
    shop.catch_up()
    assert (tables_with(EMAIL), shop.reasons()) == (set(), [])


def test_an_order_that_began_before_the_erasure_ended_is_refused(shop):
    account = user_for(EMAIL)
    shop.list("raced.example")
    erase()
    with pytest.raises(Refusal, match="closed"):
        place_order(account, OrderRequest("raced.example"), "key")


def test_an_order_at_the_same_moment_keeps_its_buyer_or_is_refused(shop):
    for turn in range(5):
        account, name = user_for(f"racer{turn}@example.org"), shop.list(f"raced{turn}.example").name
        order, outcome = at_once(
            lambda: place_order(account, OrderRequest(name), "key"),  # noqa: B023
            lambda: erase_person(account.email),  # noqa: B023
        )
        is_open = User.objects.get(pk=account.pk).is_active
        assert isinstance(order, Order if is_open else Refusal) and bool(outcome.kept) == is_open


def test_a_dry_run_erases_nothing(shop):
    abandon(shop, her_browser())
    before = tables_with(*TRACES)
    assert "Would be erased:\n  Accounts: 1" in erase(EMAIL, "--dry-run")
    assert (tables_with(*TRACES), Erasure.objects.count()) == (before, 0)


def test_staff_are_erased_only_once_they_have_left_and_their_decisions_keep_their_name(shop):
    get_refunded(shop, her_browser())
    with pytest.raises(CommandError, match="on the staff"):
        erase("staff@example.com")
    User.objects.update(is_staff=False)
    assert "decisions that they made as staff" in erase("staff@example.com")
    assert not User.objects.filter(is_superuser=True).exists()


@pytest.mark.parametrize("typed", ["", "olena", "%@%", "a\0@example.org"])
def test_what_is_no_address_is_refused(db, typed):
    with pytest.raises(CommandError, match="not an e-mail address"):
        erase(typed)
