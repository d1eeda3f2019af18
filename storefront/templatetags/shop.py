"""Tags, not a context processor, because the 500 page is rendered with no request."""

from functools import cache

from django import template
from django.conf import settings
from django.templatetags.static import static

from core.languages.active import active_language
from seller.settings import settings_for_display
from storefront import tiles
from storefront.listings import path_of

register = template.Library()
register.simple_tag(tiles.tiles_of, name="tiles")

_PAGES = ("catalogue", "browse", "terms", "privacy", "contact", "account_login")
_FILES = {
    "seal": "storefront/seal.svg",
    "styles": "storefront/shop.css",
    "script": "storefront/shop.js",
    "local_time": "languages/local-time.js",
    "htmx": "django_htmx/htmx-2.min.js",
}


@register.simple_tag
def shop_details() -> dict[str, object]:
    """All that a buyer's page may show of the settings. The functions run only where they are used."""
    shop, language = settings_for_display(), active_language()
    return {
        "name": shop.name,
        "email": shop.email,
        "headline": shop.headline,
        "legal_details": shop.legal_details,
        "charges_tax": shop.charges_tax,
        "prices_include_tax": shop.prices_include_tax,
        "logo_url": shop.logo_url,
        "theme_url": shop.theme_url,
        "paying": "either" if shop.takes_banks else "card",
        "has_own_terms": bool(shop.terms),
        "terms": lambda: shop.terms_in(language),
        "terms_version": lambda: shop.terms_version,
        "terms_language": lambda: shop.language_of_terms(language),
        "privacy_notice": lambda: shop.privacy_notice_in(language),
        "privacy_language": lambda: shop.language_of_privacy_notice(language),
        "language": language,
        "url": settings.SITE_URL,
        "live": settings.LIVE,
        **_addresses(),
    }


@cache
def _addresses() -> dict[str, dict[str, str]]:
    return {
        "pages": {page: path_of(page) for page in _PAGES},
        "files": {name: static(file) for name, file in _FILES.items()},
    }


@register.filter
def label(name: str) -> str:
    """A name without its ending."""
    return name.partition(".")[0]


@register.filter
def category_path(category: str) -> str:
    return path_of("category", category)
