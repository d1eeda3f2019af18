"""An approval holds for the facts that staff saw, whatever the language and the limits are later."""

import pytest

from orders.errors import Refusal
from payments import decisions
from tests.support.languages import another_language


def approve(shop, order, reason):
    decisions.approve_release(shop.decision(order, reason))
    shop.drain()


@pytest.mark.parametrize("limits", [{"EUR": 100}, {"EUR": 250_000}, {"EUR": 900_000}, {}])
@pytest.mark.parametrize("three_d_secure", [True, False])
def test_an_approval_outlasts_a_change_of_the_limit(shop, settings, limits, three_d_secure):
    shop.list(price=300_000)
    order = shop.paid_order(three_d_secure=three_d_secure)
    approve(shop, order, "release_approval")
    settings.AUTO_RELEASE_LIMITS = limits
    assert shop.finish_by_code(order).state == "fulfilled"
    assert order.cases.count() == 1


def test_a_lower_limit_stops_a_payment_that_nobody_approved(shop, settings):
    approve(shop, shop.paid_order("other.example", three_d_secure=False), "release_approval")
    order = shop.paid_order()
    shop.send_to(order)
    settings.AUTO_RELEASE_LIMITS = {"EUR": 100}
    with pytest.raises(Refusal):
        shop.reveal(order)
    assert shop.reasons(order) == ["release_approval"]


def test_approving_an_amount_does_not_cover_a_card_that_proves_unauthenticated(shop, stripe):
    shop.list(price=300_000)
    order = shop.paid_order()
    approve(shop, order, "release_approval")
    shop.send_to(order)
    stripe.charges[shop.purchase(order).charge_id]["payment_method_details"]["card"]["three_d_secure"] = None
    with pytest.raises(Refusal):
        shop.reveal(order)
    risks = shop.decision(order, "release_approval").case.evidence["risks"]
    assert [risk["code"] for risk in risks] == ["no_3d_secure", "above_limit"]


def test_another_language_withdraws_no_hand_over_that_staff_approved(shop, stripe):
    order = shop.paid_order(three_d_secure=False)
    approve(shop, order, "release_approval")
    shop.deliver(stripe.refund(shop.purchase(order).payment_id, 10_000))
    approve(shop, order, "partial_refund")
    shop.send_to(order)
    code = shop.reveal(order)
    with another_language():
        assert str(order.amount) == "1.500,00\xa0€"
        assert shop.reveal(order) == code
        shop.drain()
    assert (shop.reasons(), shop.fresh(order).transfer.stage) == ([], "released")


def test_mail_that_was_queued_in_one_language_is_still_true_in_another(shop, stripe, mailoutbox):
    order = shop.paid_order()
    stripe.deliver(stripe.refund(shop.purchase(order).payment_id, 10_000))
    shop.drain("payments")
    with another_language():
        shop.drain()
    assert order.mails.get(milestone="refunded").details == {"amount": {"minor": 10_000, "currency": "EUR"}}
    assert any("We have refunded €100.00" in message.body for message in mailoutbox)
