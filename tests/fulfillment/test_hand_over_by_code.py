import json
from datetime import timedelta

import pytest
from django.core import serializers
from django.utils import timezone

from catalog.models import Domain, RegistrarAccount
from core.outbox.models import Job
from fulfillment.actions import buyer, staff
from fulfillment.models import Transfer
from orders.errors import NotForSale, Refusal
from orders.models import Particulars, ReviewCase, TimelineEntry
from payments import decisions
from tests.fulfillment.steps import code_shown
from tests.support.shop import NAME


@pytest.fixture
def order(shop):
    """Paid, with the code ready."""
    order = shop.paid_order()
    shop.send_to(order)
    return order


def transfer(order):
    return Transfer.objects.get(order=order)


@pytest.mark.parametrize("registrar", ["namecom", "godaddy", "spaceship"])
def test_a_transfer_completes_by_itself_when_the_registry_shows_the_move(shop, registry, registrar):
    shop.list(registrar=registrar)
    order = shop.paid_order()
    shop.send_to(order)
    registry.transfer(NAME, shop.reveal(order), "porkbun", pending=True)
    shop.wait(days=3)
    assert "is under way" in shop.next_step(order)
    assert "reminder" not in shop.milestones(order)
    registry.finish_transfer(NAME)
    shop.wait(hours=1)
    assert (shop.state(order), transfer(order).proof) == ("fulfilled", "rdap")


@pytest.mark.parametrize("fault", ["act_then_drop", "drop", "act_then_fail"])
@pytest.mark.parametrize("call", range(4))
def test_a_fault_on_any_registrar_call_only_costs_time(shop, sandbox, registry, fault, call):
    order = shop.paid_order()
    rule = getattr(sandbox.faults, fault)("*", "/registrars/", skip=call)
    shop.send_to(order)
    shop.wait(minutes=1)
    assert (rule.hits, shop.reveal(order), shop.reasons()) == (1, registry[NAME].code, [])


def test_stale_reads_delay_the_code_until_the_name_reads_as_unlocked(shop, registry):
    order = shop.paid_order()
    registry.serve_stale(NAME, reads=3)
    shop.send_to(order)
    assert transfer(order).stage == "preparing"
    shop.wait(minutes=10)
    assert transfer(order).stage == "ready"


@pytest.mark.parametrize("mishap", ["sold elsewhere", "expired", "locked"])
def test_a_paid_name_that_cannot_move_is_a_case_and_no_release(shop, registry, mishap):
    order, today = shop.paid_order(), timezone.localdate()
    if mishap == "sold elsewhere":
        registry.lose(NAME)
    elif mishap == "expired":
        registry[NAME].expires_on = today - timedelta(days=2)
    else:
        registry[NAME].transfer_locked_until = today + timedelta(days=20)
    shop.send_to(order)
    assert (shop.facts(order)[:2], shop.reasons()) == (("needs_review", "confirmed"), ["name_unavailable"])
    assert registry.books(NAME).unlocks == 0

    shop.refund(shop.purchase(order))
    shop.catch_up()
    assert (shop.state(order), shop.reasons()) == ("refunded", [])
    assert Domain.objects.get().status == ("listed" if mishap == "locked" else "withheld")


def test_a_locked_name_goes_out_by_itself_after_the_date(shop, registry):
    order = shop.paid_order()
    registry[NAME].transfer_locked_until = timezone.localdate() + timedelta(days=2)
    shop.send_to(order)
    staff.retry_hand_over(shop.decision(order, "name_unavailable"))
    shop.drain()
    assert shop.reasons() == ["name_unavailable"]
    shop.wait(days=3)
    assert shop.reveal(order) == registry[NAME].code


def test_custody_is_checked_again_before_the_code_is_shown(shop, registry, order):
    registry.lose(NAME)
    with pytest.raises(Refusal):
        shop.reveal(order)
    assert shop.reasons() == ["name_unavailable"]


@pytest.mark.parametrize("reversal", ["refund", "dispute"])
def test_a_reversal_after_the_code_was_shown_locks_the_name_and_keeps_it_off_sale(
    shop, registry, order, reversal
):
    shop.reveal(order)
    shop.deliver(getattr(shop.stripe, reversal)(shop.purchase(order).payment_id))
    shop.wait(days=1)
    assert registry[NAME].locked
    assert "recall" in shop.reasons()
    assert shop.fresh(order).holds_name
    assert "withdrawn" in shop.milestones(order)
    with pytest.raises(Refusal):
        shop.reveal(order)

    registry.change_code(NAME)
    staff.confirm_recall(shop.decision(order, "recall"))
    shop.drain()
    assert shop.fresh(order).holds_name == (reversal == "dispute")


def test_a_stale_read_does_not_pass_for_a_lock(shop, stripe, registry, order):
    registry[NAME].locked = True
    registry.serve_stale(NAME, reads=5)
    registry[NAME].locked = False
    shop.deliver(stripe.refund(shop.purchase(order).payment_id))
    assert registry[NAME].locked


def test_a_name_that_moves_despite_a_refund_is_recorded_as_gone(shop, stripe, registry, order):
    registry.transfer(NAME, shop.reveal(order), "porkbun", pending=True)
    shop.deliver(stripe.refund(shop.purchase(order).payment_id))
    registry.finish_transfer(NAME)
    shop.wait(hours=1)
    assert (shop.facts(order), shop.reasons()) == (
        ("fulfilled", "refunded", "complete"),
        ["name_unpaid"],
    )


def test_a_key_that_stays_refused_does_not_hold_a_refund_for_ever(shop, stripe, registry, order):
    registry.revoke("namecom")
    shop.refund(shop.purchase(order))
    shop.wait(hours=1)
    assert (shop.reasons(), len(stripe.refunds)) == (["recall", "registrar_account"], 0)
    staff.confirm_recall(shop.decision(order, "recall"))
    shop.catch_up()
    assert (shop.state(order), shop.fresh(order).holds_name) == ("refunded", False)


def test_staff_go_on_by_hand_only_while_the_key_is_refused(shop, registry, order):
    with pytest.raises(Refusal, match="does not fit"):
        staff.do_without_the_key(shop.page_of(order, "No key."))
    registry.revoke("namecom")
    with pytest.raises(Refusal):
        shop.reveal(order)
    staff.do_without_the_key(shop.page_of(order, "No key."))
    shop.drain()
    staff.supply_code(shop.decision(order, "manual_transfer"), "typed-by-hand")
    assert shop.reveal(order).startswith("TEST-")


def test_a_corrected_destination_ends_the_task_for_the_old_one(shop):
    order = shop.paid_order()
    shop.send_to(order, "namecom", "typo")
    buyer.report_problem(order, "I would rather have it at Porkbun.")
    staff.correct_destination(shop.decision(order, "transfer_problem"), "porkbun")
    shop.drain()
    assert (shop.reasons(), transfer(order).stage) == ([], "ready")


def test_an_approved_sale_gets_the_changed_code(shop, stripe, registry, order):
    old = shop.reveal(order)
    shop.deliver(stripe.warn_of_fraud(shop.purchase(order).payment_id))
    new = registry.change_code(NAME)
    staff.confirm_recall(shop.decision(order, "recall"))
    decisions.approve_release(shop.decision(order, "fraud_warning"))
    shop.drain()
    assert shop.reveal(order) == new != old


def test_received_does_not_complete_while_the_registry_shows_no_move(shop, registry, order):
    code = shop.reveal(order)
    buyer.confirm_received(order)
    shop.drain()
    registry.fail_rdap(NAME, 429)
    shop.wait(hours=2)
    assert (shop.facts(order)[2], shop.reveal(order)) == ("in_progress", code)
    assert transfer(order).claim_doubted_at


@pytest.mark.parametrize("status", [404, 429, None])
def test_where_rdap_cannot_tell_the_buyers_word_completes_it(shop, registry, settings, status):
    shop.list(manual=True)
    if status:
        registry.fail_rdap(NAME, status)
    else:
        settings.STAND_IN_URL = ""
    order = shop.paid_order()
    shop.send_to(order)
    staff.supply_code(shop.decision(order, "manual_transfer"), "code")
    shop.reveal(order)
    shop.wait(hours=1)
    assert shop.state(order) == "awaiting_fulfillment"
    buyer.confirm_received(order)
    shop.drain()
    if status == 429:
        assert shop.state(order) == "awaiting_fulfillment"
        shop.wait(minutes=70)
    assert (shop.state(order), transfer(order).proof) == ("fulfilled", "buyer")


def test_staff_complete_a_released_transfer_with_a_note(shop, order):
    shop.reveal(order)
    staff.confirm_complete(shop.page_of(order, "The buyer sent a screenshot."))
    assert (transfer(order).proof, transfer(order).proof_detail["note"]) == (
        "staff",
        "The buyer sent a screenshot.",
    )


def test_a_rejected_code_is_replaced_through_the_gate(shop, registry, order):
    old = shop.reveal(order)
    new = registry.change_code(NAME)
    buyer.report_problem(order, f"They say that {old} is wrong.")
    decision = shop.decision(order, "transfer_problem")
    assert decision.case.evidence["buyer_says"] == "They say that [code] is wrong."
    staff.issue_new_code(decision)
    shop.drain()
    assert (shop.reveal(order), shop.facts(order)[1]) == (new, "confirmed")


@pytest.mark.parametrize("mishap", ["lose", "drop"])
def test_a_name_that_goes_elsewhere_or_drops_is_a_case(shop, registry, order, mishap):
    shop.reveal(order)
    getattr(registry, mishap)(NAME)
    buyer.confirm_received(order)
    shop.wait(hours=1)
    assert (shop.facts(order), shop.reasons()) == (
        ("needs_review", "confirmed", "in_progress"),
        ["wrong_destination"],
    )


def test_staff_correct_the_destination_and_the_registry_then_proves_it(shop, registry, order):
    registry.transfer(NAME, shop.reveal(order), "dynadot")
    shop.drain()
    staff.correct_destination(shop.decision(order, "wrong_destination"), "Dynadot")
    shop.drain()
    assert "destination_changed" in shop.milestones(order)
    assert (shop.state(order), transfer(order).proof) == ("fulfilled", "rdap")


def test_a_silent_buyer_gets_reminders_and_then_staff_get_a_case(shop):
    order = shop.paid_order()
    shop.wait(days=13)
    assert (shop.milestones(order).count("reminder"), shop.reasons()) == (3, [])
    shop.wait(days=2)
    assert shop.reasons() == ["buyer_silent"]
    shop.send_to(order)
    assert shop.reasons() == []


def test_a_revoked_key_is_one_case_for_the_account(shop, registry):
    orders = [shop.paid_order(f"name{n}.example") for n in range(3)]
    registry.revoke("namecom")
    for order in orders:
        shop.send_to(order)
    assert shop.reasons() == ["registrar_account"]
    registry.mend()
    shop.wait(minutes=16)
    assert ([transfer(order).stage for order in orders], shop.reasons()) == (["ready"] * 3, [])


def test_a_rate_limit_is_waited_out_as_told(shop, sandbox):
    shop.list(registrar="spaceship")
    order = shop.paid_order()
    sandbox.faults.answer("*", "/registrars/", 429, retry_after=200)
    shop.send_to(order)
    shop.wait(seconds=190)
    assert transfer(order).stage == "preparing"
    shop.wait(seconds=20)
    assert transfer(order).stage == "ready"


def test_a_test_payment_never_reaches_a_live_account(shop, sandbox):
    order = shop.paid_order()
    shop.list("other.example")
    RegistrarAccount.objects.update(live=True)
    with pytest.raises(NotForSale):
        shop.seal("other.example")
    shop.send_to(order)
    assert shop.reasons() == ["name_unavailable"]
    assert not [request for request in sandbox.requests if request.path.startswith("/registrars/")]


def test_the_code_is_nowhere_in_clear_and_is_erased_two_weeks_after_completion(shop, registry, caplog):
    caplog.set_level("DEBUG")
    shop.list(registrar="godaddy")
    code = registry[NAME].code
    order = shop.finish_by_code(shop.paid_order())
    rows = [
        row
        for model in (Job, TimelineEntry, Particulars, ReviewCase, Transfer)
        for row in model.objects.all()
    ]
    everything = serializers.serialize("json", rows) + caplog.text + "".join(m.body for m in shop.inbox())
    assert code not in everything
    assert json.dumps(code)[1:-1] not in everything
    shop.wait(days=13)
    assert transfer(order).encrypted_code
    shop.wait(days=2)
    assert not transfer(order).encrypted_code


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
