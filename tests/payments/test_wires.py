from datetime import timedelta
from functools import partial

import pytest
from django.core.management import call_command
from django.db import DatabaseError
from django.utils import timezone

from core.money import Money
from fulfillment.buyer_status.progress import progress_of
from orders.errors import NotForSale, Refusal, Stale
from orders.models import Order
from payments import decisions
from payments.collecting import checkout, unpaid
from payments.models import Payment, WireEntry
from payments.wire import entries
from payments.wire.statement_line import BadLine, StatementLine
from reconciliation.health import alerts
from reconciliation.models import Finding
from tests.payments.leases import lease
from tests.payments.wires import DETAILS, line, record, wire_order
from tests.seller.choices import choose
from tests.support.shop import PRICE
from tests.support.threads import at_once

CONFIRMED = ("payment_confirmed", "confirmed", "not_started")
UNPAID = ("awaiting_payment", "unpaid", "not_started")


def approve(shop, order, by="second@example.com"):
    decisions.approve_release(shop.decision(order, "release_approval", by))
    shop.drain()


def two_orders(shop):
    return [wire_order(shop, f"{each}.example", email=f"{each}@example.com") for each in ("one", "two")]


def reverse(shop, order, kind="received"):
    entries.reverse(shop.page_of(order), WireEntry.objects.standing().get(kind=kind))
    shop.drain()


def record_refund(shop, payment, minor=PRICE, reference="OUT-1"):
    entries.record_refund(shop.page_of(payment), payment, line(minor, reference=reference))
    shop.drain()


def test_a_wire_above_stripes_ceiling_sells_the_name_once_a_second_person_approves(shop, stripe):
    shop.list(price=250_000_000)
    with pytest.raises(NotForSale):
        shop.seal()
    order, _colleague = wire_order(shop), shop.staff("second@example.com")
    record(shop, order, 250_000_000)
    assert (shop.facts(order), shop.reasons(order)) == (CONFIRMED, ["release_approval"])
    with pytest.raises(Refusal, match="a colleague must"):
        approve(shop, order, by="staff@example.com")
    approve(shop, order)
    assert (shop.finish_by_code(order).state, stripe.payment_intents) == ("fulfilled", {})


def test_even_a_small_wire_needs_approval_which_a_seller_who_works_alone_gives(shop):
    record(shop, order := wire_order(shop))
    assert shop.facts(order) == CONFIRMED
    approve(shop, order, by="staff@example.com")
    assert shop.state(order) == "awaiting_fulfillment"


def test_the_buyers_word_changes_nothing_and_the_name_is_held_for_seven_days(shop):
    order = wire_order(shop)
    assert checkout.pay(order) == order.url
    unpaid.buyer_returned(order)
    shop.wait(days=6, hours=23)
    assert shop.facts(order) == UNPAID
    shop.wait(hours=2)
    assert (shop.state(order), shop.fresh(order).holds_name) == ("expired", False)

    record(shop, order)
    decisions.accept_payment(shop.decision(order, "late_payment"))
    shop.drain()
    assert (shop.facts(order), shop.reasons(order)) == (CONFIRMED, ["release_approval"])


def test_one_reference_is_one_payment_however_it_is_spelled_and_whoever_records_it(shop):
    order, staff = wire_order(shop), shop.staff()
    checkout.pay(order)
    spellings = ["TX 1001", "tx1001", "\u200bＴＸ1001 "]
    made = at_once(*(partial(entries.record_wire, order, line(reference=each), staff) for each in spellings))
    assert made == [Payment.objects.get()] * 3
    with pytest.raises(entries.ReferenceTaken):
        record(shop, order, PRICE - 1, reference="TX1001")
    assert WireEntry.objects.count() == 1


def test_one_reference_on_two_orders_at_once_pays_one_of_them(shop):
    orders, staff = two_orders(shop), shop.staff()
    made = at_once(*(partial(entries.record_wire, order, line(), staff) for order in orders))
    assert {type(each) for each in made} == {Payment, entries.ReferenceTaken}
    assert sorted(map(shop.state, orders)) == ["awaiting_payment", "payment_confirmed"]


@pytest.mark.parametrize(
    ("amount", "reason"), [((PRICE - 2500,), "amount_mismatch"), ((160_000, "USD"), "currency_mismatch")]
)
@pytest.mark.parametrize(
    ("decide", "facts"),
    [
        (decisions.accept_payment, CONFIRMED),
        (decisions.keep_payment, ("awaiting_payment", "kept", "not_started")),
    ],
)
def test_a_wire_that_is_short_or_in_another_currency_is_decided_as_for_a_card(
    shop, amount, reason, decide, facts
):
    record(shop, order := wire_order(shop), *amount)
    assert shop.facts(order)[:2] == ("needs_review", "under_review")
    decide(shop.decision(order, reason))
    shop.drain()
    assert shop.facts(order) == facts


def test_a_second_wire_is_a_second_payment(shop):
    record(shop, order := wire_order(shop))
    record(shop, order, reference="TX-1002")
    assert (shop.facts(order), shop.reasons(order)) == (CONFIRMED, ["release_approval", "second_payment"])


def test_a_wire_for_an_order_by_card_counts_only_once_accepted_and_then_ends_the_checkout(shop, stripe):
    record(shop, order := shop.order())
    decisions.accept_payment(shop.decision(order, "session_mismatch"))
    shop.wait(minutes=5)
    assert (shop.facts(order), stripe.sessions[shop.session(order)]["status"]) == (CONFIRMED, "expired")


def test_a_wire_on_the_wrong_order_is_reversed_and_recorded_on_the_right_one(shop):
    wrong, right = two_orders(shop)
    record(shop, wrong)
    shop.wait(days=8)
    reverse(shop, wrong)
    assert (shop.facts(wrong), shop.reasons(wrong)) == (UNPAID, [])
    assert [each.what for each in progress_of(wrong).lines] == ["Recorded by mistake"]
    assert record(shop, right).payment_id == "wire-2:TX-1001"
    assert list(WireEntry.objects.values_list("kind", flat=True)) == ["received", "reversal", "received"]
    with pytest.raises(DatabaseError, match="Cannot"):
        WireEntry.objects.update(amount_minor=1)
    shop.wait(hours=25)
    assert shop.state(wrong) == "expired"


def test_a_reversal_takes_a_hand_over_back_and_a_new_entry_needs_a_new_approval(shop):
    record(shop, order := wire_order(shop))
    approve(shop, order)
    shop.send_to(order)
    reverse(shop, order)
    assert (shop.facts(order), shop.fresh(order).holds_name) == (("cancelled", "unpaid", "withdrawn"), False)
    record(shop, order)
    decisions.accept_payment(shop.decision(order, "late_payment"))
    shop.drain()
    assert (shop.reasons(order), shop.fresh(order).transfer_status) == (["release_approval"], "withdrawn")


def test_a_reversal_after_the_transfer_tells_staff_that_the_name_is_unpaid(shop):
    record(shop, order := wire_order(shop))
    approve(shop, order)
    reverse(shop, shop.finish_by_code(order))
    assert (shop.state(order), shop.reasons(order)) == ("fulfilled", ["name_unpaid"])


def test_a_refund_takes_the_hand_over_back_and_then_waits_for_staff_to_send_it(shop):
    payment = record(shop, order := wire_order(shop))
    approve(shop, order)
    shop.send_to(order)
    shop.refund(payment)
    shop.drain()
    assert (shop.reasons(order), shop.fresh(order).transfer_status) == (["refund_to_send"], "withdrawn")
    assert "refunded" not in shop.milestones(order)
    with pytest.raises(Refusal, match="is waiting"):
        record_refund(shop, payment, 100)
    record_refund(shop, payment)
    assert (shop.facts(order)[:2], shop.reasons(order)) == (("refunded", "refunded"), [])
    assert payment.refunds.get().intent == payment.refund_intents.get(status="made")


def test_a_refund_that_staff_do_not_send_is_a_failed_refund(shop):
    payment = record(shop, order := wire_order(shop), PRICE - 1)
    shop.refund(payment)
    shop.drain()
    decisions.confirm_refund_not_made(shop.decision(order, "refund_to_send"))
    assert shop.reasons(order) == ["amount_mismatch", "refund_failed"]


def test_a_refund_sent_without_a_request_counts_once_and_never_above_what_came(shop):
    payment = record(shop, order := wire_order(shop))
    old_page = shop.page_of(payment)
    record_refund(shop, payment, 10_000)
    assert shop.reasons(order) == ["partial_refund", "release_approval"]
    with pytest.raises(Stale):
        entries.record_refund(old_page, payment, line(10_000, reference="OUT-2"))
    with pytest.raises(entries.ReferenceTaken):
        record_refund(shop, payment, 10_000)
    with pytest.raises(Refusal, match="At most €1,400"):
        record_refund(shop, payment, PRICE, "OUT-2")
    with pytest.raises(Refusal):
        reverse(shop, order)

    reverse(shop, order, "refunded")
    assert shop.reasons(order) == ["refund_failed", "release_approval"]
    reverse(shop, order)
    assert (shop.facts(order), shop.reasons(order)) == (UNPAID, [])


def test_instalments_can_come_by_wire(shop):
    order = lease(shop, months=2)
    record(shop, order, PRICE // 2)
    decisions.accept_payment(shop.decision(order, "session_mismatch"))
    assert (shop.state(order), shop.reasons(order)) == ("leasing", [])
    record(shop, order, PRICE // 2, reference="TX-1002", by="second@example.com")
    decisions.accept_payment(shop.decision(order, "session_mismatch"))
    shop.drain()
    with pytest.raises(Refusal, match="a colleague must"):
        approve(shop, order)
    approve(shop, order, by="staff@example.com")
    assert shop.state(order) == "awaiting_fulfillment"


def test_every_owner_hears_of_new_wire_details_and_sealed_orders_keep_theirs(shop):
    order = wire_order(shop)
    owners = [shop.staff(email).email for email in ("one@example.com", "two@example.com")]
    shop.drain()
    shop.inbox().clear()
    choose(wire_details="Somebody <else> & Co", headline="Names")
    shop.drain()
    assert sorted(message.to[0] for message in shop.inbox()) == owners
    assert all(text in shop.inbox()[0].body for text in ("chooser@example.com", "<else> & Co", DETAILS))
    assert shop.fresh(order).wire_details == DETAILS
    with pytest.raises(DatabaseError, match="Cannot"):
        Order.objects.update(wire_details="Somebody else")


def test_a_shop_with_no_wire_details_seals_no_order_by_wire(shop):
    with pytest.raises(NotForSale):
        shop.seal(payment_method="wire")


def test_a_sweep_does_not_look_for_wires_at_stripe(shop):
    payment = record(shop, wire_order(shop))
    record_refund(shop, payment)
    shop.clock.shift(timedelta(hours=2))
    call_command("reconcile")
    assert (Finding.objects.count(), shop.reasons()) == (0, [])
    assert not [alert for alert in alerts() if "webhook" in alert.key]


def test_after_a_restore_an_order_by_wire_stays_stopped_since_stripe_cannot_vouch_for_it(shop):
    order = wire_order(shop)
    call_command("reconcile", "--after-restore")
    assert shop.reasons(order) == ["restored"]


@pytest.mark.parametrize(
    ("field", "amount", "reference", "days"),
    [
        ("amount", Money(0, "EUR"), "TX", 0),
        ("amount", Money(10**19, "EUR"), "TX", 0),
        ("currency", Money(1, "XXX"), "TX", 0),
        ("reference", Money(1, "EUR"), " \x00\u200b", 0),
        ("reference", Money(1, "EUR"), "X" * 141, 0),
        ("booked_on", Money(1, "EUR"), "TX", 2),
        ("booked_on", Money(1, "EUR"), "TX", -3650),
    ],
)
def test_a_line_that_no_statement_can_show_is_refused_at_its_field(field, amount, reference, days):
    with pytest.raises(BadLine) as refused:
        StatementLine.of(amount, reference, timezone.localdate() + timedelta(days))
    assert refused.value.field == field
