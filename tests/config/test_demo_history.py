import csv
import re
import signal
from datetime import UTC, datetime, timedelta

import httpx
import psycopg
import pytest

from config.demo import samples
from config.local.folder import DataFolder
from config.local.ports import LOOPBACK, require_free
from tests.config.commands import background, domainseal, eventually, read_until

pytestmark = pytest.mark.slow


def column(folder, query):
    with psycopg.connect(folder.database_url) as database:
        return sorted(value for (value,) in database.execute(query))


def as_owner(site, password):
    owner = httpx.Client(base_url=f"{site}/admin/", timeout=60, follow_redirects=True)
    hidden = dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', owner.get("login/").text))
    owner.post("login/", data=hidden | {"login": samples.OWNER, "password": password})
    return owner


def test_a_new_demo_gets_its_history_once_even_if_its_first_start_is_cut_short(tmp_path):
    folder, port = DataFolder(tmp_path), require_free(LOOPBACK, 0)
    with background(tmp_path, "demo", "--port", port) as demo:
        read_until(demo, "four months")
        eventually(lambda: column(folder, "SELECT id FROM payments_payment"))
        demo.kill()
    assert folder.history_ended_at() is None

    with background(tmp_path, "demo", "--port", port) as demo:
        welcome = read_until(demo, "Ctrl-C")
        orders = column(folder, "SELECT number FROM orders_order")
        assert set(column(folder, "SELECT state || ' by ' || payment_method FROM orders_order")) >= {
            *(f"fulfilled by {method}" for method in ("card", "bank_transfer", "wire")),
            *(f"{state} by card" for state in ("leasing", "refunded", "expired")),
        }
        open_cases = column(folder, "SELECT reason FROM orders_reviewcase WHERE resolved_at IS NULL")
        assert open_cases == ["dispute", "manual_transfer", "release_approval"]
        offers = column(folder, "SELECT status FROM offers_offer")
        assert offers == ["bought", "bought", "countered", "declined", "open"]
        assert "sold_elsewhere" in column(folder, "SELECT status_reason FROM catalog_domain")
        unsold = "SELECT name FROM catalog_domain WHERE status = 'listed'"
        untouched = column(folder, f"{unsold} EXCEPT SELECT domain_name FROM orders_order")
        assert {row["name"] for row in samples.read()} <= set(untouched)
        assert column(folder, "SELECT key FROM outbox_job WHERE last_error <> ''") == []

        closed = column(folder, "SELECT month FROM accounting_closedmonth")
        assert len(closed) >= 2
        assert closed[-1] < datetime.now(UTC).date().replace(day=1) - timedelta(days=31)
        ledger = domainseal(tmp_path, "export_ledger", "--month", f"{closed[-1]:%Y-%m}").stdout
        assert {"sale", "payout"} <= {row["kind"] for row in csv.DictReader(ledger.splitlines())}
        audit = domainseal(tmp_path, "audit")
        assert audit.returncode == 0, audit.stdout

        owner = as_owner(f"http://{LOOPBACK}:{port}", re.search(r"password (\w+)", welcome)[1])
        assert "0 of 9 seen" in owner.get("reconciliation/rehearsal/").text
        assert httpx.get(re.search(r"Mailbox +(\S+)", welcome)[1], timeout=60).text.count("<article") <= 3
        demo.send_signal(signal.SIGINT)
        assert demo.wait() == 0

    with background(tmp_path, "demo", "--port", port) as demo:
        assert "four months" not in read_until(demo, "Ctrl-C")
        assert column(folder, "SELECT number FROM orders_order") == orders
