"""Profit by name, and the money taken that the home page shows."""

from django.utils import timezone

from accounting.reports.earnings import profits
from accounting.reports.monthly import sales_by_month
from accounting.reports.selection import Selection
from catalog.models import Domain
from tests.accounting.books import next_month
from tests.accounting.test_home import sold_elsewhere
from tests.accounting.test_pages import PAGE, downloaded
from tests.payments.leases import lease, pay_next


def profit_by_name(**selection):
    found = profits(Selection.of(**selection))
    return {(line.name, line.profit.currency): line.profit.minor for lines in found for line in lines}


def test_profit_is_after_cost_fees_and_commission_and_currencies_stay_apart(shop, admin_client):
    shop.list(cost_minor=200_00, cost_currency="USD")
    order = shop.paid_order()
    shop.refund(shop.purchase(order), 100_00)
    shop.catch_up()
    sedo = sold_elsewhere("sedo.example", 3000_00, "USD", timezone.localdate())
    Domain.objects.filter(pk=sedo.pk).update(commission_minor=450_00, cost_minor=50_00, cost_currency="USD")
    here = {("harbor.example", "EUR"): 1356_20, ("harbor.example", "USD"): -200_00}
    totals = {("", "EUR"): 1356_20, ("", "USD"): 2300_00}
    assert profit_by_name() == here | {("sedo.example", "USD"): 2500_00} | totals
    assert profit_by_name(payments=order.number) == here | totals | {("", "USD"): -200_00}
    assert [row["profit"] for row in downloaded(admin_client, "profit")] == ["2500.00", "1356.20", "-200.00"]
    assert "harbor.example in USD" in admin_client.get(PAGE).text


def test_a_sale_that_was_undone_costs_its_fee_but_not_the_name(shop):
    shop.list(cost_minor=200_00, cost_currency="EUR")
    shop.refund(shop.purchase(shop.paid_order()))
    shop.catch_up()
    assert profit_by_name()["harbor.example", "EUR"] == -43_80


def test_a_cost_that_is_not_on_record_is_said_to_be_missing(shop, admin_client):
    shop.paid_order()
    page = admin_client.get(PAGE).text
    assert "Its cost is not on record" in page and "1 cost is not on record" in page


def test_the_home_page_counts_each_instalment_in_its_month_less_what_went_back(shop, stripe):
    next_month(shop)
    order = lease(shop, paid=1)
    first = shop.purchase(order)
    next_month(shop)
    pay_next(shop, order)
    stripe.refund(first.payment_id, 100_00)
    shop.catch_up()
    (sales,) = sales_by_month(timezone.now(), timezone.get_default_timezone())
    earlier, later = order.instalments.values_list("amount_minor", flat=True)[:2]
    assert [month.sales_minor for month in sales.ledger.days.values()][-3:] == [0, earlier - 100_00, later]
