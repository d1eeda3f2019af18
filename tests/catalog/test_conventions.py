"""What a cell leaves open, its format or the file's other rows may settle."""

import io
from datetime import date

import pytest
from openpyxl import Workbook

from tests.catalog.files import plan_for

pytestmark = pytest.mark.django_db


def column(heading, *cells, **options):
    rows = "".join(f"n{number}.example;{cell}\n" for number, cell in enumerate(cells))
    return plan_for(f"domain;{heading}\n{rows}", currency="EUR", **options)


@pytest.mark.parametrize(
    ("other", "expected"),
    [("13/4/2030", date(2030, 4, 3)), ("4/13/2030 08:00", date(2030, 3, 4)), ("4/13/30", date(2030, 3, 4))],
)
def test_a_later_row_settles_the_order_of_day_and_month(other, expected):
    plan = column("expires", "3/4/2030", "5/5/2030", other)
    assert plan.lines[0].after.expires_on == expected.isoformat()
    assert "as row 4 has it" in plan.notes[0]


@pytest.mark.parametrize("other", ["5/5/2030", "2030/04/13", "13.04.2030", "27/04/13", "13 Apr 2030", "soon"])
def test_a_row_that_shows_no_order_for_such_dates_settles_nothing(other):
    assert "ambiguous" in column("expires", "3/4/2030", other).lines[0].reason


@pytest.mark.parametrize(
    ("doubtful", "other"),
    [("1.500", "99,50"), ("1.500", "1.200.000"), ("€1,500", "2,400.00"), ("1.500", "5,-")],
)
def test_a_later_row_settles_the_decimal_mark(doubtful, other):
    plan = column("price", doubtful, other, "1 500")
    assert [plan.lines[row].after.price_minor for row in (0, 2)] == [150000, 150000]
    assert "as row 3 has it" in plan.notes[0]


@pytest.mark.parametrize("other", ["99.50", "2.500", "2,500", "2 500", "900"])
def test_a_price_never_becomes_one_and_a_half_nor_settles_its_like(other):
    assert "ambiguous" in column("price", "1.500", other).lines[0].reason


@pytest.mark.parametrize(
    ("heading", "cells", "answer"),
    [
        ("expires", ["3/4/2030", "13/4/2030", "4/13/2030"], {"date_order": "dmy"}),
        ("price", ["1.500", "99,50", "99.50"], {"decimal_mark": ","}),
    ],
)
def test_rows_that_contradict_each_other_ask(heading, cells, answer):
    first, *others = column(heading, *cells).lines
    assert "ambiguous" in first.reason and "Rows 3 and 4" in first.reason
    assert [line.outcome for line in others] == ["added", "added"]
    assert column(heading, *cells, **answer).lines[0].outcome == "added"


def formatted(*formats, heading="Price", value=2000):
    """A workbook whose list is on its second sheet, away from the corner."""
    workbook, content = Workbook(), io.BytesIO()
    workbook.active["D4"] = 1
    workbook.active["D4"].number_format = '"£"0'
    sheet = workbook.create_sheet()
    sheet["C3"], sheet["D3"] = "Domain", heading
    for row, number_format in enumerate(formats, start=4):
        sheet.cell(row, 3, f"n{row}.example")
        sheet.cell(row, 4, value).number_format = number_format
    workbook.save(content)
    return content.getvalue()


def test_each_cell_has_the_currency_that_its_format_shows():
    expected = {
        '"€"#,##0': "EUR",
        "General": "USD",
        r"#,##0.00\ [$€-407];[Red]\-#,##0.00\ [$€-407]": "EUR",
        r'_-* #,##0.00\ "€"_-;\-* #,##0.00\ "€"_-;_-* "-"??\ "€"_-;_-@_-': "EUR",
        "£#,##0": "GBP",
        r"#,##0.00\ _€": "USD",
        "[$CHF-807] #,##0": "CHF",
        "[$-409]#,##0": "USD",
        r"#,##0\ \z\ł": "PLN",
        '"$"#,##0" CAD"': "CAD",
        '"$"#,##0_);("$"#,##0)': "USD",
    }
    plan = plan_for(formatted(*expected), currency="USD")
    assert {code: line.after.currency for code, line in zip(expected, plan.lines, strict=True)} == expected
    assert {line.after.price_minor for line in plan.lines} == {200000}


@pytest.mark.parametrize(("text", "currency"), [("2.000,00", "EUR"), ("2000 GBP", "GBP")])
def test_text_has_its_formats_currency_unless_it_names_its_own(text, currency):
    [line] = plan_for(formatted('"€"0', value=text), currency="USD").lines
    assert (line.after.price_minor, line.after.currency) == (200000, currency)


@pytest.mark.parametrize(
    ("number_format", "heading", "cause"),
    [
        ("[$$-409]#,##0", "Price", "shows “$”. “$” is the sign of several"),
        ('"$"#,##0_);("$"#,##0)', "Price", "shows “$”. “$” is the sign of several"),
        ("#,##0 [$₽-419]", "Price", "shows “₽”. “₽” is not a supported"),
        ('"€"0', "Price (USD)", "shows “€”. The currencies disagree"),
    ],
)
def test_a_format_that_leaves_doubt_is_named_as_the_cause(number_format, heading, cause):
    [line] = plan_for(formatted(number_format, heading=heading), currency="EUR").lines
    assert (line.outcome, cause in line.reason) == ("skipped", True)
