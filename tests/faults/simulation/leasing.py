"""Leases, with buyers, banks and a calendar that do as they please."""

from datetime import timedelta

from django.utils import timezone

from catalog.models import Domain
from fulfillment.leases import nameservers
from payments.leases import charging, ending, mandates
from payments.leases.position import position_of
from payments.models import Attempt
from tests.faults.outside import Outside
from tests.faults.simulation.run import one_of

BUYERS_HOST = "ns9.buyer.example"


def leases(run):
    return run.orders(instalment_count__gt=1, first_paid_at__isnull=False)


def link_of(order, *, pay_off=False):
    return charging.pay_by_link(order, pay_off=pay_off).rpartition("/")[2]


def open_the_link(run, dice, order):
    pay_off, pays = dice.random() < 0.15, dice.random() < 0.7
    with run.trying(run.label(order), "opens its link", "to pay off" * pay_off, "and pays" * pays):
        session = link_of(order, pay_off=pay_off)
        if pays:
            run.stripe.pay(session)


def wind_up(run, dice, order):
    if dice.random() < 0.5:
        return end(run, dice, order)
    with run.trying(run.label(order), "is paid off"):
        return run.stripe.pay(link_of(order, pay_off=True))


def finish_an_open_page(run, dice, order):
    sessions = Outside(run.sandbox).sessions_for[order.number]
    session = one_of(dice, [each["id"] for each in sessions if each["status"] == "open"])
    with run.trying(run.label(order), "finishes a page that was left open"):
        run.stripe.pay(session)


def change_the_card(run, dice, order):
    with run.trying(run.label(order), "gets another card"):
        run.stripe.pay(mandates.change_card(order).rpartition("/")[2])


def give_nameservers(run, dice, order):
    with run.trying(run.label(order), "asks for nameservers"):
        nameservers.ask(order, [f"ns{dice.randrange(3)}.buyer.example", BUYERS_HOST])


def end(run, dice, order):
    with run.trying(run.label(order), "is ended by its buyer"):
        ending.end_by_buyer(order)


def break_off(run, dice, order):
    """The buyer ends the lease while a charge is due."""
    run.wait(timedelta(days=31))
    run.work(dice.choice([0, 1, 3]))
    end(run, dice, order)


def spoil_the_card(run, dice, order):
    card = one_of(dice, run.stripe.cards_of(order.customer.id) if hasattr(order, "customer") else [])
    run.note("the bank declines the card of", run.label(order))
    run.stripe.decline_card(card["id"], dice.choice(["generic_decline", "authentication_required"]))


def let_weeks_pass(run, dice, order):
    run.wait(timedelta(days=dice.choice([1.1, 11, 31, 31, 31, 70])))


def check(run):
    """Nobody is offered a name that still has the nameservers of its last buyer."""
    for domain in Domain.objects.filter(status="listed").exclude(orders__holds_name=True):
        record = run.registry[domain.name]
        assert record.account != "seller" or BUYERS_HOST not in record.hosts, domain.name


def check_the_end(run):
    """Through the shop's own charges and links no instalment was paid twice, and no lease is stuck."""
    for order in leases(run):
        assert not position_of(order).is_to_be_charged(timezone.now())
        if order.has_ended_early:
            run.reached.add("an early end")
        if order.pk in run.meddled_with:
            continue
        extra = order.payments.filter(provider="stripe", objection="second_payment")
        # One that went back and was asked for again is set aside under that name too.
        assert all(Outside(run.sandbox).doubts(each.payment_id) for each in extra), run.label(order)
        if order.has_ended_early and hasattr(order, "customer"):
            assert not run.stripe.cards_of(order.customer.id)
    charges = Attempt.objects.filter(channel="saved_card").values_list("status", flat=True)
    run.reached.update(f"charge {status}" for status in charges)


def _on_a_lease(moves):
    def on_one(move):
        return lambda run, dice: move(
            run, dice, one_of(dice, [each for each in leases(run) if each.holds_name])
        )

    return {on_one(move): weight for move, weight in moves.items()}


BUYER = _on_a_lease(
    {open_the_link: 5, finish_an_open_page: 3, change_the_card: 2, give_nameservers: 2, end: 0.5}
)
MOVES = BUYER | _on_a_lease({let_weeks_pass: 12, spoil_the_card: 2, break_off: 1})
