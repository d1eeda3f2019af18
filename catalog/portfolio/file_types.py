"""Choosing the reader for a file, by its content and not by its name."""

import io
from collections.abc import Iterator
from typing import IO

from catalog.portfolio.csv_reader import read_csv
from catalog.portfolio.tables import MAX_BYTES, MEGABYTE, FileError, Table
from catalog.portfolio.xlsx_reader import read_xlsx


def read_tables(file: IO[bytes], encoding: str = "") -> Iterator[Table]:
    """Each table that the file might hold: one for each sheet, or for each separator."""
    if file.seek(0, io.SEEK_END) > MAX_BYTES:
        raise FileError(f"The file is larger than {MAX_BYTES // MEGABYTE} MB. Split it.")
    file.seek(0)
    data = file.read()
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise FileError("This is an old or password-protected Excel file. Save it as XLSX or CSV.")
    return read_xlsx(data) if data.startswith(b"PK\x03\x04") else read_csv(data, encoding)
