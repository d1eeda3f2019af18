"""The reports as CSV, one line at a time."""

import csv
from collections.abc import Iterable, Iterator
from itertools import chain

from accounting.reports import counts, earnings, takings
from accounting.reports.selection import Selection
from catalog.portfolio.formulas import guard
from core.money import Money

AMOUNTS = ("sales", "other_payments", "refunds", "disputes", "fees", "net", "pending_refunds")
PROFIT = ("net", "fees", "commission", "cost", "profit")
COUNTS = ("payment_id", "order", "deliveries", "events", "payments", "purchases", "exported")


class _Echo:
    def write(self, line: str) -> str:
        return line


def money_csv(selection: Selection) -> Iterator[str]:
    yield csv_line(["currency", "purchases", *AMOUNTS, "fees_unknown"])
    for ledger in takings.ledgers(selection):
        total = ledger.total
        amounts = (Money(getattr(total, f"{name}_minor"), total.currency).decimal for name in AMOUNTS)
        yield csv_line([total.currency, total.purchases, *amounts, total.fees_unknown])


def counts_csv(selection: Selection) -> Iterator[str]:
    yield csv_line([*COUNTS, "anomalies", "date", "domain", "amount", "currency"])
    for line in counts.lines(selection):
        paid = (line.day, line.domain, line.amount.decimal, line.amount.currency) if line.amount else [""] * 4
        yield csv_line([*(getattr(line, name) for name in COUNTS), " ".join(line.anomalies), *paid])


def tax_csv(selection: Selection) -> Iterator[str]:
    yield csv_line(["country", "percent", "reason", "currency", "net", "tax", "home_tax", "home_currency"])
    for line in earnings.tax_lines(selection):
        amounts = (line.net.currency, line.net.decimal, line.tax.decimal)
        at_home = (line.home_tax.decimal, line.home_tax.currency) if line.home_tax else ("", "")
        yield csv_line([line.country, line.percent, line.reason, *amounts, *at_home])


def profit_csv(selection: Selection) -> Iterator[str]:
    yield csv_line(["domain", "currency", *PROFIT, "unknown_fees", "unknown_costs"])
    for line in chain.from_iterable(earnings.profits(selection)):
        if line.name:
            amounts = (getattr(line, name).decimal for name in PROFIT)
            yield csv_line([line.name, line.net.currency, *amounts, line.unknown_fees, line.unknown_costs])


def csv_line(cells: Iterable[object]) -> str:
    """Text is guarded against being taken for a formula. Numbers, negative ones too, stay numbers."""
    return str(csv.writer(_Echo()).writerow(guard(cell) if isinstance(cell, str) else cell for cell in cells))
