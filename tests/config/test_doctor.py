import re
from datetime import timedelta

import pytest
from django.core.management import call_command
from django.utils import timezone

from catalog.models import Domain, RegistrarAccount
from config.doctor import account, checkout, services, webhooks
from config.doctor.findings import Level
from config.local.ports import LOOPBACK, require_free
from orders.models import Order
from payments.jobs import ProcessEvent
from payments.models import Attempt, Payment
from payments.stripe.webhooks import counters
from payments.stripe.webhooks.counters import Trouble
from payments.stripe.webhooks.events import EVENT_TYPES
from reconciliation.health import alerts
from sandbox.http import Response
from sandbox.listener import Listener
from sandbox.registrars import credentials
from tests.config.set_up import ADDRESS, SITE, deliver, keep_running, run, when_a_session_is_expired
from tests.sandbox.contract import StripeContract


@pytest.fixture(autouse=True)
def _connected(shop, stripe, smtp, settings, monkeypatch):
    settings.SITE_URL = SITE
    monkeypatch.setattr(stripe, "webhook_url", ADDRESS)


@pytest.fixture
def proxy(stripe, settings):
    """What answers at the shop's address: at first, as the webhook does to a GET."""
    listener = Listener(0, lambda request: listener.response)
    listener.response = Response(405)
    listener.start()
    settings.SITE_URL, stripe.webhook_url = listener.url, f"{listener.url}/webhooks/stripe/"
    yield listener
    listener.stop()


def told(findings, level):
    return [f"{finding.found} {finding.remedy}" for finding in findings if finding.level is level]


def failure(findings):
    (text,) = told(findings, Level.FAILED)
    return text


def round_trip():
    return webhooks.endpoint_and_round_trip(wait=0)


def test_a_sound_set_up_whose_queues_have_no_worker_fails_on_that_alone(shop):
    keep_running(shop)
    _, said = run("doctor")
    assert said.endswith("1 of the checks failed.")
    assert "No worker takes messages for: payments, fulfillment" in said
    assert "An event came from Stripe, passed the signature check and reached a worker." in said


@pytest.mark.parametrize("arrives", [True, False])
def test_the_trials_cost_nothing_and_leave_nothing_now_or_in_a_sweep(shop, stripe, arrives):
    shop.list()
    if arrives:
        keep_running(shop)
    _, said = run("doctor")
    for options in ([], ["--after-restore"]):
        call_command("reconcile", *options, verbosity=0)
        shop.drain()
    assert {session["status"] for session in stripe.sessions.values()} == {"expired"}
    assert "/checkout/" not in said
    assert not (stripe.charges or stripe.refunds or shop.reasons() or alerts())
    assert not any(model.objects.exists() for model in (Order, Attempt, Payment))
    assert Domain.objects.get().status == "listed"


def test_the_trials_fit_stripes_published_schemas(sandbox, reference_dir):
    list(account.permissions())
    list(checkout.sessions())
    checked = StripeContract(reference_dir).check_requests(sandbox.requests)
    assert {"checkout.session.create", "refund.create", "balance_transaction.list"} <= checked


def test_a_wrong_secret_breaks_the_round_trip_at_the_signature_check(shop, settings):
    keep_running(shop)
    settings.STRIPE_WEBHOOK_SECRETS = ["whsec_of_another_endpoint"]
    assert "broke at the signature check" in failure(round_trip())


def test_an_event_that_no_worker_takes_breaks_it_at_the_worker(shop, sandbox):
    when_a_session_is_expired(sandbox, lambda: deliver(shop))
    assert "broke at the worker" in failure(round_trip())


def test_an_event_that_cannot_be_stored_breaks_it_at_the_database(sandbox):
    when_a_session_is_expired(sandbox, lambda: counters.count(Trouble.STORAGE_FAILURE))
    assert "broke at the database" in failure(round_trip())


def test_an_event_that_stripe_never_made_breaks_it_at_stripe(stripe):
    stripe.expire(stripe.foreign_session())
    stripe.makes_events = False
    assert "broke at Stripe" in failure(round_trip())


def test_an_event_that_only_the_sweep_brought_has_not_made_the_round_trip(shop, sandbox):
    when_a_session_is_expired(sandbox, lambda: (call_command("reconcile", verbosity=0), shop.drain()))
    assert "broke at the delivery" in failure(round_trip())


@pytest.mark.parametrize(
    ("response", "link"),
    [
        (Response(405), "the delivery"),
        (Response(502), "the proxy: .* answers 502"),
        (Response(200), "the proxy: .* answers 200"),
        (Response.redirect("/elsewhere"), "the proxy: .* redirects"),
        (None, "the address: .* does not answer"),
    ],
)
def test_what_answers_at_the_address_tells_where_an_event_was_lost(proxy, response, link):
    proxy.response = response
    assert re.search(f"broke at {link}", failure(round_trip()))


def test_a_local_shop_is_given_a_listen_line_with_its_events_and_can_pass(shop, stripe, proxy):
    stripe.webhook_url = ""
    keep_running(shop)
    findings = list(round_trip())
    (warning,) = told(findings, Level.WARNING)
    assert warning.endswith(f"--forward-to {proxy.url}/webhooks/stripe/ --events {','.join(EVENT_TYPES)}")
    assert findings[-1].level is Level.OK


def test_the_round_trip_is_made_in_a_currency_that_the_shop_sells_in(shop, settings):
    settings.PAYMENT_METHODS = ["sepa_debit"]
    shop.list(currency="EUR")
    keep_running(shop)
    assert {finding.level for finding in round_trip()} == {Level.OK}


def test_a_run_without_site_url_raises_no_alert_in_the_shop(settings):
    settings.SITE_URL = f"http://{LOOPBACK}:{require_free(LOOPBACK, 0)}"
    assert "broke at the address" in failure(round_trip())
    settings.SITE_URL = SITE
    assert alerts() == []


def test_an_endpoint_without_the_final_slash_does_not_count(stripe):
    stripe.webhook_url = ADDRESS.rstrip("/")
    assert failure(round_trip()) == f"Stripe has no endpoint at exactly {ADDRESS} Run: domainseal connect"


def test_the_events_that_an_endpoint_lacks_are_listed(stripe):
    stripe.preset["enabled_events"] = [kind for kind in EVENT_TYPES if kind != "refund.failed"]
    assert failure(round_trip()) == "The endpoint lacks events: refund.failed Run: domainseal connect"


def test_a_key_that_was_revoked_after_the_first_start_is_found_and_not_quoted(stripe):
    assert account.key().level is Level.OK
    stripe.key_revoked = True
    _, said = run("doctor")
    assert "Expired API Key provided: sk_test_[hidden]\n" in said
    assert "were not checked" in said


@pytest.mark.parametrize(
    "permission",
    [
        *(f"{kind}:read" for kind in ("checkout.session", "payment_intent", "charge", "balance_transaction")),
        *(f"{kind}:read" for kind in ("refund", "dispute", "radar.early_fraud_warning", "review", "event")),
        *("webhook_endpoint:read", "refund:write", "checkout.session:write"),
    ],
)
def test_each_permission_that_a_restricted_key_lacks_is_found(stripe, permission):
    stripe.withheld = {permission}
    failures = told([*account.permissions(), *checkout.sessions()], Level.FAILED)
    assert failures
    assert all(f"{permission.partition(':')[0]} objects" in text for text in failures)


def test_an_outage_is_not_taken_for_a_missing_permission(sandbox):
    sandbox.faults.answer("GET", "/v1/disputes", 503)
    _, said = run("doctor")
    assert "The check could not be finished. Stripe answered 503" in said
    assert "The key may" not in said


def test_an_account_that_cannot_charge_fails_in_live_mode_and_warns_in_test_mode(stripe, settings):
    stripe.charges_enabled = False
    assert "charges_enabled" in told(account.charges_and_clock(), Level.WARNING)[0]
    settings.LIVE = True
    assert "charges_enabled" in failure(account.charges_and_clock())


@pytest.mark.parametrize(
    ("stripe_ahead", "level", "words"),
    [
        (0, Level.OK, "agrees"),
        (100, Level.WARNING, "slow"),
        (-100, Level.WARNING, "fast"),
        (400, Level.FAILED, "slow. Stripe refuses sessions"),
        (-400, Level.FAILED, "fast. Every webhook"),
    ],
)
def test_the_clock_is_compared_with_stripes(stripe, stripe_ahead, level, words):
    stripe.clock_ahead = stripe_ahead
    *_, finding = account.charges_and_clock()
    assert (finding.level, words in finding.found) == (level, True)


def test_a_slow_answer_is_not_taken_for_a_wrong_clock(sandbox, clock):
    sandbox.faults.before("GET", "/v1/account", lambda: clock.shift(100))
    sandbox.faults.after("GET", "/v1/account", lambda: clock.shift(100))
    assert {finding.level for finding in account.charges_and_clock()} == {Level.OK}


def test_a_refused_session_is_reported_in_stripes_words(stripe):
    stripe.business_name = ""
    assert "Checkout needs a business name" in failure(checkout.sessions())


def test_each_payment_method_is_tried_in_each_currency_of_the_catalogue(shop, stripe, settings):
    settings.PAYMENT_METHODS = ["card", "sepa_debit"]
    assert "sepa_debit is in" in told(checkout.sessions(), Level.WARNING)[0]
    shop.list("euro.example", currency="EUR")
    shop.list("dollar.example", currency="USD")
    shop.list("dear.example", price=10**9, currency="GBP")
    assert [finding.found for finding in checkout.sessions()][1:] == [
        "card is offered in EUR, USD.",
        "sepa_debit is offered in EUR.",
    ]
    stripe.methods_off = {"sepa_debit"}
    assert "sepa_debit is in DOMAINSEAL_PAYMENT_METHODS, but is not offered" in failure(checkout.sessions())


def test_the_mail_server_is_given_a_whole_message_from_the_shop(smtp, settings):
    assert [finding.level for finding in services.mail_server()] == [Level.OK]
    (message,) = smtp.messages
    assert (message.to, "A trial message" in message.subject) == ([settings.SHOP_EMAIL], True)


@pytest.mark.parametrize("command", ["MAIL", "RCPT", "DATA"])
def test_a_mail_server_that_refuses_our_sender_is_quoted(smtp, command):
    smtp.refuse(command, "554 5.7.1 The sender is not verified")
    assert "554 5.7.1 The sender is not verified" in failure(services.mail_server())


def test_a_mail_server_that_is_down_is_found(settings):
    settings.EMAIL_PORT = require_free(LOOPBACK, 0)
    assert "EMAIL_URL" in failure(services.mail_server())


def test_late_work_is_found():
    ProcessEvent("evt_late", delivered=True).enqueue("late", due_at=timezone.now() - timedelta(minutes=10))
    assert "10 minutes" in failure(services.backlog())


def test_only_the_registrar_account_with_a_revoked_key_fails(registry):
    for registrar in ("namecom", "godaddy"):
        RegistrarAccount.objects.create(
            name=registrar, registrar=registrar, credentials=credentials(registrar)
        )
    registry.revoke("godaddy")
    assert failure(services.registrars()).startswith("godaddy:")
