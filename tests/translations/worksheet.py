"""The strings that lack a translation, as plain text with a line to fill in for each language and form."""

import re
from collections import defaultdict

from tests.translations.catalogues import LANGUAGES, forms_needed


def blank(string, languages):
    lines = [f"[{string.key}] {string.file} {string.context}".strip()]
    lines += ["en " + form.replace("\n", "\\n") for form in string.english]
    for language in languages:
        lines += [f"{language} "] * forms_needed(language, string)
    return "\n".join(lines) + "\n"


def filled(text):
    """The forms that were given, by key and language."""
    given, key = defaultdict(tuple), None
    for number, line in enumerate(text.splitlines(), 1):
        language, _, form = line.strip().partition(" ")
        if heading := re.match(r"\[(\w+)]", line):
            key = heading[1]
        elif language not in ("", "en", *LANGUAGES) or (language and not key):
            raise ValueError(f"Line {number} starts with neither a [key] nor a language below one.")
        elif form and language != "en":
            given[key, language] += (form.strip().replace("\\n", "\n"),)
    return dict(given)
