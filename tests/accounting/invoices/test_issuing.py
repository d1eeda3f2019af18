from datetime import UTC, datetime, timedelta
from decimal import Decimal
from io import StringIO

import pytest
from django.core.management import call_command
from django.db import DatabaseError, transaction
from django.utils import timezone
from hypothesis import given as for_any
from hypothesis import strategies as st

from accounting.invoices import issuing
from accounting.invoices.models import ExchangeRate, Invoice
from accounting.invoices.pdf import pdf_of
from accounting.invoices.sums import Sums, balance
from core.outbox.models import Job
from core.outbox.queues import Queue
from orders.models import Billing
from payments import decisions
from payments.collecting import checkout
from payments.models import Payment, WireEntry
from payments.wire import entries
from tests.accounting.invoices.selling import billed, documents, printed, sold, taxing
from tests.payments.leases import lease, pay_next
from tests.payments.transfers import send, transfer_order
from tests.payments.wires import record, wire_order
from tests.reconciliation.test_audit import tamper
from tests.support.threads import at_once

TOTAL, TAX = 178_500, 28_500
SALE = ("payment", TOTAL, TAX)


@pytest.fixture(autouse=True)
def _taxing(db):
    taxing()


def refund(shop, order, minor=None):
    shop.refund(shop.purchase(order), minor)
    shop.catch_up()


def test_a_payment_gets_one_invoice_which_is_mailed_to_both_sides(shop):
    order = shop.order(billing=billed())
    paid = shop.pay(order)
    shop.deliver(paid, paid, paid.with_new_id())
    assert documents(order) == [SALE]
    invoice = order.invoices.get()
    files = {mail.to[0]: mail.attachments for mail in shop.inbox() if mail.attachments}
    attached = [(invoice.file_name, pdf_of(invoice), "application/pdf")]
    assert files == {"buyer@example.com": attached, "shop@example.com": attached}


def test_a_confirmation_and_its_mail_wait_for_no_number_rate_or_pdf(shop):
    order = shop.order(billing=billed())
    shop.stripe.deliver(shop.pay(order))
    shop.drain(Queue.PAYMENTS, Queue.FULFILLMENT, Queue.NOTIFICATIONS)
    assert "payment_confirmed" in shop.milestones(order)
    assert documents(order) == []


def test_partial_refunds_give_credit_notes_whose_tax_adds_up_to_the_invoices(shop):
    order = sold(shop)
    for minor in (33_333, 33_333, TOTAL - 66_666):
        refund(shop, order, minor)
    assert documents(order) == [
        SALE,
        ("refund", -33_333, -5322),
        ("refund", -33_333, -5322),
        ("refund", -111_834, -17_856),
    ]


@for_any(st.lists(st.integers(1, 10**7), min_size=1, max_size=12), st.integers(0, 50), st.integers(0, 10**9))
def test_parts_of_any_invoice_add_up_to_the_cent(parts, percent, home_tax):
    left = Sums(sum(parts), sum(parts) * percent // 100, home_tax)
    for minor in parts:
        part = left.part(minor)
        assert 0 <= part.tax <= part.total == minor
        left = balance([(1, left), (-1, part)])
    assert left == Sums()


def test_a_pending_refund_gets_its_credit_note_when_it_succeeds_and_a_failure_cancels_that(shop):
    order = sold(shop)
    shop.stripe.next_refund_status = "pending"
    refund(shop, order, 11_900)
    assert documents(order) == [SALE]
    refund_id = shop.purchase(order).refunds.get().id
    shop.stripe.set_refund_status(refund_id, "succeeded")
    shop.catch_up()
    shop.stripe.set_refund_status(refund_id, "failed")
    shop.catch_up()
    assert documents(order) == [SALE, ("refund", -11_900, -1900), ("refund_failed", 11_900, 1900)]
    _, note, again = order.invoices.all()
    assert f"It cancels credit note {note}" in printed(again)


def test_refunds_that_succeed_out_of_turn_each_get_their_credit_note(shop, stripe):
    payment_id = shop.purchase(order := sold(shop)).payment_id
    slow = stripe.refund(payment_id, 595_00, "pending").object_id
    shop.catch_up()
    stripe.refund(payment_id, 476_00)
    shop.catch_up()
    stripe.set_refund_status(slow, "succeeded")
    shop.catch_up()
    assert documents(order) == [SALE, ("refund", -476_00, -76_00), ("refund", -595_00, -95_00)]


def test_a_refund_that_has_bounced_keeps_its_credit_note_and_takes_nothing_from_the_next(shop, stripe):
    send(shop, order := transfer_order(shop))
    payment_id = shop.purchase(order).payment_id
    bouncing = stripe.refund(payment_id, 119_00).object_id
    shop.catch_up()
    stripe.bounce_refund(bouncing)
    stripe.refund(payment_id, 238_00)
    shop.catch_up()
    assert documents(order) == [SALE, ("refund", -119_00, -19_00), ("refund", -238_00, -38_00)]


@pytest.mark.parametrize("months", [1, 3])
def test_an_invoice_has_the_day_of_the_payment_and_not_of_its_news(shop, months):
    checkout.pay(order := lease(shop, months=months))
    event, paid_on = shop.pay(order), timezone.localdate()
    shop.clock.shift(timedelta(days=2))
    shop.stripe.deliver(event)
    shop.drain(Queue.PAYMENTS, Queue.RECONCILIATION)
    assert order.invoices.get().paid_on == paid_on


def test_news_on_the_day_of_the_payment_is_invoiced_without_asking_stripe(shop):
    shop.clock.shift(timezone.now().replace(hour=6) + timedelta(days=1) - timezone.now())
    order = shop.order(billing=billed())
    shop.stripe.deliver(shop.pay(order))
    shop.drain(Queue.PAYMENTS, Queue.RECONCILIATION)
    assert (shop.purchase(order).read_at, documents(order)) == (None, [SALE])


def test_a_price_that_came_in_two_wires_is_invoiced_in_full_once_they_are_recorded_as_one(shop):
    record(shop, order := wire_order(shop), 100_000)
    entries.reverse(shop.page_of(order), WireEntry.objects.get())
    record(shop, order, TOTAL, reference="TX-1001 + TX-1002")
    assert (documents(order), shop.reasons(order)) == ([SALE], ["release_approval"])


def test_a_chargeback_gets_no_document(shop):
    order = sold(shop)
    shop.stripe.dispute(shop.purchase(order).payment_id)
    shop.catch_up()
    shop.stripe.set_dispute_status(shop.purchase(order).disputes.get().id, "lost")
    shop.catch_up()
    assert shop.fresh(order).payment_status == "charged_back"
    assert documents(order) == [SALE]


def test_a_second_payment_and_its_refund_get_no_document(shop):
    order = sold(shop)
    shop.deliver(shop.stripe.pay(shop.stripe.copy_session(shop.session(order))))
    shop.refund(second := order.payments.get(accepted=False))
    shop.catch_up()
    assert second.refunded_minor == TOTAL
    assert documents(order) == [SALE]


def test_an_excess_is_neither_invoiced_nor_credited(shop):
    order = sold(shop, paying={"amount": TOTAL + 500})
    assert documents(order) == []
    decisions.accept_payment(shop.decision(order, "amount_mismatch"))
    refund(shop, order, 500)
    refund(shop, order, 11_900)
    assert documents(order) == [SALE, ("refund", -11_900, -1900)]


def test_a_short_payment_that_staff_accept_is_invoiced_as_it_came(shop):
    order = sold(shop, paying={"amount": 119_000})
    decisions.accept_payment(shop.decision(order, "amount_mismatch"))
    shop.drain()
    assert documents(order) == [("payment", 119_000, 19_000)]


def test_a_wire_gets_an_invoice_which_is_cancelled_if_it_was_recorded_by_mistake(shop):
    order = wire_order(shop, billing=billed())
    payment = record(shop, order, TOTAL)
    entries.reverse(shop.page_of(payment), WireEntry.objects.get())
    shop.drain()
    assert documents(order) == [SALE, ("payment_undone", -TOTAL, -TAX)]


def test_each_instalment_and_a_payoff_get_invoices_that_add_up_to_the_order(shop):
    shop.list(price=100_001)
    order = lease(shop, paid=1, billing=billed())
    pay_next(shop, order, pay_off=True)
    _, totals, taxes = zip(*documents(order), strict=True)
    assert (len(totals), sum(totals), sum(taxes)) == (2, order.amount_minor, order.tax_minor)
    assert "Instalment 2–3 of 3" in printed(order.invoices.last())


def test_twenty_payments_at_once_and_a_rollback_leave_no_gap(shop):
    for number in range(20):
        order = shop.order(f"name{number}.example", f"buyer{number}@example.com")
        shop.stripe.deliver(shop.pay(order))
    shop.drain(Queue.PAYMENTS, Queue.FULFILLMENT)
    payments = list(Payment.objects.all())
    with transaction.atomic():
        issuing.issue_invoices(payments[0].pk, payments[0].order_id)
        transaction.set_rollback(True)

    def issue_all():
        for payment in payments:
            issuing.issue_invoices(payment.pk, payment.order_id)

    assert at_once(issue_all, issue_all, *[lambda: shop.drain(Queue.RECONCILIATION)] * 4) == [None] * 6
    assert list(Invoice.objects.values_list("position", flat=True)) == list(range(1, 21))


def test_a_new_year_begins_a_new_series_in_the_shops_time_zone(shop):
    taxing(time_zone="Europe/Berlin")
    shop.clock.move_to(datetime(2030, 12, 31, 22, 30, tzinfo=UTC))
    sold(shop)
    shop.clock.move_to(datetime(2030, 12, 31, 23, 30, tzinfo=UTC))
    sold(shop, "later.example")
    assert [each.number for each in Invoice.objects.all()] == ["INV-2030-00001", "INV-2031-00001"]


def test_no_number_is_issued_again_however_often_a_backup_is_restored(shop):
    order, numbers = sold(shop), set()
    for _ in range(3):
        numbers.add(order.invoices.get().number)
        tamper("DELETE FROM accounting_invoice; DELETE FROM accounting_seriesmark")
        issuing.queue_for_payment(shop.purchase(order))
        call_command("reconcile", "--after-restore", stdout=StringIO(), verbosity=0)
        shop.drain()
    assert len(numbers | {order.invoices.get().number}) == 4


def test_changes_after_sealing_reach_neither_the_order_nor_its_invoice(shop):
    order = shop.order(billing=billed())
    taxing(vat_percent=Decimal(7), legal_details="Somebody Else AG")
    shop.pay(order)
    shop.catch_up()
    text = printed(order.invoices.get())
    assert "VAT at 19%" in text and "Hafen Namen GmbH" in text and "Somebody Else" not in text
    for rows, change in [
        (Invoice.objects, {"buyer_name": "Another"}),
        (Invoice.objects, {"number": "1"}),
        (Billing.objects, {"address": "Elsewhere"}),
        (Billing.objects, {"tax_percent": 7}),
    ]:
        with pytest.raises(DatabaseError, match="Cannot update"):
            rows.update(**change)


def test_an_order_from_before_the_details_were_given_gets_no_invoice(shop):
    taxing(country="", vat_percent=None)
    order = shop.order()
    taxing()
    shop.pay(order)
    shop.catch_up()
    assert (shop.purchase(order).amount_minor, documents(order)) == (150_000, [])


@pytest.mark.parametrize(
    ("seller", "currency", "expected"),
    [
        ({}, "USD", (22_800, "EUR")),
        ({}, "JPY", (17_813, "EUR")),
        ({"country": "PL", "vat_id": "PL5260250274"}, "USD", (96_900, "PLN")),
        ({"country": "UA", "vat_id": ""}, "USD", (None, "")),
        ({}, "EUR", (None, "")),
    ],
)
def test_the_tax_is_also_stated_in_the_sellers_currency(shop, seller, currency, expected):
    taxing(**seller)
    shop.list(currency=currency)
    order = sold(shop, billing=billed(seller.get("country", "DE")))
    refund(shop, order)
    assert [(each.home_tax_minor, each.home_currency) for each in order.invoices.all()] == [expected] * 2


@pytest.mark.parametrize(("day", "hour", "rate_day"), [(7, 14, 6), (7, 16, 7), (10, 12, 8)])
def test_the_rate_is_the_last_one_published_before_the_payment(shop, day, hour, rate_day):
    shop.clock.move_to(datetime(2030, 2, day, hour, tzinfo=UTC))
    shop.list(currency="USD")
    expected = f"€228.00, at the rate of 1 USD = 0.8 EUR (European Central Bank, {rate_day} February 2030)"
    assert expected in printed(sold(shop).invoices.get())


def test_an_invoice_waits_for_the_rate_and_takes_no_number_meanwhile(shop):
    shop.sandbox.faults.answer("GET", "/ecb/", 503)
    shop.list(currency="USD")
    order = sold(shop)
    assert (order.payment_status, documents(order)) == ("confirmed", [])
    assert sold(shop, "other.example").invoices.get().position == 1
    shop.wait(minutes=1)
    assert order.invoices.get().position == 2


def test_a_rate_that_nobody_publishes_is_asked_of_an_owner(shop):
    shop.list(currency="UAH")
    order = sold(shop)
    job = Job.objects.get(given_up=True)
    assert "under Exchange rates" in job.last_error and documents(order) == []
    assert order.cases.open().filter(subject=job.key).exists()
    day = shop.purchase(order).recorded_at.date()
    ExchangeRate.objects.create(day=day, currency="UAH", rate="0.02", source="Deutsche Bundesbank")
    issuing.issue_invoices(shop.purchase(order).pk, order.pk)
    assert "€5.70, at the rate of 1 UAH = 0.02 EUR (Deutsche Bundesbank" in printed(order.invoices.get())
