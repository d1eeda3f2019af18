import re

import pytest
from celery import current_app
from django.core import mail

from payments.models import StripeStatus
from payments.stripe.gateway import API_VERSION
from payments.stripe.webhooks import endpoint
from payments.stripe.webhooks.events import EVENT_TYPES
from reconciliation.health import alerts
from tests.config.set_up import ADDRESS, SITE, keep_running, run
from tests.support.threads import at_once

CREATE = ("POST", "/v1/webhook_endpoints$")
OLD_VERSION = "2024-06-20"


@pytest.fixture(autouse=True)
def _public_address_and_no_secret(shop, settings):
    settings.SITE_URL, settings.STRIPE_WEBHOOK_SECRETS = SITE, []


@pytest.fixture
def by_hand(stripe, settings):
    """Make an endpoint as in the dashboard, and give the shop its secret."""

    def make(**drift):
        right = {"url": ADDRESS, "enabled_events": [*EVENT_TYPES], "api_version": API_VERSION}
        made = stripe.create_endpoint(right)
        made.update(drift)
        settings.STRIPE_WEBHOOK_SECRETS = [made["secret"]]
        return made

    return make


def connect():
    succeeded, said = run("connect")
    assert succeeded, said
    return said


def refused():
    succeeded, said = run("connect")
    assert not succeeded, said
    return said


def secret_in(said):
    (secret,) = re.findall(r"whsec_\w+", said)
    return secret


def is_right(found):
    return (found["url"], found["status"], found["api_version"], found["enabled_events"]) == (
        *(ADDRESS, "enabled", API_VERSION),
        [*EVENT_TYPES],
    )


def writes(sandbox):
    return [request.path for request in sandbox.requests if request.method != "GET"]


def alarms():
    return [alert.key for alert in alerts()]


def tick(shop):
    current_app.tasks["outbox.tick"]()
    shop.drain()


def test_the_secret_that_it_prints_lets_a_payment_through(shop, stripe, settings):
    said = connect()
    (made,) = stripe.endpoints
    assert is_right(made)
    assert said.endswith(f"STRIPE_WEBHOOK_SECRET={made['secret']}\n")
    settings.STRIPE_WEBHOOK_SECRETS = [secret_in(said)]
    assert shop.tally(shop.paid_order()) == (1, 1, 1, 1)


def test_repeating_it_changes_nothing_and_says_where_a_mislaid_secret_is(sandbox, stripe):
    connect()
    sandbox.requests.clear()
    said = connect()
    assert writes(sandbox) == []
    assert f"The secret of {stripe.endpoints[0]['id']} is shown at" in said


@pytest.mark.parametrize(
    "drift",
    [
        {"enabled_events": ["checkout.session.completed"]},
        {"status": "disabled"},
        {"url": ADDRESS.rstrip("/")},
        {"url": ADDRESS.rstrip("/"), "status": "disabled", "enabled_events": ["charge.failed"]},
    ],
)
def test_a_drifted_endpoint_is_mended_and_keeps_its_secret(stripe, by_hand, drift):
    drifted = by_hand(**drift)
    assert "whsec_" not in connect()
    assert stripe.endpoints == [drifted]
    assert is_right(drifted)


def test_the_endpoint_follows_the_shop_to_a_new_address(stripe, settings):
    settings.SITE_URL = "https://old.example.com"
    connect()
    settings.SITE_URL = SITE
    assert "from https://old.example.com/webhooks/stripe/" in connect()
    (moved,) = stripe.endpoints
    assert is_right(moved)


def test_endpoints_of_other_integrations_are_left_alone(sandbox, stripe, by_hand):
    by_hand(url="https://other.example.com/webhooks/stripe/", metadata={"domainseal_shop": "another"})
    by_hand(url=f"{SITE}/webhooks/stripe/billing/", status="disabled")
    by_hand(application="ca_platform", api_version=OLD_VERSION)
    connect()
    connect()
    assert writes(sandbox) == ["/v1/webhook_endpoints"]
    assert is_right(stripe.endpoints[-1])


@pytest.mark.parametrize("version", [OLD_VERSION, None])
@pytest.mark.parametrize("keeps_old_secret", [True, False])
def test_an_endpoint_of_another_version_goes_once_the_shop_takes_events_from_its_replacement(
    shop, stripe, settings, by_hand, version, keeps_old_secret
):
    old = by_hand(api_version=version, enabled_events=["checkout.session.expired"])
    stripe.default_api_version = OLD_VERSION
    keep_running(shop)
    new_secret = secret_in(connect())
    assert new_secret != old["secret"]

    assert f"Kept the old endpoint {old['id']}" in refused()
    order = shop.order()
    stripe.deliver(shop.pay(order))
    shop.drain()
    assert (len(stripe.endpoints), shop.tally(order)) == (2, (1, 1, 1, 1))

    settings.STRIPE_WEBHOOK_SECRETS = [new_secret, old["secret"]][: 1 + keeps_old_secret]
    assert f"Removed the old endpoint {old['id']}" in connect()
    (new,) = stripe.endpoints
    assert is_right(new)


def test_an_old_endpoint_that_follows_the_default_version_is_not_taken_for_its_replacement(
    shop, stripe, settings, by_hand
):
    old = by_hand(api_version=None)
    keep_running(shop)
    new_secret = secret_in(connect())
    assert f"Kept the old endpoint {old['id']}" in refused()
    settings.STRIPE_WEBHOOK_SECRETS = [new_secret, old["secret"]]
    assert f"Removed the old endpoint {old['id']}" in connect()


def test_a_full_account_is_told_what_to_do_and_its_old_endpoint_still_mended(stripe, by_hand):
    old = by_hand(api_version=OLD_VERSION, status="disabled")
    for number in range(15):
        by_hand(url=f"https://other{number}.example.com/")
    said = refused()
    assert "at most 16 webhook endpoints. Delete an endpoint" in said
    assert (len(stripe.endpoints), old["status"]) == (16, "enabled")


@pytest.mark.parametrize("fault", ["act_then_drop", "drop"])
def test_a_lost_reply_loses_no_secret_and_makes_no_second_endpoint(sandbox, stripe, fault):
    getattr(sandbox.faults, fault)(*CREATE)
    said = connect()
    assert [each["secret"] for each in stripe.endpoints] == [secret_in(said)]


def test_an_outcome_that_stays_unknown_is_settled_by_the_next_run(sandbox, stripe):
    sandbox.faults.act_then_fail(*CREATE)
    assert "may have been created" in refused()
    assert "is shown at https://dashboard.stripe.com/webhooks" in connect()
    assert len(stripe.endpoints) == 1


def test_a_run_that_starts_during_another_changes_nothing(sandbox, stripe):
    second = []
    sandbox.faults.before(*CREATE, lambda: second.extend(at_once(refused)))
    connect()
    assert "Another `domainseal connect` is running" in second[0]
    assert len(stripe.endpoints) == 1


def test_a_key_that_may_not_write_endpoints_is_named_but_not_quoted(stripe):
    stripe.withheld = {"webhook_endpoint:write"}
    said = refused()
    assert "sk_test_[hidden]" in said
    assert "Use a key that may write webhook endpoints" in said


def test_a_local_address_gets_the_line_that_forwards_events(settings):
    settings.SITE_URL, settings.STRIPE_API_BASE = "http://127.0.0.1:8000", ""
    forward = "stripe listen --forward-to http://127.0.0.1:8000/webhooks/stripe/"
    assert refused().splitlines()[-1] == f"{forward} --events {','.join(EVENT_TYPES)}"


@pytest.mark.parametrize(
    ("host", "is_local"),
    [
        *[(host, True) for host in ("localhost", "[::1]", "192.168.1.5", "nas", "shop.localhost", "a.local")],
        *[(host, False) for host in ("shop.example.com", "localhost.example.com")],
    ],
)
def test_which_addresses_stripe_cannot_reach(settings, host, is_local):
    settings.SITE_URL = f"https://{host}:8443"
    assert endpoint.is_local() is is_local


def test_an_upgrade_that_needs_new_events_says_so_until_connect_has_run(shop, sandbox, client, by_hand):
    by_hand(enabled_events=[kind for kind in EVENT_TYPES if kind != "refund.failed"])
    tick(shop)
    shop.wait(minutes=5)
    tick(shop)
    assert ["which adds: refund.failed." in message.body for message in mail.outbox] == [True]

    sandbox.requests.clear()
    client.force_login(shop.staff())
    assert "which adds: refund.failed." in client.get("/admin/", follow=True).text
    assert sandbox.requests == []
    connect()
    assert alarms() == []


def test_an_endpoint_that_is_switched_off_raises_an_alert_and_an_outage_does_not(shop, sandbox, by_hand):
    ours = by_hand()
    sandbox.faults.answer("GET", "/v1/webhook_endpoints", 503)
    tick(shop)
    assert (StripeStatus.current().endpoint, alarms()) == ("unknown", [])
    ours["status"] = "disabled"
    shop.wait(hours=6)
    tick(shop)
    assert alarms() == ["no_endpoint"]
