from contextlib import suppress
from datetime import timedelta

from cryptography.fernet import Fernet
from django.test import override_settings

from catalog.models import Domain
from fulfillment.actions import buyer
from orders.errors import Refusal
from orders.models import Order
from tests.reconciliation.review_queue.situations.register import case
from tests.support.shop import NAME


def code_is_shown(shop):
    order = shop.paid_order()
    shop.send_to(order)
    return order, shop.reveal(order)


def to_be_pushed(shop):
    shop.list(registrar="dnsimple")
    return shop.paid_order()


@case("name_gone", "Refund", ends_as="refunded")
def a_paid_name_is_marked_as_sold_elsewhere(shop):
    shop.paid_order(three_d_secure=False)
    shop.set_status("sold")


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


@case("secrets_unreadable", "Issue a new code", ends_as="awaiting_fulfillment")
def the_code_cannot_be_decrypted(shop):
    shop.send_to(order := shop.paid_order())
    with override_settings(ENCRYPTION_KEYS=[Fernet.generate_key()]), suppress(Refusal):
        shop.reveal(order)
