"""Finding a file's list of names: in which table it is, and below which row."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from statistics import mode
from typing import NamedTuple

from catalog.portfolio.columns import Column, Layout, make_layout, read_columns
from catalog.portfolio.headings import IGNORE
from catalog.portfolio.tables import Cell, FileError, Table

HEADER_WITHIN_ROWS = 50
_LONGEST_HEADING = 100
_NAME = re.compile(r"[^\s,;|@]{1,253}\.[^\W\d_][\w-]+\.?")
_FIGURE = re.compile(r"\W*\d[\W\d]*")

Row = tuple[int, list[Cell]]


@dataclass(frozen=True)
class Portfolio:
    table: Table
    layout: Layout
    header: Row
    """Row 0, with no cells, if the file has none."""

    def rows(self) -> Iterator[Row]:
        """The numbered rows below the header, from the top at each call."""
        start, header = self.header
        below = islice(enumerate(self.table.rows(), start=1), start, None)
        return (row for row in below if any(row[1]) and row[1] != header)


class _Candidate(NamedTuple):
    rank: tuple[bool, bool, int]
    """Whether names follow it, whether a heading says where they are, and how much else speaks for it."""
    header: Row
    columns: list[Column]


def find_portfolio(tables: Iterable[Table], choices: Mapping[str, str]) -> Portfolio:
    best: tuple[Table, _Candidate] | None = None
    failure = None
    for table in tables:
        head: list[Row] = []
        broken = None
        try:
            filled = (row for row in enumerate(table.rows(), start=1) if any(row[1]))
            head.extend(islice(filled, HEADER_WITHIN_ROWS))
        except FileError as error:
            broken = error  # it matters only if this turns out to be the right separator
        for candidate in _candidates(head, choices):
            if best is None or candidate.rank > best[1].rank:
                best, failure = (table, candidate), broken
        if best is None:
            failure = failure or broken
    if failure:
        raise failure
    if best is None:
        raise FileError("No column is headed “Domain”. Add a header row, such as: domain,price,currency")
    table, found = best
    return Portfolio(table, make_layout(found.columns, choices), found.header)


def _candidates(head: list[Row], choices: Mapping[str, str]) -> Iterator[_Candidate]:
    names = [{i for i, cell in enumerate(cells) if _NAME.fullmatch(str(cell))} for _row, cells in head]
    first = next((index for index, found in enumerate(names) if found), len(head))
    by_heading = {key: field for key, field in choices.items() if not key.strip().isdecimal()}
    for index, (_row, cells) in enumerate(head):
        is_title = index + 1 < first and _filled(cells) == 1 and _filled(head[first - 1][1]) > 1
        if is_title or len(names[index]) == _filled(cells):
            continue
        named = set().union(*names[index + 1 :])
        headings = _headings(cells)
        fields = {column.field for column in read_columns(headings, by_heading, named)} - {IGNORE}
        if "domain" in fields:
            columns = read_columns(headings, choices, named)
            yield _Candidate((bool(named), True, len(fields)), head[index], columns)
    if first < len(head):
        header, headings = _unrecognised_header(head, first)
        columns = read_columns(headings, choices, set().union(*names))
        if len(columns) == 1 and not choices:
            columns = [columns[0]._replace(field="domain")]  # a bare list of names
        yield _Candidate((True, False, sum(map(bool, names))), header, columns)


def _unrecognised_header(head: list[Row], first_name: int) -> tuple[Row, list[str]]:
    """The row above the first name, unless it looks like data: headings are stored, and data must not be."""
    width = mode(len(cells) for _row, cells in head[first_name:])
    if first_name:
        cells = head[first_name - 1][1]
        is_wide = _filled(cells) > 1 or width == 1
        if is_wide and not any(_FIGURE.fullmatch(str(cell)) for cell in cells):
            return head[first_name - 1], _headings(cells)
    return (0, []), [""] * width


def _filled(cells: list[Cell]) -> int:
    return sum(cell != "" for cell in cells)


def _headings(cells: list[Cell]) -> list[str]:
    return [str(cell)[:_LONGEST_HEADING] for cell in cells]
