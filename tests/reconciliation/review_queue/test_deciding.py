from inspect import get_annotations

import pytest
from django.contrib.admin.models import LogEntry

from core import encryption
from core.outbox.job_types import DECLARED
from orders.models import Particulars, TimelineEntry
from payments.models import Dispute, RefundIntent
from reconciliation.admin.scheduled_work import LABELS
from seller.settings import shop_settings
from tests.reconciliation.review_queue import situations
from tests.reconciliation.review_queue.desk import PAYMENTS, QUEUE, open_case, text_of
from tests.support.forms import form_on
from tests.support.shop import NAME, PRICE
from tests.support.threads import at_once


@pytest.fixture
def case(shop):
    shop.paid_order(amount=PRICE // 2)
    return open_case("amount_mismatch")


def refund_form(order, amount):
    return {"payment": order.payments.get().payment_id, "amount": amount}


def test_a_wrong_amount_is_in_the_queue_beside_its_seal_and_can_be_checked_with_stripe(stripe, desk, case):
    assert f"Paid another amount Stops the order High {NAME} {case.order} €750.00" in desk.read(QUEUE)
    page = desk.read(case)
    assert "Amount ≠ Differs €1,500.00 €750.00 Currency EUR EUR" in page
    assert "Status succeeded not read yet" in page

    stripe.refund(case.payment_id, 5_000)
    checked = desk.post(case, "check")
    assert "Status succeeded succeeded" in text_of(checked)
    assert "Refunded ≠ Differs none €50.00" in text_of(checked)
    assert f"https://dashboard.stripe.com/test/payments/{case.payment_id}" in checked.text


def test_a_decision_needs_a_note_and_is_recorded_with_who_made_it(desk, case):
    assert "This field is required" in desk.do(case, "accept", note=" ")
    assert open_case("amount_mismatch") == case

    assert "Closed: accepted staff@example.com" in desk.do(case, "accept", note="Agreed by phone.")
    by_staff = case.order.timeline.filter(role="staff", username="staff@example.com")
    assert by_staff.filter(cause__code="staff_note", particulars__note="Agreed by phone.").exists()
    assert LogEntry.objects.get(user=desk.user).change_message == "Accept the payment. Agreed by phone."


def test_of_two_people_on_one_case_one_wins_and_the_other_is_told(hire, desk, case):
    other = hire("other@example.com", groups=["Finance"])
    pages = map(text_of, at_once(desk.open(case, "accept").send, other.open(case, "keep").send))
    case.refresh_from_db()
    told = f"This case was already closed by {case.resolved_by}: {case.get_resolution_display()}."
    assert [told in page for page in pages] == [case.resolved_by != desk.user, case.resolved_by == desk.user]
    assert LogEntry.objects.get().user == case.resolved_by


def test_a_stale_page_cannot_refund_a_payment_that_a_colleague_has_accepted(hire, desk, case):
    hire("other@example.com", groups=["Finance"]).do(case, "accept")
    page = desk.do(case, "refund", confirmed="yes", **refund_form(case.order, "750"))
    assert "already closed by other@example.com: accepted" in page
    assert not RefundIntent.objects.exists()


def test_evidence_that_changed_at_stripe_is_shown_and_not_waived(shop, stripe, desk, settings):
    situations.arrange(shop, "part_is_refunded_at_stripe", settings)
    case = open_case("partial_refund")
    stripe.lose(stripe.refund(case.payment_id, 20_000))

    page = desk.do(case, "approve", note="A small reduction.")
    assert "The evidence and money changed after you opened the page" in page
    assert "Refunded €300.00" in page and "A small reduction." in page
    assert "Closed: approved" in desk.do(open_case("partial_refund"), "approve")


@pytest.mark.parametrize("action", ["check", "accept"])
def test_stripe_being_down_is_a_message_and_decides_nothing(sandbox, desk, case, action):
    sandbox.faults.answer("GET", "/v1/", 503, times=None)
    assert "Stripe could not be asked, so nothing was decided. Stripe answered 503" in desk.do(case, action)
    assert open_case("amount_mismatch") == case


def test_an_action_that_does_not_fit_is_refused(desk, case):
    assert "“Dismiss” is not possible as things stand now." in desk.do(case, "dismiss")
    assert "“Approve release” is not possible" in desk.do(case.order, "approve")


def test_no_release_is_offered_while_the_bank_or_a_refund_has_yet_to_decide(shop, stripe, desk):
    shop.deliver(stripe.dispute(shop.purchase(shop.paid_order("disputed.example")).payment_id))
    assert desk.offered(open_case("dispute")) == []
    assert "this case waits for Stripe or the bank" in desk.read(open_case("dispute"))

    order = shop.paid_order(three_d_secure=False)
    assert desk.offered(open_case("release_approval")) == ["approve", "refund"]
    shop.refund(shop.purchase(order))
    assert desk.offered(open_case("release_approval")) == []


def test_a_name_that_was_sold_again_cannot_be_reinstated(shop, desk, settings):
    situations.arrange(shop, "paid_after_expiry", settings)
    shop.paid_order(email="second@example.com")
    case = open_case("late_payment")
    assert desk.offered(case) == ["refund", "keep"]
    assert "Not now: Reinstate the order. The name is no longer free" in desk.read(case)
    desk.do(case, "reinstate")
    assert open_case("late_payment") == case


def test_a_part_refund_is_confirmed_first_and_made_once_however_often_it_is_sent(shop, stripe, desk):
    order = shop.finish_by_code(shop.paid_order())
    form = refund_form(order, "12.5")
    asked = desk.post(order, "refund", **form)
    assert "Refund €12.50" in text_of(asked)
    assert not RefundIntent.objects.exists()

    for _ in range(2):
        form_on(asked, "confirmed").send()
        shop.catch_up()
    assert [refund["amount"] for refund in stripe.refunds.values()] == [1250]


def test_an_amount_that_cannot_be_refunded_is_explained(shop, desk):
    order = shop.paid_order()
    for amount, complaint in {
        "1500.01": "at most €1,500.00",
        "0": "more than zero",
        "-5": "is not a price",
        "1.200": "Write 1200 if that is meant",
        "NaN": "is not a price",
    }.items():
        assert complaint in desk.do(order, "refund", confirmed="yes", **refund_form(order, amount))
    assert not RefundIntent.objects.exists()


def test_a_supplied_code_is_never_shown_or_recorded(shop, desk, settings, caplog):
    situations.arrange(shop, "a_code_by_hand", settings)
    case, code = open_case("manual_transfer"), "s3cret-c0de"
    assert "do not touch a real name" in desk.read(case)

    pages = [
        desk.post(case, "supply_code", code=code, note=""),
        desk.post(case, "supply_code", code=code, note=f"It is {code}.", seen=""),
        desk.post(case, "supply_code", code=code, note=f"It is {code}."),
    ]
    assert "Closed: code supplied" in text_of(pages[-1])
    records = [
        *LogEntry.objects.values(),
        *TimelineEntry.objects.values(),
        *Particulars.objects.values(),
        caplog.text,
    ]
    assert code not in str([*records, *(page.text for page in pages)])
    assert shop.reveal(case.order) not in desk.read(case.order)


def test_a_case_is_assigned_and_noted_and_a_note_stays_text(desk, case):
    desk.do(case, "assign", assignee=desk.user.pk)
    assert (desk.listed(QUEUE, assigned="me"), desk.listed(QUEUE, assigned="nobody")) == ([case], [])
    page = desk.post(case, "note", note="<b>Wrote</b> to the buyer.")
    assert "&lt;b&gt;Wrote&lt;/b&gt;" in page.text and "Assigned to staff@example.com." in page.text


def test_support_sees_what_the_buyer_sees_and_sends_an_email_again(shop, desk):
    order = shop.paid_order()
    assert shop.next_step(order) in desk.read(order)
    form = desk.open(order, "resend")
    for _ in range(2):
        form.send(mail=order.mails.get(milestone="choose_destination").pk)
    shop.drain()
    assert shop.milestones(order).count("choose_destination") == 2


def test_a_disputes_evidence_has_the_terms_the_buyer_and_the_proof_but_no_code(shop, stripe, desk, settings):
    order = shop.finish_by_code(shop.paid_order())
    shop.deliver(stripe.dispute(shop.purchase(order).payment_id))
    accepted_terms, settings.SHOP_TERMS = shop_settings().terms_in("en"), "Newer terms."

    page = desk.read(f"{PAYMENTS}disputes/{Dispute.objects.get().pk}/")
    for fact in (
        accepted_terms.splitlines()[0],
        "Buyer buyer@example.com",
        "3-D Secure authenticated",
        "Code shown to the buyer",
        "The registry's public record shows the name at the buyer's registrar",
    ):
        assert fact in page
    assert "Case opened" not in page
    assert encryption.decrypt(order.transfer.encrypted_code) not in page


def test_an_order_shows_each_kind_of_work_once_and_none_that_has_lost_its_point(shop, desk):
    order = shop.order()
    assert desk.read(order).count("See whether it is paid") == 1
    shop.deliver(shop.pay(order))
    shop.drain()
    assert "See whether it is paid" not in desk.read(order)
    about_an_order = {kind for kind, job in DECLARED.items() if "order_id" in get_annotations(job)}
    assert set(LABELS) == about_an_order
