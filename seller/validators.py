"""What a setting may hold. The page and the API both meet these through the model."""

import re
import unicodedata
from functools import cache
from zoneinfo import available_timezones

from django.conf import settings
from django.conf.locale import LANG_INFO
from django.core.exceptions import ValidationError
from django.core.validators import RegexValidator

from core.money import CURRENCIES

LONGEST_LEGAL_TEXT = 50_000

colour = RegexValidator(r"\A#[0-9a-fA-F]{6}\Z", "Give a colour like #1e4d41.")
sender = RegexValidator(r"\A[!-~]+\Z", "Mail is sent from this address, so write it in plain Latin letters.")
transfer_currencies = RegexValidator(
    r"(?ai)\A((EUR|USD|GBP|JPY|MXN)([, ]+|\Z))+\Z", "Give one or more of EUR, USD, GBP, JPY and MXN."
)


def limits(text: str) -> None:
    parse_limits(text)


def parse_limits(text: str) -> dict[str, int]:
    """Whole amounts only, so that no 5.000 is taken for five."""
    found: dict[str, int] = {}
    for part in text.upper().split(",") if text.strip() else []:
        limit = re.fullmatch(r" *([A-Z]{3}) *= *([0-9]{1,12}) *", part)
        if not limit or limit[1] not in CURRENCIES or limit[1] in found:
            raise ValidationError("Give each currency once, with a whole amount, like EUR=5000, USD=5000.")
        found[limit[1]] = int(limit[2])
    return found


def one_line(text: str) -> None:
    if any(unicodedata.category(character) in {"Cc", "Zl", "Zp"} for character in text):
        raise ValidationError("Write this on one line, without control characters.")


@cache
def time_zones() -> list[str]:
    return sorted(available_timezones() - {"Factory", "localtime"})


def time_zone(name: str) -> None:
    if name not in time_zones():
        raise ValidationError("Give a time zone like Europe/Kyiv.")


def language_names() -> dict[str, str]:
    """In English, as the admin is."""
    return {code: LANG_INFO[code]["name"] for code, _ in settings.LANGUAGES}


def language(code: str) -> None:
    if code not in (known := language_names()):
        raise ValidationError(f"The shop's languages are {', '.join(known)}.")


def text_by_language(texts: dict[str, str]) -> None:
    for code, text in texts.items():
        language(code)
        if len(text) > LONGEST_LEGAL_TEXT:
            raise ValidationError(
                f"Each text can have {LONGEST_LEGAL_TEXT:,} characters. One of these has {len(text):,}."
            )
