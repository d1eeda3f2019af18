from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from django.db import DatabaseError, connection
from django.utils import timezone

from core.money import Money
from core.outbox.queues import Queue
from core.outbox.worker import run_next
from fulfillment.buyer_status.progress import progress_of
from orders.errors import KeyReused, NotForSale
from orders.models import ReviewCase
from orders.people import user_for
from orders.sealing import OrderRequest, place_order
from orders.timeline import Cause
from orders.timeline_kinds import Why
from payments import decisions
from payments.collecting import checkout, unpaid
from payments.models import Dispute
from tests.payments.leases import lease, pay_next, purchase
from tests.seller.choices import choose
from tests.support.shop import NAME

LEASING = ("leasing", "partly_paid", "not_started")
RELEASED = ("awaiting_fulfillment", "confirmed", "in_progress")


def test_the_name_is_released_only_after_the_last_of_three_instalments(shop):
    shop.list(price=100_000)
    order = lease(shop)
    for _ in range(2):
        pay_next(shop, order)
        shop.wait(days=20)
        assert shop.facts(order) == LEASING
        assert not {"sale", "payment_confirmed", "expired"} & set(shop.milestones(order))
    pay_next(shop, order)
    assert shop.facts(order) == RELEASED
    assert [purchase(order, number).amount_minor for number in (1, 2, 3)] == [33_334, 33_333, 33_333]
    assert shop.finish_by_code(order).state == "fulfilled"


def test_a_second_payment_for_one_instalment_is_a_case_and_pays_no_other(shop, stripe):
    order = lease(shop, paid=1)
    stripe.pay(stripe.copy_session(shop.session(order)))
    shop.catch_up()
    extra = order.payments.get(accepted=False)
    assert (extra.instalment, shop.reasons(order), shop.facts(order)) == (1, ["second_payment"], LEASING)
    with pytest.raises(DatabaseError, match="one_purchase_per_instalment"):
        order.payments.update(accepted=True)
    shop.refund(extra)
    pay_next(shop, order)
    assert (shop.reasons(order), shop.facts(order)) == ([], LEASING)


@pytest.mark.parametrize("paid", [2, 3], ids=["before the last", "after the last"])
def test_a_refunded_instalment_stops_the_release_until_it_is_paid_again(shop, stripe, paid):
    order = lease(shop, paid)
    shop.refund(purchase(order, 1))
    shop.catch_up()
    assert (shop.state(order), shop.reasons(order)) == ("needs_review", ["partial_refund"])
    assert shop.fresh(order).transfer_status == ("withdrawn" if paid == 3 else "not_started")
    with pytest.raises(checkout.NotPayable):
        checkout.pay(shop.fresh(order))

    decisions.ask_again(shop.decision(order, "partial_refund"))
    for _ in range(4 - paid):
        assert shop.facts(order)[:2] == LEASING[:2]
        pay_next(shop, order)
    assert (shop.facts(order), len(stripe.refunds)) == (RELEASED, 1)
    assert shop.finish_by_code(order).state == "fulfilled"


@pytest.mark.parametrize("paid", [2, 3], ids=["before the last", "after the last"])
def test_a_disputed_instalment_stops_the_release_until_it_is_won_and_approved(shop, stripe, paid):
    order = lease(shop, paid)
    stripe.dispute(purchase(order, 1).payment_id)
    shop.catch_up()
    assert shop.facts(order)[:2] == ("needs_review", "disputed")
    assert shop.fresh(order).transfer_status != "in_progress"
    stripe.set_dispute_status(Dispute.objects.get().pk, "won")
    shop.catch_up()
    decisions.approve_release(shop.decision(order, "dispute"))
    shop.drain()
    assert shop.facts(order) == (RELEASED if paid == 3 else LEASING)


@pytest.mark.parametrize("reversal", ["refund", "dispute"])
def test_the_gate_finds_the_reversal_of_an_early_instalment_that_no_event_announced(shop, stripe, reversal):
    order = lease(shop, paid=2)
    checkout.pay(order)
    getattr(stripe, reversal)(purchase(order, 1).payment_id)
    shop.deliver(shop.pay(order))
    assert (shop.state(order), shop.fresh(order).cleared_at) == ("needs_review", None)


def test_after_a_lost_dispute_staff_can_end_the_lease_and_keep_the_rest(shop, stripe):
    order = lease(shop, paid=2)
    stripe.dispute(purchase(order, 1).payment_id, status="lost")
    shop.catch_up()
    decisions.call_off(shop.decision(order, "dispute"))
    shop.drain()
    assert shop.facts(order) == ("cancelled", "partly_paid", "not_started")
    assert (purchase(order, 2).kept, shop.milestones(order)[-1]) == (False, "lease_ended")
    assert (shop.fresh(order).holds_name, shop.reasons(order)) == (False, [])


def test_refunding_every_instalment_ends_the_order(shop):
    order = lease(shop, paid=2)
    for number in (2, 1):
        shop.refund(purchase(order, number))
        shop.catch_up()
    assert (shop.facts(order), shop.reasons(order)) == (("refunded", "refunded", "not_started"), [])


def test_an_approval_rests_on_every_instalment_and_on_their_total(shop, settings):
    settings.AUTO_RELEASE_LIMITS = {"EUR": 100_000}
    order = lease(shop)
    pay_next(shop, order, three_d_secure=False)
    pay_next(shop, order)
    pay_next(shop, order)
    shown = ReviewCase.objects.get(reason="release_approval").evidence
    assert [risk["code"] for risk in shown["risks"]] == ["no_3d_secure", "above_limit"]
    assert shown["earlier_payments"] == [purchase(order, number).payment_id for number in (1, 2)]
    decisions.approve_release(shop.decision(order, "release_approval"))
    shop.drain()
    assert shop.facts(order) == RELEASED

    shop.refund(purchase(order, 2))
    shop.catch_up()
    decisions.ask_again(shop.decision(order, "partial_refund"))
    pay_next(shop, order)
    assert (shop.reasons(order), shop.fresh(order).transfer_status) == (["release_approval"], "withdrawn")


def test_a_payoff_ends_the_open_checkout_and_pays_all_the_rest(shop, stripe):
    order = lease(shop, paid=1)
    checkout.pay(order)
    monthly = shop.session(order)
    pay_next(shop, order, pay_off=True)
    assert (stripe.sessions[monthly]["status"], shop.facts(order)) == ("expired", RELEASED)
    assert (purchase(order, 2).covers, purchase(order, 2).amount) == (range(2, 4), Money(100_000, "EUR"))
    twin = purchase(order, 2)
    twin.pk, twin.payment_id, twin.instalment = None, "pi_twin", 3
    with pytest.raises(DatabaseError, match="purchases_do_not_overlap"):
        twin.save()


def test_a_payoff_is_not_started_if_the_open_checkout_turns_out_to_be_paid(shop):
    order = lease(shop, paid=1)
    checkout.pay(order)
    shop.pay(order)
    with pytest.raises(checkout.NotPayable):
        checkout.pay(order, pay_off=True)
    assert order.payments.filter(accepted=True).count() == 2


def test_an_abandoned_checkout_or_a_wish_to_cancel_ends_no_lease(shop):
    order = lease(shop, paid=1)
    checkout.pay(order)
    shop.wait(days=2)
    with pytest.raises(unpaid.NotCancellable):
        unpaid.cancel(order, Cause.buyer(Why.CANCELLED))
    assert (shop.facts(order), order.attempts.live().count()) == (LEASING, 0)


def test_a_leased_name_that_is_sold_elsewhere_opens_one_case_and_takes_no_more_money(shop):
    order = lease(shop, paid=2)
    shop.set_status("sold")
    shop.drain()
    assert shop.reasons(order) == ["name_gone"]
    with pytest.raises(checkout.NotPayable):
        checkout.pay(order)


def test_showing_the_code_reads_only_the_instalments_that_can_still_be_disputed(shop):
    order = lease(shop, paid=1)
    shop.stripe.decline_card(order.customer.id)
    shop.wait(days=200)
    pay_next(shop, order, pay_off=True)
    before = [purchase(order, number).read_at for number in (1, 2)]
    shop.finish_by_code(order)
    assert [purchase(order, n).read_at > before[n - 1] for n in (1, 2)] == [False, True]


def test_a_key_is_not_reused_for_another_term_and_no_instalment_is_too_small_to_charge(shop):
    shop.list(price=120, max_lease_months=3)
    buyer = user_for("buyer@example.com")
    with pytest.raises(NotForSale):
        place_order(buyer, OrderRequest(NAME, months=3), "key")
    place_order(buyer, OrderRequest(NAME, months=2), "key")
    with pytest.raises(KeyReused):
        place_order(buyer, OrderRequest(NAME), "key")


def test_confirming_an_ordinary_sale_takes_few_statements_and_none_for_its_schedule(shop, stripe):
    order = shop.order()
    shop.drain()
    stripe.deliver(shop.pay(order))
    statements = []
    with connection.execute_wrapper(lambda execute, *call: statements.append(call[0]) or execute(*call)):
        run_next(Queue.PAYMENTS)
    assert shop.state(order) == "payment_confirmed"
    assert not [each for each in statements if "orders_instalment" in each]
    assert len(statements) <= 15, "\n".join(each[:90] for each in statements)


def test_a_name_that_has_gone_keeps_its_one_case_whichever_instalment_is_read(shop, stripe):
    order = lease(shop, paid=2)
    shop.set_status("sold")
    shop.drain()
    stripe.warn_of_fraud(purchase(order, 1).payment_id)
    shop.catch_up()
    assert shop.reasons(order) == ["fraud_warning", "name_gone"]


def test_an_instalment_that_is_asked_for_again_is_not_called_a_second_payment(shop):
    order = lease(shop, paid=2)
    shop.refund(purchase(order, 2))
    shop.catch_up()
    decisions.ask_again(shop.decision(order, "partial_refund"))
    lines = progress_of(shop.fresh(order)).lines
    assert [each.what for each in lines] == ["Payment received", "Payment received", "Refund made"]


def test_instalments_fall_due_by_the_shops_calendar(shop):
    choose(time_zone="Europe/Berlin")
    year = timezone.now().year + 1
    shop.clock.shift(datetime(year, 7, 30, 22, 30, tzinfo=UTC) - timezone.now())
    due = [each.due_at.astimezone(ZoneInfo("Europe/Berlin")) for each in lease(shop).instalments.all()]
    assert [(each.month, each.day) for each in due] == [(7, 31), (8, 31), (9, 30)]
