"""Reading, checking and writing the `.po` files."""

import re
from collections import Counter

from babel.messages.catalog import Catalog
from babel.messages.plurals import get_plural
from babel.messages.pofile import generate_po, read_po

from core.languages.catalogues import path_of
from tests.translations.strings import String

# Each language's plurals. Unicode gives Spanish a third form, for whole millions, which no count here needs.
LANGUAGES = {"uk": get_plural("uk"), "es": get_plural("en"), "de": get_plural("de"), "ru": get_plural("ru")}

_PLACEHOLDER = re.compile(r"%(?:\(\w+\))?[a-z%]?|\{[^{}]*\}")
_MARKUP = re.compile(r"</?\w[^>]*>|`[^`]*`")


def read(language):
    """Each string with its translation, which has a form for each plural."""
    with path_of(language).open("rb") as file:
        messages = [each for each in read_po(file, abort_invalid=True) if each.id and not each.fuzzy]
    return {String(_forms(each.id), each.context or ""): _forms(each.string) for each in messages}


def _forms(text):
    return (text,) if isinstance(text, str) else tuple(text)


def written(language, translations):
    """Sorted, and with no dates or places, so that the file changes only when a string does."""
    catalog = Catalog(language, header_comment="# Model-translated. See docs/languages.md.", fuzzy=False)
    catalog.mime_headers = [("Plural-Forms", str(LANGUAGES[language]))]
    for string, forms in sorted(translations.items()):
        catalog.add(string.id, forms if len(string.english) > 1 else forms[0], context=string.context or None)
    text = "".join(generate_po(catalog, width=0))
    unwanted = r'^("(Project-Id|Report-Msgid|POT?-|Last-Translator|Language-Team|Generated-By)|#, ).*\n'
    return re.sub(unwanted, "", text, flags=re.MULTILINE).rstrip() + "\n"


def forms_needed(language, string):
    return LANGUAGES[language].num_plurals if len(string.english) > 1 else 1


def fault_in(language, string, forms):
    if not any(forms):
        return "has no translation"
    needed = forms_needed(language, string)
    if len(forms) != needed or not all(forms):
        return f"needs {needed} forms" if needed > 1 else "needs one form"
    # In some languages the form for 1 is also that for 21, so each is held to the English plural.
    english = string.english[-1]
    if any(_placeholders(form) != _placeholders(english) for form in forms):
        return "has other placeholders than the English"
    if any(Counter(_MARKUP.findall(form)) != Counter(_MARKUP.findall(english)) for form in forms):
        return "has other markup than the English"
    if any(form.count('"') != english.count('"') for form in forms):
        return "has a straight quotation mark, which would end an HTML attribute"
    return None


def _placeholders(text):
    """Those with names may move or repeat. The others may not."""
    found = _PLACEHOLDER.findall(text)
    named = {each for each in found if "(" in each or "{" in each}
    return named, [each for each in found if each not in named]
