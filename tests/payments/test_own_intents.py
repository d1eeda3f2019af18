from payments.models import Event
from payments.providers.reports import Metadata
from payments.stripe import intents
from payments.stripe.customers import customer_for
from payments.stripe.webhooks.events import SWEPT_TYPES
from tests.sandbox.samples import transfer_params


def test_the_event_about_checkouts_own_intent_costs_no_read_and_no_job(shop, stripe):
    stripe.announces_checkout_intents = True
    order = shop.order()
    shop.pay(order)
    (event,) = [each for each in stripe.undelivered() if each.type == "payment_intent.succeeded"]
    stripe.reads = 0
    shop.deliver(event)
    assert (stripe.reads, Event.objects.get().outcome) == (0, "unused_type")
    shop.catch_up()
    assert (shop.state(order), shop.reasons(), shop.tally(order).payments) == ("awaiting_fulfillment", [], 1)


def test_an_order_has_one_customer_whose_intents_can_be_listed_and_cancelled(shop):
    attempt = shop.order().attempts.get()
    customer = customer_for(attempt)
    assert customer_for(attempt) == customer
    params = transfer_params(customer) | {"metadata": intents.marked(Metadata("", "", "", ""), "test")}
    made = intents.create(params, "key")
    assert intents.of_customer(customer) == [made] == [intents.create(params, "key")]
    assert [intents.cancel(made.id).report.status for _ in range(2)] == ["expired", "expired"]


def test_the_sweep_asks_for_no_more_types_of_event_than_stripe_takes():
    assert len(SWEPT_TYPES) <= 20
