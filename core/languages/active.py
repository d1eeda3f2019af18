from django.conf import settings
from django.utils.translation import get_language


def active_language() -> str:
    """Django gives none while translation is switched off, and then the shop speaks English."""
    return get_language() or settings.LANGUAGE_CODE
