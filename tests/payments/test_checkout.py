import pytest
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command

from orders.errors import Refusal
from orders.resolution import dismiss
from orders.timeline import Cause
from orders.timeline_kinds import Why
from payments.collecting import checkout, unpaid
from payments.stripe.account import stamp_database
from tests.sandbox.contract import StripeContract

CANCEL = Cause.buyer(Why.CANCELLED)
CREATE = ("POST", "/v1/checkout/sessions$")


def statuses(order):
    return list(order.attempts.order_by("created_at").values_list("status", flat=True))


def test_the_accounts_defaults_do_not_change_the_total(shop, stripe):
    stripe.defaults = {"automatic_tax", "adaptive_pricing", "managed_payments"}
    order = shop.paid_order()
    assert shop.purchase(order).amount == order.amount


@pytest.mark.parametrize("fault", ["act_then_drop", "act_then_fail", "drop", "timeout"])
def test_paying_again_after_a_failed_call_gives_one_payable_session(shop, sandbox, settings, fault):
    order = shop.seal()
    if fault == "timeout":
        settings.STRIPE_TIMEOUT = 0.5
        sandbox.faults.stall(*CREATE, 5)
    else:
        getattr(sandbox.faults, fault)(*CREATE)
    with pytest.raises(checkout.CheckoutUnavailable):
        checkout.pay(order)
    assert checkout.checkout_url(shop.fresh(order)) is None

    assert checkout.pay(order) == checkout.pay(order) == checkout.checkout_url(shop.fresh(order))
    assert statuses(order) == ["abandoned", "open"]
    shop.deliver(shop.pay(order))
    shop.wait(hours=1)
    shop.catch_up()
    assert (shop.facts(order)[1], shop.reasons()) == ("confirmed", [])


def test_a_declined_card_changes_nothing_and_the_next_card_pays(shop, stripe):
    order = shop.order()
    shop.deliver(stripe.decline(shop.session(order)))
    shop.wait(minutes=5)
    call_command("reconcile", verbosity=0)
    assert (shop.facts(order)[:2], statuses(order)) == (("awaiting_payment", "unpaid"), ["open"])
    shop.deliver(shop.pay(order))
    assert (shop.facts(order)[:2], shop.reasons()) == (("awaiting_fulfillment", "confirmed"), [])


def test_an_order_whose_session_was_never_made_expires(shop, sandbox):
    order = shop.seal()
    sandbox.faults.answer(*CREATE, 500)
    with pytest.raises(checkout.CheckoutUnavailable):
        checkout.pay(order)
    shop.wait(minutes=34)
    assert shop.state(order) == "awaiting_payment"
    shop.wait(minutes=2)
    assert (shop.state(order), shop.fresh(order).holds_name) == ("expired", False)


def test_starting_to_pay_late_does_not_lengthen_the_reservation(shop, stripe):
    order = shop.seal()
    shop.wait(minutes=30)
    checkout.pay(order)
    shop.wait(minutes=6)
    assert shop.state(order) == stripe.sessions[shop.session(order)]["status"] == "expired"


def test_cancelling_expires_the_session_and_frees_the_name(shop, stripe):
    order = shop.order()
    shop.drain()
    assert unpaid.cancel(order, CANCEL).state == unpaid.cancel(order, CANCEL).state == "cancelled"
    assert stripe.sessions[shop.session(order)]["status"] == "expired"
    shop.catch_up()
    assert shop.milestones(order) == ["reserved", "cancelled"]
    assert shop.order(email="next@example.com").holds_name


def test_the_name_stays_reserved_until_stripe_confirms_that_it_cannot_be_paid(shop, sandbox):
    order = shop.order()
    sandbox.faults.answer("*", "/v1/", 503, times=None)
    assert unpaid.cancel(order, CANCEL).holds_name
    with pytest.raises(checkout.NotPayable):
        checkout.pay(order)
    shop.wait(hours=2)
    assert shop.fresh(order).holds_name

    sandbox.faults.clear()
    shop.wait(minutes=16)
    assert (shop.state(order), shop.fresh(order).holds_name) == ("cancelled", False)


def test_an_abandoned_checkout_expires_with_its_session(shop, stripe):
    order = shop.order()
    shop.deliver(stripe.expire(shop.session(order)))
    assert (shop.state(order), shop.fresh(order).holds_name) == ("expired", False)


def test_cancelling_just_after_paying_confirms_the_payment(shop):
    order = shop.order()
    shop.pay(order)
    with pytest.raises(unpaid.NotCancellable, match="already arrived"):
        unpaid.cancel(order, CANCEL)
    shop.drain()
    assert shop.facts(order) == ("awaiting_fulfillment", "confirmed", "in_progress")
    assert "payment_confirmed" in shop.milestones(order)


def test_a_key_of_another_account_or_mode_is_refused(shop, stripe, settings):
    stamp_database()
    settings.STRIPE_SECRET_KEY = "sk_test_rolled"
    stamp_database()
    settings.STRIPE_SECRET_KEY, stripe.account_id = "sk_test_foreign", "acct_other"
    with pytest.raises(ImproperlyConfigured, match="acct_other"):
        stamp_database()
    settings.STRIPE_SECRET_KEY, settings.LIVE = "sk_live_key", True
    with pytest.raises(ImproperlyConfigured, match="test mode"):
        stamp_database()


def test_a_stamped_shop_starts_while_stripe_is_down(shop, sandbox):
    stamp_database()
    down = sandbox.faults.answer("*", "/v1/", 503, times=None)
    stamp_database()
    assert down.hits == 0


def test_every_request_of_a_sale_fits_stripes_published_schemas(shop, sandbox, reference_dir):
    unpaid.cancel(shop.order(), CANCEL)
    shop.refund(shop.purchase(shop.paid_order()))
    shop.catch_up()
    assert {"/v1/checkout/sessions", "/v1/refunds"} <= {
        r.path for r in sandbox.requests if r.method == "POST"
    }
    StripeContract(reference_dir).check_requests(sandbox.requests)


def test_coming_back_again_and_again_spends_three_reads(shop, stripe, clock):
    order, reads = shop.order(), stripe.reads
    for _ in range(10):
        unpaid.buyer_returned(order)
        clock.shift(11)
    assert stripe.reads - reads == 3


def test_a_session_that_stripe_does_not_know_is_a_case_that_frees_the_name(shop, stripe):
    order = shop.order()
    stripe.reset()
    shop.wait(hours=1)
    with pytest.raises(Refusal, match="A person is checking"):
        unpaid.cancel(order, Cause.buyer(Why.CANCELLED))
    dismiss(shop.decision(order, "unexpected_status"))
    shop.drain()
    assert (shop.state(order), shop.fresh(order).holds_name) == ("expired", False)


@pytest.mark.parametrize(("language", "locale"), [("en", "en"), ("de", "de"), ("uk", "auto")])
def test_checkout_speaks_the_orders_language_where_stripe_has_it(shop, stripe, language, locale):
    order = shop.order(language=language)
    assert stripe.state.session_params[shop.session(order)]["locale"] == locale


def test_stripe_is_given_the_buyers_address_and_the_attempt_keeps_none(shop, stripe):
    order = shop.order()
    assert stripe.state.session_params[shop.session(order)]["customer_email"] == "buyer@example.com"
    assert "buyer@" not in str(order.attempts.get().params)
