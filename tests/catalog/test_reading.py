"""Whatever shape a file has, it says the same or is refused."""

import io
import zipfile
from contextlib import suppress
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from catalog.models import Domain
from catalog.portfolio import tables, xlsx_reader
from catalog.portfolio.entries import Options
from catalog.portfolio.plan import make_plan
from catalog.portfolio.tables import FileError
from tests.catalog.files import PORTFOLIOS, imported, outcomes, plan_for, prices, xlsx

pytestmark = pytest.mark.django_db

CLEAN = "domain,price,currency\nharbor.example,2400,EUR\nstraße.example,99.50,EUR\n"
EXPECTED = {"harbor.example": "€2,400.00", "straße.example": "€99.50"}
HARBOR = "blueharbor.example"


def short_name(content):
    """A workbook's first bytes hold the time, and every test process must come to the same names."""
    return "workbook" if content[:2] == b"PK" else ascii(content[:30])


@pytest.mark.parametrize(
    ("file", "expected", "expires_on"),
    [
        ("afternic-old", {HARBOR: "$2,400.00"}, None),
        ("afternic-upload-v3", {HARBOR: "$2,400.00", "offers-only.example": None}, None),
        ("dan-template", {HARBOR: "$2,400.00"}, None),
        ("dynadot-export", {HARBOR: None}, date(2027, 2, 2)),
        ("efty-export", {HARBOR: "$2,400.00"}, None),
        ("godaddy-export", {HARBOR: None}, date(2027, 4, 2)),
        ("godaddy-export-minimal", {HARBOR: None}, date(2027, 4, 2)),
        ("namecheap-export", {HARBOR: None}, date(2027, 4, 2)),
        ("sedo-export", {"straße.example": "€2,400.00"}, None),
    ],
)
def test_each_known_export_is_read_and_repeating_it_changes_nothing(file, expected, expires_on):
    content = (PORTFOLIOS / f"{file}.csv").read_bytes()
    imported(content, currency="USD")
    assert prices() == expected
    assert set(Domain.objects.values_list("status", "expires_on")) == {("listed", expires_on)}
    assert set(outcomes(imported(content, currency="USD"))) == {"unchanged"}


@pytest.mark.parametrize(
    "content",
    [
        *(CLEAN.replace(",", separator) for separator in [";", "\t", "|", " , "]),
        *(CLEAN.replace("\n", ending) for ending in ["\r\n", "\r", "\n\n,,\n", ",\n"]),
        *(CLEAN.encode(encoding) for encoding in ["utf-8-sig", "utf-16", "cp1252"]),
        CLEAN.replace("domain,price", "DOMAIN_NAME,Buy-Now Price").replace("harbor", "HARBOR"),
        "Domains\nMy portfolio; 2027\n\n" + CLEAN,
        CLEAN + "domain,price,currency\n",
        "Name,Price (€),Domain\nx,2400,harbor.example\ny,99.5,xn--strae-oqa.example",
        xlsx(
            [["Notes"]],
            [
                [],
                [None, "Domain", "Price EUR"],
                [None, "harbor.example", 2400],
                [None, "straße.example", 99.5],
            ],
        ),
    ],
    ids=short_name,
)
def test_an_untidy_file_gives_the_same_result_as_a_clean_one(content):
    assert outcomes(imported(content)) == ["added", "added"]
    assert prices() == EXPECTED


def test_a_bare_list_of_names_needs_no_header():
    imported("harbor.example\nquay.example\n")
    assert prices() == {"harbor.example": None, "quay.example": None}


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        ("müller.example\n", "cp1252"),
        ("domain\nпример.example\n", "cp1251"),
        ("domain\nquay.example\n", "ascii"),
        *(
            ("domain\nłódź.example\n", encoding)
            for encoding in ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
        ),
    ],
    ids=ascii,
)
def test_a_short_file_keeps_its_letters_and_only_a_code_page_earns_a_warning(content, encoding):
    plan = imported(content.encode(encoding))
    assert list(prices()) == [content.split()[-1]]
    assert any("not UTF-8" in note for note in plan.notes) == encoding.startswith("cp")


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_only_accent_of_a_long_file_can_be_in_its_last_row(encoding):
    filler = f"harbor.example,{'x' * 1000}\n" * 1000
    plan = plan_for(f"domain,notes\n{filler}müller.example,\n".encode(encoding))
    assert plan.lines[-1].name.unicode == "müller.example"


@pytest.mark.parametrize(
    ("reason", "status"), [("", "listed"), ("sold_in_test", "listed"), ("sold_here", "sold")]
)
def test_the_note_of_a_test_sale_counts_only_in_an_export_without_reasons(settings, reason, status):
    settings.LIVE = True
    content = f"domain,status,status_note,status_reason\nharbor.com,sold,Sold in test mode,{reason}"
    assert plan_for(content).lines[0].after.status == status


@pytest.mark.parametrize("encoding", ["utf-8", "no-such-encoding"])
def test_a_stated_encoding_that_does_not_fit_is_refused(encoding):
    with pytest.raises(FileError, match="cannot be read as text"):
        plan_for("domain\nmüller.example\n".encode("cp1252"), encoding=encoding)


def test_a_guessed_encoding_is_reported_and_can_be_overruled():
    content = "domain\nčaj.example\n".encode("cp1250")
    assert "not UTF-8" in plan_for(content).notes[0]
    imported(content, encoding="cp1250")
    assert list(prices()) == ["čaj.example"]


@pytest.mark.parametrize(
    "content",
    [
        "domain,price\nharbor.example,1,500",
        "domain,price,\nharbor.example,1,500",
        "domain,price,offer,description,\nharbor.example,1,500,300,Short,",
    ],
)
def test_a_price_split_by_an_unquoted_comma_is_not_read_as_its_first_digit(content):
    [line] = plan_for(content, currency="EUR").lines
    assert (line.outcome, line.reason[:22]) == ("skipped", "The row has more cells")


@pytest.mark.parametrize(
    ("header", "cells", "price"),
    [
        ("description", "1,500", None),
        ("notes", "$2,400.00", None),
        ("notes", "120,000 USD", None),
        ("notes", "2400,50", None),
        ("notes", "1,500 euros", None),
        ("notes", "1,500 or best offer", None),
        ("notes", "1,5k", None),
        ("notes", "1.500,50", None),
        ("description", "99,5", None),
        ("Mindestgebot", "900,700", 90000),
        ("for sale", "900,1", 90000),
        ("description", "900,100% brandable", 90000),
        ("floor price", "12,500", None),
        ("min offer", "150,000", None),
        ("floor price", "$250,500", None),
        ("views", "100,050", None),
        ("estimated value", "400,850", 40000),
        ("floor price", "900,700", 90000),
        ("min offer", "2400,50", 240000),
        ("description", "900,3-letter name", 90000),
        ("description", "1.00,500", 100),
        ("expires", "900,2028-04-02", 90000),
    ],
)
def test_a_split_price_is_noticed_in_a_row_that_leaves_its_last_cell_out(header, cells, price):
    [line] = plan_for(f"domain,price,{header}\nharbor.example,{cells}", currency="USD").lines
    assert (line.after.price_minor, "split at its comma" in line.reason) == (price, price is None)


def test_only_a_comma_splits_a_price():
    imported("domain;price;description\nharbor.example;90;500", currency="EUR")
    assert prices() == {"harbor.example": "€90.00"}


def test_a_column_of_yes_and_no_is_never_the_price():
    with pytest.raises(FileError, match="Either “Buy Now” or another column"):
        plan_for("Domain,Price,Buy Now\nharbor.example,2500,1", currency="EUR")
    assert outcomes(plan_for("Domain,BIN\na.example,1\nb.example,900", currency="EUR")) == [
        "skipped",
        "added",
    ]


def test_a_name_in_a_bare_list_is_never_its_header():
    assert outcomes(plan_for("a.example\ndomain.name\nb.example\n")) == ["added"] * 3


def test_a_price_that_is_not_buy_now_is_no_price():
    sedo = (PORTFOLIOS / "sedo-export.csv").read_text(encoding="utf-8")
    imported(sedo.replace("Buy Now (2)", "Make Offer (1)"))
    assert prices() == {"straße.example": None}


def test_keywords_are_matched_whatever_their_case_and_spaces():
    sedo = (PORTFOLIOS / "sedo-export.csv").read_text(encoding="utf-8")
    imported(sedo.replace("Buy Now", "BUY\u00a0NOW").replace("EUR", "eur", 1))
    assert prices() == {"straße.example": "€2,400.00"}


@pytest.mark.parametrize("change", [('10";"EUR', '10";"USD'), ("xn--strae-oqa", "strasse")])
def test_a_row_that_contradicts_itself_is_skipped(change):
    sedo = (PORTFOLIOS / "sedo-export.csv").read_text(encoding="utf-8")
    assert outcomes(plan_for(sedo.replace(*change))) == ["skipped"]


def test_spreadsheet_cells_keep_their_type_and_their_row_number():
    rows = [
        [],
        ["Domain", "Price", "Expires"],
        ["a.example", 1500.1, date(2027, 4, 2)],
        ["b.example", "#REF!"],
    ]
    plan = imported(xlsx(rows), currency="EUR", decimal_mark=",")
    assert [(line.row, line.outcome) for line in plan.lines] == [(3, "added"), (4, "skipped")]
    assert Domain.objects.values_list("price_minor", "expires_on").get() == (150010, date(2027, 4, 2))


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("", "No column is headed"),
        ("harbor.example,2400", "No column is headed"),
        ("domain,price\n", "no names"),
        ('domain,description\na.example,"open\nb.example,x\n', "Line 2 cannot be read"),
        ("domain,price usd,price eur\na.example,1,2", "several currencies"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not a text file"),
        (b"PK\x03\x04 cut short", "not a readable XLSX"),
        (b"\xd0\xcf\x11\xe0", "old or password-protected"),
        ("domain\n" + "," * 200_000, "longer than"),
        ("domain" + "\n" * 1_000_001, "more than 1,000,000 rows"),
        (xlsx([["Domain"], *[[]] * 2000, {"XFD": 1}]), "spans more than"),
    ],
    ids=short_name,
)
def test_an_unusable_file_is_refused_with_the_reason(content, reason):
    with pytest.raises(FileError, match=reason):
        plan_for(content)


def test_an_oversized_file_is_refused_unread(tmp_path):
    with (tmp_path / "large.csv").open("w+b") as file:
        file.truncate(tables.MAX_BYTES + 1)
        with pytest.raises(FileError, match="larger than 200 MB"):
            make_plan(file, Options())


def test_a_workbook_that_unpacks_too_far_is_refused_unpacked():
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("xl/workbook.xml", "")
        archive.getinfo("xl/workbook.xml").file_size = xlsx_reader.MAX_UNPACKED_BYTES + 1
    with pytest.raises(FileError, match="unpacks to more than"):
        plan_for(content.getvalue())


def test_a_sheet_that_cannot_be_measured_is_refused_whatever_its_part_is_called():
    content = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(xlsx([["Domain"], ["a.example"]]))) as sound:
        parts = {name.replace("sheet1.xml", "sheet1.dat"): sound.read(name) for name in sound.namelist()}
    parts["xl/worksheets/sheet1.dat"] = b"?" + parts["xl/worksheets/sheet1.dat"]
    with zipfile.ZipFile(content, "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, part.replace(b"sheet1.xml", b"sheet1.dat"))
    with pytest.raises(FileError, match="not a readable XLSX"):
        plan_for(content.getvalue())


@given(st.binary(max_size=30) | st.text('a.example,;"\n\0 1€', max_size=30).map(str.encode))
def test_any_bytes_after_a_good_row_are_refused_or_leave_that_row_as_it_was(tail):
    with suppress(FileError):
        first = plan_for(b"domain,price,currency\nharbor.example,2400,EUR\n" + tail).lines[0]
        assert (first.name.ascii, first.after.price_minor) == ("harbor.example", 240000)
