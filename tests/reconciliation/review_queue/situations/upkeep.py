from contextlib import suppress
from datetime import timedelta

from django.core.management import CommandError, call_command
from django.test import Client, override_settings

from catalog.models import Domain
from core.outbox.queues import Queue
from core.outbox.worker import run_next
from fulfillment.custody.sync import sync_custody
from fulfillment.dns import nameservers as dns
from reconciliation.audit.cases import audit_into_cases
from tests.fulfillment.marketplaces import stories as elsewhere
from tests.payments.wires import wire_order
from tests.reconciliation.review_queue.situations.register import case
from tests.support.shop import NAME

SMTP = "django.core.mail.backends.smtp.EmailBackend"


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


@case("export_unknown", "Send the event again", ends_as="awaiting_fulfillment")
def the_analytics_reply_is_lost(shop):
    shop.sandbox.faults.drop("POST", "/analytics/")
    shop.paid_order()
    shop.clock.shift(timedelta(hours=25))


@case("job_failed", "End the unpaid order", "Give it up", ends_as="cancelled")
def the_details_for_a_wire_cannot_be_mailed(shop):
    wire_order(shop)
    mailbox = shop.sandbox.mailbox
    mailbox.refuse("RCPT")
    with override_settings(EMAIL_BACKEND=SMTP, EMAIL_HOST="127.0.0.1", EMAIL_PORT=mailbox.port):
        run_next(Queue.NOTIFICATIONS)
    shop.drain()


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
