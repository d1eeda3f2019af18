import subprocess
import sys
from io import StringIO
from pathlib import Path

import pytest
from django.core.management import call_command
from django.test import Client

from storefront.api import document
from tests.orders.offers.steps import offer
from tests.seller.choices import choose
from tests.storefront.visitors import stored_enquiry
from tests.support.threads import at_once

pytestmark = pytest.mark.slow

SCHEMATHESIS = [
    sys.executable,
    "-m",
    "schemathesis.cli",
    "--config-file",
    Path(__file__).with_name("schemathesis.toml"),
]


def test_the_schema_is_valid_and_has_no_warning():
    call_command("spectacular", "--validate", "--fail-on-warn", stdout=StringIO())


def test_the_schema_is_public_and_has_every_endpoint(visitor):
    paths = visitor.get("schema/", format="json").json()["paths"]
    assert {path.removeprefix("/api/v1/") for path in paths} == {
        "domains/",
        "domains/{name}/",
        "portfolio/",
        "settings/",
        "private-links/",
        "private-links/{id}/",
        "private-links/{id}/revoke/",
        "enquiries/",
        "enquiries/{id}/",
        "tokens/",
        "tokens/{id}/",
        "tokens/{id}/revoke/",
        "sales/",
        "sales/{number}/",
        "offers/",
        "offers/{id}/",
        *(f"offers/{{id}}/{move}/" for move in ("accept", "counter", "decline", "message")),
        "orders/",
        "orders/{number}/",
        "orders/{number}/pay/",
        "orders/{number}/cancel/",
        "invoices/",
        "invoices/{number}/",
        "invoices/{number}/pdf/",
        "payments/",
        "review-cases/",
        "reports/counts/",
        "reports/money/",
    }


def fuzz(caller, server, folder, *options):
    command = [*SCHEMATHESIS, "run", f"{server.url}/api/v1/schema/", *options]
    command += ["--checks=all", "--seed=1", "--max-examples=10", "--phases=fuzzing", "--no-color"]
    command += ["--header", f"Authorization: Token {caller.token}"]
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=300)
    assert run.returncode == 0, run.stdout + run.stderr
    return run.stdout


def test_schemathesis_finds_nothing(shop, staff, live_server, tmp_path):
    shop.list("free.example")
    shop.list("ask.example", price=None)
    shop.paid_order("paid.example", "finance@example.com")
    shop.paid_order("wrong.example", "finance@example.com", amount=100)
    shop.order("unpaid.example", "finance@example.com")
    assert "Tested: 16" in fuzz(staff, live_server, tmp_path, "--exclude-tag=manage", "--exclude-tag=offers")


def test_schemathesis_finds_nothing_in_offers(shop, buyer, live_server, tmp_path):
    offer(shop)
    # No schema can say which amounts a name takes.
    spared = "--exclude-checks=positive_data_acceptance"
    assert "Tested: 7" in fuzz(buyer, live_server, tmp_path, "--include-tag=offers", spared)


def test_schemathesis_finds_nothing_in_what_the_seller_can_do(shop, seller, live_server, tmp_path):
    stored_enquiry(shop.list(), "lead@example.com", "How much?")
    # No schema can say which names exist, or that a floor must be below the price.
    # And revoking might hit the token that is in use.
    spared = ["--exclude-checks=positive_data_acceptance", "--exclude-path=/api/v1/tokens/{id}/revoke/"]
    assert "Tested: 16" in fuzz(seller, live_server, tmp_path, "--include-tag=manage", *spared)


def test_the_schema_bears_the_shops_name_and_stays_english(visitor):
    document._document.cache_clear()
    choose(name="Harbor Names")
    schema = visitor.get("schema/", format="json", lang="uk").json()
    assert schema["info"]["title"] == "Harbor Names"
    assert schema == visitor.get("schema/", format="json").json()
    assert "Awaiting payment" in str(schema)


def test_the_docs_work_in_a_browser_from_the_shops_own_files(shop, live_server, browser):
    shop.list()
    with browser.new_context() as context:
        page, complaints, addresses = context.new_page(), [], []
        page.on("console", lambda message: message.type == "error" and complaints.append(message.text))
        page.on("request", lambda request: addresses.append(request.url))
        assert "content-security-policy" in page.goto(f"{live_server.url}/api/v1/docs/").headers
        page.get_by_text("List the names for sale").click()
        page.get_by_role("button", name="Try it out").click()
        page.get_by_role("button", name="Execute").click()
        page.locator(".live-responses-table").get_by_text("harbor.example").first.wait_for()
    assert complaints == []
    assert all(address.startswith((live_server.url, "data:", "blob:")) for address in addresses)


def test_many_who_ask_for_the_schema_at_once_all_get_the_same(db):
    document._document.cache_clear()
    answers = at_once(*[lambda: Client().get("/api/v1/schema/")] * 20)
    assert {(answer.status_code, answer.text) for answer in answers} == {(200, answers[0].text)}
    assert "/api/v1/orders/{number}/pay/" in answers[0].text
