"""A logo is decoded and drawn again as a PNG, so nothing but its pixels is ever served."""

import struct
from hashlib import sha256
from io import BytesIO

from django.core.exceptions import ValidationError
from PIL import Image, ImageOps

from seller.models import Logo

FORMATS = ("PNG", "JPEG", "WEBP", "GIF")
MOST_BYTES = 1_000_000
LONGEST_SIDE = 4096
STORED_SIDE = 512

TOO_MANY_BYTES = "A logo can have at most 1 MB."
_TOO_MANY_PIXELS = f"A logo can be at most {LONGEST_SIDE:,} pixels wide and high."
_UNREADABLE = "This is not a whole PNG, JPEG, WebP or GIF picture. If it is an SVG, export it as a PNG."


def keep_logo(file: bytes) -> str:
    """Gives the digest by which the setting `logo` can name it."""
    if len(file) > MOST_BYTES:
        raise ValidationError(TOO_MANY_BYTES)
    try:
        png = _redrawn(file)
    except Image.DecompressionBombError:
        raise ValidationError(_TOO_MANY_PIXELS) from None
    except (OSError, ValueError, SyntaxError, EOFError, struct.error):  # Pillow's readers raise them all.
        raise ValidationError(_UNREADABLE) from None
    logo = Logo(digest=sha256(png).hexdigest(), png=png)
    Logo.objects.bulk_create([logo], ignore_conflicts=True)
    return logo.digest


def _redrawn(file: bytes) -> bytes:
    with Image.open(BytesIO(file), formats=FORMATS) as opened:
        if max(opened.size) > LONGEST_SIDE:  # Only the header has been read so far.
            raise ValidationError(_TOO_MANY_PIXELS)
        picture = ImageOps.exif_transpose(opened)
    if picture.mode == "I;16":  # Converting would clip these greys to white.
        picture = picture.point(lambda grey: grey / 257)
    picture = picture.convert("RGBA")
    picture.thumbnail((STORED_SIDE, STORED_SIDE))
    picture.info.clear()
    picture.save(png := BytesIO(), "PNG")
    return png.getvalue()
