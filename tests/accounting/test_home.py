"""What the admin's home page says of the business."""

from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from django.contrib.auth.models import Permission
from django.utils import timezone

from accounting.reports.monthly import sales_by_month
from tests.catalog.files import listed

CARDS = {
    "view_reviewcase": "Open the queue",
    "view_report": "Money taken in the last 12 months",
    "view_enquiry": "Leads that wait",
    "view_domain": "Names withheld",
}


def sold_elsewhere(name, minor, currency, day):
    sale = {"sale_price_minor": minor, "sale_currency": currency, "sold_on": day}
    return listed(name, status="sold", status_reason="sold_elsewhere", **sale)


@pytest.mark.parametrize(("zone", "month"), [("UTC", 1), ("Europe/Kyiv", 2)])
def test_sales_fall_in_the_months_of_the_shops_zone_and_currencies_stay_apart(shop, zone, month):
    shop.list(price=2400_00), shop.list("unpaid.example")
    order = shop.paid_order()
    shop.order("unpaid.example")
    order.payments.update(charged_at=datetime(2026, 1, 31, 23, tzinfo=UTC))
    sold_elsewhere("sedo.example", 100_00, order.currency, date(2025, 4, 1))
    sold_elsewhere("too-old.example", 100_00, order.currency, date(2025, 3, 31))
    sold_elsewhere("yen.example", 5000, "JPY", date(2026, 3, 2))
    found = [
        {day: sums.sales_minor for day, sums in sales.ledger.days.items() if sums.purchases}
        for sales in sales_by_month(datetime(2026, 3, 15, tzinfo=UTC), ZoneInfo(zone))
    ]
    assert found == [{date(2025, 4, 1): 100_00, date(2026, month, 1): 2400_00}, {date(2026, 3, 1): 5000}]


def test_the_home_page_has_the_queue_first_and_then_the_business(admin_client):
    today = timezone.localdate()
    sold_elsewhere("sedo.example", 3000_00, "USD", today)
    listed("due.example", expires_on=today + timedelta(50))
    listed("gone.example", status="sold", expires_on=today + timedelta(50))
    listed("held.example", status="withheld", status_reason="frozen")
    listed("asked.example").enquiries.create(email="lead@example.com", message="Would you take 2000?")
    listed("done.example").enquiries.create(email="lead@example.com", message="Thanks", answered=True)
    page = admin_client.get("/admin/").text
    shown = ["Open the queue", f"{today:%B %Y}: $3,000.00", "asked.example", "due.example", "cannot move it"]
    assert sorted(shown, key=page.index) == shown
    assert "gone.example" not in page and "done.example" not in page


@pytest.mark.parametrize("right", CARDS)
def test_each_card_is_only_for_staff_who_may_see_it(client, django_user_model, right):
    clerk = django_user_model.objects.create_user("clerk", is_staff=True)
    clerk.user_permissions.set(Permission.objects.filter(codename=right))
    client.force_login(clerk)
    page = client.get("/admin/").text
    assert [card for card in CARDS.values() if card in page] == [CARDS[right]]
