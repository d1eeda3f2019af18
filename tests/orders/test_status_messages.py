"""Every sentence is true: on the page, in the list, on the receipt, by mail and in the API."""

import pytest
from django.test import Client

from fulfillment.actions import staff
from fulfillment.buyer_status.next_steps import WORDS
from fulfillment.buyer_status.situations import Situation
from orders.errors import Refusal
from orders.models import ReviewCase, Shop
from orders.people import user_for
from orders.reasons import Urgency
from payments import decisions
from reconciliation.admin.lists import url_of
from storefront.models import ApiToken
from tests.reconciliation.review_queue.desk import text_of
from tests.storefront.visitors import page_of, signed_in
from tests.support.forms import form_on
from tests.support.shop import NAME, PRICE


def told(shop, order):
    """What all five ways agree on: the payment's label, the next step, and the API's two codes."""
    order, client = shop.fresh(order), signed_in(order.buyer_email)
    token = ApiToken.issue(user_for(order.buyer_email))
    api = Client().get(f"/api/v1{page_of(order)}", headers={"Authorization": f"Token {token}"}).json()
    label = order.get_payment_status_display()
    latest_mail = [each.body for each in shop.inbox() if order.url in each.body][-1]
    for address in (page_of(order), "/orders/", page_of(order) + "receipt/"):
        page = text_of(client.get(address))
        assert label in page and api["next_step"] in page
    assert label in latest_mail
    return label, api["next_step"], api["payment_status"], api["payment_detail"]


def payment_id(shop, order):
    return shop.purchase(order).payment_id


def case(reason):
    return ReviewCase.objects.open().get(reason=reason)


def refund_form(client, record):
    return form_on(client.get(url_of(record)), "refund")


def test_every_situation_has_its_words():
    assert set(WORDS) == set(Situation)


def test_a_sale_called_off_after_a_failed_refund_is_not_called_unpaid_and_keeps_its_receipt(shop, stripe):
    order = shop.paid_order()
    shop.deliver(stripe.refund(payment_id(shop, order), status="failed"))
    decisions.call_off(shop.decision(order, "refund_failed"))
    shop.catch_up()
    label, step, *codes = told(shop, order)
    assert (label, codes) == ("Payment settled with the seller", ["under_review", "kept"])
    assert "This order is cancelled" in step and "your €1,500.00 was settled with you in another way" in step


def test_a_refund_that_fails_after_the_name_was_resold_promises_it_to_one_buyer(shop, stripe):
    first = shop.paid_order()
    shop.deliver(refund := stripe.refund(payment_id(shop, first)))
    second = shop.paid_order(email="second@example.com")
    shop.deliver(stripe.set_refund_status(refund.object_id, "failed"))
    label, step, *_ = told(shop, first)
    assert (label, told(shop, second)[0]) == ("Payment under review", "Payment confirmed")
    assert "not reserved for you" in step and "A refund of €1,500.00 did not go through" in step


@pytest.mark.parametrize(
    ("end", "label", "mail"),
    [("won", "Payment confirmed", "dispute_ended"), ("lost", "Payment returned by the bank", "charged_back")],
)
@pytest.mark.parametrize("transferred", [True, False])
def test_a_dispute_is_explained_and_its_end_is_mailed(shop, stripe, transferred, end, label, mail):
    order = shop.paid_order()
    if transferred:
        shop.finish_by_code(order)
    shop.deliver(dispute := stripe.dispute(payment_id(shop, order)))
    assert "Your bank has disputed a payment of €1,500.00" in told(shop, order)[1]
    shop.deliver(stripe.set_dispute_status(dispute.object_id, end))
    assert told(shop, order)[0] == label
    assert [each for each in shop.milestones(order) if each in ("disputed", mail, "refunded")] == [
        "disputed",
        mail,
    ]


def test_a_dispute_on_an_overpayment_shows(shop, stripe):
    order = shop.paid_order(amount=PRICE + 100)
    shop.deliver(stripe.dispute(order.payments.get().payment_id))
    assert told(shop, order)[0] == "Payment disputed"


def test_a_decided_dispute_is_no_longer_urgent_or_due_by_the_banks_date(shop, stripe):
    shop.deliver(dispute := stripe.dispute(payment_id(shop, shop.finish_by_code(shop.paid_order()))))
    open_dispute = case("dispute")
    shop.deliver(stripe.set_dispute_status(dispute.object_id, "won"))
    assert (open_dispute.urgency, case("dispute").urgency) == (Urgency.URGENT, Urgency.NORMAL)
    assert case("dispute").due_at < open_dispute.due_at


def test_a_failed_part_refund_is_listed_at_its_own_amount_until_it_is_made_again(shop, stripe, admin_client):
    order = shop.finish_by_code(shop.paid_order())
    shop.deliver(stripe.refund(payment_id(shop, order), 50_000, "failed"))
    assert str(case("refund_failed").amount) == "€500.00"
    assert refund_form(admin_client, case("refund_failed")).fields["amount"] == "500.00"

    shop.refund(shop.purchase(order), 20_000)
    shop.catch_up()
    assert str(case("refund_failed").amount) == "€300.00"
    shop.refund(shop.purchase(order), 30_000)
    shop.catch_up()
    assert shop.reasons() == []
    assert told(shop, order)[1] == "The name is in your registrar account."


def test_a_refund_made_before_another_failed_does_not_take_its_place(shop, stripe):
    id = payment_id(shop, shop.finish_by_code(shop.paid_order()))
    shop.deliver(first := stripe.refund(id, 10_000))
    shop.deliver(stripe.refund(id, 10_000))
    shop.deliver(stripe.set_refund_status(first.object_id, "failed"))
    assert shop.reasons() == ["refund_failed"]


def test_a_refund_that_fails_again_is_owed_once(shop, stripe):
    order = shop.finish_by_code(shop.paid_order())
    stripe.next_refund_status = "failed"
    for _ in range(2):
        shop.refund(shop.purchase(order), 10_000)
        shop.catch_up()
    assert str(case("refund_failed").amount) == "€100.00"


def test_of_two_payments_the_purchase_is_named_and_refunding_it_frees_no_name(shop, stripe, admin_client):
    order = shop.paid_order()
    shop.deliver(second := stripe.pay(stripe.copy_session(shop.session(order))))
    page = text_of(admin_client.get(url_of(order)))
    assert f"The purchase: up to €1,500.00, of {payment_id(shop, order)}" in page
    assert f"Not a purchase: up to €1,500.00, of {second.payment_intent}" in page

    asked = refund_form(admin_client, order).send(
        payment=payment_id(shop, order), amount="1500", note="Twice."
    )
    assert "This is the purchase, not the extra payment" in text_of(asked)
    form_on(asked, "confirmed").send()
    shop.catch_up()
    assert (shop.fresh(order).holds_name, told(shop, order)[0]) == (True, "Payment under review")

    shop.refund(order.payments.get(accepted=False))
    shop.catch_up()
    assert (shop.fresh(order).holds_name, told(shop, order)[0]) == (False, "Payment refunded")


@pytest.fixture
def overpaid(shop):
    order = shop.paid_order(amount=PRICE + 14_500)
    decisions.accept_payment(shop.decision(order, "amount_mismatch"))
    shop.catch_up()
    return order


def test_an_excess_stays_in_the_queue_and_its_refund_holds_up_nothing(shop, registry, admin_client, overpaid):
    assert "You paid €145.00 more than the price" in told(shop, overpaid)[1]
    assert refund_form(admin_client, case("excess_payment")).fields["amount"] == "145.00"
    shop.send_to(overpaid)
    code = shop.reveal(overpaid)
    shop.refund(shop.purchase(overpaid), 14_500)
    shop.catch_up()
    assert (shop.reasons(), shop.purchase(overpaid).refunded_minor) == ([], 14_500)
    assert (shop.reveal(overpaid), registry[NAME].locked) == (code, False)


def test_a_cent_more_than_the_excess_stops_the_release(shop, overpaid):
    shop.refund(shop.purchase(overpaid), 14_501)
    shop.catch_up()
    assert shop.reasons() == ["partial_refund"]


def test_keeping_an_excess_is_mailed(shop, overpaid):
    decisions.keep_excess(shop.decision(overpaid, "excess_payment"))
    shop.catch_up()
    assert "We have not returned €145.00" in shop.inbox()[-1].body
    assert shop.reasons() == []


def test_keeping_a_payment_is_mailed(shop):
    order = shop.paid_order(amount=PRICE // 2)
    decisions.keep_payment(shop.decision(order, "amount_mismatch"))
    shop.catch_up()
    assert "We have not returned €750.00" in shop.inbox()[-1].body
    assert told(shop, order)[0] == "Payment settled with the seller"


def test_a_pause_is_told_to_the_buyer_and_the_codes_mail_waits_for_its_end(shop):
    order = shop.paid_order()
    Shop.objects.update(releases_paused=True)
    shop.send_to(order)
    assert shop.next_step(order).startswith("The seller has paused all transfers")
    assert "code_ready" not in shop.milestones(order)
    Shop.objects.update(releases_paused=False)
    shop.wait(minutes=6)
    assert shop.milestones(order)[-1] == "code_ready"


def test_a_pause_is_told_to_staff_who_would_push(shop):
    shop.list(registrar="namecheap", manual=True)
    order = shop.paid_order()
    shop.send_to(order, "namecheap", "buyer-account")
    Shop.objects.update(releases_paused=True)
    with pytest.raises(Refusal, match="Releases are paused"):
        staff.clear_push(shop.decision(order, "manual_transfer"))


def test_mail_subjects_show_the_name_as_people_read_it(shop):
    shop.finish_by_code(shop.paid_order("xn--caf-dma.example"))
    assert all("café.example" in each.subject for each in shop.inbox())


def test_a_mail_that_is_no_longer_true_cannot_be_sent_again(shop, stripe, admin_client):
    order = shop.paid_order()
    old = form_on(admin_client.get(url_of(order)), "resend")
    shop.deliver(stripe.refund(payment_id(shop, order)))
    answer = old.send(action="resend", mail=order.mails.get(milestone="payment_confirmed").pk)
    shop.drain()
    assert "no longer true" in text_of(answer)
    assert shop.milestones(order).count("payment_confirmed") == 1


def test_news_that_is_overtaken_before_it_is_sent_says_where_things_stand(shop, stripe):
    order = shop.order()
    stripe.deliver(paid := shop.pay(order), stripe.refund(paid.payment_intent))
    shop.drain()
    to_buyer = [each for each in shop.inbox() if each.to == [order.buyer_email]]
    assert shop.milestones(order) == ["update", "refunded"]
    assert not any("Payment confirmed" in each.subject + each.body for each in to_buyer)


def test_the_refunds_mail_calls_no_transfer_in_progress_before_the_worker_has_withdrawn_it(shop, stripe):
    stripe.deliver(stripe.refund(payment_id(shop, shop.paid_order())))
    shop.drain("payments", "notifications")
    assert "Payment refunded. Transfer withdrawn." in shop.inbox()[-1].body


def test_the_buyer_of_a_closed_order_is_promised_no_transfer(shop, stripe):
    order = shop.paid_order()
    refund = stripe.refund(shop.purchase(order).payment_id)
    shop.deliver(refund)
    shop.deliver(stripe.set_refund_status(refund.object_id, "failed"))
    assert shop.next_step(order).startswith("This order is closed, and the name is not reserved for you.")
    decisions.keep_payment(shop.decision(order, "late_payment"))
    assert shop.next_step(order).startswith("This order is closed, and the name will not be transferred.")
