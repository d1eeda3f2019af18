"""Ways in which a case comes about, each with the clicks that end it and the order's state afterwards."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta

from cryptography.fernet import Fernet
from django.core.management import CommandError, call_command
from django.test import Client, override_settings
from django.utils import timezone

from catalog.models import Domain
from core.outbox.queues import Queue
from core.outbox.worker import run_next
from fulfillment.actions import buyer
from fulfillment.custody.sync import sync_custody
from fulfillment.dns import nameservers as dns
from fulfillment.leases import nameservers
from orders.errors import Refusal
from orders.models import Order
from payments import decisions
from payments.leases import ending
from reconciliation.audit.cases import audit_into_cases
from tests.fulfillment.marketplaces import stories as elsewhere
from tests.payments.leases import lease, purchase
from tests.payments.transfers import send, transfer_order
from tests.payments.wires import record, wire_order
from tests.support.shop import NAME, PRICE


@dataclass(frozen=True)
class Situation:
    reason: str
    arrange: Callable
    clicks: tuple[str, ...]
    ends_as: str | None


SITUATIONS = {}
SMTP = "django.core.mail.backends.smtp.EmailBackend"


def case(reason, *clicks, ends_as):
    def register(arrange):
        SITUATIONS[arrange.__name__] = Situation(reason, arrange, clicks, ends_as)
        return arrange

    return register


def copy_is_paid(shop, order, **changes):
    shop.stripe.pay(shop.stripe.copy_session(shop.session(order), **changes))


def payment_id(shop, order):
    return shop.purchase(order).payment_id


def code_is_shown(shop):
    order = shop.paid_order()
    shop.send_to(order)
    return order, shop.reveal(order)


def to_be_pushed(shop):
    shop.list(registrar="dnsimple")
    return shop.paid_order()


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


@case("name_off_sale", "Refund", ends_as="cancelled")
def paid_just_as_the_name_was_sold_elsewhere(shop):
    shop.pay(shop.order())
    shop.set_status("sold")


@case("name_gone", "Refund", ends_as="refunded")
def a_paid_name_is_marked_as_sold_elsewhere(shop):
    shop.paid_order(three_d_secure=False)
    shop.set_status("sold")


@case("names_withheld", "Dismiss", ends_as="cancelled")
def the_sync_finds_a_name_gone(shop):
    shop.order()
    shop.registry.lose(NAME)
    sync_custody()


@case("nameservers_failed", "Dismiss", ends_as="awaiting_payment")
def the_registrar_refuses_nameservers(shop):
    shop.order()
    shop.sandbox.faults.answer("POST", ":setNameservers", 400)
    dns.change(Domain.objects.all(), ["ns1.shop.example", "ns2.shop.example"])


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


@case("manual_transfer", "Supply the code", ends_as="awaiting_fulfillment")
def a_code_by_hand(shop):
    shop.list(registrar="namecheap", manual=True)
    shop.send_to(shop.paid_order())


@case("manual_transfer", "Get clearance to push", "Confirm the push", ends_as="awaiting_fulfillment")
def a_push_by_hand(shop):
    shop.list(registrar="namecheap", manual=True)
    shop.send_to(shop.paid_order(), "namecheap", "buyer-account")


@case("name_unavailable", "Refund", ends_as="refunded")
def the_name_is_gone(shop):
    order = shop.paid_order()
    shop.registry.lose(NAME)
    shop.send_to(order)


@case("name_unavailable", "Try the hand-over again", ends_as="awaiting_fulfillment")
def a_wrong_lock_date_is_mended(shop):
    buyer.choose_destination(shop.paid_order(), "porkbun")
    Domain.objects.update(transfer_locked_until="2999-01-01")
    shop.drain()
    Domain.objects.update(transfer_locked_until=None)


@case("name_unavailable", "Switch to a manual transfer", ends_as="awaiting_fulfillment")
def the_registrar_refuses_the_push(shop):
    shop.send_to(to_be_pushed(shop), "dnsimple", "nobody")


def unanswered_push(shop, fault):
    order = to_be_pushed(shop)
    fault("POST", "/pushes")
    shop.send_to(order, "dnsimple", "buyer-account")
    shop.wait(minutes=20)


@case("push_unknown", "Confirm the push", ends_as="awaiting_fulfillment")
def the_reply_to_a_push_is_lost(shop):
    unanswered_push(shop, shop.sandbox.faults.act_then_drop)


@case("push_unknown", "No push is pending", ends_as="awaiting_fulfillment")
def a_push_is_lost(shop):
    unanswered_push(shop, shop.sandbox.faults.drop)


@case("transfer_problem", "Issue a new code", ends_as="awaiting_fulfillment")
def the_code_is_rejected(shop):
    order, _ = code_is_shown(shop)
    buyer.report_problem(order, "My registrar says that the code is <b>wrong</b>.")


@case("wrong_destination", "Correct the destination", ends_as="fulfilled")
def the_buyer_used_another_registrar(shop):
    _, code = code_is_shown(shop)
    shop.registry.transfer(NAME, code, "gandi")
    shop.wait(minutes=1)


@case("wrong_destination", "Confirm transfer complete", ends_as="fulfilled")
def the_buyer_used_a_reseller(shop):
    the_buyer_used_another_registrar(shop)


@case("buyer_silent", "Dismiss", ends_as="awaiting_fulfillment")
def the_buyer_does_nothing(shop):
    shop.paid_order()
    shop.clock.shift(timedelta(days=15))


@case("recall", "Confirm the name is safe", ends_as="refunded")
def refunded_after_the_code_was_shown(shop):
    order, _ = code_is_shown(shop)
    shop.refund(shop.purchase(order))
    shop.registry.change_code(NAME)


@case("name_unpaid", "Mark as dealt with", ends_as="fulfilled")
def the_name_moves_despite_a_refund(shop):
    order, code = code_is_shown(shop)
    shop.registry.transfer(NAME, code, "porkbun", pending=True)
    shop.deliver(shop.stripe.refund(shop.purchase(order).payment_id))
    shop.registry.finish_transfer(NAME)
    shop.wait(minutes=5)


@case("refund_overtaken", "Mark as dealt with", ends_as="fulfilled")
def the_name_arrives_while_its_refund_waits(shop):
    order, code = code_is_shown(shop)
    shop.registry.transfer(NAME, code, "porkbun", pending=True)
    shop.refund(shop.purchase(order))
    shop.drain()
    shop.registry.finish_transfer(NAME)
    shop.wait(minutes=5)


@case("transfer_problem", "Continue manually", "Dismiss", ends_as="awaiting_fulfillment")
def no_new_key_can_be_had(shop):
    the_key_is_revoked(shop)
    buyer.report_problem(Order.objects.get(), "Nothing is happening.")


@case("registrar_account", "Dismiss", ends_as="awaiting_fulfillment")
def the_key_is_revoked(shop):
    order = shop.paid_order()
    shop.registry.revoke("namecom")
    shop.send_to(order)


@case("job_failed", "Try it again", ends_as="awaiting_fulfillment")
def stripe_is_down_for_days(shop):
    paid = shop.pay(shop.order())
    shop.sandbox.faults.answer("GET", "/v1/payment_intents", 503, times=None)
    shop.deliver(paid)
    shop.wait(days=3, minutes=20)
    shop.sandbox.faults.clear()


@case("job_failed", "Give it up", ends_as="awaiting_fulfillment")
def the_analytics_receiver_is_gone(shop):
    shop.sandbox.faults.answer("POST", "/analytics/", 401, times=None)
    shop.paid_order()
    shop.wait(days=3, minutes=20)


@case("mail_refused", "Dismiss", ends_as="awaiting_payment")
def sign_in_codes_are_refused(shop):
    shop.order()
    mailbox = shop.sandbox.mailbox
    mailbox.refuse("MAIL")
    with override_settings(EMAIL_BACKEND=SMTP, EMAIL_HOST="127.0.0.1", EMAIL_PORT=mailbox.port):
        Client().post("/accounts/login/", {"email": "buyer@example.com"})


@case("secrets_unreadable", "Issue a new code", ends_as="awaiting_fulfillment")
def the_code_cannot_be_decrypted(shop):
    shop.send_to(order := shop.paid_order())
    with override_settings(ENCRYPTION_KEYS=[Fernet.generate_key()]), suppress(Refusal):
        shop.reveal(order)


@case("export_unknown", "Send the event again", ends_as="awaiting_fulfillment")
def the_analytics_reply_is_lost(shop):
    shop.sandbox.faults.drop("POST", "/analytics/")
    shop.paid_order()
    shop.clock.shift(timedelta(hours=25))


@case("partial_refund", "Ask for the instalment again", ends_as="leasing")
def an_instalment_is_refunded(shop):
    shop.refund(purchase(lease(shop, paid=2), 1))


@case("lease_overdue", "End the lease", ends_as="cancelled")
def an_instalment_is_overdue(shop):
    shop.stripe.decline_card(lease(shop, paid=1).customer.id)
    shop.wait(days=42)


@case("leased_name", "Dismiss", ends_as="leasing")
def a_leased_name_nears_its_expiry(shop):
    shop.list(expires_on=timezone.localdate() + timedelta(days=40))
    lease(shop, paid=1)


@case("nameservers_asked", "Approve the nameservers", ends_as="leasing")
def a_buyer_asks_for_nameservers(shop):
    nameservers.ask(order := lease(shop, paid=1), ["a.host.example", "b.host.example"])
    return order


@case("nameservers_asked", "Decline", ends_as="leasing")
def a_buyer_asks_for_doubtful_nameservers(shop):
    a_buyer_asks_for_nameservers(shop)


@case("nameservers_to_set", "I have set them", ends_as="leasing")
def nameservers_are_to_be_set_by_hand(shop):
    shop.list(manual=True)
    nameservers.approve(shop.decision(order := a_buyer_asks_for_nameservers(shop), "nameservers_asked"))
    return order


@case("nameservers_to_restore", "I have put mine back", ends_as="cancelled")
def nameservers_are_to_be_restored_by_hand(shop):
    ending.end_by_buyer(nameservers_are_to_be_set_by_hand(shop))


@case("amount_mismatch", "Record a wire", "Reverse an entry", ends_as="payment_confirmed")
def the_wrong_wire_is_recorded(shop):
    record(shop, wire_order(shop), PRICE // 2)


@case("bank_transfer", "Dismiss", ends_as="awaiting_fulfillment")
def ten_cents_too_many_are_transferred(shop):
    send(shop, transfer_order(shop), PRICE + 10)


@case("job_failed", "End the unpaid order", "Give it up", ends_as="cancelled")
def the_details_for_a_wire_cannot_be_mailed(shop):
    wire_order(shop)
    mailbox = shop.sandbox.mailbox
    mailbox.refuse("RCPT")
    with override_settings(EMAIL_BACKEND=SMTP, EMAIL_HOST="127.0.0.1", EMAIL_PORT=mailbox.port):
        run_next(Queue.NOTIFICATIONS)
    shop.drain()


@case("refund_to_send", "Record a refund that you sent", ends_as="refunded")
def a_wire_is_to_go_back(shop):
    shop.refund(record(shop, wire_order(shop)))


@case("payout_unexplained", "Dismiss", ends_as="awaiting_fulfillment")
def a_payout_is_not_the_sum_of_its_lines(shop):
    shop.paid_order()
    shop.stripe.payouts[shop.stripe.pay_out("eur").object_id]["amount"] += 1


@case("restored", "Nothing was handed over", ends_as="awaiting_fulfillment")
def a_backup_is_restored(shop):
    shop.paid_order()
    with suppress(CommandError, SystemExit):
        call_command("reconcile", "--after-restore")


@case("audit", "Dismiss", ends_as="fulfilled")
def a_sold_name_is_listed_again_by_sql(shop):
    shop.expects_damage = True
    shop.finish_by_code(shop.paid_order())
    Domain.objects.update(status="listed")
    audit_into_cases()


case("delist", "Dismiss", ends_as="awaiting_fulfillment")(elsewhere.paid_while_listed_by_file)
case("relist", "Dismiss", ends_as="refunded")(elsewhere.refunded_after_staff_delisted)
case("sale_unknown", "Dismiss", ends_as="awaiting_fulfillment")(elsewhere.afternic_is_down_at_release)
case("sold_twice", "Dismiss", ends_as="fulfilled")(elsewhere.sold_there_after_hand_over)
case("sale_cancelled", "Dismiss", ends_as="cancelled")(elsewhere.sale_there_is_cancelled)
case("marketplace_fails", "Dismiss", ends_as="awaiting_payment")(elsewhere.afternic_refuses_the_key)


def arrange(shop, name, settings):
    """Bring the situation about, and give it."""
    situation = SITUATIONS[name]
    if "analytics" in name:
        receivers = shop.sandbox.analytics
        settings.ANALYTICS_ENABLED = True
        settings.ANALYTICS_WEBHOOK_URL, settings.ANALYTICS_WEBHOOK_SECRET = (
            receivers.webhook_url,
            receivers.secret,
        )
    situation.arrange(shop)
    shop.catch_up()
    return situation
