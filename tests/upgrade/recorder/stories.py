"""What happened in the shop before the upgrade. The stories run in this order, so the slow ones come first.

At `yield` a story waits until all have got that far and the workers have stopped for good.
"""

from contextlib import suppress
from datetime import timedelta
from uuid import uuid4

from django.conf import settings
from django.core.management import CommandError, call_command
from django.utils import timezone
from orders.catalog import bulk
from orders.catalog.models import DiscountCode
from orders.outbox import lease
from orders.outbox.worker import MAX_ATTEMPTS

from fulfillment import buyer, staff
from orders import resolution
from orders.mail import Milestone
from orders.models import Mail
from orders.timeline import Cause
from payments import decisions, unpaid
from reconciliation import housekeeping, schedule, staff_mail
from reconciliation.admin import chores
from reconciliation.sweep.runs import start_sweep
from storefront import enquiries
from storefront.models import BillingDetails

STORIES = []
NO_SUCH_ORDER = {"domainseal_order": "DS-0000-0000-0000", "domainseal_attempt": "att_forgotten"}


def story(tell):
    STORIES.append(tell)
    return tell


# Weeks and days ago


@story
def restored(sale):
    sale.pay()
    with suppress(CommandError, SystemExit):
        call_command("reconcile", "--after-restore")


@story
def sold_long_ago(sale):
    DiscountCode.objects.create(code="ONCE", percent_off=5, max_uses=1)
    sale.shop.deliver(sale.shop.pay(sale.open(discount_code="ONCE")))
    sale.shop.finish_by_code(sale.order)
    BillingDetails.objects.create(order=sale.order, company="Example Trading", tax_id="XX123")


@story
def silent(sale):
    sale.pay()
    sale.wait(days=2, hours=1)
    sale.wait(days=12)
    schedule.tick()


@story
def job_given_up(sale):
    paid = sale.shop.pay(sale.open())
    sale.faults.answer("GET", paid.payment_intent, 503, times=None)
    sale.wait(days=4)
    sale.faults.clear()


@story
def export_unknown(sale):
    sale.faults.drop("POST", "/analytics/")
    sale.pay()
    sale.wait(hours=25)


@story
def expired(sale):
    sale.open()
    sale.wait(hours=1)


@story
def paid_late(sale):
    expired(sale)
    sale.shop.pay(sale.order, force=True)


@story
def debit_declined(sale):
    sale.pay(delayed=True)
    sale.stripe.finish_delayed(sale.shop.session(sale.order), succeed=False)
    sale.wait(hours=1)


@story
def refund_unknown(sale):
    sale.pay()
    sale.faults.answer("POST", "/v1/refunds", 500)
    sale.refund()
    sale.wait(minutes=11)


@story
def refund_not_made(sale):
    refund_unknown(sale)
    sale.decide("refund_unknown", decisions.confirm_refund_not_made)


@story
def push_lost(sale):
    sale.faults.drop("POST", "/pushes")
    sale.push("dnsimple")
    sale.wait(minutes=20)


@story
def went_elsewhere(sale):
    sale.registry.transfer(sale.name, sale.show_code(), "gandi")
    sale.wait(minutes=1)


@story
def name_unpaid(sale):
    sale.registry.transfer(sale.name, sale.show_code(), "porkbun", pending=True)
    sale.shop.deliver(sale.stripe.refund(sale.payment.payment_id))
    sale.registry.finish_transfer(sale.name)
    sale.wait(minutes=5)


@story
def sold_by_push(sale):
    sale.push("dnsimple")
    sale.registry.accept_push(sale.name)
    sale.wait(minutes=1)


# Names


@story
def withheld_listed(sale):
    sale.list(status_note="Ask the broker first.")
    sale.registry.lose(sale.name)


@story
def withheld_unlisted(sale):
    sale.list(status="unlisted", status_note="Kept for a lead.")
    sale.registry.lose(sale.name)


@story
def withheld_expiring(sale):
    sale.list()
    sale.registry[sale.name].expires_on = timezone.localdate() + timedelta(days=5)
    call_command("sync_custody")


@story
def orphan(sale):
    sale.open()
    sale.pay_a_copy(metadata=NO_SUCH_ORDER)
    unpaid.cancel(sale.order, Cause.buyer("cancelled the order"))


@story
def unlisted(sale):
    sale.list(status="unlisted", status_note="Not before spring.")


@story
def sold_elsewhere(sale):
    sale.list(status="unlisted")
    bulk.mark_sold_elsewhere(sale.listing, "Sold at an auction.")


@story
def on_request(sale):
    sale.shop.list("xn--fa-hia.example", price=500_000, currency="JPY")
    domain = sale.list(price=None, manual=True, description="Ask for a price.")
    yield
    enquiries.ask(domain, sale.email, "What would it cost?")


# Payments that were not accepted, and what staff decided


@story
def cancelled(sale):
    unpaid.cancel(sale.open(), Cause.buyer("cancelled the order"))


@story
def debit_processing(sale):
    sale.pay(delayed=True)


@story
def underpaid(sale):
    sale.pay(amount=75_000)
    chores.assign(sale.order.cases.get(), sale.shop.staff(), sale.shop.staff())


@story
def paid_in_dollars(sale):
    sale.pay(currency="usd")


@story
def paid_through_a_copy(sale):
    sale.open()
    sale.pay_a_copy()


@story
def paid_for_another(sale):
    sale.pay(metadata={"domainseal_order": NO_SUCH_ORDER["domainseal_order"]})


@story
def paid_twice(sale):
    sale.pay()
    sale.pay_a_copy()


@story
def nothing_to_pay(sale):
    sale.pay(payment_status="no_payment_required")


@story
def unknown_to_stripe(sale):
    sale.stripe.forget(sale.shop.pay(sale.open()).payment_intent)


# Doubts about a purchase, open and waived


@story
def awaiting_approval(sale):
    sale.pay(three_d_secure=False)


@story
def approved(sale):
    awaiting_approval(sale)
    sale.decide("release_approval", decisions.approve_release)
    sale.shop.send_to(sale.order)


@story
def fraud_warning(sale):
    sale.pay()
    sale.shop.deliver(sale.stripe.warn_of_fraud(sale.payment.payment_id))


@story
def warning_waived(sale):
    fraud_warning(sale)
    sale.decide("fraud_warning", decisions.approve_release)


@story
def radar_review(sale):
    sale.pay(review=True)


@story
def partly_refunded(sale):
    sale.pay()
    sale.refund(10_000)


@story
def part_refund_waived(sale):
    partly_refunded(sale)
    sale.decide("partial_refund", decisions.approve_release)


@story
def refunded(sale):
    sale.pay()
    sale.refund()


@story
def refund_pending(sale):
    sale.pay()
    sale.stripe.next_refund_status = "pending"
    sale.refund()
    sale.stripe.next_refund_status = "succeeded"


@story
def refund_failed(sale):
    refund_pending(sale)
    sale.fail(sale.payment.refunds.get().id)


@story
def failed_refund_waived(sale):
    refund_failed(sale)
    sale.decide("refund_failed", decisions.approve_release)


@story
def disputed(sale):
    sale.make_code_ready()
    sale.dispute()


@story
def won_dispute_waived(sale):
    sale.pay()
    sale.dispute("won")
    sale.decide("dispute", decisions.approve_release)


# What the release's own faults left behind


@story
def excess_forgotten(sale):
    sale.pay(amount=165_000)
    sale.decide("amount_mismatch", decisions.accept_payment)


@story
def called_off(sale):
    refund_failed(sale)
    sale.decide("refund_failed", decisions.call_off)


@story
def payment_kept(sale):
    sale.pay(amount=75_000)
    sale.decide("amount_mismatch", decisions.keep_payment)
    unpaid.cancel(sale.order, Cause.buyer("cancelled the order"))


@story
def resold(sale):
    sale.pay()
    refund = sale.refund()
    sale.shop.paid_order(sale.name, "resold-to@example.com")
    sale.fail(refund)


@story
def part_refund_failed(sale):
    sale.finish()
    sale.fail(sale.refund(50_000))


@story
def part_refunded_again(sale):
    part_refund_failed(sale)
    sale.refund(50_000)


@story
def charged_back(sale):
    sale.pay()
    sale.dispute("lost")


@story
def disputed_after_transfer(sale):
    sale.finish()
    sale.dispute()


@story
def paid_then_marked_sold(sale):
    awaiting_approval(sale)
    bulk.mark_sold_elsewhere(sale.listing, "Sold at an auction.")


@story
def purchase_refunded(sale):
    paid_twice(sale)
    sale.refund()


@story
def transfer_locked(sale):
    until = timezone.localdate() + timedelta(days=1)
    sale.list(transfer_locked_until=until)
    sale.registry[sale.name].transfer_locked_until = until
    sale.shop.send_to(sale.pay())


@story
def recalled(sale):
    sale.show_code()
    sale.refund()


# Hand-overs


@story
def name_gone(sale):
    sale.pay()
    sale.registry.lose(sale.name)
    sale.shop.send_to(sale.order)


@story
def code_ready(sale):
    sale.list(registrar="godaddy")
    sale.make_code_ready()


@story
def code_shown(sale):
    sale.show_code()


@story
def transfer_pending(sale):
    sale.registry.transfer(sale.name, sale.show_code(), "porkbun", pending=True)


@story
def code_rejected(sale):
    sale.show_code()
    buyer.report_problem(sale.order, "My registrar says that the code is wrong.")


@story
def destination_corrected(sale):
    sale.shop.send_to(sale.pay(), "gandi")
    buyer.report_problem(sale.order, "I chose the wrong registrar.")
    sale.decide("transfer_problem", staff.correct_destination, "porkbun")
    buyer.report_problem(sale.order, "All is well now.")
    sale.decide("transfer_problem", resolution.dismiss)


@story
def push_sent(sale):
    sale.push("dnsimple")


@story
def push_unanswered(sale):
    sale.faults.act_then_drop("POST", "/pushes")
    sale.push("dnsimple")


@story
def code_by_hand(sale):
    sale.list(registrar="namecheap", manual=True)
    sale.make_code_ready()


@story
def code_supplied(sale):
    code_by_hand(sale)
    sale.registry.set_locked(sale.name, False)
    sale.decide("manual_transfer", staff.supply_code, sale.registry[sale.name].code)


@story
def push_by_hand(sale):
    sale.push("namecheap", manual=True)


@story
def cleared_to_push(sale):
    push_by_hand(sale)
    sale.decide("manual_transfer", staff.clear_push)
    sale.registry.push(sale.name, "buyer")


@story
def pushed_by_hand(sale):
    cleared_to_push(sale)
    sale.decide("manual_transfer", staff.confirm_push)


@story
def sold_on_buyers_word(sale):
    pushed_by_hand(sale)
    sale.registry.accept_push(sale.name)
    buyer.confirm_received(sale.order)


@story
def sold_on_staffs_word(sale):
    pushed_by_hand(sale)
    sale.registry.accept_push(sale.name)
    staff.confirm_complete(sale.order, sale.shop.staff(), "The registrar's support confirmed it.")


@story
def key_refused(sale):
    sale.list(registrar="spaceship")
    sale.registry.revoke("spaceship")
    sale.make_code_ready()


# Unpaid orders, and work that no worker has done


@story
def unpaid_and_open(sale):
    sale.open()


@story
def open_then_marked_sold(sale):
    sale.open()
    bulk.mark_sold_elsewhere(sale.listing, "Sold at an auction.")


@story
def workers_died(sale):
    """They die on one job until it is given up, which nobody has been told yet."""
    sale.open()
    yield
    sale.stripe.deliver(sale.shop.pay(sale.order))
    settings.JOB_LEASE_SECONDS = 1
    for _ in range(MAX_ATTEMPTS):
        lease.claim("payments")
        sale.shop.clock.shift(timedelta(seconds=1))
    sale.shop.drain("payments")


@story
def export_retrying(sale):
    sale.open()
    yield
    sale.faults.answer("POST", "/analytics/", 503)
    sale.stripe.deliver(sale.shop.pay(sale.order))
    sale.shop.drain("payments", "reconciliation", "fulfillment")


@story
def before_the_gate(sale):
    sale.open()
    yield
    sale.stripe.deliver(sale.shop.pay(sale.order))
    sale.shop.drain("payments")


@story
def refund_not_exported(sale):
    sale.finish()
    yield
    sale.shop.refund(sale.payment, 10_000)
    sale.shop.drain("payments")


@story
def event_claimed(sale):
    """A worker had just taken the job when it was stopped."""
    sale.open()
    yield
    sale.stripe.deliver(sale.shop.pay(sale.order))
    lease.claim("payments")


@story
def event_waiting(sale):
    sale.open()
    yield
    sale.stripe.deliver(sale.shop.pay(sale.order))


@story
def paid_unannounced(sale):
    sale.open()
    yield
    sale.shop.pay(sale.order)


@story
def refund_intended(sale):
    sale.finish()
    yield
    sale.shop.refund(sale.payment, 10_000)


@story
def approved_just_now(sale):
    awaiting_approval(sale)
    yield
    decisions.approve_release(sale.shop.decision(sale.order, "release_approval"))


@story
def preparing(sale):
    sale.pay()
    yield
    buyer.choose_destination(sale.order, "porkbun")


@story
def no_session_yet(sale):
    yield
    sale.shop.seal(sale.name, sale.email)


@story
def audited(sale):
    """The audit found a sold name that was listed again by hand. That is mended, and its case still open."""
    sale.finish()
    yield
    sale.listing.update(status="listed")
    housekeeping.audit_into_cases()
    sale.listing.update(status="sold")


@story
def routine_work(sale):
    yield
    for milestone in Milestone:
        chores.resend(Mail.objects.filter(milestone=milestone).latest("id"), sale.shop.staff(), uuid4())
    sale.shop.clock.shift(timedelta(minutes=11))  # long enough for an alert about the workers
    staff_mail.queue_alert_mails()
    start_sweep("schedule")
    schedule.tick()
