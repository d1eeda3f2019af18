import json
import os
import re
import signal
from pathlib import Path

import httpx
import pytest

from config.local.ports import LOOPBACK, require_free
from config.process_types import answers
from tests.config.commands import background, domainseal, eventually, family, is_running, read_until

pytestmark = pytest.mark.slow

# The demo must ignore these. Nothing listens at the addresses.
A_REAL_SHOPS_SETTINGS = {
    "STRIPE_SECRET_KEY": "sk_live_example",
    "DATABASE_URL": "postgres:///shop?host=/no/such/folder",
    "REDIS_URL": "unix:///no/such/socket",
}


def titled(processes, title):
    return [pid for pid in processes if title in Path(f"/proc/{pid}/cmdline").read_text()]


def test_the_demo_sells_through_crashes_keeps_its_data_and_leaves_nothing_running(tmp_path):
    port = require_free(LOOPBACK, 0)
    api = httpx.Client(base_url=f"http://{LOOPBACK}:{port}/api/v1/", timeout=60)

    with background(tmp_path, "demo", "--port", port, "--no-history", **A_REAL_SHOPS_SETTINGS) as demo:
        welcome = read_until(demo, "Ctrl-C")
        assert f"export DOMAINSEAL_DATA_DIR={tmp_path}" in welcome
        assert "already" in domainseal(tmp_path, "demo").stderr
        (token,) = domainseal(tmp_path, "api_token", "buyer@example.com").stdout.splitlines()
        api.headers["Authorization"] = f"Token {token}"
        ordered = api.post("orders/", json={"domain": "harbor.example"}, headers={"Idempotency-Key": "first"})
        order = ordered.raise_for_status().json()
        doctor = domainseal(tmp_path, "doctor")
        assert doctor.returncode == 0, doctor.stdout
        processes = family(demo.pid)
        demo.send_signal(signal.SIGINT)
        assert demo.wait() == 0
    eventually(lambda: not any(map(is_running, processes)))

    with background(tmp_path, "demo", "--port", port, DOMAINSEAL_JOB_LEASE_SECONDS="15") as demo:
        # Like a demo from before there was a history, it is given none later.
        assert f"Setting up the demo's database.\n{read_until(demo, 'Ctrl-C')}" == welcome
        processes = family(demo.pid)
        crashing = [titled(processes, title)[0] for title in ("granian", "payments@", "redis-server")]
        for pid in crashing:
            os.kill(pid, signal.SIGKILL)
        httpx.post(order["checkout_url"], timeout=60)
        eventually(lambda: not any(map(is_running, crashing)) and answers(f"http://{LOOPBACK}:{port}/readyz"))
        eventually(lambda: api.get(f"orders/{order['number']}/").json().get("payment_status") == "confirmed")
        processes += family(demo.pid)
        demo.kill()
    eventually(lambda: not any(map(is_running, processes)))

    log = (tmp_path / "demo.log").read_text()
    assert any(json.loads(line).get("request_id") for line in log.splitlines() if line.startswith("{"))
    assert token not in log
    assert re.search(r"password (\w+)", welcome)[1] not in log


def test_the_demo_keeps_out_of_a_shops_folder(tmp_path):
    (tmp_path / "served").touch()
    refused = domainseal(tmp_path, "demo")
    assert refused.returncode == 1
    assert "holds a shop's data" in refused.stderr
    assert [file.name for file in tmp_path.iterdir()] == ["served"]
