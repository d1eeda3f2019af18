from datetime import timedelta

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from config import doctor
from config.doctor import Level
from config.local.ports import LOOPBACK, require_free
from orders.catalog.models import RegistrarAccount
from orders.outbox.jobs import enqueue
from payments.events import EVENT_TYPES
from sandbox.registrars import credentials
from sandbox.server import Sandbox


@pytest.fixture
def outside(db, settings):
    with Sandbox() as sandbox:
        settings.STRIPE_API_BASE = settings.STAND_IN_URL = sandbox.url
        settings.SITE_URL = "https://shop.example.com"
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT = LOOPBACK, sandbox.mailbox.port
        sandbox.stripe.webhook_url = "https://shop.example.com/webhooks/stripe/"
        yield sandbox


def failure(check):
    (finding,) = [finding for finding in check() if finding.level is Level.FAILED]
    return f"{finding.found} {finding.remedy}"


def test_a_sound_set_up_without_workers_fails_on_that_alone(outside, capsys):
    with pytest.raises(CommandError, match=r"^1 of the checks"):
        call_command("doctor")
    assert "No worker takes messages for: payments, fulfillment" in capsys.readouterr().out


def test_a_key_that_was_revoked_after_the_first_start_is_found(outside):
    assert [finding.level for finding in doctor.stripe_key()] == [Level.OK]
    outside.faults.answer("GET", "/v1/account", 401)
    assert "STRIPE_SECRET_KEY" in failure(doctor.stripe_key)


def test_an_endpoint_without_the_final_slash_does_not_count(outside):
    outside.stripe.webhook_url = "https://shop.example.com/webhooks/stripe"
    assert ", ".join(EVENT_TYPES) in failure(doctor.webhook)


def test_the_events_that_an_endpoint_lacks_are_listed(outside):
    outside.stripe.enabled_events = [kind for kind in EVENT_TYPES if kind != "refund.failed"]
    assert failure(doctor.webhook).endswith("Add to it: refund.failed")


def test_a_mail_server_that_is_down_is_found(outside, settings):
    settings.EMAIL_PORT = require_free(LOOPBACK, 0)
    assert "EMAIL_URL" in failure(doctor.mail_server)


def test_late_work_is_found(db):
    enqueue("payments.process_event", key="late", due_at=timezone.now() - timedelta(minutes=10))
    assert "10 minutes" in failure(doctor.backlog)


def test_only_the_registrar_account_with_a_revoked_key_fails(outside):
    for registrar in ("namecom", "godaddy"):
        RegistrarAccount.objects.create(
            name=registrar, registrar=registrar, credentials=credentials(registrar)
        )
    outside.registry.revoke("godaddy")
    assert failure(doctor.registrars).startswith("godaddy:")


def test_a_restricted_key_that_lacks_a_permission_is_found(outside):
    outside.faults.answer("GET", "/v1/radar/early_fraud_warnings", 403)
    assert failure(doctor.permissions).startswith("radar.early_fraud_warnings: Stripe answered 403")
