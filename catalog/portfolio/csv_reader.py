"""Reading a CSV file as one table for each separator that it might use."""

import csv
import re
from collections.abc import Iterator
from functools import partial

import chardet

from catalog.portfolio.tables import MAX_BYTES, MAX_ROWS, Cell, FileError, Table, too_many_rows

MAX_LINE_LENGTH = 100_000

_UNICODE = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
# A list of names has too few accented letters to tell more code pages apart.
_CODE_PAGES = ["cp1252", "cp1251"]


def read_csv(data: bytes, encoding: str) -> Iterator[Table]:
    text, note = _decode(data, encoding)
    size = max(text.count("\n"), text.count("\r"))
    if size > MAX_ROWS:
        raise too_many_rows()
    text = text.removeprefix("\ufeff")
    for separator in ",;\t|":
        yield Table(partial(_records, text, separator), size, note, separator)


def _decode(data: bytes, stated: str) -> tuple[str, str]:
    """The text, and a warning if its code page was guessed."""
    encoding = (
        stated
        or chardet.detect(
            data, max_bytes=MAX_BYTES, include_encodings=_UNICODE + _CODE_PAGES, compat_names=False
        )["encoding"]
    )
    if not encoding:
        raise FileError("This is not a text file. Save the list as XLSX or CSV.")
    try:
        text = data.decode(encoding)
    except (UnicodeError, LookupError) as error:
        raise FileError(f"The file cannot be read as text ({error}). Save it as UTF-8.") from error
    if stated or encoding in _UNICODE:
        return text, ""
    return text, f"The file is not UTF-8 and was read as {encoding}. Check any accented names."


def _records(text: str, separator: str) -> Iterator[list[Cell]]:
    # Strict, or one stray quotation mark would swallow the rows after it.
    reader = csv.reader(_lines(text), delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for record in reader:
            yield [cell.strip() for cell in record]
            line = reader.line_num + 1
    except csv.Error as error:
        raise FileError(f"Line {line} cannot be read ({error}). Check its quotation marks.") from error


def _lines(text: str) -> Iterator[str]:
    for match in re.finditer(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", text):
        if match.end() - match.start() > MAX_LINE_LENGTH:
            raise FileError(f"A line is longer than {MAX_LINE_LENGTH:,} characters.")
        yield match[0]
