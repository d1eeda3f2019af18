"""A name is taken back before its money is, and a code that one buyer has seen goes to no other."""

import pytest
from cryptography.fernet import Fernet
from django.test import override_settings

from fulfillment.actions import staff
from fulfillment.models import Transfer
from orders.errors import Refusal
from reconciliation.wording import say
from tests.fulfillment.steps import code_shown
from tests.support.shop import NAME


def refunded(shop, order):
    shop.refund(shop.purchase(order))
    shop.wait(minutes=5)


@pytest.mark.parametrize("status", [404, 429, 500])
def test_a_pending_transfer_is_not_forgotten_when_the_registry_stops_answering(
    shop, stripe, registry, status
):
    order, code = code_shown(shop)
    registry.transfer(NAME, code, "porkbun", pending=True)
    refunded(shop, order)
    registry.change_code(NAME)
    registry.fail_rdap(NAME, status)
    shop.wait(hours=2)
    with pytest.raises(Refusal, match="does not answer"):
        staff.confirm_recall(shop.decision(order, "recall"))
    assert Transfer.objects.get().move_pending and not stripe.refunds


def test_a_registry_that_stays_silent_strands_no_refund(shop, stripe, registry):
    order, _ = code_shown(shop)
    registry.fail_rdap(NAME, 429)
    refunded(shop, order)
    registry.change_code(NAME)
    shop.wait(hours=25)
    staff.confirm_recall(shop.decision(order, "recall"))
    shop.drain()
    assert len(stripe.refunds) == 1


def test_a_name_is_not_safe_while_the_registrar_has_the_code_that_was_shown(shop, registry):
    order, code = code_shown(shop)
    refunded(shop, order)
    with pytest.raises(Refusal, match="still has the code"):
        staff.confirm_recall(shop.decision(order, "recall"))
    registry.change_code(NAME)
    staff.confirm_recall(shop.decision(order, "recall"))
    shop.catch_up()

    second = shop.paid_order(email="second@example.com")
    shop.send_to(second)
    assert shop.reveal(second) != code


def test_an_unchanged_code_that_could_not_be_read_at_the_recall_stops_the_next_sale(shop, registry):
    order, code = code_shown(shop)
    refunded(shop, order)
    registry.revoke("namecom")
    staff.confirm_recall(shop.decision(order, "recall"))
    registry.mend()
    shop.catch_up()

    second = shop.paid_order(email="second@example.com")
    shop.send_to(second)
    assert (shop.reasons(second), registry[NAME].locked) == (["name_unavailable"], True)
    registry.change_code(NAME)
    staff.retry_hand_over(shop.decision(second, "name_unavailable"))
    shop.drain()
    assert shop.reveal(second) != code


def test_staff_cannot_supply_a_code_that_an_earlier_buyer_saw(shop):
    shop.list(manual=True)
    order, code = code_shown(shop)
    refunded(shop, order)
    staff.confirm_recall(shop.decision(order, "recall"))
    shop.catch_up()
    second = shop.paid_order(email="second@example.com")
    shop.send_to(second)
    with pytest.raises(Refusal, match="earlier buyer has seen"):
        staff.supply_code(shop.decision(second, "manual_transfer"), code)
    with override_settings(ENCRYPTION_KEYS=[Fernet.generate_key()]), pytest.raises(Refusal, match="key"):
        staff.supply_code(shop.decision(second, "manual_transfer"), "one-that-cannot-be-compared")


@pytest.mark.parametrize("manual", [False, True])
def test_a_name_that_has_left_is_not_safe(shop, stripe, registry, manual):
    shop.list(manual=manual)
    order, _ = code_shown(shop, "A reseller")
    registry.move(NAME, "porkbun", "buyer")
    refunded(shop, order)
    with pytest.raises(Refusal, match="The name has left"):
        staff.confirm_recall(shop.decision(order, "recall"))
    assert not stripe.refunds

    shop.set_status("sold")
    shop.drain()
    staff.confirm_recall(shop.decision(order, "recall"))
    shop.catch_up()
    assert shop.state(order) == "refunded"


def test_an_old_code_that_shows_only_after_unlocking_has_the_name_locked_again(shop, sandbox, registry):
    order, _ = code_shown(shop)
    refunded(shop, order)
    sandbox.faults.answer("GET", "getAuthCode", 400, times=2)
    staff.confirm_recall(shop.decision(order, "recall"))
    shop.catch_up()
    shop.send_to(shop.paid_order(email="second@example.com"))
    assert (shop.reasons(), registry[NAME].locked) == (["name_unavailable"], True)


def test_an_unlock_that_timed_out_and_lands_late_does_not_leave_a_refunded_name_open(shop, sandbox, registry):
    order = shop.paid_order()
    sandbox.faults.drop("PATCH", "^/registrars/")
    shop.send_to(order)
    shop.refund(shop.purchase(order))
    shop.wait(seconds=30)

    registry.set_locked(NAME, False)
    shop.wait(minutes=10)
    assert (shop.state(order), registry[NAME].locked) == ("refunded", True)


def test_a_name_is_not_safe_while_the_registry_shows_a_pending_transfer(shop, stripe, registry):
    order, code = code_shown(shop)
    registry.transfer(NAME, code, "porkbun", pending=True)
    shop.refund(shop.purchase(order))
    shop.drain()
    decision = shop.decision(order, "recall")
    assert "pending transfer" in say(decision.case.evidence["problem"])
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
