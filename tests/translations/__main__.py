"""Brings the catalogues into line with the source, and prints a worksheet of what is left to translate."""

import sys
from argparse import ArgumentParser, FileType

from core.languages.catalogues import path_of
from tests.translations import catalogues, worksheet
from tests.translations.strings import buyers_strings


def main():
    parser = ArgumentParser("python -m tests.translations", description=__doc__)
    parser.add_argument("worksheet", nargs="?", type=FileType(encoding="utf-8-sig"), help="a filled one")
    file = parser.parse_args().worksheet
    try:
        given = worksheet.filled(file.read()) if file else {}
    except ValueError as error:
        parser.error(str(error))
    strings = buyers_strings()
    lacking = {string: [] for string in strings}
    for language in catalogues.LANGUAGES:
        before, kept = catalogues.read(language), {}
        for string in strings:
            forms = given.pop((string.key, language), None) or before.get(string, ())
            if fault := catalogues.fault_in(language, string, forms):
                lacking[string].append(language)
                if any(forms):
                    print(f"[{string.key}] {language} {fault}.", file=sys.stderr)
            if any(forms):
                kept[string] = forms
        path_of(language).write_text(catalogues.written(language, kept), encoding="utf-8")
    for key in sorted({key for key, _language in given}):
        print(f"[{key}] is no string of the source, and was left out.", file=sys.stderr)
    blanks = [worksheet.blank(string, languages) for string, languages in lacking.items() if languages]
    sys.stdout.write("\n".join(blanks))
    print(f"{len(blanks)} of {len(strings)} strings are left to translate.", file=sys.stderr)
    return bool(blanks)


if __name__ == "__main__":
    sys.exit(main())
