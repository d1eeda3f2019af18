"""What a setting may hold. The page and the API both meet these through the model."""

import unicodedata
from functools import cache
from zoneinfo import available_timezones

from django.conf import settings
from django.conf.locale import LANG_INFO
from django.core.exceptions import ValidationError
from django.core.validators import RegexValidator

LONGEST_LEGAL_TEXT = 50_000

colour = RegexValidator(r"\A#[0-9a-fA-F]{6}\Z", "Give a colour like #1e4d41.")
sender = RegexValidator(r"\A[!-~]+\Z", "Mail is sent from this address, so write it in plain Latin letters.")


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
