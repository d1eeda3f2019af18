"""Invoices, credit notes, the ledger, the reports and Stripe's own books tell one story."""

import io
from collections import Counter
from contextlib import suppress
from datetime import timedelta
from decimal import Decimal
from functools import partial
from random import Random
from zipfile import ZipFile

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from accounting.invoices import pdf
from accounting.invoices.models import Invoice
from accounting.invoices.pdf import pdf_of
from accounting.ledger.months import this_month
from accounting.payouts.models import Payout
from accounting.reports import earnings, takings
from accounting.reports.selection import Selection
from orders.errors import Refusal
from payments import decisions
from payments.models import Payment, Refund, WireEntry
from payments.wire import entries
from sandbox.stripe.errors import StripeRefusal
from tests.accounting.books import a_minute_later, cells, exported, ledger, next_month, sweep
from tests.accounting.invoices.selling import FRENCH_ID, billed, sold, taxing
from tests.accounting.test_pages import downloaded
from tests.payments.leases import lease, pay_next
from tests.payments.transfers import send
from tests.payments.wires import line, record, wire_order
from tests.seller.choices import choose


@pytest.fixture(autouse=True)
def _taxing_from_the_first_of_a_month(shop):
    next_month(shop)
    taxing()


def test_the_month_names_each_document_and_its_zip_holds_them(shop, admin_client):
    home = sold(shop)
    sold(shop, "paris.example", billed("FR", FRENCH_ID, name="Ada SARL"))
    a_minute_later(shop)
    shop.refund(shop.purchase(home), 119_00)
    shop.catch_up()
    documents = list(Invoice.objects.all())
    assert cells(ledger(), "invoice", "buyer", "country", "net", "tax", "gross") == [
        (documents[0].number, "Ada Muster", "DE", "1500.00", "285.00", "1785.00"),
        (documents[1].number, "Ada SARL", "FR", "1500.00", "0.00", "1500.00"),
        (documents[2].number, "Ada Muster", "DE", "-100.00", "-19.00", "-119.00"),
    ]
    assert cells(downloaded(admin_client, "tax"), "country", "percent", "net", "tax") == [
        ("DE", "19", "1400.00", "266.00"),
        ("FR", "0", "1500.00", "0.00"),
    ]
    name = f"ledger-{this_month():%Y-%m}"
    archive = ZipFile(io.BytesIO(admin_client.get(f"/admin/accounting/closedmonth/{name}.zip").getvalue()))
    pdfs = {f"invoices/{each.file_name}": pdf_of(each) for each in documents}
    assert archive.namelist() == [f"{name}.csv", f"{name}.xlsx", *pdfs]
    assert archive.read(f"{name}.csv").decode() == exported() and ZipFile(archive.open(f"{name}.xlsx"))
    assert {file: archive.read(file) for file in pdfs} == pdfs


def test_a_payment_that_is_accepted_after_its_month_was_closed_gets_its_tax_in_a_correction(shop):
    order = sold(shop, paying={"amount": 1190_00})
    month = next_month(shop)
    assert cells(ledger(month), "kind", "tax", "invoice") == [("other_payment", "0.00", "")]
    decisions.accept_payment(shop.decision(order, "amount_mismatch"))
    shop.catch_up()
    assert cells(ledger(), "kind", "net", "tax", "gross", "invoice") == [
        ("correction", "-190.00", "190.00", "0.00", Invoice.objects.get().number)
    ]


def test_a_debit_that_clears_in_the_next_month_is_in_that_month_in_every_book(shop, stripe):
    order = sold(shop, paying={"delayed": True})
    began = next_month(shop)
    shop.deliver(stripe.finish_delayed(shop.session(order)))
    assert (Invoice.objects.get().paid_on, ledger(began)) == (this_month(), [])
    assert [line.tax.minor for line in earnings.tax_lines(Selection(this_month()))] == [285_00]


def test_a_zip_is_sent_as_it_is_packed_and_reads_its_pdfs_in_batches(shop, admin_client, monkeypatch):
    monkeypatch.setattr(pdf, "BATCH", 2)
    for number in range(4):
        sold(shop, f"name{number}.example", email=f"buyer{number}@example.com")
    response = admin_client.get(f"/admin/accounting/closedmonth/ledger-{this_month():%Y-%m}.zip")
    with CaptureQueriesContext(connection) as queries:
        chunks = list(response.streaming_content)
    assert sum("accounting_invoicepdf" in query["sql"] for query in queries) == 2
    assert max(map(len, chunks)) < sum(map(len, chunks)) / 3
    archive = ZipFile(io.BytesIO(b"".join(chunks)))
    assert (len(archive.namelist()), archive.testzip()) == (6, None)


class History:
    """Random trade. It keeps its own count of the wires, and every month as it was first exported."""

    def __init__(self, shop, seed):
        self.shop, self.stripe, self.random = shop, shop.stripe, Random(seed)
        self.wired, self.closed, self.foreign = 0, {}, set()
        choose(bank_transfer=True)

    @property
    def payments(self):
        charges = self.stripe.charges
        return [charges[each]["payment_intent"] for each in charges if each not in self.foreign]

    def order(self, place, currency="EUR", **request):
        name = f"name{self.random.getrandbits(40)}.example"
        self.shop.list(name, price=self.random.randint(300_00, 3000_00), currency=currency)
        buyer = billed(*self.random.choice([("DE",), ("DE",), ("FR",), ("FR", FRENCH_ID), ("US",)]))
        return place(name=name, billing=buyer, email=f"{name}@example.com", **request)

    def sell(self):
        self.order(partial(sold, self.shop))

    def transfer(self):
        order = self.order(self.shop.order, payment_method="bank_transfer")
        self.shop.catch_up()
        send(self.shop, order)

    def reversed_ach(self):
        order = self.order(self.shop.order, "USD", payment_method="bank_transfer")
        self.shop.catch_up()
        send(self.shop, order, 100_00, network=self.random.choice(["ach", "domestic_wire_us"]))
        send(self.shop, order)
        self.stripe.reverse_funding(self.shop.session(order))
        self.shop.catch_up()

    def lease(self):
        """The shop charges its later instalments as the months pass."""
        order = self.order(partial(lease, self.shop), paid=1)
        if self.random.random() < 0.3:
            pay_next(self.shop, order, pay_off=True)

    def wire(self):
        order = self.order(partial(wire_order, self.shop))
        record(self.shop, order, order.amount_minor, reference=order.number)
        self.wired += order.amount_minor

    def refund_wire(self):
        for payment in self.some(Payment.objects.filter(provider="wire").order_by("pk")):
            sent = line(33_33, reference=f"BACK-{self.random.getrandbits(40)}")
            entries.record_refund(self.shop.page_of(payment), payment, sent)
            self.wired -= 33_33

    def undo_wire_entry(self):
        for entry in self.some(WireEntry.objects.standing().order_by("pk")):
            entries.reverse(self.shop.page_of(entry.order), entry)
            self.wired += entry.amount_minor * (1 if entry.kind == "refunded" else -1)

    def refund(self):
        amount = self.random.choice([None, 1, 33_33, 77_77])
        status = self.random.choice(["succeeded", "pending"])
        self.stripe.refund(self.random.choice(self.payments), amount, status)

    def finish_refunds(self):
        for refund_id, refund in self.stripe.refunds.items():
            if refund["status"] == "pending":
                self.stripe.set_refund_status(refund_id, "succeeded")

    def fail_refund(self):
        for refund_id in self.some(self.stripe.refunds):
            self.stripe.set_refund_status(refund_id, "failed")

    def dispute(self):
        self.stripe.dispute(self.random.choice(self.payments), self.random.randint(1, 50_00))

    def decide_dispute(self):
        for dispute_id in self.some(self.stripe.disputes):
            self.stripe.set_dispute_status(dispute_id, self.random.choice(["won", "won", "lost"]))

    def other_business(self):
        self.stripe.bill_fee(self.random.randint(1, 999))
        before = set(self.stripe.charges)
        self.stripe.foreign_charge(self.random.randint(500, 9999), "eur")
        self.foreign |= set(self.stripe.charges) - before

    def pay_out(self):
        self.stripe.pay_out(amount=self.random.choice([None, None, 10_00]))

    def fail_payout(self):
        for payout_id in self.some(self.stripe.payouts):
            self.stripe.set_payout_status(payout_id, "failed")

    def close_month(self):
        month = next_month(self.shop)
        self.closed[month] = exported(month)

    def some(self, records):
        return self.random.sample(list(records), min(len(records), 1))

    def play(self):
        sales = [self.sell, self.transfer, self.lease, self.wire, self.other_business, self.close_month]
        by_bank = [self.reversed_ach, self.refund_wire, self.undo_wire_entry]
        reversals = [self.refund, self.refund, self.fail_refund, self.dispute, self.decide_dispute]
        steps = [*sales, *by_bank, *reversals, self.finish_refunds, self.pay_out, self.fail_payout] * 2
        for step in [self.sell, *self.random.sample(steps, len(steps))]:
            a_minute_later(self.shop)
            with suppress(StripeRefusal, Refusal):
                step()
            # Some news comes only with a later step, which may be in another month.
            if self.random.random() < 0.7:
                self.shop.catch_up()
        self.finish_refunds()
        # Past the hour in which instalments fall due, or one could be charged after the last sweep.
        self.shop.clock.shift(timedelta(hours=2))
        self.shop.catch_up()
        sweep()
        self.shop.drain()

    def at_stripe(self):
        """In minor units: what buyers' money came to, and the fees but for another integration's."""
        sums, stripe = Counter(), self.stripe
        for row in stripe.balance_transactions.values():
            category = row["reporting_category"]
            source = stripe.ledger(category.partition("_")[0]).get(row["source"] or "", {})
            if category == "fee":
                sums["separate fees"] += row["amount"]
            elif row["type"] == "payment_reversal":
                sums.update(gross=-stripe.cash_transactions[row["source"]]["net_amount"])
            elif source.get("payment_intent") in self.payments:
                gross = source["amount"] * (1 if row["amount"] > 0 else -1)
                sums.update(gross=gross, fees=-row["fee"])
        return sums


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_the_books_agree_after_any_history(shop, stripe, seed):
    stripe.settle_in("usd" if seed % 2 else "eur", eur=1.0873)
    stripe.separate_fees = seed >= 2
    history = History(shop, seed)
    history.play()

    assert {month: exported(month) for month in history.closed} == history.closed
    rows = [row for month in [*history.closed, this_month()] for row in ledger(month)]
    gross, tax, fee = (sum(Decimal(row[name] or 0) * 100 for row in rows) for name in ("gross", "tax", "fee"))
    theirs, documents = history.at_stripe(), list(Invoice.objects.all())
    assert (gross, fee) == (theirs["gross"] + history.wired, theirs["fees"] + theirs["separate fees"])
    assert "adjustment" not in {row["kind"] for row in rows}
    assert {row["invoice"] for row in rows} - {""} == {each.number for each in documents}
    credited = Invoice.objects.filter(occasion="refund", refund__status="succeeded")
    assert dict(credited.values_list("refund", "total_minor")) == dict(
        Refund.objects.filter(status="succeeded").values_list("pk", "amount_minor")
    )

    tax_lines = list(earnings.tax_lines(Selection()))
    assert tax == sum(each.sign * each.tax_minor for each in documents) == sum(x.tax.minor for x in tax_lines)
    assert sum(each.sign * each.net_minor for each in documents) == sum(x.net.minor for x in tax_lines)
    money = [each.total for each in takings.ledgers(Selection())]
    assert sum(each.net_minor for each in money) == gross + theirs["fees"]
    assert sum(x.profit.minor for x in next(earnings.profits(Selection()))) == gross - tax + theirs["fees"]

    assert dict(Payout.objects.values_list("payout_id", "status")) == {
        payout_id: payout["status"] for payout_id, payout in stripe.payouts.items()
    }
    assert not Payout.objects.exclude(outcome="explained")
