"""Three buyers who want the same few names, and mostly do what their order's page says."""

from fulfillment.actions import buyer
from fulfillment.buyer_status.progress import Turn, progress_of
from orders.people import user_for
from orders.sealing import OrderRequest, place_order
from orders.timeline import Cause
from orders.timeline_kinds import Why
from payments.collecting import checkout, unpaid
from tests.faults.gate_watch import releases_in_doubt, stops_at
from tests.faults.simulation.run import NAMES, one_of, pick

BUYERS = [f"buyer{number}@example.com" for number in (1, 2, 3)]
WAYS_TO_PAY = [
    *[{}] * 10,
    {"three_d_secure": False},
    {"delayed": True},
    {"delayed": True},
    {"review": True},
    {"amount": 100_000},
    {"amount": 155_000},
    {"currency": "usd"},
    {"metadata": {"domainseal_domain": "other.example"}},
    {"payment_status": "no_payment_required"},
]


def label(order):
    return f"order {order.pk} for {order.domain_name}"


def order_a_name(run, dice, name=None):
    email, name, key = dice.choice(BUYERS), name or dice.choice(list(NAMES)), dice.randrange(8)
    with run.trying(email, "orders", name):
        order = place_order(user_for(email), OrderRequest(name), f"{name} {key}")
        checkout.pay(order)


def take_a_turn(run, dice):
    waiting = [order for order in run.orders() if progress_of(order).turn in TURNS]
    if waiting:
        follow_the_page(run, dice, dice.choice(waiting))
    else:
        order_a_name(run, dice)


def follow_the_page(run, dice, order):
    if turn := TURNS.get(progress_of(order).turn):
        turn(run, dice, order)


def pay(run, dice, order):
    how = dice.choice(WAYS_TO_PAY)
    with run.trying(label(order), "is paid", how):
        run.stripe.pay(checkout.pay(order).rpartition("/")[2], **how)


def choose_destination(run, dice, order):
    holder = NAMES[order.domain_name]["registrar"]
    registrar = holder if dice.random() < (0.85 if holder == "dnsimple" else 0.25) else "porkbun"
    with run.trying(label(order), "should go to", registrar):
        buyer.choose_destination(order, registrar, f"buyer-{order.pk}")


def see_code(run, dice, order):
    with run.trying(label(order), "asks for the code"):
        stops = stops_at(run.stripe)
        code = buyer.reveal_code(order)
        run.problems += releases_in_doubt(run.stripe, stops, order=order)
        # In test mode a code that staff supply is swapped for a dummy.
        run.codes[order.pk] = run.registry[order.domain_name].code if code.startswith("TEST-") else code


def collect(run, dice, order):
    """Take the name by whatever means the buyer has. It needs nobody's leave."""
    name, transfer = order.domain_name, getattr(order, "transfer", None)
    record, account = run.registry[name], f"buyer-{order.pk}"
    with run.trying(label(order), "collects the name"):
        if record.account == account:
            buyer.confirm_received(order)
        elif record.pending_push == account:
            run.registry.accept_push(name)
        elif record.pending_transfer:
            run.registry.finish_transfer(name)
        elif record.account == "seller" and not record.locked and run.codes.get(order.pk) == record.code:
            registrar = transfer.destination if dice.random() < 0.85 else "gandi"
            run.registry.transfer(name, record.code, registrar, account=account, pending=dice.random() < 0.3)
        else:
            seen = run.codes.get(order.pk)
            if transfer and transfer.way == "code":
                see_code(run, dice, order)
            if run.codes.get(order.pk) == seen:
                complain(run, dice, order)


def complain(run, dice, order):
    with run.trying(label(order), "reports a problem"):
        buyer.report_problem(order, "It does not work.")


def cancel(run, dice, order):
    with run.trying(label(order), "is cancelled"):
        unpaid.cancel(order, Cause.buyer(Why.CANCELLED))


def come_back(run, dice, order):
    with run.trying(label(order), "comes back from Checkout"):
        unpaid.buyer_returned(order)


def start_paying(run, dice, order):
    with run.trying(label(order), "opens Checkout"):
        checkout.pay(order)


def claim_to_have_it(run, dice, order):
    """A false claim is made only where the shop can tell: elsewhere the buyer's word is the proof."""
    transfer = getattr(order, "transfer", None)
    if transfer and transfer.steps.filter(action="push", outcome="done").exists():
        with run.trying(label(order), "claims to have the name"):
            buyer.confirm_received(order)


def act_out_of_turn(run, dice):
    whims = {cancel: 4, come_back: 2, start_paying: 1, complain: 2, collect: 3, see_code: 3}
    whims |= {choose_destination: 1, claim_to_have_it: 1}
    pick(dice, whims)(run, dice, one_of(dice, run.orders()))


TURNS = {
    Turn.PAY: pay,
    Turn.CHOOSE_DESTINATION: choose_destination,
    Turn.GET_CODE: see_code,
    Turn.USE_CODE: collect,
    Turn.ACCEPT_PUSH: collect,
}
MOVES = {take_a_turn: 6, order_a_name: 1, act_out_of_turn: 3}
