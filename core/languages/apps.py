from django.apps import AppConfig
from django.utils.translation import trans_real

from core.languages.catalogues import FromSource


class LanguagesConfig(AppConfig):
    name = "core.languages"

    def ready(self) -> None:
        # Django has no setting for another kind of catalogue.
        trans_real.DjangoTranslation = FromSource  # type: ignore[misc]
