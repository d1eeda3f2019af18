"""The currency that a spreadsheet shows beside a number. It is in the cell's format, not in its value."""

import re
from collections.abc import Callable
from decimal import Decimal
from xml.parsers import expat
from zipfile import ZipFile

STYLES = re.compile(r"xl/styles\d*\.xml", re.IGNORECASE)
# The standard gives these formats a dollar sign, and a file need not spell them out.
_BUILT_IN = dict.fromkeys(["5", "6", "7", "8", "42", "44"], "$0")
_LONGEST_FORMAT = 255
_TOKEN = re.compile(
    r"""
      "(?P<quoted>[^"]*)"
    | \\(?P<escaped>.)
    | \[\$(?P<tagged>[^\]-]*)[^\]]*\]         # [$€-407]
    | \[[^\]]*\] | [_*].                      # a colour, a condition, or padding as wide as a character
    | (?P<digits>General|E[+-]|[0\#?])
    | (?P<end>;)
    | (?P<bare>.)
    """,
    re.VERBOSE | re.IGNORECASE,
)
_SIGN = re.compile(r"[^\s\d.,()+\-\u2013\u2212\u200e\u200f]+")
_FIGURE = re.compile(r"\d[\d\s.,'’，．-]*")

Signs = tuple[str, ...]


class _Number(Decimal):
    __slots__ = ("signs",)
    signs: Signs


class _Text(str):
    signs: Signs


def with_signs(cell: str | Decimal, signs: Signs) -> str | Decimal:
    """A bare figure that was typed as text is in its format's currency too."""
    if isinstance(cell, str) and not _FIGURE.fullmatch(cell):
        return cell
    formatted = _Text(cell) if isinstance(cell, str) else _Number(cell)
    formatted.signs = signs
    return formatted


def signs_of(cell: str | Decimal) -> Signs:
    return cell.signs if isinstance(cell, (_Number, _Text)) else ()


def signs_in(number_format: str) -> Signs:
    sections, has_digits = [""], False
    for token in _TOKEN.finditer(number_format[:_LONGEST_FORMAT]):
        if token["end"]:
            sections.append("")
        elif token["digits"]:
            sections[-1] += " "
            has_digits = True
        elif token.lastgroup:
            sections[-1] += token[token.lastgroup]
    # The third and fourth sections are for zero and for text.
    return tuple(dict.fromkeys(_SIGN.findall(" ".join(sections[:2])))) if has_digits else ()


def signs_by_style(archive: ZipFile, part: str) -> dict[str, Signs]:
    """For the styles that show any, by the number that a cell gives as its `s`."""
    formats = {number: signs_in(code) for number, code in _BUILT_IN.items()}
    styles: list[str] = []

    def see(parent: str, tag: str, attributes: dict[str, str]) -> None:
        if (parent, tag) == ("numFmts", "numFmt"):
            formats[attributes["numFmtId"]] = signs_in(attributes["formatCode"])
        elif (parent, tag) == ("cellXfs", "xf"):
            styles.append(attributes.get("numFmtId", ""))

    _walk(archive, part, see)
    return {str(index): signs for index, number in enumerate(styles) if (signs := formats.get(number))}


def sheet_parts(archive: ZipFile) -> dict[str, str]:
    """Where in the archive each sheet is, by the sheet's name."""
    targets, parts = {}, {}

    def see(parent: str, tag: str, attributes: dict[str, str]) -> None:
        if tag == "Relationship":
            targets[attributes["Id"]] = "xl/" + attributes["Target"].removeprefix("/").removeprefix("xl/")
        elif (parent, tag) == ("sheets", "sheet"):
            parts[attributes["name"]] = targets.get(attributes["id"], "")

    _walk(archive, "xl/_rels/workbook.xml.rels", see)
    _walk(archive, "xl/workbook.xml", see)
    return parts


def _walk(archive: ZipFile, part: str, see: Callable[[str, str, dict[str, str]], None]) -> None:
    path = [""]

    def enter(tag: str, attributes: dict[str, str]) -> None:
        path.append(tag.rpartition(":")[2])
        see(path[-2], path[-1], {name.rpartition(":")[2]: value for name, value in attributes.items()})

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = enter, lambda tag: path.pop()
    with archive.open(part) as content:
        parser.ParseFile(content)
