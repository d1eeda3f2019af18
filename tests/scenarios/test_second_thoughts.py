"""What happens after something has already gone wrong once."""

import pytest

from fulfillment import buyer, staff
from fulfillment.models import Transfer
from orders.catalog import bulk
from orders.catalog.models import Domain
from orders.errors import Refusal
from orders.models import ReviewCase
from orders.resolution import dismiss
from orders.timeline import Cause
from payments import checkout, decisions, unpaid
from tests.support.shop import NAME


def code_shown(shop):
    order = shop.paid_order()
    shop.send_to(order)
    return order, shop.reveal(order)


def test_a_chargeback_on_a_refunded_payment_reaches_staff(shop, stripe):
    order = shop.paid_order()
    payment_id = shop.purchase(order).payment_id
    shop.deliver(stripe.refund(payment_id))
    dispute = stripe.dispute(payment_id)
    shop.catch_up()
    assert (shop.state(order), shop.reasons()) == ("refunded", ["dispute"])
    shop.deliver(stripe.set_dispute_status(dispute.object_id, "lost"))
    assert shop.decision(order, "dispute").case.evidence["status"] == "lost"


@pytest.mark.parametrize("registrar", ["dnsimple", "namecom"])
def test_a_push_to_the_wrong_account_is_cancelled_and_the_buyer_is_asked_again(shop, registry, registrar):
    shop.list(registrar=registrar)
    order = shop.paid_order()
    shop.send_to(order, registrar, "typo")
    if registrar == "namecom":
        staff.clear_push(shop.decision(order, "manual_transfer"))
    buyer.report_problem(order, "I mistyped my account.")
    registry[NAME].pending_push = None
    staff.confirm_no_push(shop.decision(order, "transfer_problem"))
    shop.drain()
    assert (shop.reasons(), shop.milestones(order)[-1]) == ([], "choose_destination")
    shop.send_to(order, registrar, "right")
    assert Transfer.objects.get().recipient == "right"
    assert registry.books(NAME).pushes == (["typo", "right"] if registrar == "dnsimple" else [])


def test_a_name_is_not_safe_while_the_registry_shows_a_pending_transfer(shop, stripe, registry):
    order, code = code_shown(shop)
    registry.transfer(NAME, code, "porkbun", pending=True)
    shop.refund(shop.purchase(order))
    shop.drain()
    decision = shop.decision(order, "recall")
    assert "pending transfer" in decision.case.evidence["problem"]
    with pytest.raises(Refusal, match="Reject it"):
        staff.confirm_recall(decision)
    assert not stripe.refunds


def test_a_recall_is_not_confirmed_on_a_page_from_before_the_name_went_astray(shop, registry):
    order, _ = code_shown(shop)
    shop.refund(shop.purchase(order))
    shop.drain()
    decision = shop.decision(order, "recall")
    registry.lose(NAME)
    with pytest.raises(Refusal, match="evidence and name changed"):
        staff.confirm_recall(decision)


def test_received_does_not_complete_while_the_registrar_still_holds_the_name(shop, registry):
    order, code = code_shown(shop)
    registry.fail_rdap(NAME, 429)
    buyer.confirm_received(order)
    shop.drain()
    assert shop.state(order) == "awaiting_fulfillment"
    registry.transfer(NAME, code, "porkbun")
    buyer.confirm_received(order)
    shop.drain()
    assert Transfer.objects.get().proof == "buyer"


@pytest.mark.parametrize(("registrar", "destination"), [("namecom", "porkbun"), ("dnsimple", "dnsimple")])
def test_a_key_that_can_only_read_is_one_case(shop, sandbox, stripe, registrar, destination):
    shop.list(registrar=registrar)
    order = shop.paid_order()
    for method in ("POST", "PATCH"):
        sandbox.faults.answer(method, "/registrars/", 401, times=None)
    reads = stripe.reads
    shop.send_to(order, destination, "account")
    shop.wait(hours=12)
    assert list(ReviewCase.objects.values_list("reason", "resolved_at")) == [("registrar_account", None)]
    assert stripe.reads - reads <= 40
    sandbox.faults.clear()
    shop.wait(hours=7)
    assert shop.reasons() == []


def test_an_unknown_refund_still_needs_its_answer_when_the_dashboard_has_refunded(shop, sandbox, stripe):
    order = shop.paid_order()
    sandbox.faults.answer("POST", "/v1/refunds$", 500)
    shop.refund(shop.purchase(order))
    shop.wait(hours=1)
    shop.deliver(stripe.refund(shop.purchase(order).payment_id))
    decisions.confirm_refund_not_made(shop.decision(order, "refund_unknown"))
    assert (shop.state(order), shop.reasons()) == ("refunded", [])


def test_the_buyer_of_a_closed_order_is_promised_no_transfer(shop, stripe):
    order = shop.paid_order()
    refund = stripe.refund(shop.purchase(order).payment_id)
    shop.deliver(refund)
    shop.deliver(stripe.set_refund_status(refund.object_id, "failed"))
    assert shop.next_step(order).startswith("This order is closed, and the name is not reserved for you.")
    decisions.keep_payment(shop.decision(order, "late_payment"))
    assert shop.next_step(order).startswith("This order is closed, and the name will not be transferred.")


def test_an_unpaid_order_for_a_name_sold_elsewhere_takes_no_payment(shop, stripe):
    order = shop.order()
    assert bulk.mark_sold_elsewhere(Domain.objects.all(), "staff") == 1
    with pytest.raises(checkout.NotPayable):
        checkout.pay(order)
    shop.wait(minutes=5)
    assert (shop.state(order), stripe.sessions[shop.session(order)]["status"]) == ("cancelled", "expired")


def test_clearance_to_push_checks_custody_once_more(shop, registry):
    order = shop.paid_order()
    shop.send_to(order, "namecom", "account")
    registry.lose(NAME)
    with pytest.raises(Refusal, match="do not push"):
        staff.clear_push(shop.decision(order, "manual_transfer"))


def test_coming_back_again_and_again_spends_three_reads(shop, stripe, clock):
    order, reads = shop.order(), stripe.reads
    for _ in range(10):
        unpaid.buyer_returned(order)
        clock.shift(11)
    assert stripe.reads - reads == 3


def test_a_retry_from_another_registrar_takes_a_new_snapshot(shop, registry):
    order = shop.paid_order()
    shop.send_to(order)
    registry.register(NAME, "godaddy")
    with pytest.raises(Refusal):
        shop.reveal(order)
    Domain.objects.update(account=shop.account("godaddy"))
    staff.retry_hand_over(shop.decision(order, "name_unavailable"))
    shop.drain()
    shop.reveal(order)
    shop.drain()
    assert shop.reasons() == []


def test_a_code_is_kept_out_of_a_report_while_it_is_being_replaced(shop):
    order, code = code_shown(shop)
    buyer.report_problem(order, "Rejected.")
    staff.issue_new_code(shop.decision(order, "transfer_problem"))
    buyer.report_problem(order, f"I mean {code}")
    assert shop.decision(order, "transfer_problem").case.evidence["buyer_says"] == "I mean [code]"


def test_a_refused_cancellation_does_not_take_effect_later(shop, stripe):
    order = shop.order()
    shop.pay(order, delayed=True)
    with pytest.raises(unpaid.NotCancellable):
        unpaid.cancel(order, Cause.buyer("cancelled"))
    shop.deliver(stripe.finish_delayed(shop.session(order), succeed=False))
    assert checkout.pay(order)


def test_a_session_that_stripe_does_not_know_is_a_case_that_frees_the_name(shop, stripe):
    order = shop.order()
    stripe.reset()
    shop.wait(hours=1)
    with pytest.raises(Refusal, match="A person is checking"):
        unpaid.cancel(order, Cause.buyer("test"))
    dismiss(shop.decision(order, "unexpected_status"))
    shop.drain()
    assert (shop.state(order), shop.fresh(order).holds_name) == ("expired", False)
