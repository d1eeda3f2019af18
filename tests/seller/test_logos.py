from contextlib import suppress
from io import BytesIO
from random import Random

import pytest
from django.core.exceptions import ValidationError
from PIL import Image

from seller.logos import keep_logo
from seller.models import Logo
from seller.settings import shop_settings
from tests.seller.choices import choose, picture

pytestmark = pytest.mark.django_db

SCRIPT = b"<script>alert(1)</script>"


def kept(file):
    return Image.open(BytesIO(Logo.objects.get(digest=keep_logo(file)).png))


def test_only_the_pixels_are_served_and_for_good(client):
    choose(logo=keep_logo(picture(kind="JPEG", comment=SCRIPT, icc_profile=SCRIPT) + SCRIPT))
    served = client.get(shop_settings().logo_url)
    assert b"script" not in served.content and Image.open(BytesIO(served.content)).info == {}
    assert (served["Content-Type"], served["X-Content-Type-Options"]) == ("image/png", "nosniff")
    assert "sandbox" in served["Content-Security-Policy"] and "immutable" in served["Cache-Control"]


@pytest.mark.parametrize(
    ("kind", "mode"),
    [("PNG", "RGBA"), ("PNG", "P"), ("PNG", "1"), ("JPEG", "CMYK"), ("WEBP", "RGB"), ("GIF", "P")],
)
def test_a_large_picture_is_scaled_down_in_proportion(kind, mode):
    assert kept(picture((2048, 1024), kind, mode, 1)).size == (512, 256)


def test_transparency_orientation_and_deep_greys_survive():
    assert kept(picture(mode="RGBA", colour=(0, 0, 0, 0))).getpixel((0, 0))[3] == 0
    assert kept(picture(mode="I;16", colour=0x8080)).getpixel((0, 0)) == (128, 128, 128, 255)
    turned = Image.Exif()
    turned[0x0112] = 6
    assert kept(picture((64, 32), "JPEG", exif=turned)).size == (32, 64)


@pytest.mark.parametrize(
    ("file", "why"),
    [
        (b'<svg xmlns="http://www.w3.org/2000/svg">' + SCRIPT + b"</svg>", "export it as a PNG"),
        (b"", "not a whole"),
        (picture()[:60], "not a whole"),
        (picture(kind="TIFF"), "not a whole"),
        (picture((4097, 1)), "4,096 pixels"),
        (picture(kind="GIF")[:6] + b"\xff" * 4 + picture(kind="GIF")[10:], "4,096 pixels"),
        (picture() + bytes(1_000_000), "1 MB"),
    ],
    ids=["svg", "empty", "cut short", "tiff", "wide", "vast", "heavy"],
)
def test_anything_else_is_refused_with_the_reason(file, why):
    with pytest.raises(ValidationError, match=why):
        keep_logo(file)
    assert not Logo.objects.exists()


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", ["PNG", "JPEG", "WEBP", "GIF"])
def test_a_damaged_file_is_redrawn_or_refused(kind):
    random, exif = Random(kind), Image.Exif()
    exif[0x0112] = 6
    for _ in range(100):
        file = bytearray(picture((8, 8), kind, exif=exif))
        file[random.randrange(len(file))] = random.randrange(256)
        with suppress(ValidationError):
            assert kept(bytes(file)).format == "PNG"
