"""`make test-services` itself, run as a seller would run it. Every address given to it is the sandbox's."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from fulfillment.registrars import ADAPTERS
from sandbox.http import Response, error
from sandbox.server import Sandbox
from tests.services import conftest, test_registrars, waiting
from tests.services.variables import STAND_INS, Variables, prepare

ROOT = Path(__file__).parents[2]


@pytest.fixture
def outside():
    with Sandbox() as running:
        yield running


def run(values, *options):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("STRIPE_")}
    quickly = ["-p", "no:cacheprovider", "--assert=plain"]
    command = [sys.executable, "-m", "pytest", "tests/services", "--real-services", *quickly, *options]
    done = subprocess.run(
        command, cwd=ROOT, env=inherited | values, capture_output=True, text=True, timeout=120
    )
    return done.returncode, done.stdout + done.stderr


def test_with_every_key_only_spaceship_is_skipped_and_all_is_left_as_it_was(outside):
    values = prepare(outside)
    outside.stripe.pay(outside.stripe.foreign_session())
    theirs, (their_payment,) = outside.stripe.foreign_session(), outside.stripe.payment_intents
    outside.registry.set_locked(values["DOMAINSEAL_TEST_GODADDY_DOMAIN"], False)
    outside.faults.answer("PATCH", "/godaddy/", 422)  # Another change is under way.
    locks = {name: record.locked for name, record in outside.registry.state.names.items()}

    status, output = run(values)

    assert status == 0, output
    assert set(re.findall(r"SKIPPED .*?: (.*)", output)) == {"Spaceship has no test service"}
    assert {name: record.locked for name, record in outside.registry.state.names.items()} == locks
    assert [id for id, session in outside.stripe.sessions.items() if session["status"] == "open"] == [theirs]
    assert not any(each["status"].startswith("requires_") for each in outside.stripe.payment_intents.values())
    assert not any(each["status"].endswith("needs_response") for each in outside.stripe.disputes.values())
    assert not outside.stripe.endpoints
    assert not outside.stripe.refunds.of(their_payment)
    assert [mail.to for mail in outside.mailbox.messages] == [["seller@example.com"]] * 5


def test_without_keys_every_test_skips_and_names_what_is_missing(outside):
    status, output = run(dict.fromkeys(STAND_INS, outside.url))
    assert (status, outside.requests) == (0, [])
    assert re.search(r"= \d+ skipped in", output)
    for name in ("STRIPE_SECRET_KEY", "EMAIL_URL", "DOMAINSEAL_TEST_NAMECOM_TOKEN"):
        assert re.search(f"Not set: .*{name}", output)


def test_a_live_key_stops_the_run_before_any_call(outside):
    status, output = run(prepare(outside) | {"STRIPE_SECRET_KEY": "sk_live_hidden"})
    assert (status, outside.requests, outside.mailbox.messages) == (pytest.ExitCode.USAGE_ERROR, [], [])
    assert "must be a test key" in output
    assert "hidden" not in output


def test_the_ordinary_suite_ignores_the_callers_keys(outside, monkeypatch, request):
    monkeypatch.setattr(conftest, "CALLERS", Variables(prepare(outside)))
    variables, sandbox = map(request.getfixturevalue, ["variables", "sandbox"])
    assert variables.need(*STAND_INS, "EMAIL_URL") == [sandbox.url, sandbox.url, sandbox.mailbox.url]


def test_a_failure_shows_no_secret_and_no_code(outside):
    values = prepare(outside) | {"STRIPE_SECRET_KEY": "sk_test_hidden"}
    outside.faults._add("POST", "/v1/payment_intents", lambda act: error(400, "Not sk_test_hidden"), {})
    outside.faults._add("GET", ":getAuthCode", lambda act: Response.json({"moved": "EPP-1"}), {})
    status, output = run(values, "--showlocals", "--tb=long", "--assert=rewrite", "-k", "the_fee or the_code")
    assert status == pytest.ExitCode.TESTS_FAILED
    assert "Not [secret]" in output
    assert not re.search("hidden|seller-secret|EPP-", output)


@pytest.mark.parametrize(
    "values",
    [
        {"STRIPE_SECRET_KEY": "rk_live_1"},
        {"STRIPE_SECRET_KEY": " sk_live_1"},
        {"STRIPE_SECRET_KEY": "pk_test_1"},
        {"STRIPE_API_BASE": "https://payments.example"},
        {"DOMAINSEAL_STAND_IN_URL": "http://127.0.0.1:1@registrar.example"},
    ],
)
def test_only_a_test_key_and_a_local_stand_in_are_taken(values):
    with pytest.raises(pytest.UsageError):
        Variables(values).refuse_anything_live()


@pytest.mark.parametrize("key", [key for key, adapter in ADAPTERS.items() if adapter.sandbox_url])
def test_with_no_stand_in_a_registrars_address_is_its_test_service(key):
    adapter = ADAPTERS[key]
    given = dict.fromkeys(adapter.credential_fields, f"{adapter.sandbox_key_prefix}1")
    assert test_registrars.connect(key, given).base_url == adapter.sandbox_url
    assert adapter.sandbox_url != adapter.live_url or adapter.sandbox_key_prefix


def test_waiting_looks_again_and_gives_up_in_the_end(monkeypatch):
    monkeypatch.setattr(waiting, "PAUSES", (0, 0))
    assert waiting.eventually(iter([0, 0, 3]).__next__) == 3
    with pytest.raises(pytest.fail.Exception, match="still shows 0"):
        waiting.eventually(iter([0, 0, 0, 4]).__next__)
