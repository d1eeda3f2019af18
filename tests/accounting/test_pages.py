import csv
import io

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.contrib.auth.models import Permission
from django.db import connection
from django.test.utils import CaptureQueriesContext

from orders.people import user_for
from payments.models import Payment

PAGE = "/admin/reconciliation/report/"


def downloaded(client, name, **query):
    response = client.get(PAGE, {"csv": name, **query})
    assert response["Content-Type"].startswith("text/csv")
    return list(csv.DictReader(io.StringIO(response.getvalue().decode())))


def test_the_page_shows_the_last_thirty_days_and_marks_what_is_abnormal(shop, admin_client):
    normal, wrong = shop.paid_order(), shop.paid_order("wrong.example", amount=1000)
    text = admin_client.get(PAGE).text
    assert "€1,500.00" in text and "1 payment is abnormal." in text and "1 fee is not known yet" in text
    assert wrong.number in text and normal.number not in text
    assert "Normal" in admin_client.get(PAGE, {"payments": normal.number}).text


def test_an_empty_shop_a_typing_error_and_a_bad_date_each_say_so(shop, admin_client):
    assert "No money moved" in admin_client.get(PAGE).text
    assert "matches: pi_typo" in admin_client.get(PAGE, {"payments": "pi_typo"}).text
    refused = admin_client.get(PAGE, {"start": "2026-02-30", "csv": "money"}).text
    assert "Enter a valid date" in refused and "No money moved" not in refused


def test_reports_need_their_permission(shop, client):
    user = user_for("support@example.com")
    user.is_staff = True
    user.save()
    assert client.get(PAGE).status_code == 302
    client.force_login(user)
    assert client.get(PAGE).status_code == client.get(PAGE, {"csv": "counts"}).status_code == 403
    user.user_permissions.add(Permission.objects.get(codename="view_report"))
    assert client.get(PAGE).status_code == 200


def test_the_money_csv_has_plain_numbers_in_each_currencys_own_decimals(shop, admin_client):
    shop.list("yen.example", price=10_000, currency="JPY")
    shop.paid_order("yen.example")
    shop.refund(shop.purchase(shop.paid_order()))
    shop.catch_up()
    rows = [
        (row["currency"], row["sales"], row["refunds"], row["net"])
        for row in downloaded(admin_client, "money")
    ]
    assert rows == [("EUR", "1500.00", "1500.00", "-43.80"), ("JPY", "10000", "0", "9680")]


def test_the_counts_csv_has_every_payment_and_keeps_text_as_text(shop, admin_client):
    shop.expects_damage = True
    order = shop.paid_order()
    Payment.objects.create(payment_id="=1+1", amount_minor=1, currency="EUR")
    odd, normal = downloaded(admin_client, "counts")
    assert (odd["payment_id"], odd["order"], odd["anomalies"]) == ("'=1+1", "", "not_accepted")
    paid = [str(order.paid_at.date()), "harbor.example", "1500.00", "EUR"]
    assert list(normal.values())[1:] == [order.number, "1", "1", "1", "1", "0", "", *paid]


def test_the_number_of_queries_does_not_grow_with_the_payments(shop, admin_client):
    def queries_after_selling(*names):
        for name in names:
            shop.paid_order(name, f"{name}@example.com", amount=1000)
        admin_client.get(PAGE)
        with CaptureQueriesContext(connection) as queries:
            admin_client.get(PAGE)
        return len(queries)

    assert 0 < queries_after_selling("a.example") == queries_after_selling("b.example", "c.example")


@pytest.mark.parametrize("width", [1280, 375])
def test_the_charts_are_drawn_under_the_content_security_policy(
    shop, admin_client, live_server, browser, width
):
    shop.paid_order()
    shop.paid_order("wrong.example", amount=1000)
    with browser.new_context(viewport={"width": width, "height": 900}) as context:
        cookies = admin_client.cookies.items()
        context.add_cookies([{"name": name, "value": c.value, "url": live_server.url} for name, c in cookies])
        page, complaints = context.new_page(), []
        page.on("console", lambda message: complaints.append(message.text))
        assert "content-security-policy" in page.goto(live_server.url + PAGE).headers
        assert page.locator(".report-currency rect").first.bounding_box()["height"] > 100
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert not [text for text in complaints if "Content Security Policy" in text]
        violations = Axe().run(page, context=".report").response["violations"]
        assert not [found["id"] for found in violations if found["impact"] in ("serious", "critical")]
