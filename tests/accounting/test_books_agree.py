"""Invoices, credit notes, the ledger, the reports and Stripe's own books tell one story."""

import io
from collections import Counter
from contextlib import suppress
from decimal import Decimal
from random import Random
from zipfile import ZipFile

import pytest

from accounting.invoices.models import Invoice
from accounting.invoices.pdf import pdf_of
from accounting.ledger.months import this_month
from accounting.payouts.models import Payout
from accounting.reports import earnings, takings
from accounting.reports.selection import Selection
from payments import decisions
from sandbox.stripe.errors import StripeRefusal
from tests.accounting.books import a_minute_later, cells, exported, ledger, next_month, sweep
from tests.accounting.invoices.selling import FRENCH_ID, billed, sold, taxing
from tests.accounting.test_pages import downloaded
from tests.payments.wires import record, wire_order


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


class History:
    """Random trade. It keeps its own count of the wires, and every month as it was first exported."""

    def __init__(self, shop, seed):
        self.shop, self.stripe, self.random = shop, shop.stripe, Random(seed)
        self.payments, self.wired, self.closed = [], 0, {}

    def listed(self):
        name = f"name{self.random.getrandbits(40)}.example"
        return self.shop.list(name, price=self.random.randint(100_00, 3000_00)).name

    def sell(self):
        buyer = billed(*self.random.choice([("DE",), ("DE",), ("FR",), ("FR", FRENCH_ID), ("US",)]))
        name = self.listed()
        order = sold(self.shop, name, buyer, email=f"{name}@example.com")
        self.payments.append(self.shop.purchase(order).payment_id)

    def wire(self):
        order = wire_order(self.shop, name := self.listed(), billing=billed(), email=f"{name}@example.com")
        record(self.shop, order, order.amount_minor, reference=order.number)
        self.wired += order.amount_minor

    def refund(self):
        self.stripe.refund(self.random.choice(self.payments), self.random.choice([None, 1, 33_33, 77_77]))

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
        self.stripe.foreign_charge(self.random.randint(500, 9999), "eur")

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
        sales = [self.sell, self.wire, self.other_business, self.close_month]
        reversals = [self.refund, self.refund, self.fail_refund, self.dispute, self.decide_dispute]
        steps = [*sales, *reversals, self.pay_out, self.fail_payout] * 2
        for step in [self.sell, *self.random.sample(steps, len(steps))]:
            a_minute_later(self.shop)
            with suppress(StripeRefusal):
                step()
            # Some news comes only with a later step, which may be in another month.
            if self.random.random() < 0.7:
                self.shop.catch_up()
        self.shop.catch_up()
        sweep()

    def at_stripe(self):
        """In minor units: what buyers' money came to, and the fees but for another integration's."""
        sums, stripe = Counter(), self.stripe
        for row in stripe.balance_transactions.values():
            category = row["reporting_category"]
            source = stripe.ledger(category.partition("_")[0]).get(row["source"]) if row["source"] else {}
            if category == "fee":
                sums["separate fees"] += row["amount"]
            elif source.get("payment_intent") in self.payments:
                sums.update(
                    {"gross": source["amount"] * (1 if row["amount"] > 0 else -1), "fees": -row["fee"]}
                )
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
    assert {row["invoice"] for row in rows} - {""} == {each.number for each in documents}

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
