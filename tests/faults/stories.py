"""The stories of the crash matrix. A step keeps nothing in memory, so any of them can start again."""

from dataclasses import dataclass, field
from uuid import UUID

from django.db.models import Min
from django.test import override_settings
from django.utils import timezone

from accounting.analytics import messages
from core.money import Money
from core.outbox.models import Job
from fulfillment.actions import buyer, staff
from fulfillment.marketplaces.models import Listing
from orders.models import Order, ReviewCase
from orders.offers.models import MoveKind, Offer
from orders.offers.negotiating import OfferRequest, make_move, make_offer
from orders.people import user_for
from orders.sealing import OrderRequest, place_order
from orders.timeline import Cause
from orders.timeline_kinds import Why
from payments import decisions
from payments.collecting import checkout, unpaid
from payments.leases import charging
from payments.wire import entries
from tests.accounting.invoices.selling import taxing
from tests.faults.judge import judge
from tests.fulfillment.marketplaces.stories import list_at_afternic
from tests.payments import leases, wires
from tests.seller.choices import choose
from tests.support.shop import NAME, PRICE

MAX_WAITS = 40


@dataclass(frozen=True)
class Story:
    steps: list
    ending: str
    # Steps before and after, in which nothing crashes.
    prologue: list = field(default_factory=list)
    epilogue: list = field(default_factory=list)
    registrar: str = "namecom"
    may_review: frozenset = frozenset()


def request(step):
    """A person's request. If it dies, they send it again, and may be told that it was already done."""
    step.is_request = True
    return step


def order():
    return Order.objects.select_related("transfer").get()


def work_until(condition):
    """Stripe sends what was not acknowledged, and time moves from job to job until the condition holds."""

    def work(shop):
        for _ in range(MAX_WAITS):
            shop.catch_up()
            due = Job.objects.unfinished().aggregate(at=Min("due_at"))["at"]
            if condition(shop) or due is None:
                return
            shop.clock.move_to(max(due, timezone.now()))

    return work


def state_is(state):
    return work_until(lambda shop: order().state == state)


def stage_is(stage):
    return work_until(lambda shop: order().transfer.stage == stage or shop.reasons())


@request
def buy(shop):
    checkout.pay(place_order(user_for("buyer@example.com"), OrderRequest(NAME), "the-form's-key"))


@request
def offer_a_price(shop):
    make_offer(user_for("buyer@example.com"), OfferRequest(NAME, Money(90_000, "EUR")))


@request
def counter(shop):
    make_move(Offer.objects.get(), MoveKind.OFFER, 1, staff=shop.staff(), amount_minor=120_000)


@request
def accept(shop):
    make_move(Offer.objects.get(), MoveKind.ACCEPT, 2)


@request
def buy_as_agreed(shop):
    wanted = OrderRequest(NAME, private_link=Offer.objects.get().agreed_price)
    checkout.pay(place_order(user_for("buyer@example.com"), wanted, "the-form's-key"))


def work(shop):
    shop.drain()


def pay(shop):
    shop.pay(order())


@request
def come_back(shop):
    unpaid.buyer_returned(order())


@request
def cancel(shop):
    unpaid.cancel(order(), Cause.buyer(Why.CANCELLED))


@request
def ask_for_code(shop):
    buyer.choose_destination(order(), "porkbun")


@request
def use_code(shop):
    shop.registry.transfer(NAME, buyer.reveal_code(order()), "porkbun")


@request
def ask_for_push(shop):
    buyer.choose_destination(order(), order().domain.account.registrar, "buyer")


@request
def supply_code(shop):
    if shop.reasons():
        staff.supply_code(shop.decision(order(), "manual_transfer"), "typed-by-hand")


def use_supplied_code(shop):
    """In test mode the buyer is shown a dummy."""
    buyer.reveal_code(order())
    shop.registry.transfer(NAME, shop.registry[NAME].code, "porkbun")


def settle_unknown_push(shop):
    if ReviewCase.objects.open().exists():
        assert not judge(shop.sandbox).problems
        decide = staff.confirm_push if shop.registry[NAME].pending_push else staff.confirm_no_push
        decide(shop.decision(order(), "push_unknown"))


def accept_push(shop):
    shop.registry.accept_push(NAME)


@request
def refund(shop):
    payment = shop.purchase(order())
    shop.refund(payment, key=UUID(int=1))


def take_banks(shop):
    choose(bank_transfer=True)
    shop.drain()


@request
def buy_by_transfer(shop):
    wanted = OrderRequest(NAME, payment_method="bank_transfer")
    checkout.pay(place_order(user_for("buyer@example.com"), wanted, "the-form's-key"))


def transfer_too_much(shop):
    shop.stripe.fund(shop.session(order()), PRICE + 7000)


@request
def return_the_excess(shop):
    shop.refund(order().payments.get(accepted=False), key=UUID(int=2))


def refund_arrives(shop):
    (refund,) = shop.stripe.refunds
    shop.stripe.give_bank_details(refund)
    shop.stripe.set_refund_status(refund, "succeeded")


def order_by_wire(shop):
    wires.wire_order(shop)
    shop.drain()


@request
def record_the_wire(shop):
    entries.record_wire(order(), wires.line(PRICE), shop.staff())


@request
def approve(shop):
    if shop.reasons():
        decisions.approve_release(shop.decision(order(), "release_approval", "second@example.com"))


def lease_for_two_months(shop):
    leases.lease(shop, paid=1, months=2)


def lease_for_three_months(shop):
    leases.lease(shop, paid=1)


def a_month_passes(shop):
    leases.jump_to(shop, order(), 2)


@request
def ask_to_pay_off(shop):
    charging.pay_by_link(order(), 2, pay_off=True)


def hold_exports(shop):
    """Sell the name and refund it, and leave both exports waiting."""
    with override_settings(ANALYTICS_ENABLED=False):
        for step in [*SOLD, refund, MONEY_RETURNED]:
            step(shop)
    purchase = shop.purchase(order())
    messages.queue_purchase(purchase)
    messages.queue_refund(purchase.refunds.get())


def on_sale_at_afternic(expected):
    wait = work_until(lambda shop: not Listing.objects.exclude(gap_since=None).exists())

    def align(shop):
        wait(shop)
        assert shop.sandbox.marketplaces.is_on_sale("afternic", NAME) == expected

    return align


def has_both_documents(shop):
    work_until(lambda shop: order().invoices.count() == 2)(shop)
    assert [document.position for document in order().invoices.all()] == [1, 1]


MONEY_RETURNED = work_until(lambda shop: order().money_returned)
PAID = [buy, pay, state_is("awaiting_fulfillment")]
CODE_READY = [*PAID, ask_for_code, stage_is("ready")]
SOLD = [*CODE_READY, use_code, state_is("fulfilled")]
PUSHED = [ask_for_push, stage_is("released"), settle_unknown_push, stage_is("released"), accept_push]

STORIES = {
    "a sale by code": Story(SOLD, "fulfilled"),
    "a sale by push": Story(
        [come_back, state_is("awaiting_fulfillment"), *PUSHED, state_is("fulfilled")],
        "fulfilled",
        prologue=[buy, work, pay],
        registrar="dnsimple",
        may_review=frozenset({"push_unknown"}),
    ),
    "an unlock and a push at Dynadot": Story(
        PUSHED,
        "fulfilled",
        prologue=PAID,
        epilogue=[state_is("fulfilled")],
        registrar="dynadot",
        may_review=frozenset({"push_unknown"}),
    ),
    "an unlock at Namecheap, and a code from staff": Story(
        [ask_for_code, stage_is("ready"), supply_code, stage_is("ready")],
        "fulfilled",
        prologue=PAID,
        epilogue=[use_supplied_code, state_is("fulfilled")],
        registrar="namecheap",
        may_review=frozenset({"manual_transfer"}),
    ),
    "a sale by offer": Story(
        [offer_a_price, counter, accept, work, buy_as_agreed],
        "fulfilled",
        epilogue=SOLD[1:],
    ),
    "a transfer above the price": Story(
        [
            *[buy_by_transfer, work, transfer_too_much],
            work_until(lambda shop: order().cleared_at and shop.reasons()),
        ],
        "fulfilled",
        prologue=[take_banks],
        epilogue=[
            *[return_the_excess, work_until(lambda shop: shop.stripe.refunds), refund_arrives],
            *[work_until(lambda shop: not shop.reasons()), *SOLD[len(PAID) :]],
        ],
        may_review=frozenset({"second_payment"}),
    ),
    "a wire": Story(
        [record_the_wire, work_until(lambda shop: shop.reasons()), approve, state_is("awaiting_fulfillment")],
        "fulfilled",
        prologue=[order_by_wire],
        epilogue=SOLD[len(PAID) :],
        may_review=frozenset({"release_approval"}),
    ),
    "a monthly charge": Story(
        [work_until(lambda shop: shop.reasons())],
        "fulfilled",
        prologue=[lease_for_two_months, a_month_passes],
        epilogue=[approve, state_is("awaiting_fulfillment"), *SOLD[len(PAID) :]],
        may_review=frozenset({"release_approval"}),
    ),
    "a payoff": Story(
        [ask_to_pay_off, pay, state_is("awaiting_fulfillment")],
        "fulfilled",
        prologue=[lease_for_three_months],
        epilogue=SOLD[len(PAID) :],
    ),
    "a cancellation": Story([cancel, state_is("cancelled")], "cancelled", prologue=[buy, work]),
    "a name taken off another marketplace and put back": Story(
        [on_sale_at_afternic(False), cancel, on_sale_at_afternic(True), state_is("cancelled")],
        "cancelled",
        prologue=[list_at_afternic, take_banks, buy_by_transfer],
    ),
    "a refund": Story([refund, MONEY_RETURNED], "fulfilled", prologue=SOLD),
    "an invoice and its credit note": Story(
        [pay, state_is("awaiting_fulfillment"), refund, state_is("refunded"), has_both_documents],
        "refunded",
        prologue=[lambda shop: taxing(), buy, work],
    ),
    "a refund during a hand-over": Story([refund, state_is("refunded")], "refunded", prologue=CODE_READY),
}
EXPORT = Story([work], "fulfilled", prologue=[hold_exports])
