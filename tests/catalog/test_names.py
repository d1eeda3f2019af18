import json
from contextlib import suppress
from pathlib import Path

import idna
import pytest
from hypothesis import given
from hypothesis import strategies as st

from catalog.names import InvalidName, Name, is_look_alike, parse_name, rules_for

VECTORS = json.loads((Path(__file__).parent / "portfolios/idn-vectors.json").read_text(encoding="utf-8"))


def parse(text):
    return parse_name(text, allow_reserved=False)


@pytest.mark.parametrize("vector", VECTORS, ids=lambda vector: vector["input"])
def test_international_names_follow_uts46(vector):
    if vector["idna_uts46"].startswith("ERR"):
        with pytest.raises(InvalidName):
            parse(vector["input"])
    else:
        assert parse(vector["input"]).ascii == vector["idna_uts46"]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (" Harbor.COM. ", Name("harbor.com", "harbor.com", "com", 6)),
        ("harbor.co.uk", Name("harbor.co.uk", "harbor.co.uk", "co.uk", 6)),
        ("shop.pp.ua", Name("shop.pp.ua", "shop.pp.ua", "pp.ua", 4)),
        ("XN--FA-HIA.DE", Name("xn--fa-hia.de", "faß.de", "de", 3)),
        ("приклад.укр", Name("xn--80aikifvh.xn--j1amh", "приклад.укр", "укр", 7)),
    ],
)
def test_a_name_is_split_at_its_public_suffix(text, name):
    assert parse(text) == name


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("co.uk", "an ending, not a name"),
        ("www.harbor.com", "can be sold is harbor.com"),
        ("harbor", "no known ending"),
        ("harbor.nosuchending", "no known ending"),
        ("harbor.example", "test mode only"),
        ("https://harbor.com", "a web address"),
        ("a" * 64 + ".com", "not a valid"),
        ("a" * 5000, "at most 253"),
        ("", "not a valid"),
    ],
)
def test_what_cannot_be_sold_is_refused_with_the_reason(text, reason):
    with pytest.raises(InvalidName, match=reason):
        parse(text)


def test_reserved_endings_can_be_allowed():
    assert parse_name("harbor.test", allow_reserved=True).ending == "test"


@given(st.text() | st.text("abß-.0éxnK\u200d。İ", max_size=12).map(lambda label: label + ".com"))
def test_any_text_is_refused_or_is_the_name_that_idna_says(text):
    with suppress(InvalidName):
        name = parse(text)
        assert name.ascii == idna.encode(text.strip(), uts46=True).decode().removesuffix(".")
        assert parse(name.ascii) == parse(name.unicode) == name


@pytest.mark.parametrize("name", ["аpple.com", "gοogle.com", "аррӏе.com"])
def test_a_look_alike_is_recognised(name):
    assert is_look_alike(name)


@pytest.mark.parametrize("name", ["apple.com", "straße24.de", "приклад.com", "орех.рф", "東京タワーtv.jp"])
def test_ordinary_writing_is_no_look_alike(name):
    assert not is_look_alike(name)


def test_endings_with_rules_have_notes_for_the_buyer():
    assert "EU" in rules_for("eu")[0]
    assert "trademark" in rules_for("ua")[0]
    assert "tag" in rules_for("co.uk")[0]
    assert "as soon as" in rules_for("de")[0]
    assert rules_for("com") == rules_for("com.ua") == []
