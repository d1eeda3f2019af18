"""An order of three instalments, and what its buyer and the calendar do with it."""

from django.utils import timezone

from catalog.models import Domain
from payments.collecting import checkout
from payments.leases import mandates
from tests.support.shop import NAME


def allow(shop, months=60, name=NAME):
    if not Domain.objects.filter(name=name).exists():
        shop.list(name)
    Domain.objects.filter(name=name).update(max_lease_months=months)


def lease(shop, paid=0, months=3, name=NAME, **request):
    allow(shop, name=name)
    order = shop.seal(name, months=months, **request)
    for _ in range(paid):
        pay_next(shop, order)
    return shop.fresh(order)


def pay_next(shop, order, pay_off=False, **how):
    checkout.pay(shop.fresh(order), pay_off=pay_off)
    shop.pay(order, **how)
    shop.catch_up()


def purchase(order, instalment):
    return order.payments.get(accepted=True, instalment=instalment)


def jump_to(shop, order, instalment):
    """To just after it falls due. No job runs."""
    shop.clock.shift(order.instalments.get(number=instalment).due_at - timezone.now())
    shop.clock.shift(1)


def wait_for(shop, order, instalment):
    due = order.instalments.get(number=instalment).due_at
    shop.wait(seconds=(due - timezone.now()).total_seconds() + 1)
    shop.catch_up()


def change_card(shop, order, last4="5556"):
    mandates.change_card(shop.fresh(order))
    shop.stripe.pay(order.mandates.get(status="pending").session_id, last4=last4)
    mandates.buyer_returned(shop.fresh(order))


def taken(shop, order):
    """What Stripe has taken from this buyer: the instalments of each payment, oldest first."""
    intents = shop.stripe.intents_of(shop.fresh(order).customer.id)
    return [each["metadata"]["domainseal_instalments"] for each in intents if each["status"] == "succeeded"]
