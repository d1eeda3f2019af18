import pytest

from fulfillment.actions import buyer, staff
from fulfillment.models import Transfer
from orders.errors import Refusal
from tests.support.shop import NAME

PUSH = ("POST", "/pushes$")


@pytest.fixture
def order(shop):
    shop.list(registrar="dnsimple")
    return shop.paid_order()


@pytest.fixture
def manual(shop):
    """The buyer is at the seller's own registrar, which cannot push by API."""
    order = shop.paid_order()
    shop.send_to(order, "Name.com", "buyer-account")
    return order


def push(shop, order):
    shop.send_to(order, "dnsimple", "buyer-account")


def proof(order):
    return Transfer.objects.get(order=order).proof


def test_a_push_needs_the_buyers_account(shop, order):
    with pytest.raises(Refusal, match="your account"):
        shop.send_to(order, "DNSimple")


def test_a_lost_reply_with_stale_reads_is_settled_by_reading_back(shop, sandbox, registry, order):
    sandbox.faults.act_then_drop(*PUSH)
    push(shop, order)
    registry.serve_stale(NAME, reads=2)
    registry.accept_push(NAME)
    shop.wait(hours=1)
    assert (registry.books(NAME).pushes, shop.reasons(), proof(order)) == (["buyer-account"], [], "")
    buyer.confirm_received(order)
    shop.drain()
    assert proof(order) == "buyer"


@pytest.mark.parametrize(("fault", "pushes"), [("act_then_drop", 1), ("act_then_fail", 1), ("drop", 0)])
def test_an_unknown_push_goes_to_review_and_never_to_a_retry(shop, sandbox, registry, order, fault, pushes):
    getattr(sandbox.faults, fault)(*PUSH)
    push(shop, order)
    shop.wait(days=1)
    assert (shop.facts(order)[:2], shop.reasons()) == (("needs_review", "confirmed"), ["push_unknown"])
    assert len(registry.books(NAME).pushes) == pushes

    (staff.confirm_push if pushes else staff.confirm_no_push)(shop.decision(order, "push_unknown"))
    shop.drain()
    registry.accept_push(NAME)
    shop.wait(minutes=1)
    assert (registry.books(NAME).pushes, shop.state(order)) == (["buyer-account"], "fulfilled")


def test_a_push_that_was_certainly_not_done_is_sent_again(shop, sandbox, registry, order):
    sandbox.faults.answer(*PUSH, 429)
    push(shop, order)
    shop.wait(hours=2)
    assert (registry.books(NAME).pushes, shop.reasons()) == (["buyer-account"], [])


def test_a_refused_push_waits_for_staff_to_correct_the_destination(shop, sandbox, registry, order):
    sandbox.faults.answer(*PUSH, 400)
    push(shop, order)
    staff.correct_destination(shop.decision(order, "name_unavailable"), "dnsimple", "right-account")
    shop.drain()
    assert registry.books(NAME).pushes == ["right-account"]
    [warning] = [mail for mail in shop.inbox() if "We changed where" in mail.subject]
    assert warning.to == [order.buyer_email] and "DNSimple\nAccount there: right-account\n" in warning.body


def test_the_destination_cannot_be_corrected_after_the_push(shop, order):
    push(shop, order)
    buyer.report_problem(order, "Wrong account.")
    with pytest.raises(Refusal, match="already released"):
        staff.correct_destination(shop.decision(order, "transfer_problem"), "dnsimple", "other")


def test_a_dispute_that_the_shop_has_not_heard_of_stops_the_push(shop, stripe, registry, order):
    stripe.dispute(shop.purchase(order).payment_id)
    push(shop, order)
    assert (registry.books(NAME).pushes, shop.reasons()) == ([], ["dispute"])


@pytest.mark.parametrize(("reversal", "how"), [("refund", {}), ("dispute", {"status": "lost"})])
def test_a_reversal_after_a_push_intent_keeps_the_name_off_sale_until_staff_confirm(
    shop, sandbox, stripe, order, reversal, how
):
    sandbox.faults.drop(*PUSH)
    push(shop, order)
    shop.deliver(getattr(stripe, reversal)(shop.purchase(order).payment_id, **how))
    shop.wait(days=1)
    assert (shop.reasons(), shop.fresh(order).holds_name) == (["recall"], True)
    staff.confirm_recall(shop.decision(order, "recall"))
    assert (shop.state(order), shop.fresh(order).holds_name) == ("refunded", False)


@pytest.mark.parametrize("taker", ["dynadot", "An Obscure Registrar"])
def test_a_name_that_another_marketplace_takes_is_not_a_completed_push(shop, registry, order, taker):
    push(shop, order)
    registry.lose(NAME, taker)
    shop.wait(hours=1)
    assert (proof(order), shop.reasons()) == ("", ["wrong_destination"])


def test_received_does_not_complete_a_push_while_the_name_is_still_in_our_account(shop, order):
    push(shop, order)
    buyer.confirm_received(order)
    shop.drain()
    assert shop.state(order) == "awaiting_fulfillment"


def test_a_manual_push_is_never_completed_by_rdap(shop, registry, manual):
    staff.clear_push(shop.decision(manual, "manual_transfer"))
    registry.push(NAME, "buyer-account")
    staff.confirm_push(shop.decision(manual, "manual_transfer"))
    registry.accept_push(NAME)
    shop.wait(days=1)
    assert (shop.state(manual), registry.books(NAME).unlocks) == ("awaiting_fulfillment", 0)
    buyer.confirm_received(manual)
    shop.drain()
    assert proof(manual) == "buyer"


def test_a_manual_push_needs_clearance_which_lapses_after_an_hour(shop, manual):
    decision = shop.decision(manual, "manual_transfer")
    with pytest.raises(Refusal, match="clearance"):
        staff.confirm_push(decision)
    staff.clear_push(decision)
    with pytest.raises(Refusal, match="already cleared"):
        staff.clear_push(shop.decision(manual, "manual_transfer", "other@example.com"))
    shop.wait(minutes=61)
    with pytest.raises(Refusal, match="lapsed"):
        staff.confirm_push(shop.decision(manual, "manual_transfer"))


def test_clearance_for_a_manual_push_passes_the_gate(shop, stripe, manual):
    stripe.warn_of_fraud(shop.purchase(manual).payment_id)
    with pytest.raises(Refusal, match="do not push"):
        staff.clear_push(shop.decision(manual, "manual_transfer"))


def test_the_registry_tells_that_a_manual_name_is_at_the_buyers_own_registrar(shop, registry):
    shop.list(manual=True, registrar="")
    registry.register(NAME, "porkbun")
    order = shop.paid_order()
    shop.send_to(order, "porkbun")
    assert Transfer.objects.get().stage == "destination"
    shop.send_to(order, "porkbun", "buyer-account")
    assert shop.decision(order, "manual_transfer").case.evidence["way"] == "push"


def test_leaving_the_account_proves_no_push_while_the_registry_is_silent(shop, sandbox, registry, order):
    push(shop, order)
    registry.lose(NAME, "dynadot")
    sandbox.faults.answer("GET", "/rdap/", 429, times=None)
    shop.wait(minutes=10)
    assert (proof(order), shop.reasons()) == ("", [])
    sandbox.faults.clear()
    shop.wait(hours=2)
    assert (proof(order), shop.reasons()) == ("", ["wrong_destination"])


def test_received_does_not_complete_a_manual_push_that_our_account_still_shows(shop, registry):
    order = shop.paid_order()
    shop.send_to(order, "namecom", "buyer-account")
    staff.clear_push(shop.decision(order, "manual_transfer"))
    registry.push(NAME, "buyer-account")
    staff.confirm_push(shop.decision(order, "manual_transfer"))
    for expected in ("", "buyer"):
        buyer.confirm_received(order)
        shop.drain()
        assert proof(order) == expected
        if not expected:
            registry.accept_push(NAME)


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


def test_clearance_to_push_checks_custody_once_more(shop, registry):
    order = shop.paid_order()
    shop.send_to(order, "namecom", "account")
    registry.lose(NAME)
    with pytest.raises(Refusal, match="do not push"):
        staff.clear_push(shop.decision(order, "manual_transfer"))


def test_a_push_that_is_accepted_between_two_reads_of_the_name_completes(shop, sandbox, registry):
    shop.list(registrar="dnsimple")
    order = shop.paid_order()
    shop.send_to(order, "dnsimple", "buyer")
    sandbox.faults.before("GET", "/transfer_lock$", lambda: registry.accept_push(NAME))
    shop.clock.shift(20)
    shop.drain()
    assert shop.state(order) == "fulfilled"
