import contextlib
import re
import signal
import subprocess
import sys
from pathlib import Path

import httpx
from stripe import StripeClient

from tests.sandbox.samples import new_session, send_mail


@contextlib.contextmanager
def standalone(state, webhook_url, stop_with):
    options = ["--state", state, "--webhook-url", webhook_url, "--webhook-secret", "whsec_standalone"]
    command = [sys.executable, "-m", "sandbox", *options]
    with subprocess.Popen(
        command, cwd=Path(__file__).parents[2], stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            yield re.match(r"Sandbox at (\S+) and smtp://.*:(\d+)", process.stdout.readline()).groups()
        finally:
            process.send_signal(stop_with)
    assert process.returncode == 0


def test_a_restart_keeps_payments_mail_and_the_webhooks_still_owed(tmp_path, endpoint):
    state = tmp_path / "sandbox.state"
    endpoint.statuses += [503] * 1000
    with standalone(state, endpoint.url, signal.SIGTERM) as (url, smtp_port):
        id = new_session(StripeClient("sk_test_x", base_addresses={"api": url}).v1)
        httpx.post(f"{url}/checkout/{id}", trust_env=False)
        send_mail(int(smtp_port), "Payment confirmed")
    endpoint.statuses.clear()
    endpoint.received.queue.clear()

    with standalone(state, endpoint.url, signal.SIGINT) as (url, _):
        sessions = StripeClient("sk_test_x", base_addresses={"api": url}).v1.checkout.sessions
        assert sessions.retrieve(id).payment_status == "paid"
        assert "Payment confirmed" in httpx.get(f"{url}/mailbox/", trust_env=False).text
        assert endpoint.received.get(timeout=40).json()["data"]["object"]["id"] == id
