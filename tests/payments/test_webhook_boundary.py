"""Only what Stripe signed is stored, and nothing is acknowledged that was not stored."""

import json
import time

import pytest
from django.db import connection
from django.test import Client

from core.outbox.models import Job
from payments.models import Delivery, Event, Payment
from payments.stripe.webhooks import counters
from payments.stripe.webhooks.counters import Trouble
from tests.support.fixtures import post_webhook


@pytest.fixture
def paid(shop):
    return shop.pay(shop.order())


def post(body, signature):
    return post_webhook(body, {} if signature is None else {"Stripe-Signature": signature})


def logged(caplog, event):
    return [
        record.msg
        for record in caplog.records
        if isinstance(record.msg, dict) and record.msg["event"] == event
    ]


FORGERIES = {
    "wrong": lambda stripe, body: (body, stripe.sign(body, "whsec_other")),
    "missing": lambda stripe, body: (body, None),
    "stale": lambda stripe, body: (body, stripe.sign(body, at=time.time() - 301)),
    "malformed": lambda stripe, body: (body, "t=x,v1"),
    "not ascii": lambda stripe, body: (body, f"t={int(time.time())},v1=é"),
    "altered body": lambda stripe, body: (body.replace(b"150000", b"150001"), stripe.sign(body)),
    "not utf-8": lambda stripe, body: (b"\xff" + body, stripe.sign(b"\xff" + body)),
}


@pytest.mark.parametrize("forgery", FORGERIES)
def test_what_stripe_did_not_sign_is_refused_and_leaves_no_secret_in_the_log(paid, stripe, caplog, forgery):
    before = counters.total(Trouble.BAD_SIGNATURE)
    assert post(*FORGERIES[forgery](stripe, paid.body)) == 400

    assert not Event.objects.exists()
    assert not Delivery.objects.exists()
    (line,) = logged(caplog, "webhook refused")
    assert line["request_id"]
    assert line["category"]
    assert line["mode"] == "test"
    assert "whsec" not in caplog.text
    assert paid.id not in caplog.text
    assert counters.total(Trouble.BAD_SIGNATURE) == before + 1


@pytest.mark.parametrize(
    "body", [b"", b"[]", b"{}", b'{"id": 1, "type": "a"}', b'{"id": "e\\u0000", "type": "a"}', b"[" * 500_000]
)
def test_a_signed_body_that_is_no_event_is_refused(shop, stripe, body):
    assert post(body, stripe.sign(body)) == 400
    assert not Event.objects.exists()


def test_a_body_over_one_megabyte_is_refused(shop, stripe):
    body = b" " * (1024 * 1024 + 1)
    assert post(body, stripe.sign(body)) == 413


def test_only_post_is_answered(shop):
    assert Client().get("/webhooks/stripe/").status_code == 405


def test_either_secret_is_accepted_during_a_roll(paid, stripe, settings):
    settings.STRIPE_WEBHOOK_SECRETS = ["whsec_new", "whsec_old"]
    statuses = [post(paid.body, stripe.sign(paid.body, f"whsec_{name}")) for name in ("new", "old", "other")]
    assert statuses == [200, 200, 400]


def test_an_event_that_cannot_be_stored_is_not_acknowledged(shop, paid, stripe, caplog, monkeypatch):
    before = {trouble: counters.total(trouble) for trouble in Trouble}
    with monkeypatch.context() as outage:
        connection.close()
        outage.setitem(connection.settings_dict, "NAME", "a_database_that_is_not_there")
        assert stripe.deliver(paid) == [503]

    assert logged(caplog, "webhook refused")[0]["category"] == "storage_failure"
    assert counters.total(Trouble.STORAGE_FAILURE) == before[Trouble.STORAGE_FAILURE] + 1
    assert counters.total(Trouble.BAD_SIGNATURE) == before[Trouble.BAD_SIGNATURE]
    shop.catch_up()
    assert Payment.objects.get().accepted


def test_the_acknowledgement_is_one_statement_and_no_call_to_stripe(paid, sandbox, django_assert_num_queries):
    calls = len(sandbox.requests)
    with django_assert_num_queries(1):
        assert sandbox.stripe.deliver(paid) == [200]
    assert len(sandbox.requests) == calls
    assert Job.objects.filter(kind="payments.process_event").count() == 1


def test_a_repeat_is_logged_as_suppressed(paid, stripe, caplog):
    stripe.deliver(paid, paid, paid)
    assert len(logged(caplog, "duplicate suppressed")) == 2


@pytest.mark.parametrize(
    ("change", "outcome"),
    [
        ({"account": "acct_connected"}, "not_ours"),
        ({"type": "customer.created"}, "unused_type"),
        ({"id": "evt_other", "object": {"id": "cs_other", "metadata": {"domainseal_shop": "x"}}}, "not_ours"),
    ],
)
def test_an_event_that_is_not_ours_is_acknowledged_and_touches_nothing(shop, change, outcome):
    order = shop.order()
    shop.deliver(shop.pay(order).altered(**change))
    assert Event.objects.get().outcome == outcome
    assert shop.facts(order) == ("awaiting_payment", "unpaid", "not_started")
    assert shop.reasons() == []


def test_another_integrations_sale_refund_and_dispute_are_left_alone(shop, stripe):
    paid = stripe.pay(stripe.foreign_session())
    stripe.refund(paid.payment_intent, 100)
    stripe.dispute(paid.payment_intent)
    shop.catch_up()
    assert set(Event.objects.values_list("outcome", flat=True)) == {"not_ours"}
    assert not Payment.objects.exists()
    assert shop.reasons() == []


@pytest.mark.parametrize("shop_is_live", [False, True])
def test_an_event_of_the_other_mode_is_counted_as_misconfiguration(shop, settings, caplog, shop_is_live):
    order, before = shop.order(), counters.total(Trouble.MISCONFIGURED)
    settings.LIVE = shop_is_live
    shop.deliver(shop.pay(order).altered(livemode=not shop_is_live))
    assert shop.state(order) == "awaiting_payment"
    assert logged(caplog, "webhook misconfigured")[0]["category"] == "wrong_mode"
    assert counters.total(Trouble.MISCONFIGURED) == before + 1


def test_a_thin_event_is_counted_as_misconfiguration(shop, stripe):
    thin = {"id": "evt_thin", "object": "v2.core.event", "type": "v1.checkout.session.completed"}
    body = json.dumps(thin).encode()
    assert post(body, stripe.sign(body)) == 200
    assert Event.objects.get().outcome == "thin"
