"""Every sale that the release began can be brought to its end."""

from datetime import timedelta

from django.core.management import call_command

from tests.upgrade import outside
from tests.upgrade.people import act_as_buyer, act_as_staff, open_cases, order_of
from tests.upgrade.recorded import BUYERS, ORDERS

PRICE = 150_000
CLOSED = ("cancelled", "expired", "refunded")
ROUNDS = 12

APPROVED = (
    *("approved", "approved-just-now", "warning-waived", "part-refund-waived", "failed-refund-waived"),
    *("won-dispute-waived", "excess-forgotten", "destination-corrected"),
)
# These buyers end without a name. Every other gets theirs.
UNSOLD = {
    *("expired", "cancelled", "orphan", "unknown-to-stripe", "payment-kept", "link-used"),
    *("refunded", "refund-pending", "refund-failed", "refund-unknown", "refund-not-made", "recalled"),
    *("called-off", "charged-back", "resold", "name-gone", "paid-then-marked-sold", "open-then-marked-sold"),
}
# The seller ends with the price of each name that is sold and nothing of any other, but for these.
HELD = {
    "sold-long-ago": 142_500,
    "underpaid": 75_000,
    "excess-forgotten": 165_000,
    "payment-kept": 75_000,
    "called-off": PRICE,
    "name-unpaid": 0,
    "part-refunded-again": 100_000,
    **dict.fromkeys(
        ("partly-refunded", "part-refund-waived", "refund-intended", "refund-not-exported"), 140_000
    ),
}


def test_what_staff_had_approved_or_waived_needs_no_second_decision(shop):
    for _ in range(3):
        shop.catch_up()
        for buyer in APPROVED:
            act_as_buyer(shop, buyer)
    shop.catch_up()
    assert {buyer: order_of(buyer)["state"] for buyer in APPROVED} == dict.fromkeys(APPROVED, "fulfilled")


def test_every_unfinished_sale_can_be_finished_through_the_pages(shop):
    waiting = [buyer for buyer, order in ORDERS.items() if order["state"] not in ("fulfilled", *CLOSED)]
    for _ in range(ROUNDS):
        outside.settle(shop.stripe)
        shop.catch_up()
        for case in open_cases():
            buyer = BUYERS.get(case["order"])
            act_as_staff(shop, case, sell=buyer is not None and buyer not in UNSOLD)
        shop.catch_up()
        for buyer in waiting:
            act_as_buyer(shop, buyer)
        shop.catch_up()
        states = {buyer: order_of(buyer)["state"] for buyer in ORDERS}
        waiting = [buyer for buyer in ORDERS if states[buyer] not in ("fulfilled", *CLOSED)]
        if not waiting and not open_cases():
            break
        shop.clock.shift(timedelta(hours=8))

    call_command("reconcile")
    assert [(BUYERS.get(case["order"]), case["reason"]) for case in open_cases()] == []
    assert waiting == []
    assert {buyer for buyer in ORDERS if states[buyer] != "fulfilled"} == UNSOLD

    sold = {order["domain"] for buyer, order in ORDERS.items() if buyer not in UNSOLD}
    names = {order["domain"] for order in ORDERS.values()}
    assert {name for name in names if shop.registry[name].account == "buyer"} == sold
    assert [name for name in names if len(shop.registry.books(name).pushes) > 1] == []
    held = outside.money_held(shop.stripe)
    usual = {buyer: 0 if buyer in UNSOLD else PRICE for buyer in ORDERS}
    assert {buyer: held[buyer] for buyer in ORDERS} == usual | HELD
    call_command("audit")


def test_what_the_release_said_wrongly_or_forgot_is_put_right_by_the_workers(shop):
    shop.drain("payments")
    told = {
        "called-off": "kept",
        "payment-kept": "kept",
        "charged-back": "charged_back",
        "resold": "under_review",
    }
    assert {buyer: order_of(buyer)["payment_detail"] for buyer in told} == told
    assert order_of("open-then-marked-sold")["state"] == "cancelled"
    cases = {(BUYERS.get(case["order"]), case["reason"]) for case in open_cases()}
    assert cases >= {("excess-forgotten", "excess_payment"), ("paid-then-marked-sold", "name_gone")}
    assert ("part-refunded-again", "refund_failed") not in cases
    call_command("audit")
