"""One order by transfer and one by wire, with banks, staff and a calendar that do as they please."""

from datetime import timedelta

from django.utils import timezone

from core.money import Money
from orders.models import Order
from payments.balance import PaymentBalance
from payments.models import Payment, WireEntry
from payments.wire import entries
from payments.wire.statement_line import StatementLine
from reconciliation.admin.dossier import Dossier
from sandbox.stripe.transfers import network_of
from tests.faults.simulation import buyers, mishaps, staff
from tests.faults.simulation.run import make, one_of
from tests.payments.transfers import transfer_order
from tests.payments.wires import wire_order
from tests.support.shop import PRICE

CALLS = [("POST", "^/v1/payment_intents$"), ("POST", "/cancel$"), ("POST", "^/v1/refunds"), ("GET", "^/v1/")]
AMOUNTS = [PRICE, PRICE, PRICE, PRICE // 2, PRICE + 7000]
# These have moves of their own, or none, since their forms copy from the statement.
ON_THE_STATEMENT = ("record_wire", "record_refund", "reverse_entry")


def order(way):
    return Order.objects.get(payment_method=way)


def begin(run, dice):
    transfer_order(run.shop, "transfer.example", currency=dice.choice(["EUR", "USD", "USD"]))
    wire_order(run.shop, "wire.example", email="wirer@example.com")


def step(run, dice):
    make(MOVES, run, dice)
    run.catch_up() if dice.random() < 0.7 else run.work(dice.choice([0, 1, 3]))


def check_releases(run):
    """A name is cleared only on money that is final, and on a wire only by somebody's approval."""
    for payment in Payment.objects.filter(accepted=True).exclude(order__cleared_at=None):
        assert not payment.reversible_until or payment.reversible_until <= payment.order.cleared_at
        assert payment.attempt_id or payment.order.cases.filter(resolution="accepted").exists()
        if payment.provider == "wire":
            assert payment.order.cases.filter(reason="release_approval", resolution="approved").exists()


def finish(run):
    """Once the faults stop, the shop holds just what the bank sent, less what has gone back either way."""
    run.sandbox.faults.clear()
    run.shop.wait(days=16)
    run.catch_up()
    run.check_safety()
    check_releases(run)
    stripe, customer = run.stripe, order("bank_transfer").customer.id
    stayed = [
        each for each in stripe.fundings_of(customer) if each["id"] not in stripe.state.reversed_fundings
    ]
    refunded = sum(each["amount"] for each in stripe.refunds.values() if each["status"] == "succeeded")
    held = sum(PaymentBalance.of(each).held.minor for each in order("bank_transfer").payments.all())
    assert held == sum(each["net_amount"] for each in stayed) - refunded


def send_a_transfer(run, dice):
    minor, network = dice.choice(AMOUNTS), dice.choice(["ach", "ach", "domestic_wire_us"])
    run.note("the bank sends", minor, network)
    run.stripe.fund(run.shop.session(order("bank_transfer")), minor, network=network)


def reverse_a_transfer(run, dice):
    fundings = run.stripe.fundings_of(order("bank_transfer").customer.id)
    funding = one_of(dice, [each for each in fundings[-3:] if network_of(each) == "ach"])
    with run.trying("the bank takes back", funding["net_amount"]):
        run.stripe.reverse_funding(funding["id"])
        run.reached["transfer reversed"] += 1


def settle_a_refund(run, dice):
    refund = one_of(
        dice, [each for each in run.stripe.refunds.values() if each["status"] == "requires_action"]
    )
    run.note("the buyer gives bank details")
    run.stripe.give_bank_details(refund["id"])
    run.stripe.set_refund_status(refund["id"], "succeeded")


def record_a_wire(run, dice):
    line = StatementLine(Money(dice.choice(AMOUNTS), "EUR"), f"TX{dice.randrange(3)}", timezone.localdate())
    with run.trying("staff record", line):
        entries.record_wire(order("wire"), line, run.staff)


def reverse_an_entry(run, dice):
    entry = one_of(dice, WireEntry.objects.standing())
    with run.trying("staff reverse", entry):
        entries.reverse(run.shop.page_of(order("wire")), entry)


def decide(run, dice):
    dossier = Dossier.of(one_of(dice, staff.open_cases()))
    actions = [each for each in staff.offered(run, dossier) if each.key not in ON_THE_STATEMENT]
    staff.submit(run, dice, dossier, one_of(dice, actions))


def cancel(run, dice):
    buyers.cancel(run, dice, one_of(dice, run.orders()))


def spoil_calls(run, dice):
    call, fault = dice.choice(CALLS), dice.choice(["drop", "act_then_drop"])
    run.note("the next", *call, "meets", fault)
    getattr(run.sandbox.faults, fault)(*call)


def let_time_pass(run, dice):
    pause = timedelta(days=dice.choice([0.01, 1.1, 4, 8]))
    run.note(pause, "passes")
    run.shop.clock.shift(pause)


MOVES = {
    send_a_transfer: 6,
    reverse_a_transfer: 5,
    settle_a_refund: 4,
    record_a_wire: 3,
    reverse_an_entry: 1,
    decide: 8,
    cancel: 1,
    spoil_calls: 3,
    let_time_pass: 4,
    mishaps.deliver_some: 2,
    mishaps.lose_events: 1,
}
