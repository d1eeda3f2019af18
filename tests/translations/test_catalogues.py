"""Every buyer's string is translated, and the tools that see to it."""

import re

import pytest
from django.conf import settings
from django.utils import translation

from core.languages.catalogues import path_of
from tests.translations import catalogues, worksheet
from tests.translations.catalogues import LANGUAGES, fault_in
from tests.translations.strings import ROOT, STAFF_ONLY, String, buyers_files, buyers_strings

ADVICE = "Run `python -m tests.translations`. See docs/languages.md."
NAMES = String(("%(count)d name", "%(count)d names"))


@pytest.fixture(scope="module")
def strings():
    return buyers_strings()


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_buyers_string_has_a_sound_translation(strings, language):
    known = catalogues.read(language)
    faults = {each: fault_in(language, each, known.get(each, ())) for each in strings}
    assert [f"{each.file}: {each.english[0]!r} {fault}" for each, fault in faults.items() if fault] == [], (
        ADVICE
    )


@pytest.mark.parametrize("language", LANGUAGES)
def test_django_gives_each_translation_with_no_compiled_file(language):
    assert not list((ROOT / "locale").rglob("*.mo"))
    known = catalogues.read(language)
    assert path_of(language).read_text() == catalogues.written(language, known), ADVICE
    with translation.override(language):
        for string, forms in known.items():
            if len(forms) > 1:
                assert {translation.ngettext(*string.english, count) for count in (1, 2, 5)} == set(forms)
            elif not string.context:
                assert translation.gettext(string.id) == forms[0]


def test_every_language_of_the_shop_is_checked():
    assert {"en", *LANGUAGES} == dict(settings.LANGUAGES).keys()


def test_every_exception_for_staff_names_a_file_that_exists():
    assert [pattern for pattern in STAFF_ONLY if not any(ROOT.glob(pattern))] == []


def test_nothing_for_buyers_writes_a_date_or_a_count_the_english_way():
    english = r"\|(date|time):|\|(natural|timesince|timeuntil|pluralize)|\bdate_format\(|%[aAbB]\b"
    assert [file.name for file in buyers_files() if re.search(english, file.read_text())] == []


def test_a_new_file_is_a_buyers_unless_it_is_known_to_be_for_staff(tmp_path):
    files = {
        "leases/terms.py": 'from x import gettext_lazy as _\nA = _("Lease" " it")\npgettext("verb", "Offer")',
        "leases/admin/pages.py": 'gettext("For staff")',
        "templates/leases/page.html": """<p>
            {% blocktranslate count n=n trimmed %}
              {{ n }} month{% plural %}{{ n }} months
            {% endblocktranslate %}
          {% translate "It's 5%" %} {% include "x" with label=_("Day") %}""",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert buyers_strings(tmp_path) == [
        String(("Lease it",)),
        String(("Offer",), "verb"),
        String(("%(n)s month", "%(n)s months")),
        String(("It's 5%%",)),
        String(("Day",)),
    ]


@pytest.mark.parametrize(
    ("english", "forms", "fault"),
    [
        (("Pay",), (), "no translation"),
        (("Pay",), ("а", "б"), "one form"),
        (NAMES.english, ("%(count)d а", "%(count)d б"), "3 forms"),
        (NAMES.english, ("один", "%(count)d б", "%(count)d в"), "placeholders"),
        (("Pay %(amount)s",), ("%(сума)s",), "placeholders"),
        (("%s of %d",), ("%d з %s",), "placeholders"),
        (("Half of %s",), ("50% від %s",), "placeholders"),
        (("At most {limit}",), ("До {max}",), "placeholders"),
        (("<b>Pay</b>",), ("<b>Сплатити<b>",), "markup"),
        (("Main",), ('"Головне"',), "quotation mark"),
    ],
)
def test_an_unsound_translation_is_found(english, forms, fault):
    assert fault in fault_in("uk", String(english), forms)


def test_a_worksheet_has_a_line_for_each_form_and_gives_back_what_was_filled_in():
    blank = worksheet.blank(NAMES, ["uk", "de"])
    assert (blank.count("uk \n"), blank.count("de \n"), worksheet.filled(blank)) == (3, 2, {})
    filled = blank.replace("de \n", "de one\\nline\n", 1).replace("de \n", "de many\n")
    assert worksheet.filled(filled) == {(NAMES.key, "de"): ("one\nline", "many")}
    with pytest.raises(ValueError, match="Line 2"):
        worksheet.filled("[abc]\nua Так")
