"""The shop charges each later instalment to the saved card, once."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from django.db import connection
from django.utils import timezone

from accounting.reports.monthly import sales_by_month
from accounting.reports.selection import Selection
from accounting.reports.takings import ledgers
from catalog.models import Domain
from core.outbox.models import Job
from core.outbox.queues import Queue
from orders.errors import Refusal, Stale
from orders.models import ReviewCase
from orders.resolution import dismiss
from orders.timeline import Cause
from orders.timeline_kinds import Why
from payments import decisions
from payments.collecting import checkout
from payments.collecting.checkout import NotPayable
from payments.leases import charging, ending
from payments.models import Mandate, Payment
from payments.recording.recorder import Origin
from payments.recording.sync import sync_payment
from tests.faults.judge import harm
from tests.faults.remains import recorder_of
from tests.payments.leases import change_card, jump_to, lease, pay_next, purchase, taken, wait_for
from tests.support.shop import NAME
from tests.support.threads import at_once

CREATE, CONFIRM = ("POST", "/v1/payment_intents$"), ("POST", "/confirm$")
LEASING = ("leasing", "partly_paid", "not_started")


@pytest.fixture
def order(shop):
    shop.stripe.announces_checkout_intents = True
    yield lease(shop, paid=1)
    assert not [problem for problem in harm(shop.sandbox) if problem.kind == "instalment charged twice"]


@pytest.fixture
def restore(shop, order):
    """Call it to take the database, and not Stripe, back to just after the first instalment."""
    with recorder_of(shop.sandbox) as recorder:
        backup = recorder.copy()
        yield lambda: recorder.restore(replace(backup, pickled=recorder.copy().pickled))


def calls(shop, path):
    return sum(request.method == "POST" and request.path.endswith(path) for request in shop.sandbox.requests)


def test_each_instalment_is_charged_on_its_day_and_the_name_moves_after_the_last(shop, order):
    assert "card ending in 4242" in shop.next_step(order)
    shop.wait(days=27)
    assert taken(shop, order) == ["1-1"]
    wait_for(shop, order, 2)
    assert (taken(shop, order), shop.facts(order)) == (["1-1", "2-2"], LEASING)
    wait_for(shop, order, 3)
    assert taken(shop, order) == ["1-1", "2-2", "3-3"]
    assert shop.milestones(order).count("instalment_paid") == 2
    # No bank stands behind a charge that the buyer did not confirm, so a person approves the release.
    decisions.approve_release(shop.decision(order, "release_approval"))
    shop.drain()
    assert shop.finish_by_code(order).state == "fulfilled"
    shop.wait(days=40)
    assert not shop.stripe.cards_of(order.customer.id)
    assert not Job.objects.unfinished().filter(order_id=order.pk)


def test_the_consent_is_kept_as_stripes_page_showed_it(shop, order):
    mandate = Mandate.objects.get(status="in_force")
    assert mandate.text == shop.stripe.sessions[mandate.session_id]["custom_text"]["submit"]["message"]
    assert all(part in mandate.text for part in (NAME, order.number, "€500.00"))


def test_a_lease_from_31_january_is_charged_on_the_last_day_of_shorter_months(shop):
    shop.clock.move_to(datetime(timezone.now().year + 1, 1, 31, 12, tzinfo=UTC))
    shop.list(price=100_001)
    order = lease(shop, paid=1, months=4)
    shop.wait(days=95)
    payments = list(order.payments.order_by("instalment"))
    assert [(each.recorded_at + timedelta(days=1)).day for each in payments] == [1, 1, 1, 1]
    assert [each.amount_minor for each in payments] == [25_001, 25_000, 25_000, 25_000]


@pytest.mark.parametrize(
    "downtime", [timedelta(0), timedelta(days=2)], ids=["at once", "after the key's day"]
)
@pytest.mark.parametrize("fault", ["act_then_drop", "act_then_fail", "drop"])
@pytest.mark.parametrize("call", [CREATE, CONFIRM], ids=["create", "confirm"])
def test_a_lost_reply_or_a_500_charges_once(shop, order, call, fault, downtime):
    jump_to(shop, order, 2)
    rule = getattr(shop.sandbox.faults, fault)(*call)
    shop.drain()
    shop.clock.shift(downtime)
    shop.wait(hours=1)
    assert (rule.hits > 0, taken(shop, order), shop.reasons(order)) == (True, ["1-1", "2-2"], [])
    shop.catch_up()
    assert (purchase(order, 2).amount_minor, order.payments.count()) == (50_000, 2)


def test_a_decline_whose_reply_is_lost_is_not_tried_again(shop, order):
    shop.stripe.decline_card(order.customer.id)
    jump_to(shop, order, 2)
    shop.sandbox.faults.act_then_drop(*CONFIRM)
    shop.wait(days=1)
    assert (calls(shop, "/confirm"), shop.milestones(order)[-1]) == (1, "instalment_overdue")


def test_two_workers_at_once_charge_once(shop, order):
    jump_to(shop, order, 2)
    at_once(*[lambda: charging.charge(order)] * 3)
    shop.catch_up()
    assert (taken(shop, order), shop.reasons(order)) == (["1-1", "2-2"], [])


@pytest.mark.parametrize("pay_off", [False, True], ids=["by link", "payoff"])
@pytest.mark.parametrize("side", ["before", "after"])
@pytest.mark.parametrize("call", [CREATE, CONFIRM], ids=["create", "confirm"])
def test_a_buyer_who_pays_while_the_charge_runs_is_charged_once(shop, order, call, side, pay_off):
    def buyer_pays():
        try:
            charging.pay_by_link(order, 2, pay_off=pay_off)
            shop.pay(order)
        except (NotPayable, Stale):
            pass
        finally:
            connection.close()

    jump_to(shop, order, 2)
    getattr(shop.sandbox.faults, side)(*call, buyer_pays)
    shop.wait(hours=1)
    shop.catch_up()
    buyer_won = (call, side) in [(CREATE, "after"), (CONFIRM, "before")]
    assert taken(shop, order) == ["1-1", "2-3" if pay_off and buyer_won else "2-2"]
    assert purchase(order, 2).attempt.channel == ("checkout" if buyer_won else "saved_card")


def test_the_charge_waits_for_a_payment_page_that_the_buyer_has_open(shop, order):
    jump_to(shop, order, 2)
    charging.pay_by_link(order, 2)
    shop.wait(minutes=20)
    assert taken(shop, order) == ["1-1"]
    shop.wait(minutes=30)
    assert taken(shop, order) == ["1-1", "2-2"]


def test_an_old_page_does_not_pay_the_instalment_after_the_one_that_it_showed(shop, order):
    wait_for(shop, order, 2)
    with pytest.raises(Stale):
        charging.pay_by_link(order, 2)
    assert not order.attempts.live()


def test_a_restored_backup_finds_the_charges_that_it_had_forgotten(shop, order, restore):
    wait_for(shop, order, 3)
    restore()
    shop.wait(days=20)
    assert taken(shop, order) == ["1-1", "2-2", "3-3"]
    for case in ReviewCase.objects.open().filter(reason="session_mismatch").order_by("pk"):
        decisions.accept_payment(shop.page_of(case))
    assert shop.fresh(order).paid_at


def test_a_restored_backup_finds_a_payoff_and_charges_nothing(shop, order, restore):
    pay_next(shop, order, pay_off=True)
    restore()
    wait_for(shop, order, 3)
    assert taken(shop, order) == ["1-1", "2-3"]
    decisions.accept_payment(shop.decision(order, "session_mismatch"))
    assert (purchase(order, 2).covers, bool(shop.fresh(order).paid_at)) == (range(2, 4), True)


def test_after_a_restore_the_buyer_cannot_pay_a_forgotten_charge_again(shop, order, restore):
    wait_for(shop, order, 2)
    restore()
    with pytest.raises(NotPayable):
        charging.pay_by_link(order, 2)


@pytest.mark.parametrize("forgotten", ["ending", "new card"])
def test_a_restored_backup_cannot_charge_a_card_whose_consent_has_ended(shop, order, restore, forgotten):
    ending.end_by_buyer(order) if forgotten == "ending" else change_card(shop, order)
    shop.drain()
    restore()
    wait_for(shop, order, 2)
    assert (taken(shop, order), calls(shop, "/v1/payment_intents")) == (["1-1"], 0)


def test_after_three_months_down_the_arrears_are_charged_a_week_apart_and_nobody_is_chased(shop):
    order = lease(shop, paid=1, months=12)
    jump_to(shop, order, 4)
    counts = []
    for _ in range(4):
        shop.wait(days=6, hours=23)
        counts.append(len(taken(shop, order)))
        shop.wait(hours=1)
    assert (counts, shop.reasons(order)) == ([2, 3, 4, 4], [])
    assert "instalment_overdue" not in shop.milestones(order)


@pytest.mark.parametrize("trouble", ["decline_card", "require_authentication"])
def test_a_failed_card_brings_a_link_two_reminders_and_a_case_but_no_end(shop, order, trouble):
    getattr(shop.stripe, trouble)(order.customer.id)
    wait_for(shop, order, 2)
    assert shop.inbox()[-1].subject.endswith(f"Please pay your instalment for {NAME}")
    assert order.url in shop.inbox()[-1].body
    shop.wait(days=9, hours=23)
    assert (shop.milestones(order).count("instalment_overdue"), shop.reasons(order)) == (3, [])
    shop.wait(hours=2)
    assert (shop.reasons(order), shop.facts(order), calls(shop, "/confirm")) == (
        ["lease_overdue"],
        LEASING,
        1,
    )

    dismiss(shop.decision(order, "lease_overdue"))
    shop.wait(days=9)
    assert shop.reasons(order) == []
    shop.wait(days=1)
    assert shop.reasons(order) == ["lease_overdue"]

    pay_next(shop, order, last4="5556")
    assert shop.reasons(order) == []
    wait_for(shop, order, 3)
    assert taken(shop, order) == ["1-1", "2-2", "3-3"]


def test_a_new_card_is_charged_for_what_is_overdue_and_the_old_one_is_removed(shop, order):
    shop.stripe.decline_card(order.customer.id)
    wait_for(shop, order, 2)
    change_card(shop, order)
    shop.catch_up()
    assert [card["card"]["last4"] for card in shop.stripe.cards_of(order.customer.id)] == ["5556"]
    assert (taken(shop, order), "card_saved" in shop.milestones(order)) == (["1-1", "2-2"], True)


def test_an_instalment_that_went_back_is_never_charged_again_by_the_shop(shop, order):
    wait_for(shop, order, 2)
    shop.stripe.dispute(purchase(order, 2).payment_id, status="lost")
    shop.catch_up()
    decisions.ask_again(shop.decision(order, "dispute"))
    shop.wait(days=9)
    assert (taken(shop, order), shop.milestones(order)[-1]) == (["1-1", "2-2"], "instalment_overdue")


def test_nothing_is_charged_while_an_instalment_is_disputed(shop, order):
    shop.stripe.dispute(purchase(order, 1).payment_id)
    shop.catch_up()
    wait_for(shop, order, 3)
    assert (taken(shop, order), shop.reasons(order)) == (["1-1"], ["dispute"])


@pytest.mark.parametrize("manual", [False, True], ids=["connected", "by the registry"])
def test_no_charge_is_made_for_a_name_that_has_gone_although_no_sync_has_noticed(shop, manual):
    shop.list(manual=manual)
    order = lease(shop, paid=1)
    wait_for(shop, order, 2)
    shop.registry.lose(NAME)
    wait_for(shop, order, 3)
    assert taken(shop, order) == ["1-1", "2-2"]
    assert "name_gone" in shop.reasons(order)
    assert "on hold" in shop.next_step(order)


def test_the_charge_waits_while_the_registrar_cannot_say_and_staff_are_told_after_a_day(shop, order):
    shop.sandbox.faults.drop("GET", "^/registrars/", times=None)
    wait_for(shop, order, 2)
    shop.wait(hours=26)
    assert (taken(shop, order), shop.reasons(order)) == (["1-1"], ["leased_name"])
    shop.sandbox.faults.clear()
    shop.wait(hours=1)
    assert (taken(shop, order), shop.reasons(order)) == (["1-1", "2-2"], [])


def test_staff_are_told_when_a_leased_name_nears_its_expiry_until_it_is_renewed(shop, settings):
    shop.list(expires_on=timezone.localdate() + timedelta(days=settings.EXPIRY_MARGIN_DAYS + 45))
    order = lease(shop, paid=1, months=12)
    shop.wait(days=8)
    assert shop.reasons(order) == []
    shop.wait(days=3)
    assert shop.reasons(order) == ["leased_name"]
    Domain.objects.update(expires_on=timezone.localdate() + timedelta(days=400))
    shop.wait(days=1)
    assert shop.reasons(order) == []


def test_a_lease_that_is_on_hold_for_its_names_expiry_keeps_its_case(shop, settings):
    shop.list(expires_on=timezone.localdate() + timedelta(days=settings.EXPIRY_MARGIN_DAYS + 20))
    order = lease(shop, paid=1, months=12)
    dismiss(shop.decision(order, "leased_name"))
    shop.wait(days=settings.EXPIRY_MARGIN_DAYS + 21)
    assert "on hold" in shop.next_step(order)
    with pytest.raises(Refusal):
        dismiss(shop.decision(order, "leased_name"))
    assert shop.reasons(order) == ["leased_name"]


def test_the_buyer_of_an_ended_lease_is_told_when_a_payment_is_doubted_and_when_it_no_longer_is(
    shop, stripe, order
):
    ending.end_by_buyer(order)
    shop.catch_up()
    payment_id = purchase(order, 1).payment_id
    for number, line in (("edited", "Payment not confirmed"), (order.number, "Payment received")):
        stripe.payment_intents[payment_id]["metadata"]["domainseal_order"] = number
        sync_payment(payment_id, Origin(Payment.Source.SWEEP, Cause.shop(Why.SCHEDULED_CHECK)))
        shop.catch_up()
        assert f"- {line}: €500.00" in shop.inbox()[-1].body


def test_neither_reports_nor_the_home_chart_count_an_unpaid_instalment(shop, order):
    assert ledgers(Selection())[0].total.in_minor == 50_000
    assert sales_by_month(timezone.now(), UTC)[0].ledger.total.sales_minor == 50_000
    pay_next(shop, order, pay_off=True)
    assert sales_by_month(timezone.now(), UTC)[0].ledger.total.sales_minor == order.amount_minor


@pytest.mark.slow
def test_a_lease_of_60_months_stays_far_inside_stripes_ration_of_reads(shop):
    """Stripe allows 500 reads for each payment, over 30 days. The gate reads all 60 in the last month."""
    order, reads = lease(shop, paid=1, months=60), []
    shop.registry[NAME].expires_on += timedelta(days=5 * 366)
    for instalment in range(2, 61):
        before = shop.stripe.reads
        wait_for(shop, order, instalment)
        reads.append(shop.stripe.reads - before)
    assert (len(taken(shop, order)), shop.reasons(order)) == (60, ["release_approval"])
    assert max(reads[:-1]) <= 10
    assert reads[-1] <= 300


def test_the_first_mail_says_that_the_card_will_be_charged_even_before_it_is_read(shop):
    checkout.pay(order := lease(shop))
    shop.stripe.deliver(shop.pay(order))
    shop.drain(Queue.PAYMENTS, Queue.NOTIFICATIONS)
    (mail,) = [each for each in shop.inbox() if "instalment for" in each.subject]
    assert "We will charge it to the card that you have just used" in mail.body
