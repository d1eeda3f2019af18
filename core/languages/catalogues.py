"""A language's `.po` file is compiled in memory when it is first needed, so no compiled file can be stale."""

from gettext import GNUTranslations
from io import BytesIO
from pathlib import Path
from typing import Any

from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po
from django.utils.translation.trans_real import DjangoTranslation

FOLDER = Path(__file__).parents[2] / "locale"


def path_of(language: str) -> Path:
    return FOLDER / f"{language}.po"


class FromSource(DjangoTranslation):
    """The shop's own catalogue, over those of Django and the libraries."""

    def __init__(self, language: str, *args: Any, **kwargs: Any) -> None:
        super().__init__(language, *args, **kwargs)
        if path_of(language).exists():
            compiled = BytesIO()
            write_mo(compiled, read_po(BytesIO(path_of(language).read_bytes())))
            self.merge(GNUTranslations(BytesIO(compiled.getvalue())))
