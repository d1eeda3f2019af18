"""Real backups, made by pg_dump and put back by pg_restore, while Stripe and the registrar remember."""

from datetime import timedelta
from functools import partial

import pytest
from django.core.exceptions import ValidationError
from django.core.management import CommandError
from django.utils import timezone

from catalog.editing import change_domain
from catalog.models import Domain
from fulfillment.actions import buyer, staff
from orders.errors import NotForSale, Refusal
from orders.timeline import Cause
from orders.timeline_kinds import Why
from payments import decisions
from payments.collecting import checkout, unpaid
from reconciliation.health import alerts
from reconciliation.models import Run
from reconciliation.sweep.runs import advance, start_sweep

pytestmark = pytest.mark.slow

NAME = "harbor.example"


def status(name=NAME):
    return Domain.objects.get(name=name).status


def test_neither_a_refund_nor_a_push_made_after_the_backup_is_repeated(
    shop, stripe, registry, backup, reconcile
):
    shop.list(registrar="dnsimple")
    pushed, refunded = shop.paid_order(), shop.paid_order("two.example")
    # Both are decided, and waiting for a worker, when the backup is taken.
    buyer.choose_destination(pushed, "dnsimple", "buyer-account")
    shop.refund(shop.purchase(refunded), 5000)
    backup.take()
    shop.catch_up()
    assert (registry.books(NAME).pushes, len(stripe.refunds)) == (["buyer-account"], 1)

    shop.clock.shift(timedelta(days=2))  # Stripe has forgotten the refund's idempotency key.
    backup.restore()
    reconcile("--after-restore")
    shop.wait(hours=2)
    assert (registry.books(NAME).pushes, len(stripe.refunds)) == (["buyer-account"], 1)
    assert (shop.reasons(pushed), shop.reasons(refunded)) == (["restored"], ["partial_refund", "restored"])

    registry.accept_push(NAME)
    staff.confirm_complete(shop.page_of(pushed, "The registrar shows it in the buyer's account."))
    assert (shop.state(pushed), shop.reasons(pushed)) == ("fulfilled", [])


def test_an_ordinary_sweep_after_a_restore_would_let_the_push_be_sent_again(shop, backup, reconcile):
    shop.list(registrar="dnsimple")
    order = shop.paid_order()
    buyer.choose_destination(order, "dnsimple", "buyer-account")
    backup.take()
    shop.drain()
    backup.restore()
    reconcile()
    shop.drain()
    assert shop.registry.books(NAME).pushes == ["buyer-account"] * 2


def test_a_stopped_order_shows_no_code_until_staff_have_checked(shop, reconcile):
    order = shop.paid_order()
    shop.send_to(order)
    reconcile("--after-restore")
    with pytest.raises(Refusal):
        shop.reveal(order)
    staff.confirm_not_handed_over(shop.decision(order, "restored"))
    assert shop.reveal(order)


def test_an_order_that_was_unpaid_in_the_backup_never_passes_the_gate_even_beside_workers(shop, backup):
    order = shop.order()
    backup.take()
    shop.deliver(shop.pay(order))
    shop.finish_by_code(order)
    backup.restore()

    run = start_sweep("command", Run.Kind.RESTORE)
    while not run.finished_at:
        advance(run)
        shop.drain("payments", "fulfillment")
    assert shop.facts(order) == ("needs_review", "confirmed", "not_started")
    assert (shop.reasons(order), run.outcome) == (["restored"], "flagged")


def test_a_refund_found_by_the_sweep_does_not_put_a_name_that_may_be_gone_on_sale(
    shop, stripe, backup, reconcile
):
    order = shop.order()
    backup.take()
    shop.deliver(paid := shop.pay(order))
    shop.finish_by_code(order)
    stripe.refund(paid.payment_intent)
    backup.restore()
    reconcile("--after-restore")
    assert (shop.reasons(order), shop.fresh(order).holds_name) == (["restored"], True)


def test_an_order_that_was_never_paid_goes_on_by_itself(shop, reconcile):
    order = shop.order()
    assert reconcile("--after-restore").outcome == "clean"
    assert (shop.facts(order), shop.reasons()) == (("awaiting_payment", "unpaid", "not_started"), [])
    shop.deliver(shop.pay(order))
    assert shop.state(order) == "awaiting_fulfillment"


def test_a_name_that_the_backup_shows_as_refunded_and_free_but_was_sold_again_comes_off_sale(
    shop, backup, reconcile
):
    shop.refund(shop.purchase(shop.paid_order()))
    shop.catch_up()
    backup.take()
    shop.finish_by_code(shop.paid_order(email="second@example.com"))
    backup.restore()
    reconcile("--after-restore")
    assert shop.reasons() == ["unknown_order"]
    with pytest.raises(NotForSale):
        shop.order(email="third@example.com")


def test_a_name_that_was_paid_for_after_the_backup_is_listed_again_only_once_that_is_settled(
    shop, stripe, backup, reconcile
):
    domain = shop.list()
    backup.take()
    payment_id = shop.purchase(shop.paid_order()).payment_id
    backup.restore()
    reconcile("--after-restore")
    relist = partial(change_domain, domain, "staff", status="listed", still_mine=True)
    with pytest.raises(ValidationError, match="Settle that case"):
        relist()
    stripe.refund(payment_id)
    shop.catch_up()
    assert (shop.reasons(), relist().status) == ([], "listed")


def test_an_unpaid_order_cannot_be_paid_for_a_name_that_went_to_a_later_buyer(shop, backup, reconcile):
    first = shop.seal()
    backup.take()
    unpaid.cancel(first, Cause.buyer(Why.CANCELLED))
    shop.paid_order(email="second@example.com")
    backup.restore()
    reconcile("--after-restore")
    assert shop.reasons(first) == ["restored"]
    with pytest.raises(checkout.NotPayable):
        checkout.pay(first)


def test_a_closed_order_that_was_reinstated_after_the_backup_is_stopped(shop, backup, reconcile):
    order = shop.order()
    shop.wait(hours=1)
    backup.take()
    shop.deliver(shop.pay(order, force=True))
    decisions.accept_payment(shop.decision(order, "late_payment"))
    shop.drain()
    shop.finish_by_code(order)
    backup.restore()
    reconcile("--after-restore")
    assert (shop.reasons(order), status()) == (["late_payment", "restored"], "withheld")


def test_payments_under_way_that_the_backup_does_not_know_cannot_sell_a_name_twice(
    shop, stripe, backup, reconcile
):
    shop.list()
    shop.list("slow.example")
    backup.take()
    session_id = shop.session(shop.order())
    shop.pay(shop.order("slow.example"), delayed=True)
    foreign = stripe.foreign_session()
    backup.restore()
    reconcile("--after-restore")
    assert (stripe.sessions[session_id]["status"], stripe.sessions[foreign]["status"]) == ("expired", "open")
    assert (status(), status("slow.example")) == ("listed", "withheld")


def test_orders_are_stopped_even_if_stripe_cannot_be_reached(shop, sandbox, reconcile):
    order = shop.paid_order()
    sandbox.faults.drop("GET", "^/v1/", times=None)
    with pytest.raises(CommandError, match="incomplete"):
        reconcile("--after-restore")
    assert shop.reasons(order) == ["restored"]
    assert "restore_unfinished" in [alert.key for alert in alerts()]


def test_an_unfinished_run_out_of_the_backup_itself_is_started_again(shop, reconcile):
    advance(start_sweep("command", Run.Kind.RESTORE, due_at=timezone.now() + timedelta(hours=1)))
    order = shop.paid_order()
    reconcile("--after-restore")
    assert shop.reasons(order) == ["restored"]


def test_a_code_that_was_ready_in_the_backup_counts_as_seen(shop, stripe, backup, reconcile):
    order = shop.paid_order()
    shop.send_to(order)
    backup.take()
    shop.reveal(order)
    backup.restore()
    reconcile("--after-restore")
    staff.confirm_not_handed_over(shop.decision(order, "restored"))
    shop.deliver(stripe.refund(shop.purchase(order).payment_id))
    assert (shop.reasons(), shop.fresh(order).holds_name) == (["recall"], True)


def test_a_restored_order_with_no_payment_cannot_be_called_complete(shop, stripe, backup, reconcile):
    order = shop.order()
    backup.take()
    unpaid.cancel(order, Cause.buyer(Why.CANCELLED))
    shop.paid_order(email="next@example.com")
    backup.restore()
    reconcile("--after-restore")
    assert shop.reasons(order) == ["restored"]
    with pytest.raises(Refusal):
        staff.confirm_complete(shop.page_of(order, "The name has gone."))


def test_a_mismatch_can_be_accepted_after_its_name_is_found_to_have_gone(shop, reconcile):
    order = shop.paid_order(amount=149_000)
    reconcile("--after-restore")
    staff.confirm_complete(shop.page_of(shop.fresh(order), "The buyer has it."))
    decisions.accept_payment(shop.decision(order, "amount_mismatch"))
    assert shop.facts(order) == ("fulfilled", "confirmed", "complete")
