"""One row for each movement of money, and a closed month never changes."""

import io
import tracemalloc
from datetime import UTC, datetime, time, timedelta

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.utils import timezone
from openpyxl import load_workbook

from accounting.ledger import files
from accounting.ledger.models import LedgerEntry
from accounting.ledger.months import following, this_month
from catalog.models import Domain
from orders.models import Billing, Order
from payments.models import WireEntry
from payments.wire import entries
from tests.accounting.books import a_minute_later, cells, exported, ledger, next_month, pay_out, sweep, total
from tests.payments.transfers import send, transfer_order
from tests.payments.wires import line, record, wire_order
from tests.seller.choices import choose
from tests.support.shop import PRICE
from tests.support.threads import at_once

COLUMNS = "date,kind,invoice,order,domain,buyer,country,currency,net,tax,gross,fee,fee_currency,payout,cost"
FILES = "/admin/accounting/closedmonth/"


@pytest.fixture(autouse=True)
def _early_in_a_month(shop):
    shop.stripe.settle_in("eur")
    next_month(shop)


def test_a_sale_and_its_refund_are_right_before_stripes_balance_was_ever_read(shop):
    shop.list(price=2400_00, cost_minor=800_00, cost_currency="USD")
    order = shop.paid_order()
    shop.refund(shop.purchase(order), 400_00)
    shop.catch_up()
    about = f"{order.number},harbor.example,buyer@example.com,,EUR"
    header, sale, refund = exported().splitlines()
    assert header.startswith(COLUMNS)
    assert sale.startswith(
        f"{this_month()},sale,,{about},2400.00,0.00,2400.00,-69.90,EUR,,800.00,USD,,,stripe,pi_"
    )
    assert refund.startswith(f"{this_month()},refund,,{about},-400.00,0.00,-400.00,0.00,EUR,,,")


def test_a_dispute_that_is_won_after_its_month_is_a_row_in_the_later_month(shop, stripe):
    dispute = stripe.dispute(shop.purchase(shop.paid_order()).payment_id).object_id
    shop.catch_up()
    while_it_ran = exported()
    month = next_month(shop)
    stripe.set_dispute_status(dispute, "won")
    shop.catch_up()
    assert exported(month) == while_it_ran
    assert cells(ledger(month), "kind", "gross", "fee")[1:] == [("dispute", "-1500.00", "-15.00")]
    assert cells(ledger(), "kind", "gross", "fee") == [("dispute_won", "1500.00", "0.00")]


def test_the_rows_of_a_payout_add_up_to_it_and_leave_out_other_integrations(shop, stripe):
    stripe.settle_in("usd", eur=1.1)
    stripe.separate_fees = True
    shop.paid_order()
    payout = pay_out(shop)
    stripe.foreign_charge()
    stripe.set_payout_status(payout.payout_id, "failed")
    shop.catch_up()
    rows = [row for row in ledger() if row["payout"] == payout.payout_id]
    assert cells(rows, "kind", "gross", "fee", "settled", "settled_currency") == [
        ("sale", "1500.00", "0.00", "1650.00", "USD"),
        ("fee", "0.00", "-48.18", "-48.18", "USD"),
        ("payout", "0.00", "0.00", "-1601.82", "USD"),
        ("payout_failed", "0.00", "0.00", "1601.82", "USD"),
    ]
    assert total(ledger(), "gross") == 1500


def test_wires_have_the_statements_days_and_a_mistake_is_undone_by_a_row(shop):
    choose(time_zone="Pacific/Auckland")
    shop.clock.shift(timedelta(days=5))
    record(shop, order := wire_order(shop))
    wire = WireEntry.objects.get()
    month = next_month(shop)
    closed = exported(month)
    entries.reverse(shop.page_of(order), wire)
    assert exported(month) == closed
    assert cells(ledger(month) + ledger(), "kind", "gross", "provider", "reference") == [
        ("sale", "1500.00", "wire", wire.reference),
        ("reversal", "-1500.00", "wire", wire.reference),
    ]
    assert ledger(month)[0]["date"] == str(wire.booked_on)


def test_a_transfer_that_the_bank_takes_back_is_one_row_and_a_line_with_its_order(shop, stripe, admin_client):
    stripe.settle_in("usd")
    send(shop, order := transfer_order(shop, currency="USD"))
    a_minute_later(shop)
    stripe.reverse_funding(shop.session(order))
    stripe.foreign_charge(900_00, "usd")
    shop.catch_up()
    payout = pay_out(shop)
    assert cells(ledger(), "kind", "order", "gross", "settled", "payout")[1:-1] == [
        ("dispute", order.number, "-1500.00", "-1500.00", payout.payout_id)
    ]
    page = admin_client.get(f"/admin/accounting/payout/{payout.pk}/").text
    assert payout.outcome == "explained" and "Reversed transfer: <a" in page


def test_a_transfer_that_staff_repay_from_their_own_account_is_no_row_of_stripes(shop):
    send(shop, order := transfer_order(shop, currency="USD"), network="swift")
    shop.refund(payment := shop.purchase(order))
    shop.catch_up()
    a_minute_later(shop)
    entries.record_refund(shop.decision(order, "refund_failed"), payment, line(PRICE, "USD"))
    assert cells(ledger(), "kind", "provider", "reference")[1:] == [("refund", "wire", "TX-1001")]


def test_a_refund_that_fails_comes_back_in_a_row_of_its_own(shop, stripe):
    refund = stripe.refund(shop.purchase(shop.paid_order()).payment_id, 100_00).object_id
    shop.catch_up()
    a_minute_later(shop)
    stripe.set_refund_status(refund, "failed")
    shop.catch_up()
    assert cells(ledger(), "kind", "gross")[1:] == [("refund", "-100.00"), ("refund_failed", "100.00")]


def test_a_payment_found_after_its_month_was_closed_goes_into_the_next_with_its_own_day(shop):
    shop.pay(shop.order())
    month = next_month(shop)
    assert ledger(month) == []
    sweep()
    assert ledger(month) == []
    assert cells(ledger(), "kind", "date", "moved_on") == [("sale", str(this_month()), str(month))]


def test_a_fee_and_a_payout_that_are_learnt_later_leave_the_closed_month_alone(shop):
    shop.paid_order(amount=PRICE - 1)  # Not accepted, and so not read.
    month = next_month(shop)
    closed = exported(month)
    pay_out(shop)
    assert exported(month) == closed
    assert cells(ledger(month), "kind", "fee", "payout") == [("other_payment", "", "")]
    assert cells(ledger(), "kind", "gross", "fee") == [("fee", "0.00", "-43.79"), ("payout", "0.00", "0.00")]
    later = next_month(shop)
    assert len(ledger(later)) == 2 and ledger() == []


@pytest.mark.parametrize(
    ("before", "after", "in_first"), [("UTC", "Europe/Kyiv", 1), ("Europe/Kyiv", "UTC", 0)]
)
def test_a_new_time_zone_or_cost_neither_loses_a_row_nor_repeats_one(shop, before, after, in_first):
    choose(time_zone=before)
    month = this_month()
    last_hour = datetime.combine(following(month), time.min, UTC) - timedelta(minutes=30)
    shop.clock.shift(last_hour - timezone.now())
    shop.paid_order()
    shop.clock.shift(timedelta(days=1))
    closed = exported(month)
    choose(time_zone=after)
    Domain.objects.update(cost_minor=5_00, cost_currency="EUR")
    assert exported(month) == closed
    assert (len(ledger(month)), len(ledger())) == (in_first, 1 - in_first)


def test_an_erased_buyer_leaves_a_closed_month_and_nothing_else_does(shop, settings):
    shop.finish_by_code(shop.paid_order())
    month = next_month(shop)
    (row,) = ledger(month)
    call_command("erase_person", "buyer@example.com", stdout=io.StringIO())
    assert ledger(month) == [row]
    shop.clock.shift(timedelta(days=366 * (settings.RECORD_YEARS + 1)))
    call_command("erase_person", "buyer@example.com", stdout=io.StringIO())
    assert ledger(month) == [row | {"buyer": ""}]


def test_two_people_who_close_a_month_at_once_get_the_same_file(shop):
    shop.paid_order()
    month = next_month(shop)
    first, second = at_once(lambda: exported(month), lambda: exported(month))
    assert first == second and LedgerEntry.objects.count() == 1


@pytest.mark.parametrize("text", ["=1+1", "<r>a&b</r>"])
def test_text_stays_text_and_amounts_are_numbers_in_both_spreadsheets(shop, admin_client, text):
    shop.list(price=10_000, currency="JPY")
    seller = dict.fromkeys(["seller_name", "seller_details", "seller_country", "seller_vat_id"], "")
    Billing.objects.create(order=shop.paid_order(), name=text, tax_percent=0, is_invoiced=False, **seller)
    assert cells(ledger(), "buyer", "gross", "fee") == [("'" * text.startswith("=") + text, "10000", "-320")]
    address = f"{FILES}ledger-{this_month():%Y-%m}.xlsx"
    assert address in admin_client.get(FILES).text
    header, row = load_workbook(io.BytesIO(admin_client.get(address).getvalue())).active.rows
    found = {name.value: cell for name, cell in zip(header, row, strict=True)}
    assert (found["buyer"].value.strip(), found["buyer"].data_type) == (text, "s")
    assert (found["gross"].value, found["date"].value.date()) == (10_000, this_month())


@pytest.mark.parametrize("month", ["2027-13", "2027-1", "", "0000-01", "2027-01-01", "January"])
def test_a_bad_month_is_refused_plainly(admin_client, month):
    with pytest.raises(CommandError, match="like 2027-01"):
        call_command("export_ledger", month=month)
    assert admin_client.get(f"{FILES}ledger-{month}.csv").status_code == 404


def test_the_command_writes_the_kind_of_file_that_its_name_asks_for(shop, tmp_path):
    shop.paid_order()
    month = f"{this_month():%Y-%m}"
    call_command("export_ledger", "--month", month, "--output", tmp_path / "a.XLSX")
    assert load_workbook(tmp_path / "a.XLSX").active.max_row == 2
    for name, complaint in (("a.pdf", "must end in"), ("nowhere/a.csv", "could not be written")):
        with pytest.raises(CommandError, match=complaint):
            call_command("export_ledger", "--month", month, "--output", tmp_path / name)


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_memory_does_not_grow_with_the_month(shop, tmp_path, ending):
    shop.expects_damage = True

    def peak_with(first, last):
        with connection.cursor() as cursor:
            cursor.execute(
                """INSERT INTO accounting_balancetransaction SELECT 'txn_' || n, %s, 'fee', 'payments', -n, 0,
                'EUR', '', NULL, '', '' FROM generate_series(%s, %s) n""",
                [Order.objects.get().created_at, first, last],
            )
        with (tmp_path / "ledger").open("wb") as file:
            tracemalloc.start()
            file.writelines(files.FILES[ending](this_month()))
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
        return peak

    shop.paid_order()
    assert peak_with(1, 2000) * 1.2 > peak_with(2001, 5000)
