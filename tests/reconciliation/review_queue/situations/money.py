from datetime import timedelta

from payments import decisions
from tests.payments.transfers import send, transfer_order
from tests.payments.wires import record, wire_order
from tests.reconciliation.review_queue.situations.register import case
from tests.support.shop import PRICE


def copy_is_paid(shop, order, **changes):
    shop.stripe.pay(shop.stripe.copy_session(shop.session(order), **changes))


def payment_id(shop, order):
    return shop.purchase(order).payment_id


@case("amount_mismatch", "Check with Stripe", "Accept the payment", ends_as="awaiting_fulfillment")
def half_is_paid(shop):
    shop.paid_order(amount=PRICE // 2)


@case("currency_mismatch", "Refund", ends_as="expired")
def paid_in_dollars(shop):
    shop.paid_order(currency="usd")
    shop.clock.shift(timedelta(hours=1))


@case("session_mismatch", "Accept the payment", ends_as="awaiting_fulfillment")
def paid_through_a_copy(shop):
    copy_is_paid(shop, shop.order())


@case("metadata_mismatch", "Refund", ends_as="expired")
def paid_for_another_order(shop):
    shop.paid_order(metadata={"domainseal_order": "DS-0000-0000-0000"})
    shop.clock.shift(timedelta(hours=1))


@case("late_payment", "Reinstate the order", ends_as="awaiting_fulfillment")
def paid_after_expiry(shop):
    order = shop.order()
    shop.wait(hours=1)
    shop.pay(order, force=True)


@case("second_payment", "Refund", ends_as="awaiting_fulfillment")
def paid_twice(shop):
    copy_is_paid(shop, shop.paid_order())


@case("refund_returned", "Reinstate the order", ends_as="awaiting_fulfillment")
def a_refund_of_a_transfer_expires(shop):
    send(shop, order := transfer_order(shop))
    shop.refund(payment := shop.purchase(order))
    shop.catch_up()
    shop.stripe.expire_refund(payment.refunds.get().id)


@case("name_off_sale", "Refund", ends_as="cancelled")
def paid_just_as_the_name_was_sold_elsewhere(shop):
    shop.pay(shop.order())
    shop.set_status("sold")


@case("excess_payment", "Refund", ends_as="awaiting_fulfillment")
def too_much_is_accepted(shop):
    decisions.accept_payment(shop.decision(shop.paid_order(amount=PRICE + 14_500), "amount_mismatch"))


@case("excess_payment", "Keep the excess", ends_as="awaiting_fulfillment")
def the_excess_is_settled_another_way(shop):
    too_much_is_accepted(shop)


def orphan(shop):
    unknown = {"domainseal_order": "DS-0000-0000-0000", "domainseal_attempt": "att_forgotten"}
    copy_is_paid(shop, shop.order(), metadata=unknown)


@case("unknown_order", "Check with Stripe", "Keep the money", ends_as="cancelled")
def an_orphan_is_kept(shop):
    orphan(shop)


@case("unknown_order", "Refund", ends_as="cancelled")
def an_orphan_is_refunded(shop):
    orphan(shop)


@case("unexpected_status", "Dismiss", ends_as="awaiting_payment")
def no_payment_was_required(shop):
    shop.paid_order(payment_status="no_payment_required")


@case("stripe_disagrees", "Call the sale off", ends_as="cancelled")
def stripe_does_not_know_the_payment(shop):
    shop.stripe.forget(shop.pay(shop.order()).payment_intent)


@case("partial_refund", "Approve release", ends_as="awaiting_fulfillment")
def part_is_refunded_at_stripe(shop):
    shop.stripe.refund(payment_id(shop, shop.paid_order()), 10_000)


@case("refund_failed", "Refund", ends_as="refunded")
def a_refund_fails(shop):
    shop.stripe.refund(payment_id(shop, shop.paid_order()), status="failed")


@case("refund_unknown", "The refund was not made", ends_as="needs_review")
def stripe_fails_during_a_refund(shop):
    order = shop.paid_order()
    shop.sandbox.faults.answer("POST", "/v1/refunds", 500)
    shop.refund(shop.purchase(order))
    shop.wait(minutes=11)


@case("dispute", "Approve release", ends_as="awaiting_fulfillment")
def a_dispute_is_won(shop):
    dispute = shop.stripe.dispute(payment_id(shop, shop.paid_order()))
    shop.catch_up()
    shop.stripe.set_dispute_status(dispute.object_id, "won")


@case("dispute", "Call the sale off", ends_as="cancelled")
def a_part_is_charged_back(shop):
    shop.stripe.dispute(payment_id(shop, shop.paid_order()), 10_000, "lost")


@case("dispute", "Mark as dealt with", ends_as="fulfilled")
def disputed_after_the_transfer(shop):
    shop.stripe.dispute(payment_id(shop, shop.finish_by_code(shop.paid_order())))


@case("fraud_warning", "Refund", ends_as="refunded")
def the_issuer_warns(shop):
    shop.stripe.warn_of_fraud(payment_id(shop, shop.paid_order()))


@case("radar_review", "Check with Stripe", "Approve release", ends_as="awaiting_fulfillment")
def a_review_is_approved_unannounced(shop):
    order = shop.paid_order(review=True)
    shop.stripe.lose(shop.stripe.close_review(payment_id(shop, order)))


@case("release_approval", "Approve release", ends_as="awaiting_fulfillment")
def paid_without_3d_secure(shop):
    shop.paid_order(three_d_secure=False)


@case("amount_mismatch", "Record a wire", "Reverse an entry", ends_as="payment_confirmed")
def the_wrong_wire_is_recorded(shop):
    record(shop, wire_order(shop), PRICE // 2)


@case("bank_transfer", "Dismiss", ends_as="awaiting_fulfillment")
def ten_cents_too_many_are_transferred(shop):
    send(shop, transfer_order(shop), PRICE + 10)


@case("refund_to_send", "Record a refund that you sent", ends_as="refunded")
def a_wire_is_to_go_back(shop):
    shop.refund(record(shop, wire_order(shop)))
