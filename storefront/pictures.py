"""The picture in a link's preview: the name, large, on the seller's colour."""

from functools import lru_cache
from io import BytesIO

from PIL import Image, ImageDraw, ImageFont, ImageOps

from seller.colours import light_shades

WIDTH, HEIGHT, MARGIN = 1200, 630, 90
_GREYS = Image.frombytes("L", (256, 1), bytes(range(256)))


def can_draw(text: str) -> bool:
    """Pillow's own typeface has few other letters."""
    return text.isascii()


@lru_cache(maxsize=64)
def draw(name: str, shop_name: str, accent: str) -> bytes:
    shades = light_shades(accent)
    lettering = Image.new("L", (WIDTH, HEIGHT))
    _write(lettering, name, middle=290, largest=170)
    if can_draw(shop_name):
        _write(lettering, shop_name, middle=530, largest=40)
    # As shades of a palette, the picture is a third of the bytes to compress.
    lettering.putpalette(ImageOps.colorize(_GREYS, shades.accent, shades.on_accent).tobytes())
    lettering.save(png := BytesIO(), "PNG")
    return png.getvalue()


def _write(image: Image.Image, text: str, *, middle: int, largest: int) -> None:
    width = ImageFont.load_default(largest).getlength(text)
    font = ImageFont.load_default(largest * min(1, (WIDTH - 2 * MARGIN) / width))
    ImageDraw.Draw(image).text((WIDTH / 2, middle), text, fill=255, font=font, anchor="mm")
