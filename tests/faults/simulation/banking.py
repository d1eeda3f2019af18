"""Transfers and wires. Money comes short, over, twice and late, and banks take some of it back."""

from django.utils import timezone

from core.money import Money
from payments.balance import PaymentBalance
from payments.collecting import checkout
from payments.models import Payment, WireEntry
from payments.wire import entries
from payments.wire.statement_line import StatementLine
from sandbox.stripe.bank_details import TRANSFER_TYPES
from sandbox.stripe.transfers import network_of
from tests.faults.simulation.run import one_of


def an_amount(dice, order):
    price = order.amount_minor
    return dice.choice([price, price, price, price, price // 2, price + 7000, price + 10])


def a_line(dice, amount):
    """There are few references, so that some come twice."""
    return StatementLine(amount, f"TX{dice.randrange(30)}", timezone.localdate())


def pay(run, dice, order):
    if order.payment_method == "wire":
        return wire(run, dice, order, an_amount(dice, order))
    with run.trying(run.label(order), "asks for the account"):
        checkout.pay(order)
    return transfer(run, dice, order, an_amount(dice, order))


def wire(run, dice, order, minor):
    line = a_line(dice, Money(minor, order.currency))
    with run.trying("staff record", line.amount, line.reference, "for", run.label(order)):
        entries.record_wire(order, line, dice.choice(run.staff))


def transfer(run, dice, order, minor, network=None):
    intent = one_of(dice, order.attempts.exclude(session_id=None).order_by("created_at")).session_id
    network = network or dice.choice(["ach", "ach", "domestic_wire_us"])
    with run.trying("the bank sends", minor, network, "for", run.label(order)):
        run.stripe.fund(intent, minor, network=network)


def send_more(run, dice):
    order = one_of(dice, [order for order in run.orders() if order.payment_method != "card"])
    send = wire if order.payment_method == "wire" else transfer
    send(run, dice, order, an_amount(dice, order))


def reverse_a_transfer(run, dice):
    funding = one_of(
        dice, [each for each in run.stripe.cash_transactions.values() if network_of(each) == "ach"]
    )
    with run.trying("the bank takes back", funding["net_amount"]):
        run.stripe.reverse_funding(funding["id"])
        run.reached.add("transfer reversed")


def settle_a_refund(run, dice):
    refund = one_of(
        dice, [each for each in run.stripe.refunds.values() if each["status"] == "requires_action"]
    )
    run.note("the buyer gives bank details")
    run.stripe.give_bank_details(refund["id"])
    run.stripe.set_refund_status(refund["id"], "succeeded")


def mend(run, dice):
    run.stripe.transfer_currencies = set(TRANSFER_TYPES)


def check(run):
    """A name is cleared only on money that is final, and on a wire only by a second person's approval."""
    for payment in Payment.objects.filter(accepted=True, order__transfer__isnull=False):
        order = payment.order
        if order.transfer.proof == "staff" or payment.recorded_at > order.cleared_at:
            continue
        assert not payment.reversible_until or payment.reversible_until <= order.cleared_at
        assert payment.attempt_id or order.cases.filter(resolution="accepted").exists()
        if payment.provider == "wire":
            recorder = WireEntry.objects.get(kind="received", payment_id=payment.payment_id).recorded_by
            approvals = order.cases.filter(reason="release_approval", resolution="approved")
            assert approvals.exclude(resolved_by=recorder).exists()


def check_the_end(run):
    """The shop holds just what the bank sent to Stripe, less what has gone back or is too little to take."""
    stripe = run.stripe
    for order in run.orders(payment_method="bank_transfer", customer__isnull=False):
        payments, customer = order.payments.filter(provider="stripe"), order.customer.id
        ids = [payment.payment_id for payment in payments]
        fundings = [
            each for each in stripe.fundings_of(customer) if each["id"] not in stripe.state.reversed_fundings
        ]
        refunds = [each for id in ids for each in stripe.refunds.of(id) if each["status"] == "succeeded"]
        by_hand = WireEntry.objects.standing().filter(kind="refunded", payment_id__in=ids)
        gone = sum(each["amount"] for each in refunds) + sum(each.amount_minor for each in by_hand)
        left = sum(stripe.state.cash.get(customer, {}).values())
        held = sum(PaymentBalance.of(payment).held.minor for payment in payments)
        assert held == sum(each["net_amount"] for each in fundings) - gone - left, run.label(order)
        assert not left or order.cases.filter(reason="bank_transfer").exists(), run.label(order)


MOVES = {send_more: 6, reverse_a_transfer: 4, settle_a_refund: 4}
