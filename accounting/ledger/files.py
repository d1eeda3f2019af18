"""A month as a file: CSV, XLSX, or a ZIP with both and the month's invoices. None is held in memory."""

from collections.abc import Callable, Iterator
from datetime import date
from decimal import Decimal
from functools import partial
from io import RawIOBase
from itertools import chain, islice
from tempfile import TemporaryFile
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile

from xlsxwriter import Workbook

from accounting.invoices.models import Invoice
from accounting.invoices.pdf import with_pdfs
from accounting.ledger.months import Row, following, rows_of
from accounting.reports.spreadsheets import csv_line

CHUNK, LINES_A_CHUNK = 65536, 200
COLUMN_WIDTHS = {"invoice": 18, "order": 20, "domain": 26, "buyer": 28, "payout": 30, "reference": 30}


def csv_lines(month: date) -> Iterator[str]:
    return map(csv_line, chain([Row._fields], rows_of(month)))


def csv_chunks(month: date) -> Iterator[bytes]:
    lines = csv_lines(month)
    while chunk := "".join(islice(lines, LINES_A_CHUNK)):
        yield chunk.encode()


def _write_xlsx(month: date, file: IO[bytes]) -> None:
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


def xlsx_chunks(month: date) -> Iterator[bytes]:
    with TemporaryFile() as file:
        _write_xlsx(month, file)
        file.seek(0)
        yield from iter(partial(file.read, CHUNK), b"")


class _Pipe(RawIOBase):
    """Holds what was written until it is taken."""

    held = b""

    def write(self, data: Any) -> int:
        self.held += data
        return len(data)

    def take(self) -> bytes:
        taken, self.held = self.held, b""
        return taken


def zip_chunks(month: date) -> Iterator[bytes]:
    """A large month's PDFs come to hundreds of megabytes, so each part is given as soon as it is packed."""
    sheets = {f"ledger-{month:%Y-%m}.{ending}": FILES[ending](month) for ending in ("csv", "xlsx")}
    issued = Invoice.objects.filter(issued_on__gte=month, issued_on__lt=following(month))
    pdfs = ((f"invoices/{invoice.file_name}", [pdf]) for invoice, pdf in with_pdfs(issued))
    # PDFs are compressed already. Some readers refuse a streamed entry that is merely stored.
    with ZipFile(pipe := _Pipe(), "w", ZIP_DEFLATED, compresslevel=0) as archive:
        for name, chunks in chain(sheets.items(), pdfs):
            with archive.open(name, "w") as entry:
                for chunk in chunks:
                    entry.write(chunk)
                    yield pipe.take()
    yield pipe.take()


FILES: dict[str, Callable[[date], Iterator[bytes]]] = {
    "csv": csv_chunks,
    "xlsx": xlsx_chunks,
    "zip": zip_chunks,
}
