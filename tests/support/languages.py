"""The shop as somebody reads it in another language, which also writes amounts another way."""

from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from babel import numbers
from babel.messages.catalog import Catalog
from babel.messages.mofile import write_mo
from django.test import override_settings
from django.utils import translation

from orders.reasons import Resolution
from reconciliation.wording import FAMILIES


@contextmanager
def another_language():
    """Every declared wording gets «marks» around it, and €1,500.00 becomes 1.500,00 €."""
    catalog = Catalog("de")
    for english in [*(kind.wording for family in FAMILIES for kind in family), *map(str, Resolution.labels)]:
        catalog.add(english, f"«{english}»")
    with TemporaryDirectory() as folder:
        messages = Path(folder, "de", "LC_MESSAGES")
        messages.mkdir(parents=True)
        with (messages / "django.mo").open("wb") as compiled:
            write_mo(compiled, catalog)
        with (
            override_settings(LOCALE_PATHS=[folder], LANGUAGE_CODE="de"),
            translation.override("de"),
            patch("core.money.format_currency", _as_in_germany),
        ):
            yield


def _as_in_germany(amount, currency, *_pattern, **_options):
    return numbers.format_currency(amount, currency, locale="de").replace("\xa0", " ")
