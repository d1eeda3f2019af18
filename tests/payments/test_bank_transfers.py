from datetime import UTC, date, datetime, timedelta
from io import StringIO

import pytest
from django.core.management import call_command
from django.utils import timezone

from config.doctor.account import permissions
from config.doctor.findings import Level
from core.money import Money
from fulfillment.buyer_status.progress import progress_of
from orders.errors import Refusal
from orders.models import ReviewCase
from payments import decisions
from payments.bank import left_over, waiting
from payments.bank.banking_days import end_of_reversals
from payments.collecting import checkout
from payments.models import Event, WireEntry
from payments.wire import entries
from reconciliation.admin.routine_actions import check_with_stripe
from reconciliation.models import Run
from tests.payments.transfers import send, transfer_order
from tests.payments.wires import line
from tests.seller.choices import choose
from tests.support.shop import PRICE
from tests.support.threads import at_once

UNPAID = ("awaiting_payment", "unpaid", "not_started")
WAITING = ("payment_confirmed", "confirmed", "not_started")
RELEASED = ("awaiting_fulfillment", "confirmed", "in_progress")
CREATE = ("POST", "/v1/payment_intents$")


@pytest.fixture
def order(shop):
    return transfer_order(shop)


@pytest.fixture
def in_dollars(shop):
    return transfer_order(shop, currency="USD")


def case_amounts(order):
    return [(case.reason, case.amount.minor) for case in ReviewCase.objects.open().filter(order=order)]


def reconcile(shop):
    call_command("reconcile", verbosity=0, stdout=StringIO())
    shop.drain()
    return Run.objects.latest("pk")


def refund_of(shop, payment):
    shop.refund(payment)
    shop.catch_up()
    return payment.refunds.latest("requested_at").id


def complete(shop, refund):
    shop.stripe.give_bank_details(refund)
    shop.stripe.set_refund_status(refund, "succeeded")
    shop.catch_up()


def test_a_transfer_sells_the_name_on_stripes_word(shop, order):
    send(shop, order)
    assert (shop.facts(order), shop.reasons()) == (RELEASED, [])
    assert shop.finish_by_code(order).state == "fulfilled"
    assert reconcile(shop).outcome == "clean"
    assert not Event.objects.filter(body__contains="Example Buyer").exists()


def test_a_short_transfer_shows_what_remains_and_the_rest_confirms_it(shop, order, admin_client):
    send(shop, order, 100_000)
    assert "Partly paid" in admin_client.get("/admin/orders/order/").text
    assert (shop.facts(order), shop.reasons()) == (UNPAID, [])
    assert "€1,000.00 has arrived, and €500.00 remains" in shop.next_step(order)
    assert "Amount to send: €500.00" in shop.inbox()[-1].body
    assert "Partly paid. Domain transfer not started." in shop.inbox()[-1].body
    assert shop.milestones(order).count("update") == 1
    send(shop, order)
    assert (shop.facts(order), shop.purchase(order).amount_minor) == (RELEASED, PRICE)


@pytest.mark.parametrize("sent", [[PRICE + 7000], [PRICE, PRICE]], ids=["over", "twice"])
def test_money_above_the_price_gets_a_case_and_goes_back_by_the_usual_refund(shop, stripe, order, sent):
    for minor in sent:
        send(shop, order, minor)
    assert (shop.facts(order), case_amounts(order)) == (RELEASED, [("second_payment", sum(sent) - PRICE)])
    complete(shop, refund_of(shop, order.payments.get(accepted=False)))
    assert (shop.facts(order), shop.reasons()) == (RELEASED, [])
    assert stripe.cash_balance(order.customer.id)["available"] == {"eur": 0}
    assert reconcile(shop).outcome == "clean"


def test_money_after_the_order_has_expired_releases_nothing_until_staff_reinstate_it(shop, order):
    shop.wait(days=8)
    assert shop.state(order) == "expired" and "Send no money" in shop.next_step(order)
    send(shop, order, PRICE)
    assert (shop.fresh(order).holds_name, case_amounts(order)) == (False, [("late_payment", PRICE)])
    assert order.payments.get().method == "customer_balance" and "session" not in order.cases.get().evidence
    decisions.accept_payment(shop.decision(order, "late_payment"))
    shop.drain()
    assert shop.facts(order) == RELEASED


def test_the_part_that_came_before_the_order_expired_gets_a_case(shop, order):
    send(shop, order, 40_000)
    shop.wait(days=8)
    shop.catch_up()
    assert (shop.fresh(order).holds_name, case_amounts(order)) == (False, [("late_payment", 40_000)])
    assert "We have money of yours" in shop.next_step(order)


def test_money_too_little_to_collect_gets_a_case_with_its_amount(shop, order):
    send(shop, order, PRICE + 10)
    assert (shop.facts(order), case_amounts(order)) == (RELEASED, [("bank_transfer", 10)])


def test_two_workers_collect_what_is_left_over_once(shop, stripe, order):
    stripe.fund(shop.session(order), PRICE + 7000)
    at_once(*[lambda: left_over.follow_event(order.pk, delivered=True)] * 2)
    assert sorted(order.payments.values_list("amount_minor", "accepted")) == [(7000, False), (PRICE, True)]


@pytest.mark.parametrize("has_acted", [False, True])
def test_what_is_left_over_is_collected_once_soon_after_a_500(shop, sandbox, order, has_acted):
    fault = sandbox.faults.act_then_fail if has_acted else sandbox.faults.answer
    fault("POST", "^/v1/payment_intents$", 500)
    send(shop, order, PRICE + 7000)
    shop.wait(minutes=10)
    assert sorted(order.payments.values_list("amount_minor", "accepted")) == [(7000, False), (PRICE, True)]


def test_money_that_stripe_has_yet_to_apply_is_not_taken_for_left_over(shop, stripe, order):
    stripe.update_customer(
        {"cash_balance": {"settings": {"reconciliation_mode": "manual"}}}, order.customer.id
    )
    send(shop, order)
    assert (shop.facts(order), len(stripe.payment_intents)) == (UNPAID, 1)


def test_money_that_arrives_as_the_reservation_ends_pays_the_order(shop, sandbox, stripe, order):
    intent = shop.session(order)
    sandbox.faults.before("POST", "/cancel$", lambda: stripe.fund(intent))
    shop.wait(days=8)
    assert (shop.facts(order), shop.reasons()) == (RELEASED, [])


def test_the_name_is_freed_only_once_stripe_confirms_the_cancellation(shop, sandbox, order):
    shop.wait(days=6, hours=23)
    sandbox.faults.answer("POST", "/cancel$", 503, times=None)
    shop.wait(hours=2)
    assert shop.fresh(order).holds_name and progress_of(shop.fresh(order)).instructions is None
    sandbox.faults.clear()
    shop.wait(hours=1)
    assert shop.state(order) == "expired"


def test_an_ach_transfer_waits_out_its_five_banking_days(shop, in_dollars):
    send(shop, in_dollars)
    shop.wait(days=5)
    assert shop.facts(in_dollars) == WAITING and "five banking days" in shop.next_step(in_dollars)
    shop.wait(days=6)
    assert (shop.facts(in_dollars), shop.reasons()) == (RELEASED, [])


@pytest.mark.parametrize("announced", [True, False])
def test_an_ach_transfer_that_is_reversed_releases_no_name(shop, stripe, in_dollars, announced):
    send(shop, in_dollars)
    shop.wait(days=4, hours=12)
    stripe.reverse_funding(shop.session(in_dollars))
    shop.catch_up() if announced else shop.wait(days=7)
    assert shop.facts(in_dollars) == ("refunded", "charged_back", "not_started")
    shop.catch_up()
    shop.wait(hours=1)
    assert (reconcile(shop).outcome, shop.reasons()) == ("clean", [])


def test_the_reversal_of_one_part_stops_the_release(shop, stripe, in_dollars):
    send(shop, in_dollars, 50_000, network="domestic_wire_us")
    send(shop, in_dollars)
    stripe.reverse_funding(shop.session(in_dollars))
    shop.wait(days=12)
    assert (shop.state(in_dollars), case_amounts(in_dollars)) == ("needs_review", [("dispute", 100_000)])


def test_the_buyer_is_told_of_each_part_that_their_bank_takes_back(shop, stripe, in_dollars):
    send(shop, in_dollars, 50_000)
    send(shop, in_dollars)
    for returned in ("$1,000.00", "$1,500.00"):
        stripe.reverse_funding(shop.session(in_dollars))
        shop.catch_up()
        assert f"Returned by your bank: {returned}" in shop.inbox()[-1].body
    assert shop.facts(in_dollars)[1:] == ("charged_back", "not_started")


def test_paying_twice_and_reversing_once_after_a_refund_gets_no_name(shop, stripe, in_dollars):
    send(shop, in_dollars)
    send(shop, in_dollars, PRICE)
    stripe.refund(in_dollars.payments.get(accepted=False).payment_id)
    shop.catch_up()
    stripe.reverse_funding(shop.session(in_dollars))
    shop.wait(days=12)
    assert shop.facts(in_dollars) == ("refunded", "charged_back", "not_started")


@pytest.mark.parametrize("is_reversed", [False, True])
def test_too_much_by_ach_goes_back_only_once_the_bank_cannot_take_it(shop, stripe, in_dollars, is_reversed):
    send(shop, in_dollars, network="domestic_wire_us")
    send(shop, in_dollars, PRICE)
    shop.refund(in_dollars.payments.get(accepted=False))
    shop.wait(days=4)
    assert not stripe.refunds
    if is_reversed:
        stripe.reverse_funding(shop.session(in_dollars))
    shop.wait(days=8)
    assert (shop.facts(in_dollars), len(stripe.refunds)) == (RELEASED, 0 if is_reversed else 1)
    assert shop.reasons() == ([] if is_reversed else ["second_payment"])


def test_a_reversed_part_payment_is_owed_again(shop, stripe, in_dollars):
    send(shop, in_dollars, 50_000)
    stripe.reverse_funding(shop.session(in_dollars))
    shop.catch_up()
    assert progress_of(shop.fresh(in_dollars)).instructions.amount == Money(PRICE, "USD")


def test_dollars_by_wire_are_final_at_once(shop, in_dollars):
    send(shop, in_dollars, network="domestic_wire_us")
    assert shop.facts(in_dollars) == RELEASED


@pytest.mark.parametrize(
    ("arrival", "last_day"),
    [
        (datetime(2027, 3, 1, 15, tzinfo=UTC), date(2027, 3, 8)),
        (datetime(2027, 3, 2, 2, tzinfo=UTC), date(2027, 3, 8)),  # still Monday in New York
        (datetime(2027, 11, 22, 15, tzinfo=UTC), date(2027, 11, 30)),  # Thanksgiving
        (datetime(2027, 7, 2, 15, tzinfo=UTC), date(2027, 7, 12)),  # 4 July is a Sunday
        (datetime(2027, 12, 23, 15, tzinfo=UTC), date(2027, 12, 30)),  # Christmas is a Saturday
    ],
)
def test_banking_days_leave_out_weekends_and_holidays(arrival, last_day):
    assert (end_of_reversals(arrival) - timedelta(seconds=1)).date() == last_day


def test_a_refund_waits_for_bank_details_and_asks_again_when_it_bounces(shop, stripe, order):
    send(shop, order)
    refund = refund_of(shop, shop.purchase(order))
    for _ in range(2):
        assert "e-mailed you for your bank details" in shop.inbox()[-1].body
        assert shop.fresh(order).payment_status != "refunded"
        complete(shop, refund)
        assert (shop.state(order), shop.reasons(), shop.milestones(order)[-1]) == ("refunded", [], "refunded")
        stripe.bounce_refund(refund)
        shop.catch_up()


def test_a_refund_that_expires_into_the_cash_balance_is_owed_once(shop, stripe, order):
    send(shop, order)
    stripe.expire_refund(refund_of(shop, shop.purchase(order)))
    shop.catch_up()
    assert case_amounts(order) == [("refund_returned", PRICE)]
    assert not any("second payment" in f"{each.subject} {each.body}".lower() for each in shop.inbox())
    assert "refunded" not in shop.milestones(order) and "We have money of yours" in shop.next_step(order)
    assert reconcile(shop).outcome == "clean"
    complete(shop, refund_of(shop, order.payments.get(accepted=False)))
    assert (shop.state(order), shop.reasons()) == ("refunded", [])
    send(shop, order, 7000)
    assert case_amounts(order) == [("second_payment", 7000)]


def test_a_refund_that_expires_back_to_the_seller_has_failed(shop, stripe, order):
    stripe.expired_refunds_go_to_cash_balance = False
    send(shop, order)
    stripe.expire_refund(refund_of(shop, shop.purchase(order)))
    shop.catch_up()
    assert (case_amounts(order), order.payments.count()) == ([("refund_failed", PRICE)], 1)


def test_money_by_swift_cannot_be_refunded_through_stripe_so_staff_repay_it(shop, in_dollars):
    send(shop, in_dollars, network="swift")
    shop.refund(shop.purchase(in_dollars))
    shop.catch_up()
    assert "did not go through. A person will get in touch" in shop.next_step(in_dollars)
    page, payment = shop.decision(in_dollars, "refund_failed"), shop.purchase(in_dollars)
    entries.record_refund(page, payment, line(PRICE, "USD"))
    shop.wait(hours=1)
    assert (shop.facts(in_dollars)[:2], shop.reasons()) == (("refunded", "refunded"), [])
    assert "refunded" in shop.milestones(in_dollars)
    assert (reconcile(shop).outcome, shop.reasons()) == ("clean", [])
    with pytest.raises(Refusal):
        shop.refund(payment)

    entries.reverse(shop.page_of(payment), WireEntry.objects.get())
    assert ("refund_failed", PRICE) in case_amounts(in_dollars)


def test_no_refund_by_hand_is_recorded_while_stripe_can_make_it(shop, stripe, order):
    stripe.expired_refunds_go_to_cash_balance = False
    send(shop, order)
    payment = shop.purchase(order)
    with pytest.raises(Refusal):
        entries.record_refund(shop.page_of(payment), payment, line())
    stripe.expire_refund(refund_of(shop, payment))
    shop.catch_up()
    page = shop.page_of(payment)
    stripe.refund(payment.payment_id)
    with pytest.raises(Refusal):
        entries.record_refund(page, payment, line())


@pytest.mark.parametrize(
    "look",
    [
        lambda shop, order: reconcile(shop),
        lambda shop, order: shop.wait(days=2),
        lambda shop, order: check_with_stripe(shop.page_of(order)),
    ],
    ids=["sweep", "polls", "staff"],
)
def test_money_that_no_webhook_announced_is_found(shop, stripe, order, look):
    stripe.fund(shop.session(order), PRICE + 7000)
    look(shop, order)
    shop.drain()
    assert (shop.facts(order), case_amounts(order)) == (RELEASED, [("second_payment", 7000)])


def test_an_order_that_is_never_paid_costs_under_100_reads_and_gets_two_reminders(shop, stripe, order):
    stripe.reads = 0
    shop.wait(days=200)
    print(stripe.reads, "reads")
    assert stripe.reads < 100
    assert shop.milestones(order) == [
        "bank_order",
        "reserved",
        "payment_reminder",
        "payment_reminder",
        "expired",
    ]


def test_a_paid_order_gets_no_reminder(shop, order):
    send(shop, order)
    shop.wait(days=7)
    assert "payment_reminder" not in shop.milestones(order)


def test_after_a_lost_reply_only_one_intent_waits_for_the_money(shop, sandbox, stripe):
    choose(bank_transfer=True)
    order = shop.seal(payment_method="bank_transfer")
    sandbox.faults.act_then_drop(*CREATE)
    with pytest.raises(Refusal, match="could not get the bank details"):
        checkout.pay(order)
    checkout.pay(order)
    assert [each["status"] for each in stripe.intents_of(order.customer.id)] == [
        "canceled",
        "requires_action",
    ]
    stripe.fund_customer(order.customer.id, PRICE, "eur")
    shop.catch_up()
    assert (shop.facts(order), shop.reasons()) == (RELEASED, [])


def test_a_double_click_gives_one_intent_and_one_mail(shop, stripe):
    choose(bank_transfer=True)
    order = shop.seal(payment_method="bank_transfer")
    at_once(*[lambda: checkout.pay(order)] * 2)
    shop.drain()
    assert (len(stripe.customers), len(stripe.payment_intents), shop.milestones(order).count("reserved")) == (
        1,
        1,
        1,
    )


def test_an_account_without_bank_transfers_tells_buyer_and_seller(shop, stripe):
    stripe.methods_off.add("customer_balance")
    choose(bank_transfer=True)
    with pytest.raises(Refusal, match="pay in another way"):
        shop.order(payment_method="bank_transfer")
    assert shop.reasons() == ["bank_transfer"]


def test_the_seller_hears_of_the_order_and_can_end_it(shop, stripe, order):
    assert shop.inbox()[0].subject.endswith("Ordered, to be paid by bank: harbor.example")
    assert shop.fresh(order).reserved_until - timezone.now() > timedelta(days=6, hours=23)
    waiting.end(shop.page_of(order))
    assert (shop.state(order), stripe.payment_intents[shop.session(order)]["status"]) == (
        "cancelled",
        "canceled",
    )


def test_ending_an_order_that_has_just_been_paid_is_refused(shop, stripe, order):
    page = shop.page_of(order)
    stripe.fund(shop.session(order))
    with pytest.raises(Refusal, match="already arrived"):
        waiting.end(page)
    shop.drain()
    assert shop.facts(order) == RELEASED


def test_doctor_tries_what_transfers_need_only_once_they_are_on_and_makes_nothing(shop, sandbox, stripe):
    def failures():
        return [each.found.partition(".")[0] for each in permissions() if each.level is Level.FAILED]

    sandbox.faults.answer("*", "/v1/customers", 403, times=None)
    assert failures() == []
    choose(bank_transfer=True)
    assert failures() == ["The key may not write Customers", "The key may not read cash balances"]
    sandbox.faults.clear()
    assert (failures(), len(stripe.customers), len(stripe.payment_intents)) == ([], 0, 0)
