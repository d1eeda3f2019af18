import pytest

from orders.errors import Refusal
from orders.resolution import dismiss
from orders.timeline import Cause
from orders.timeline_kinds import Why
from payments import decisions
from payments.collecting import unpaid
from payments.models import Payment

UNDER_REVIEW = ("needs_review", "under_review", "not_started")


def pay_after_cancelling(shop):
    order = shop.order()
    unpaid.cancel(order, Cause.buyer(Why.CANCELLED))
    return order, shop.pay(order, force=True)


@pytest.mark.parametrize(
    ("how", "reason"),
    [
        ({"amount": 149_999}, "amount_mismatch"),
        ({"amount": 150_001}, "amount_mismatch"),
        ({"currency": "usd"}, "currency_mismatch"),
        ({"metadata": {"domainseal_shop": ""}}, "metadata_mismatch"),
    ],
)
def test_a_payment_that_differs_from_the_seal_is_recorded_but_not_accepted(shop, how, reason):
    order = shop.paid_order(**how)
    shop.wait(days=2)
    assert (shop.facts(order), shop.reasons()) == (UNDER_REVIEW, [reason])
    assert not order.payments.get().accepted
    assert shop.fresh(order).holds_name
    assert shop.milestones(order) == ["reserved", "under_review"]
    with pytest.raises(Refusal):
        dismiss(shop.decision(order, reason))


def test_a_payment_through_another_session_is_recorded_but_not_accepted(shop, stripe):
    order = shop.order()
    shop.deliver(stripe.pay(stripe.copy_session(shop.session(order))))
    assert (shop.facts(order), shop.reasons()) == (UNDER_REVIEW, ["session_mismatch"])


def test_a_session_of_one_order_that_names_another_confirms_neither(shop, stripe):
    one, other = shop.order("one.example"), shop.order("other.example")
    shop.deliver(shop.pay(one, metadata=stripe.sessions[shop.session(other)]["metadata"]))
    assert (shop.facts(one), shop.reasons()) == (UNDER_REVIEW, ["metadata_mismatch"])
    assert shop.facts(other) == ("awaiting_payment", "unpaid", "not_started")
    assert not Payment.objects.get().accepted


def test_staff_accept_a_mismatch_and_the_sale_goes_on(shop):
    order = shop.paid_order(amount=149_000)
    decisions.accept_payment(shop.decision(order, "amount_mismatch"))
    shop.drain()
    assert shop.finish_by_code(order).state == "fulfilled"


def test_staff_refund_a_mismatch_and_the_order_ends(shop):
    order = shop.paid_order(amount=149_000)
    shop.refund(order.payments.get())
    shop.wait(hours=1)
    assert (shop.facts(order), shop.reasons()) == (("expired", "refunded", "not_started"), [])


def test_two_part_payments_are_never_added_up(shop, stripe):
    order = shop.order()
    shop.deliver(shop.pay(order, amount=75_000))
    shop.deliver(stripe.pay(stripe.copy_session(shop.session(order), amount=75_000)))
    assert shop.tally(order)[2:] == (2, 0)
    assert shop.reasons(order) == ["amount_mismatch", "session_mismatch"]


def test_a_late_payment_leaves_the_next_buyer_untouched_and_is_refunded(shop):
    late, paid = pay_after_cancelling(shop)
    resold = shop.paid_order(email="next@example.com")
    shop.deliver(paid)
    assert (shop.facts(late), shop.reasons()) == (UNDER_REVIEW, ["late_payment"])
    with pytest.raises(Refusal, match="no longer free"):
        decisions.accept_payment(shop.decision(late, "late_payment"))

    shop.refund(late.payments.get())
    shop.catch_up()
    assert (shop.facts(late), shop.reasons()) == (("cancelled", "refunded", "not_started"), [])
    assert shop.finish_by_code(resold).state == "fulfilled"


def test_a_late_payment_is_reinstated_if_the_name_is_free(shop):
    order, paid = pay_after_cancelling(shop)
    shop.deliver(paid)
    decisions.accept_payment(shop.decision(order, "late_payment"))
    shop.drain()
    assert shop.finish_by_code(order).state == "fulfilled"


def test_a_second_payment_does_not_block_and_its_refund_leaves_the_order_paid(shop, stripe):
    order = shop.paid_order()
    shop.deliver(stripe.pay(stripe.copy_session(shop.session(order))))
    assert shop.tally(order)[2:] == (2, 1)
    assert (shop.state(order), shop.reasons()) == ("awaiting_fulfillment", ["second_payment"])
    with pytest.raises(Refusal, match="already has its payment"):
        decisions.accept_payment(shop.decision(order, "second_payment"))

    shop.refund(order.payments.get(accepted=False))
    shop.catch_up()
    assert (shop.facts(order), shop.reasons()) == (("awaiting_fulfillment", "confirmed", "in_progress"), [])


def test_a_kept_payment_opens_no_further_case(shop, stripe):
    order = shop.paid_order()
    second = stripe.pay(stripe.copy_session(shop.session(order)))
    shop.deliver(second)
    decisions.keep_payment(shop.decision(order, "second_payment"))
    shop.deliver(second.with_new_id())
    assert shop.reasons() == []
    assert order.payments.get(accepted=False).kept


@pytest.mark.parametrize("status", ["no_payment_required", "a_status_of_the_future"])
def test_a_status_other_than_paid_never_confirms(shop, status):
    order = shop.paid_order(payment_status=status)
    assert (shop.facts(order), shop.reasons()) == (UNDER_REVIEW, ["unexpected_status"])
    assert not Payment.objects.exists()


@pytest.mark.parametrize("claimant", ["another order", "no order"])
def test_an_event_that_claims_another_orders_payment_confirms_nothing_and_lifts_no_stop(
    shop, stripe, claimant
):
    disputed, other = shop.paid_order(), shop.order("other.example")
    payment_id = shop.purchase(disputed).payment_id
    shop.deliver(stripe.dispute(payment_id))
    forged = shop.pay(other).altered(payment_intent=payment_id)
    if claimant == "no order":
        mark = forged.subject["metadata"] | {"domainseal_order": "DS-X", "domainseal_attempt": "att_x"}
        forged = forged.altered(object={"id": "cs_unknown", "metadata": mark})
    shop.deliver(forged)
    assert not shop.fresh(other).paid_at
    assert shop.decision(disputed, "dispute").case.blocking


def test_a_name_is_not_released_while_a_payment_without_an_order_claims_it(shop, stripe, registry):
    order = shop.paid_order()
    forgotten = {"domainseal_order": "DS-GONE", "domainseal_attempt": "att_gone"}
    shop.deliver(stripe.pay(stripe.copy_session(shop.session(order), metadata=forgotten)))
    shop.send_to(order)
    assert shop.reasons() == ["name_unavailable", "unknown_order"]
    assert registry[order.domain_name].locked


def test_when_the_wrong_one_of_two_payments_is_refunded_the_other_can_be_the_purchase(shop, stripe):
    order = shop.paid_order()
    first = shop.purchase(order).payment_id
    shop.deliver(second := stripe.pay(stripe.copy_session(shop.session(order))))
    shop.deliver(refund := stripe.refund(first))
    assert (shop.facts(order)[:2], shop.fresh(order).holds_name) == (("needs_review", "under_review"), True)
    decisions.accept_payment(shop.decision(order, "second_payment"))
    shop.drain()
    assert shop.facts(shop.finish_by_code(order)) == ("fulfilled", "confirmed", "complete")
    assert shop.purchase(order).payment_id == second.payment_intent

    shop.deliver(stripe.set_refund_status(refund.object_id, "failed"))
    assert shop.reasons() == ["refund_failed", "second_payment"]


@pytest.mark.parametrize("damage", [{"amount_total": None}, {"amount_total": 1500.5}, {"currency": None}])
def test_a_paid_event_that_states_no_amount_is_read_from_stripe(shop, damage):
    order = shop.order()
    shop.deliver(shop.pay(order).altered(**damage))
    assert shop.purchase(order).amount == order.amount
