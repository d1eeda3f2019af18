"""Countries by their ISO 3166 codes."""

import unicodedata
from datetime import date
from functools import cache

from babel import Locale
from babel.numbers import get_territory_currencies

# fmt: off
EU = frozenset({
    "AT", "BE", "BG", "CY", "CZ", "DE", "DK", "EE", "ES", "FI", "FR", "GR", "HR", "HU",
    "IE", "IT", "LT", "LU", "LV", "MT", "NL", "PL", "PT", "RO", "SE", "SI", "SK",
})
# fmt: on
_NOT_COUNTRIES = {"AC", "CP", "CQ", "DG", "EA", "EU", "EZ", "IC", "QO", "TA", "UN", "XA", "XB", "ZZ"}


@cache
def choices(language: str = "en") -> list[tuple[str, str]]:
    names = Locale.parse(language).territories.items()
    countries = [(code, name) for code, name in names if code.isalpha() and code not in _NOT_COUNTRIES]
    return sorted(countries, key=lambda country: _place_in_alphabet(country[1]))


def _place_in_alphabet(name: str) -> str:
    """Unicode has four Ukrainian letters after the rest, and accented ones after Z."""
    moved = name.lower().translate(str.maketrans({"ґ": "гя", "є": "ея", "і": "ия", "ї": "ияя", "й": "ияяя"}))
    return "".join(each for each in unicodedata.normalize("NFD", moved) if not unicodedata.combining(each))


def name_of(code: str, language: str = "en") -> str:
    return str(Locale.parse(language).territories.get(code, code))


def for_vat(code: str) -> str:
    """The VAT Directive treats Monaco as France (article 7)."""
    return "FR" if code == "MC" else code


def currency_of(code: str, day: date) -> str:
    """Empty for a territory that has none. In a changeover it is the new one."""
    currencies = get_territory_currencies(code, day)
    return "EUR" if "EUR" in currencies else next(iter(currencies), "")
