"""The sandbox moves the demo's clock, and no other shop's."""

import signal
import time
from datetime import timedelta

import httpx
import pytest

from config.demo.clock import follow_in_the_demo
from config.local.folder import DataFolder
from config.local.ports import LOOPBACK, require_free
from sandbox.clock import SharedClock
from tests.config.commands import background, domainseal, eventually, read_until


@pytest.mark.slow
def test_a_month_on_the_sandboxs_clock_charges_the_next_instalment_in_the_demo(tmp_path):
    port = require_free(LOOPBACK, 0)
    api = httpx.Client(base_url=f"http://{LOOPBACK}:{port}/api/v1/", timeout=60)
    with background(tmp_path, "demo", "--port", port, "--no-history") as demo:
        read_until(demo, "Ctrl-C")
        api.headers["Authorization"] = (
            "Token " + domainseal(tmp_path, "api_token", "b@example.com").stdout.strip()
        )
        wanted = {"domain": "harbor.example", "months": 3}
        order = (
            api.post("orders/", json=wanted, headers={"Idempotency-Key": "first"}).raise_for_status().json()
        )

        def statuses():
            return [each["status"] for each in api.get(f"orders/{order['number']}/").json()["instalments"]]

        httpx.post(order["checkout_url"], timeout=60)
        eventually(lambda: statuses() == ["paid", "upcoming", "upcoming"])
        httpx.post(
            httpx.URL(order["checkout_url"]).join("/control/clock"), data={"by": "a month"}, timeout=60
        )
        eventually(lambda: statuses() == ["paid", "paid", "upcoming"])
        ordered = api.post(
            "orders/", json={"domain": "meadow.example"}, headers={"Idempotency-Key": "second"}
        )
        assert ordered.json()["created_at"][:7] > order["created_at"][:7]
        demo.send_signal(signal.SIGINT)
        assert demo.wait() == 0


@pytest.mark.parametrize(("is_demo", "live"), [(False, False), (True, True)])
def test_no_other_shop_follows_a_clock_that_lies_in_its_folder(settings, tmp_path, is_demo, live):
    settings.DATA_FOLDER, settings.IS_DEMO, settings.LIVE = DataFolder(tmp_path), is_demo, live
    SharedClock(settings.DATA_FOLDER.clock).skip(timedelta(days=31))
    before = time.time()
    follow_in_the_demo.__wrapped__()
    assert time.time() - before < timedelta(days=1).total_seconds()
