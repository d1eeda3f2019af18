"""The shop as somebody reads it in another language, which also writes amounts another way."""

from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from babel.messages.catalog import Catalog
from babel.messages.mofile import write_mo
from django.test import override_settings
from django.utils import translation

from orders.reasons import Resolution
from reconciliation.wording import FAMILIES


@contextmanager
def another_language():
    """Every declared wording gets «marks» around it, and €1,500.00 becomes 1.500,00 €."""
    catalog = Catalog("el")
    for english in [*(kind.wording for family in FAMILIES for kind in family), *map(str, Resolution.labels)]:
        catalog.add(english, f"«{english}»")
    with TemporaryDirectory() as folder:
        messages = Path(folder, "el", "LC_MESSAGES")
        messages.mkdir(parents=True)
        with (messages / "django.mo").open("wb") as compiled:
            write_mo(compiled, catalog)
        with override_settings(LOCALE_PATHS=[folder], LANGUAGE_CODE="el"), translation.override("el"):
            yield
