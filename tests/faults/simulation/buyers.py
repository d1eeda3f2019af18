"""Buyers who want the same few names, and mostly do what their order's page says."""

from contextlib import suppress

from fulfillment.actions import buyer
from fulfillment.buyer_status.next_steps import Turn
from fulfillment.buyer_status.progress import progress_of
from orders.billing.details import Details
from orders.models import Order
from orders.people import user_for
from orders.sealing import OrderRequest, place_order
from orders.timeline import Cause
from orders.timeline_kinds import Why
from payments.collecting import checkout, unpaid
from seller.settings import shop_settings
from tests.accounting.invoices.selling import FRENCH_ID, billed
from tests.faults.gate_watch import releases_in_doubt, stops_at
from tests.faults.simulation import banking, leasing
from tests.faults.simulation.run import Nothing, one_of, pick

BUYERS = [f"buyer{number}@example.com" for number in (1, 2, 3)]
HOMES = [("DE",), ("FR",), ("FR", FRENCH_ID), ("US",)]
CHOICES = [*[{}] * 5, {"payment_method": "bank_transfer"}, {"payment_method": "wire"}, {"months": 3}]
CARDS = [*[{}] * 10, {"three_d_secure": False}, {"review": True}]
ODD_PAYMENTS = [
    {"delayed": True},
    {"delayed": True},
    {"amount": 100_000},
    {"amount": 195_000},
    {"currency": "gbp"},
    {"metadata": {"domainseal_domain": "other.example"}},
    {"payment_status": "no_payment_required"},
]
PUSHING = ("dnsimple", "dynadot")


def place(run, dice, name, email, **choices):
    """Gives the order, unless it was refused."""
    key = f"{name} {dice.randrange(8)}"
    with run.trying(email, "orders", name, choices or ""):
        billing = billed(*dice.choice(HOMES)) if shop_settings().issues_invoices else Details()
        order = place_order(user_for(email), OrderRequest(name, billing=billing, **choices), key)
        if order.payment_method != "wire":
            checkout.pay(order)
    return Order.objects.filter(buyer_email=email, idempotency_key=key).first()


def order_a_name(run, dice):
    place(run, dice, dice.choice(list(run.names)), dice.choice(BUYERS), **dice.choice(CHOICES))


def take_a_turn(run, dice):
    waiting = [order for order in run.orders(holds_name=True) if progress_of(order).turn in TURNS]
    follow_the_page(run, dice, one_of(dice, waiting))


def follow_the_page(run, dice, order):
    if turn := TURNS.get(progress_of(order).turn):
        with suppress(Nothing):
            turn(run, dice, run.shop.fresh(order))


def pay(run, dice, order):
    if order.payment_method == "card":
        pay_by_card(run, order, **dice.choice(CARDS if order.is_lease else CARDS + ODD_PAYMENTS))
    else:
        banking.pay(run, dice, order)


def pay_by_card(run, order, **how):
    with run.trying(run.label(order), "is paid", how or ""):
        run.stripe.pay(checkout.pay(order).rpartition("/")[2], **how)


def choose_destination(run, dice, order):
    holder = run.names[order.domain_name]
    send(run, order, by_push=dice.random() < (0.7 if holder in PUSHING else 0.25))


def send(run, order, *, by_push=False):
    holder = run.names[order.domain_name]
    registrar = holder if by_push else "namesilo"
    with run.trying(run.label(order), "should go to", registrar):
        buyer.choose_destination(order, registrar, account_of(order))


def account_of(order):
    return f"buyer-{order.pk}"


def see_code(run, dice, order):
    with run.trying(run.label(order), "asks for the code"):
        stops = stops_at(run.stripe)
        code = buyer.reveal_code(order)
        run.problems += releases_in_doubt(run.stripe, stops, order=order)
        # In test mode a code that staff supply is swapped for a dummy.
        run.codes[order.pk] = run.registry[order.domain_name].code if code.startswith("TEST-") else code


def use_code(run, order, registrar, *, pending=False):
    run.note(run.label(order), "moves to", registrar, "slowly" * pending)
    code, account = run.codes[order.pk], account_of(order)
    run.registry.transfer(order.domain_name, code, registrar, account=account, pending=pending)


def collect(run, dice, order):
    """Take the name by whatever means the buyer has. It needs nobody's leave."""
    name, transfer = order.domain_name, getattr(order, "transfer", None)
    record, account = run.registry[name], account_of(order)
    with run.trying(run.label(order), "collects the name"):
        if record.account == account:
            buyer.confirm_received(order)
        elif record.pending_push == account:
            run.registry.accept_push(name)
        elif record.pending_transfer:
            run.registry.finish_transfer(name)
        elif record.account == "seller" and not record.locked and run.codes.get(order.pk) == record.code:
            registrar = transfer.destination if dice.random() < 0.85 else "gandi"
            use_code(run, order, registrar, pending=dice.random() < 0.3)
        else:
            seen = run.codes.get(order.pk)
            if transfer and transfer.way == "code":
                see_code(run, dice, order)
            if run.codes.get(order.pk) == seen:
                complain(run, dice, order)


def complain(run, dice, order):
    with run.trying(run.label(order), "reports a problem"):
        buyer.report_problem(order, "It does not work.")


def cancel(run, dice, order):
    with run.trying(run.label(order), "is cancelled"):
        unpaid.cancel(order, Cause.buyer(Why.CANCELLED))


def come_back(run, dice, order):
    with run.trying(run.label(order), "comes back from Checkout"):
        unpaid.buyer_returned(order)


def start_paying(run, dice, order):
    if order.payment_method != "wire":
        with run.trying(run.label(order), "starts to pay"):
            leasing.link_of(order) if order.first_paid_at and order.is_lease else checkout.pay(order)


def claim_to_have_it(run, dice, order):
    """A false claim is made only where the shop can tell: elsewhere the buyer's word is the proof."""
    transfer = getattr(order, "transfer", None)
    if transfer and transfer.steps.filter(action="push", outcome="done").exists():
        with run.trying(run.label(order), "claims to have the name"):
            buyer.confirm_received(order)


def act_out_of_turn(run, dice):
    whims = {cancel: 4, come_back: 2, start_paying: 1, complain: 2, collect: 3, see_code: 3}
    whims |= {choose_destination: 1, claim_to_have_it: 1}
    pick(dice, whims)(run, dice, one_of(dice, run.orders()))


TURNS = {
    Turn.PAY: pay,
    Turn.LEASE: leasing.open_the_link,
    Turn.CHOOSE_DESTINATION: choose_destination,
    Turn.GET_CODE: see_code,
    Turn.USE_CODE: collect,
    Turn.ACCEPT_PUSH: collect,
}
MOVES = {take_a_turn: 6, order_a_name: 2, act_out_of_turn: 3}
