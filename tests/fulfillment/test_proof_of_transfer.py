"""What proves a transfer. Looking for it delays no sale, and slows down with age."""

from datetime import timedelta

import pytest

from core.outbox.models import Job
from fulfillment.actions import buyer, staff
from fulfillment.jobs import PollTransfer
from fulfillment.models import Transfer
from payments import decisions
from tests.fulfillment.steps import code_shown
from tests.support.shop import NAME


def released(shop, name=NAME, to="porkbun"):
    order = shop.paid_order(name, f"buyer-of-{name}@example.com")
    shop.send_to(order, to)
    if shop.reasons(order):
        staff.supply_code(shop.decision(order, "manual_transfer"), "typed-by-hand")
    shop.reveal(order)
    shop.drain()
    return order


def look_ups(shop, **duration):
    shop.sandbox.requests.clear()
    shop.wait(**duration)
    return sum(request.path.startswith("/rdap/") for request in shop.sandbox.requests)


def proof():
    return Transfer.objects.get().proof


def test_a_new_order_passes_the_gate_while_rdap_hangs_and_polls_are_due(shop, sandbox, stripe, settings):
    settings.DAILY_RELEASE_CAP = 100
    for number in range(12):
        released(shop, f"n{number}.example")
    shop.clock.shift(timedelta(days=3))
    hanging = sandbox.faults.stall("GET", "^/rdap/", 30, times=None)
    order = shop.order()
    stripe.deliver(shop.pay(order))
    shop.drain("payments", "fulfillment")
    assert shop.fresh(order).cleared_at
    assert (hanging.hits, Job.objects.due().filter(kind=PollTransfer.kind).count()) == (0, 12)


@pytest.fixture
def abandoned(shop):
    order = released(shop)
    shop.clock.shift(timedelta(days=200))
    shop.drain()
    return order


def test_an_order_abandoned_for_200_days_is_looked_up_weekly(shop, registry, abandoned):
    assert look_ups(shop, days=29) == 4
    registry.transfer(NAME, registry[NAME].code, "porkbun")
    shop.wait(days=7)
    assert proof() == "rdap"


@pytest.mark.parametrize(
    "act", [buyer.reveal_code, buyer.confirm_received, lambda order: buyer.report_problem(order, "Help")]
)
def test_a_buyers_action_makes_the_polls_prompt_again(shop, registry, abandoned, act):
    act(shop.fresh(abandoned))
    shop.wait(minutes=10)
    assert Job.objects.unfinished().filter(kind=PollTransfer.kind).count() == 1
    registry.transfer(NAME, registry[NAME].code, "porkbun")
    shop.wait(minutes=2)
    assert proof() == "rdap"


def test_a_pending_transfer_is_followed_hourly_however_old_the_order(shop, registry, abandoned):
    registry.transfer(NAME, registry[NAME].code, "porkbun", pending=True)
    shop.wait(days=7, minutes=1)
    registry.finish_transfer(NAME)
    shop.wait(hours=1)
    assert proof() == "rdap"


@pytest.mark.parametrize(
    ("holder", "back_end", "destination"),
    [
        ("namecom", "namecom", "My web host"),
        ("godaddy", "godaddy", "dnsimple"),
        ("spaceship", "gandi", "gandi"),
    ],
)
def test_a_move_within_one_back_end_is_proved_by_the_buyer_and_the_registrar(
    shop, registry, holder, back_end, destination
):
    shop.list(registrar=holder)
    registry[NAME].back_end = back_end
    order = released(shop, to=destination)
    buyer.confirm_received(order)
    shop.drain()
    assert proof() == "" and Transfer.objects.get().claim_doubted_at

    registry.transfer(NAME, registry[NAME].code, destination)
    shop.wait(hours=1)
    assert proof() == ""
    buyer.confirm_received(order)
    shop.drain()
    assert proof() == "buyer"


@pytest.mark.parametrize(("pending", "expected"), [(False, "buyer"), (True, "")])
def test_for_a_manual_name_at_a_reseller_the_buyers_word_counts_unless_a_transfer_is_pending(
    shop, registry, pending, expected
):
    shop.list(manual=True)
    registry[NAME].back_end = "namecom"
    order = released(shop, to="My web host")
    registry.transfer(NAME, "", "My web host", pending=pending, rehearsed=True)
    buyer.confirm_received(order)
    shop.drain()
    assert proof() == expected


@pytest.mark.parametrize("status", [404, 429, 500])
def test_the_buyers_word_counts_at_once_when_rdap_fails_and_the_name_has_left(shop, registry, status):
    order = released(shop)
    registry.fail_rdap(NAME, status)
    registry.transfer(NAME, registry[NAME].code, "porkbun")
    buyer.confirm_received(order)
    shop.drain()
    assert proof() == "buyer"


def test_the_buyers_word_alone_waits_an_hour_for_rdap(shop, registry):
    shop.list(manual=True)
    order = released(shop)
    registry.fail_rdap(NAME, 429)
    buyer.confirm_received(order)
    shop.wait(minutes=59)
    assert proof() == ""
    shop.wait(minutes=8)
    assert proof() == "buyer"


def test_staff_need_not_wait_for_rdap_to_confirm_a_transfer(shop, registry):
    order = released(shop)
    registry.fail_rdap(NAME, 429)
    shop.wait(minutes=1)
    staff.confirm_complete(shop.page_of(order))
    assert proof() == "staff"


def test_a_dispute_voids_the_buyers_word_even_if_the_poll_runs_first(shop, stripe):
    shop.list(manual=True)
    order = released(shop, to="My web host")
    buyer.confirm_received(order)
    stripe.deliver(stripe.dispute(shop.purchase(order).payment_id))
    shop.drain("payments")
    shop.drain("reconciliation")
    shop.drain()
    assert (proof(), shop.reasons()) == ("", ["dispute", "recall"])


@pytest.mark.parametrize("has_snapshot", [True, False])
def test_a_click_during_a_short_outage_completes_nothing(shop, registry, has_snapshot):
    shop.list(manual=True)
    if not has_snapshot:
        registry.fail_rdap(NAME, 429)
    order, _ = code_shown(shop)
    registry.fail_rdap(NAME, 429)
    buyer.confirm_received(order)
    shop.wait(minutes=30)
    assert shop.next_step(order) == "Thank you. We are checking that the name has arrived."
    registry.mend()
    shop.wait(hours=2)
    assert shop.state(order) == "awaiting_fulfillment"
    assert Transfer.objects.get().claim_doubted_at


def test_an_earlier_silence_does_not_shorten_the_wait_after_a_restart(shop, stripe, registry):
    shop.list(manual=True)
    order, _ = code_shown(shop)
    shop.deliver(stripe.warn_of_fraud(shop.purchase(order).payment_id))
    registry.fail_rdap(NAME, 429)
    shop.wait(hours=26)
    staff.confirm_recall(shop.decision(order, "recall"))
    decisions.approve_release(shop.decision(order, "fraud_warning"))
    shop.drain()
    staff.supply_code(shop.decision(order, "manual_transfer"), "another")
    shop.reveal(order)
    buyer.confirm_received(order)
    shop.drain()
    assert shop.state(order) == "awaiting_fulfillment"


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
