"""Drawing a lander. The template runs once for each kind of page, and leaves gaps for a name's own words."""

from base64 import b64encode
from functools import lru_cache
from hashlib import sha256
from html import escape
from typing import NamedTuple

from django.conf import settings
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import translation

from seller import colours
from seller.models import ShopSettings
from storefront.landers.brand import Brand
from storefront.landers.signs import Shape, Sign

LOOKS = [look for look, _ in ShopSettings._meta.get_field("lander_look").choices or ()]
LOGO_PATH = "/logo"
_GAP = "\0"  # No stored text and no setting can hold it.
_GAPS = ("name", "display_name", "label", "ending", "size", "price", "description", "monthly", "months")
_POLICY = "default-src 'none'; img-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
_SIZES = ((10, "short"), (16, "medium"), (26, "long"))


class _Blank(NamedTuple):
    pieces: list[bytes]  # the markup, with a gap's name at each odd place
    headers: list[tuple[str, str]]


def draw(sign: Sign, brand: Brand, language: str, look: str) -> tuple[list[tuple[str, str]], bytes]:
    """The page's headers and body."""
    if language not in sign.drawn:
        sign.drawn[language] = sign.shape, _words(sign, language)
    shape, words = sign.drawn[language]
    blank = _blank(brand, language, look, shape)
    pieces = blank.pieces.copy()
    pieces[1::2] = [words[gap] for gap in pieces[1::2]]
    return blank.headers, b"".join(pieces)


def _words(sign: Sign, language: str) -> dict[bytes, bytes]:
    label, _, ending = sign.display_name.partition(".")
    words = {
        b"name": sign.name,
        b"display_name": sign.display_name,
        b"label": label,
        b"ending": ending,
        b"size": next((size for most, size in _SIZES if len(sign.display_name) <= most), "longest"),
        b"description": sign.description,
    }
    if sign.price:
        with translation.override(language):
            words[b"price"] = sign.price.short
            if sign.lease:
                words |= {b"monthly": sign.lease.first_instalment.short, b"months": str(sign.lease.months)}
    return {gap: escape(text).encode() for gap, text in words.items()}


@lru_cache(maxsize=512)
def _blank(brand: Brand, language: str, look: str, shape: Shape) -> _Blank:
    gaps = {gap: f"{_GAP}{gap}{_GAP}" for gap in _GAPS}
    styles = _styles(look, brand.accent)
    context = {
        **gaps,
        **shape._asdict(),
        "brand": brand,
        "logo": f"{LOGO_PATH}?{brand.logo_digest[:12]}",
        "styles": styles,
        "live": settings.LIVE,
        "language": language,
        "languages": [(code, name) for code, name in settings.LANGUAGES if code in brand.languages],
        "links": {page: f"{url}?lang={language}" for page, url in _links(gaps["name"]).items()},
    }
    with translation.override(language):
        markup = render_to_string("landers/lander.html", context)
    digest = b64encode(sha256(styles.encode()).digest()).decode()
    headers = {
        "Content-Type": "text/html; charset=utf-8",
        "Content-Language": language,
        "Content-Security-Policy": f"{_POLICY}; style-src 'sha256-{digest}'",
        "Cache-Control": "no-cache",
        "Vary": "Accept-Language",
    }
    return _Blank(markup.encode().split(_GAP.encode()), list(headers.items()))


def _styles(look: str, accent: str) -> str:
    sheets = [render_to_string(f"landers/{sheet}.css") for sheet in ("styles", look)]
    behind_white_text = f":root {{ --brand: {colours.light_shades(accent).accent}; }}"
    return "".join([*sheets, colours.stylesheet(accent), behind_white_text])


def _links(name: str) -> dict[str, str]:
    paths = {page: reverse(page) for page in ("catalogue", "browse", "terms", "privacy", "contact")}
    paths |= {page: reverse(page, args=["NAME"]) for page in ("name", "buy", "offer", "watch")}
    return {page: settings.SITE_URL + path.replace("NAME", name) for page, path in paths.items()}
