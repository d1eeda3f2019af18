"""A month as a file: CSV, XLSX, or a ZIP with both and the month's invoices. None is held in memory."""

from collections.abc import Callable, Iterator
from datetime import date
from decimal import Decimal
from itertools import chain
from tempfile import NamedTemporaryFile
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from xlsxwriter import Workbook

from accounting.invoices.models import Invoice
from accounting.invoices.pdf import pdf_of
from accounting.ledger.months import Row, following, rows_of
from accounting.reports.spreadsheets import csv_line

COLUMN_WIDTHS = {"invoice": 18, "order": 20, "domain": 26, "buyer": 28, "payout": 30, "reference": 30}


def csv_lines(month: date) -> Iterator[str]:
    return map(csv_line, chain([Row._fields], rows_of(month)))


def write_csv(month: date, file: IO[bytes]) -> None:
    file.writelines(line.encode() for line in csv_lines(month))


def write_xlsx(month: date, file: IO[bytes]) -> None:
    with Workbook(file, {"constant_memory": True}) as book:
        sheet, day = book.add_worksheet(f"{month:%Y-%m}"), book.add_format({"num_format": "yyyy-mm-dd"})
        by_decimals = [book.add_format({"num_format": f"#,##{0:.{decimals}f}"}) for decimals in range(4)]
        for column, name in enumerate(Row._fields):
            sheet.set_column(column, column, COLUMN_WIDTHS.get(name, 14))
        sheet.write_row(0, 0, Row._fields, book.add_format({"bold": True}))
        sheet.freeze_panes(1, 0)
        for line, row in enumerate(rows_of(month), start=1):
            for column, cell in enumerate(row):
                if isinstance(cell, date):
                    sheet.write_datetime(line, column, cell, day)
                elif isinstance(cell, Decimal):
                    sheet.write_number(line, column, cell, by_decimals[-int(cell.as_tuple().exponent)])
                elif cell:
                    sheet.write_string(line, column, _as_text(str(cell)))


def _as_text(text: str) -> str:
    """XlsxWriter takes a string between these tags for markup of its own, and would not escape it."""
    return f"{text} " if text.startswith("<r>") and text.endswith("</r>") else text


def write_zip(month: date, file: IO[bytes]) -> None:
    name = f"ledger-{month:%Y-%m}"
    issued = Invoice.objects.filter(issued_on__gte=month, issued_on__lt=following(month))
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        for ending, write in {"csv": write_csv, "xlsx": write_xlsx}.items():
            with NamedTemporaryFile() as sheet:
                write(month, sheet)
                sheet.flush()
                archive.write(sheet.name, f"{name}.{ending}")
        for invoice in issued.iterator(chunk_size=500):
            # A PDF is compressed already.
            archive.writestr(f"invoices/{invoice.file_name}", pdf_of(invoice), ZIP_STORED)


WRITERS: dict[str, Callable[[date, IO[bytes]], None]] = {
    "csv": write_csv,
    "xlsx": write_xlsx,
    "zip": write_zip,
}
