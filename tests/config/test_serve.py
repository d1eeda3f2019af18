import socket

import httpx
import pytest
from django.contrib.auth import authenticate
from django.core.management import CommandError, call_command
from django.db import connection

from config.local.ports import LOOPBACK, require_free
from config.local.programs import ServiceError
from config.process_types import answers
from payments.models import Event
from sandbox.server import Sandbox
from tests.config.commands import background, domainseal, eventually, read_until

pytestmark = pytest.mark.slow


def in_chunks(body):
    return iter([body[:10], body[10:]])


def test_a_web_host_stores_webhooks_for_any_host_name_and_through_a_lost_connection(db, settings, tmp_path):
    port = require_free(LOOPBACK, 0)
    site = httpx.Client(base_url=f"http://{LOOPBACK}:{port}", headers={"Host": "other.example"}, timeout=60)

    def deliver(event_id, encode=bytes):
        body = f'{{"id": "{event_id}", "type": "customer.created"}}'.encode()
        return site.post(
            "/webhooks/stripe/", content=encode(body), headers={"Stripe-Signature": sandbox.stripe.sign(body)}
        )

    with Sandbox() as sandbox:
        shared = {
            "DATABASE_URL": settings.DATA_FOLDER.database_url,
            "PGAPPNAME": "under test",
            "REDIS_URL": f"unix://{tmp_path}/down.sock",
            "STRIPE_API_BASE": sandbox.url,
            "STRIPE_SECRET_KEY": "sk_test_serve",
            "STRIPE_WEBHOOK_SECRET": f"whsec_older,{sandbox.stripe.webhook_secret}",
        }
        with background(
            tmp_path, "serve", "--port", port, "--only", "web", "--web-workers", 1, **shared
        ) as serve:
            read_until(serve, "domainseal create_owner")
            eventually(lambda: answers(f"http://{LOOPBACK}:{port}/readyz"))
            assert deliver("evt_1", encode=in_chunks).status_code == 200
            with connection.cursor() as cursor:
                cursor.execute(
                    "SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity "
                    "WHERE application_name = 'under test' AND query LIKE '%payments_event%'"
                )
                assert cursor.fetchall() == [(True,)]
            assert [deliver(f"evt_{n}").status_code for n in range(2, 11)] == [200] * 9
            assert site.get("/").status_code == 404
    assert Event.objects.count() == 10
    assert serve.returncode == 0


def test_a_command_sets_up_a_fresh_folder_and_keeps_its_output_clean(tmp_path):
    exported = domainseal(tmp_path / "new", "export_domains")
    assert exported.returncode == 0, exported.stderr
    (header,) = exported.stdout.splitlines()
    assert header.startswith("domain,price,currency,status")
    assert not (tmp_path / "new" / "postgres" / "postmaster.pid").exists()


def test_serve_refuses_to_start_without_a_webhook_secret(settings):
    settings.STRIPE_WEBHOOK_SECRETS = []
    with pytest.raises(CommandError, match="STRIPE_WEBHOOK_SECRET"):
        call_command("serve", skip_checks=True)


def test_serve_refuses_a_port_that_another_shop_would_share():
    with (
        socket.create_server((LOOPBACK, 0), reuse_port=True) as other,
        pytest.raises(ServiceError, match="--port"),
    ):
        call_command("serve", port=other.getsockname()[1], skip_checks=True)


def test_an_owner_signs_in_with_the_printed_password_and_a_second_run_replaces_it(db, capsys, rf):
    passwords = []
    for _ in range(2):
        call_command("create_owner", "Owner@Example.com")
        passwords.append(capsys.readouterr().out.split()[-1])
    assert authenticate(rf.get("/"), username="owner@example.com", password=passwords[0]) is None
    assert authenticate(rf.get("/"), username="owner@example.com", password=passwords[1]).is_superuser
