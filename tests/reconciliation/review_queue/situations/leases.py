from datetime import timedelta

from django.utils import timezone

from fulfillment.leases import nameservers
from payments.leases import ending
from tests.payments.leases import lease, purchase
from tests.reconciliation.review_queue.situations.register import case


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
