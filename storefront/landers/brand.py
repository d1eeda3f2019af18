"""What landers show of the shop's settings."""

from functools import lru_cache
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

from django.conf import settings
from django.contrib.staticfiles import finders
from PIL import Image

from seller.models import Logo
from seller.settings import shop_settings

MOST_LOGO_BYTES = 10_000
_LOGO_BOX = (360, 96)  # twice the size at which it is shown


class Picture(NamedTuple):
    content: bytes
    content_type: str


class Brand(NamedTuple):
    name: str
    accent: str
    look: str
    languages: tuple[str, ...]
    has_own_terms: bool
    logo_digest: str
    logo: Picture
    takes_banks: bool
    charges_tax: bool = False
    prices_include_tax: bool = False


def read_brand() -> Brand:
    shop = shop_settings()
    languages = tuple(code for code, _ in settings.LANGUAGES if code in shop.languages)
    logo = _small_logo(shop.logo) if shop.logo else _seal()
    return Brand(
        shop.name,
        shop.accent,
        shop.lander_look,
        languages,
        bool(shop.terms),
        shop.logo,
        logo,
        shop.takes_banks,
        shop.charges_tax,
        shop.prices_include_tax,
    )


@lru_cache(maxsize=1)
def _seal() -> Picture:
    return Picture(Path(str(finders.find("storefront/seal.svg"))).read_bytes(), "image/svg+xml")


@lru_cache(maxsize=1)
def _small_logo(digest: str) -> Picture:
    picture, (width, height) = Image.open(BytesIO(Logo.objects.get(digest=digest).png)), _LOGO_BOX
    while True:
        picture.thumbnail((width, height))
        picture.save(webp := BytesIO(), "WEBP", quality=85)
        if webp.tell() <= MOST_LOGO_BYTES:
            return Picture(webp.getvalue(), "image/webp")
        width, height = width * 3 // 4, height * 3 // 4
