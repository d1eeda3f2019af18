"""Rows of cells, whatever kind of file they came from, and the limits that hold for every kind."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import Decimal

MEGABYTE = 1_000_000
MAX_BYTES = 200 * MEGABYTE
MAX_ROWS = 1_000_000

Cell = str | Decimal
"""A spreadsheet's number stays a number, since its value is not in doubt."""


class FileError(ValueError):
    """The file as a whole cannot be imported."""


@dataclass(frozen=True)
class Table:
    rows: Callable[[], Iterator[list[Cell]]]
    """Starts from the top at each call."""
    size: int
    """How many rows to expect, for showing progress."""
    note: str = ""
    separator: str = ""


def too_many_rows() -> FileError:
    return FileError(f"The file has more than {MAX_ROWS:,} rows. Split it.")
