"""One decision takes effect once, on the facts that its maker saw."""

import pytest
from django.contrib.admin.models import LogEntry

from orders.models import CaseNote, Shop
from payments.models import RefundIntent
from tests.reconciliation.review_queue.desk import open_case, text_of
from tests.reconciliation.review_queue.situations import SITUATIONS, arrange
from tests.support.forms import form_on
from tests.support.shop import PRICE
from tests.support.threads import at_once

OVERPAID = PRICE + 11_000


@pytest.fixture
def other(hire):
    return hire("other@example.com", groups=["Support", "Finance"])


def confirmation(desk, record, amount, **fields):
    return form_on(desk.post(record, "refund", amount=amount, **fields), "confirmed")


def refunds_at(stripe):
    return [refund["amount"] for refund in stripe.refunds.values()]


@pytest.mark.parametrize("page", ["case", "order", "payment"])
@pytest.mark.parametrize("workers_keep_up", [True, False])
def test_two_staff_who_both_refund_the_excess_refund_it_once(
    shop, stripe, desk, other, page, workers_keep_up
):
    order = shop.paid_order(amount=OVERPAID)
    record = {"case": open_case("amount_mismatch"), "order": order, "payment": order.payments.get()}[page]
    first, second = confirmation(desk, record, "110"), confirmation(other, record, "110")
    first.send()
    if workers_keep_up:
        shop.catch_up()
    told = text_of(second.send())
    shop.catch_up()
    assert "The money changed after you opened the page" in told
    assert "The last step by staff staff@example.com was: Refund of €110.00 requested." in told
    assert refunds_at(stripe) == [11_000]


@pytest.mark.parametrize("action", ["accept", "keep"])
@pytest.mark.parametrize("refund_is_first", [True, False])
def test_a_refund_and_another_decision_from_pages_opened_together_never_both_succeed(
    shop, stripe, desk, other, action, refund_is_first
):
    order = shop.paid_order(amount=OVERPAID)
    forms = [confirmation(desk, order, "110"), other.open(open_case("amount_mismatch"), action)]
    for form in forms if refund_is_first else reversed(forms):
        form.send()
        shop.catch_up()
    payment = order.payments.get()
    assert (bool(stripe.refunds), payment.accepted or payment.kept) == (refund_is_first, not refund_is_first)


def test_of_keeping_and_refunding_an_excess_at_once_one_is_done(shop, stripe, desk, other):
    order = shop.paid_order(amount=OVERPAID)
    desk.do(open_case("amount_mismatch"), "accept")
    shop.catch_up()
    case = open_case("excess_payment")
    keep, refund = desk.open(case, "keep_excess"), confirmation(other, case, "110")
    at_once(
        lambda: keep.send(follow=False), lambda: keep.send(follow=False), lambda: refund.send(follow=False)
    )
    shop.catch_up()
    mails = order.mails.filter(milestone="kept").count()
    assert (order.payments.get().excess_kept, mails, refunds_at(stripe)) in [
        (True, 1, []),
        (False, 0, [11_000]),
    ]


def test_a_double_click_on_a_refund_gets_one_answer_twice(shop, stripe, desk):
    form = confirmation(desk, shop.finish_by_code(shop.paid_order()), "1000")
    answers = at_once(lambda: form.send(follow=False), lambda: form.send(follow=False))
    assert len({(answer.url, answer.cookies["messages"].value) for answer in answers}) == 1
    page = desk.read(answers[0].url)
    assert page.count("The refund is requested") == 1 and "Nothing was done" not in page
    shop.catch_up()
    assert (refunds_at(stripe), LogEntry.objects.count()) == ([100_000], 1)


def test_a_used_form_with_another_amount_is_refused_and_says_so(shop, desk):
    form = confirmation(desk, shop.finish_by_code(shop.paid_order()), "600")
    form.send()
    page = text_of(form.send(amount="100"))
    assert "already been sent with other values" in page and "The refund is requested" not in page
    assert RefundIntent.objects.get().amount_minor == 60_000


def test_a_note_that_is_sent_twice_is_stored_once(shop, desk):
    shop.paid_order(amount=OVERPAID)
    form = desk.open(open_case("amount_mismatch"), "note")
    at_once(form.send, form.send)
    assert "The note is added" in text_of(form.send())
    assert CaseNote.objects.count() == 1


def test_an_old_page_does_not_take_a_case_from_whoever_has_it_now(shop, desk, other):
    shop.paid_order(amount=OVERPAID)
    old = desk.open(open_case("amount_mismatch"), "assign")
    other.do(open_case("amount_mismatch"), "assign", assignee=other.user.pk)
    assert "was assigned to other@example.com" in text_of(old.send(assignee=desk.user.pk))
    assert open_case("amount_mismatch").assignee == other.user


def test_an_old_page_does_not_lift_a_newer_pause(shop, desk, other):
    shop.order()
    form_on(desk.client.get("/admin/"), "/pause/").send()
    old = form_on(desk.client.get("/admin/"), "/resume/")
    for switch in ("/resume/", "/pause/"):
        form_on(other.client.get("/admin/"), switch).send()
    assert "The switch was used after you opened the page" in text_of(old.send())
    assert Shop.objects.get().releases_paused


@pytest.mark.parametrize("name", SITUATIONS)
def test_no_decision_is_made_from_a_page_that_showed_other_facts(shop, desk, settings, name):
    case = open_case(arrange(shop, name, settings).reason)
    answers = {"code": "c0de", "registrar": "Gandi", "confirmed": "yes"}
    for action in desk.offered(case):
        assert "changed after you opened the page" in desk.do(case, action, seen="", **answers)
    assert not LogEntry.objects.exists()


def test_the_steps_shown_are_those_that_can_be_taken(shop, desk, settings):
    arrange(shop, "a_push_by_hand", settings)
    page = desk.read(open_case("manual_transfer"))
    assert "Get clearance here first" in page and "supply its code" not in page
