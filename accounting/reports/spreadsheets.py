"""The reports as CSV, one line at a time."""

import csv
from collections.abc import Iterable, Iterator

from accounting.reports import counts, takings
from accounting.reports.selection import Selection
from catalog.portfolio.formulas import guard
from core.money import Money

AMOUNTS = ("sales", "other_payments", "refunds", "disputes", "fees", "net", "pending_refunds")
COUNTS = ("payment_id", "order", "deliveries", "events", "payments", "purchases", "exported")


class _Echo:
    def write(self, line: str) -> str:
        return line


def money_csv(selection: Selection) -> Iterator[str]:
    yield _line(["currency", "purchases", *AMOUNTS, "fees_unknown"])
    for ledger in takings.ledgers(selection):
        total = ledger.total
        amounts = (Money(getattr(total, f"{name}_minor"), total.currency).decimal for name in AMOUNTS)
        yield _line([total.currency, total.purchases, *amounts, total.fees_unknown])


def counts_csv(selection: Selection) -> Iterator[str]:
    yield _line([*COUNTS, "anomalies"])
    for line in counts.lines(selection):
        yield _line([*(getattr(line, name) for name in COUNTS), " ".join(line.anomalies)])


def _line(cells: Iterable[object]) -> str:
    """Text is guarded against being taken for a formula. Numbers, negative ones too, stay numbers."""
    return str(csv.writer(_Echo()).writerow(guard(cell) if isinstance(cell, str) else cell for cell in cells))
