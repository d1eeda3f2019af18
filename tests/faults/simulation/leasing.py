"""One lease, with a buyer, a bank, staff and a calendar that do as they please."""

import random
import traceback
from datetime import timedelta

from django.db import connections
from django.utils import timezone

from fulfillment.leases import nameservers
from orders.models import Order
from payments.leases import charging, ending, mandates
from payments.leases.position import position_of
from tests.faults.judge import Problem
from tests.faults.outside import Outside
from tests.faults.simulation import mishaps, staff
from tests.faults.simulation.run import make, one_of
from tests.payments.leases import lease

NAME, MONTHS, AFTERMATH = "code.example", 8, 6
CALLS = [("POST", "^/v1/payment_intents$"), ("POST", "/confirm$"), ("POST", "/cancel$"), ("GET", "^/v1/")]


def order():
    return Order.objects.get()


def begin(run):
    run.stripe.announces_checkout_intents = True
    lease(run.shop, paid=1, months=MONTHS, name=NAME)


def step(run, dice):
    if dice.random() < 0.35:
        _interrupt_a_call(run, dice)
    make(MOVES, run, dice)
    run.catch_up() if dice.random() < 0.7 else run.work(dice.choice([0, 1, 3]))


def break_off(run, dice):
    """The dice seldom end a lease. Here the buyer does, while a charge is due, and life goes on after it."""
    run.note("a month passes")
    run.shop.clock.shift(timedelta(days=31))
    run.work(dice.choice([0, 1, 3]))
    end(run, dice)
    for _ in range(AFTERMATH):
        step(run, dice)
        run.check_safety()


def finish(run):
    """Once the faults stop, Stripe's books show no instalment paid twice, and the lease is not stuck."""
    run.sandbox.faults.clear()
    run.shop.wait(hours=2)
    run.catch_up()
    run.check_safety()
    paid = Outside(run.sandbox).paid
    assert set(paid) == set(order().payments.values_list("payment_id", flat=True))
    assert not order().payments.exclude(objection="").exclude(objection="name_off_sale")
    assert not position_of(order()).is_to_be_charged(timezone.now())
    if order().has_ended_early:
        run.reached["an early end"] += 1
        assert not run.stripe.cards_of(order().customer.id)
    elif order().lease_ended_at and not order().closed_as:
        assert order().cases.open().exists()


def _interrupt_a_call(run, dice):
    side, call, own_dice = dice.choice(["before", "after"]), dice.choice(CALLS), random.Random(dice.random())

    def interrupt():
        if run.is_interrupting:
            return
        run.note("meanwhile,", side, *call)
        run.is_interrupting = True
        try:
            make(BUYER, run, own_dice)
            run.catch_up()
            run.reached["a call overtaken"] += 1
        except Exception:
            run.problems.append(Problem("a request raised", traceback.format_exc()))
        finally:
            run.is_interrupting = False
            connections.close_all()

    getattr(run.sandbox.faults, side)(*call, interrupt)


def open_the_link(run, dice):
    pay_off, pays = dice.random() < 0.1, dice.random() < 0.7
    with run.trying("the buyer opens the link", "to pay off" * pay_off, "and pays" * pays):
        session = charging.pay_by_link(order(), pay_off=pay_off).rpartition("/")[2]
        if pays:
            run.stripe.pay(session)


def finish_an_open_page(run, dice):
    session = one_of(dice, [id for id, each in run.stripe.sessions.items() if each["status"] == "open"])
    with run.trying("the buyer finishes a page that was left open"):
        run.stripe.pay(session)


def change_the_card(run, dice):
    with run.trying("the buyer changes the card"):
        run.stripe.pay(mandates.change_card(order()).rpartition("/")[2])


def give_nameservers(run, dice):
    with run.trying("the buyer gives nameservers"):
        nameservers.ask(order(), [f"ns{dice.randrange(3)}.buyer.example", "ns9.buyer.example"])


def end(run, dice):
    with run.trying("the buyer ends the lease"):
        ending.end_by_buyer(order())


def spoil_the_card(run, dice):
    card = one_of(dice, run.stripe.cards_of(order().customer.id))
    run.note("the bank declines the card")
    run.stripe.decline_card(card["id"], dice.choice(["generic_decline", "authentication_required"]))


def spoil_calls(run, dice):
    call, fault = dice.choice(CALLS), dice.choice(["drop", "act_then_drop", "act_then_fail"])
    run.note("the next", *call, "meets", fault)
    getattr(run.sandbox.faults, fault)(*call)


def let_time_pass(run, dice):
    pause = timedelta(days=dice.choice([0.01, 1.1, 11, 31, 31, 31, 70]))
    run.note(pause, "passes")
    run.shop.clock.shift(pause)


BUYER = {open_the_link: 5, finish_an_open_page: 3, change_the_card: 2, give_nameservers: 1, end: 0.4}
MOVES = BUYER | {
    let_time_pass: 12,
    spoil_calls: 5,
    spoil_the_card: 1.5,
    staff.decide: 3,
    mishaps.deliver_some: 2,
    mishaps.lose_events: 1,
    mishaps.dispute: 0.3,
    mishaps.decide_a_dispute: 4,
    mishaps.refund_in_the_dashboard: 0.3,
}
