"""Reading an XLSX workbook as one table for each visible sheet, after measuring it."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from functools import partial
from xml.parsers import expat

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from catalog.portfolio.cell_formats import STYLES, Signs, sheet_parts, signs_by_style, with_signs
from catalog.portfolio.tables import MAX_ROWS, MEGABYTE, Cell, FileError, Table, too_many_rows

MAX_UNPACKED_BYTES = 600 * MEGABYTE
MAX_CELLS = 15_000_000
MAX_NESTING = 100

_CELL_REFERENCE = re.compile(r"([A-Za-z]{1,7})([0-9]{1,10})")
_DAMAGE = (CalamineError, zipfile.BadZipFile, zlib.error, expat.ExpatError, EOFError, KeyError, RuntimeError)

SignChanges = dict[int, dict[int, Signs]]
"""By row, then column: the signs that cells show from there down. Most columns have one entry or none."""


def read_xlsx(data: bytes) -> Iterator[Table]:
    try:
        signs = _survey(data)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = [
            sheet.name
            for sheet in workbook.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
        ]
        for name in names:
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
            if sheet.end:
                note = f"Only the sheet “{name}” was read." if len(names) > 1 else ""
                yield Table(partial(_rows, sheet, signs[name]), sheet.end[0] + 1, note)
    except _DAMAGE as error:
        raise FileError(f"This is not a readable XLSX file ({error}).") from error


def _rows(sheet: CalamineSheet, changes: SignChanges) -> Iterator[list[Cell]]:
    margin: list[Cell] = [""] * (sheet.start[1] if sheet.start else 0)  # calamine leaves these columns out
    shown: dict[int, Signs] = {}
    rows: Iterator[Iterable[object]] = sheet.iter_rows(preserve_errors=True)
    for number, values in enumerate(rows, start=1):
        cells = margin + [_cell(value) for value in values]
        if number in changes:
            shown = {column: signs for column, signs in (shown | changes[number]).items() if signs}
        for column, signs in shown.items():
            if 0 < column <= len(cells):
                cells[column - 1] = with_signs(cells[column - 1], signs)
        yield cells


def _cell(value: object) -> Cell:
    if isinstance(value, CellError):
        return value.value
    if isinstance(value, int | float) and not isinstance(value, bool):
        return Decimal(f"{value:.15g}")  # the digits that a spreadsheet keeps
    return str(value).strip()


def _survey(data: bytes) -> dict[str, SignChanges]:
    """Checks the limits, and on the same pass finds each sheet's currency signs, which calamine drops."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise FileError("This archive is not an XLSX file. Save the list as XLSX or CSV.")
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise FileError(
                f"The file unpacks to more than {MAX_UNPACKED_BYTES // MEGABYTE} MB. Save it as CSV."
            )
        styles: dict[str, Signs] = {}
        for part in archive.infolist():
            if STYLES.fullmatch(part.filename):
                _measure(archive, part, {})
                styles = signs_by_style(archive, part.filename)
        changes = {part.filename.lower(): _measure(archive, part, styles) for part in archive.infolist()}
        return {sheet: changes.get(part.lower(), {}) for sheet, part in sheet_parts(archive).items()}


def _measure(archive: zipfile.ZipFile, part: zipfile.ZipInfo, styles: Mapping[str, Signs]) -> SignChanges:
    parser, extent = expat.ParserCreate(), _Extent(styles)
    parser.StartElementHandler, parser.EndElementHandler = extent.see, extent.leave
    try:
        with archive.open(part) as content:
            parser.ParseFile(content)
    except expat.ExpatError as error:
        # Pictures are not XML. But a damaged sheet cannot be measured, and calamine loads it under any name.
        if part.filename.endswith(".xml") or b"sheetData" in archive.read(part):
            raise FileError(f"This is not a readable XLSX file ({error}).") from error
    return extent.changes


class _Extent:
    """Measures a sheet before it is loaded: calamine allocates the whole rectangle out to the last value."""

    def __init__(self, styles: Mapping[str, Signs]) -> None:
        self.row = self.column = self.height = self.width = self.depth = 0
        self.styles, self.style = styles, "0"
        self.shown: dict[int, Signs] = {}
        self.changes: SignChanges = {}

    def leave(self, tag: str) -> None:
        self.depth -= 1

    def see(self, tag: str, attributes: dict[str, str]) -> None:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise FileError(f"The file's XML is nested more than {MAX_NESTING} deep. Save it as CSV.")
        match tag.rpartition(":")[2]:
            case "row":
                number = attributes.get("r", "")[:10]
                self.row, self.column = int(number) if number.isdecimal() else self.row + 1, 0
            case "c":
                self.column, self.style = self.column + 1, attributes.get("s", "0")
                if reference := _CELL_REFERENCE.fullmatch(attributes.get("r", "")):
                    self.row, self.column = int(reference[2]), 0
                    for letter in reference[1].upper():
                        self.column = self.column * 26 + ord(letter) - ord("A") + 1
            case "v" | "is":
                if self.row != self.height or self.column > self.width:
                    self._grow()
                if (signs := self.styles.get(self.style, ())) != self.shown.get(self.column, ()):
                    self.shown[self.column] = self.changes.setdefault(self.row, {})[self.column] = signs

    def _grow(self) -> None:
        if self.row < self.height and self.styles:
            raise FileError("A sheet's rows are stored out of order. Save it again as XLSX or CSV.")
        self.height, self.width = max(self.height, self.row), max(self.width, self.column)
        if self.height > MAX_ROWS:
            raise too_many_rows()
        if self.height * self.width > MAX_CELLS:
            raise FileError(f"A sheet spans more than {MAX_CELLS:,} cells. Save it as CSV.")
