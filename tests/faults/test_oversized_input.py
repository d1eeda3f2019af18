"""Each refusal must fit in 300 MB of address space and 10 seconds of CPU time."""

import io
import json
import os
import subprocess
import sys
import zipfile

import pytest

from orders.people import user_for
from storefront.models.tokens import ApiToken
from tests.catalog.files import xlsx

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces RLIMIT_AS")

SHEET = "xl/worksheets/sheet1.xml"
FAR_CELL = b'<row r="1000000"><c r="XFD1000000"><v>1</v></c></row>'


def workbook(*chunks):
    """A real workbook whose sheet has these bytes for its rows."""
    content = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(xlsx([["domain"]]))) as real,
        zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as copy,
    ):
        for name in set(real.namelist()) - {SHEET}:
            copy.writestr(name, real.read(name))
        head, end, tail = real.read(SHEET).partition(b"</sheetData>")
        with copy.open(SHEET, "w") as sheet:
            sheet.writelines([head, *chunks, end, tail])
    return content.getvalue()


def answers(*files):
    token = ApiToken.issue(user_for("buyer@example.com"))
    done = subprocess.run(
        [sys.executable, "-m", "tests.faults.capped", token, *files],
        env=os.environ | {"DJANGO_SETTINGS_MODULE": "config.settings"},
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stdout + done.stderr[-1000:]
    return dict(map(json.loads, done.stdout.splitlines()))


def test_oversized_and_deeply_nested_input_is_refused_under_a_memory_cap(db, tmp_path):
    files = {
        "huge.csv": b"",
        "one-line.csv": b"," * 30_000_000,
        "many-lines.csv": b"\n" * 30_000_000,
        "open-quote.csv": b'domain\n"' + (b"a" * 30 + b"\n") * 900_000,
        "far-cell.xlsx": workbook(FAR_CELL),
        "far-cell-after-bad-xml.xlsx": workbook(b"<a b='1' b='2'/>", FAR_CELL),
        "nested.xlsx": workbook(*[b"<a>" * 1_000_000] * 10),
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    os.truncate(tmp_path / "huge.csv", 10**10)

    given = answers(*(tmp_path / name for name in files))
    assert {name: given.pop(name).partition(":")[0] for name in files} == dict.fromkeys(files, "refused")
    assert given == {
        "webhook, endless": 413,
        "webhook, endless and chunked": 413,
        "webhook, nested": 400,
        "webhook, a long number": 400,
        "webhook, a long header": 400,
        "API, endless": 413,
        "API, nested": 400,
        "API, a long number": 400,
    }
