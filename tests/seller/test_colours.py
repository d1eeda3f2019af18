import re
from pathlib import Path

from django.contrib.staticfiles import finders
from hypothesis import example, given
from hypothesis import strategies as st

from seller.colours import stylesheet

colours = st.binary(min_size=3, max_size=3).map(lambda channels: f"#{channels.hex()}")


def contrast(*pair):
    """WCAG 2.2's definition, written apart from the product's."""

    def luminance(colour):
        parts = [int(colour[at : at + 2], 16) / 255 for at in (1, 3, 5)]
        linear = [part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4 for part in parts]
        return sum(weight * part for weight, part in zip((0.2126, 0.7152, 0.0722), linear, strict=True))

    return (max(map(luminance, pair)) + 0.05) / (min(map(luminance, pair)) + 0.05)


def light_and_dark(css, name):
    light, dark = re.findall(rf"--{name}: #(\w+)", css)[:2]
    return [f"#{each}" if len(each) == 6 else re.sub(r"(\w)", r"\1\1", f"#{each}") for each in (light, dark)]


SHOP_CSS = Path(finders.find("storefront/shop.css")).read_text()


def test_the_measure_gives_the_published_ratios():
    assert round(contrast("#000000", "#ffffff")) == 21
    assert round(contrast("#767676", "#ffffff"), 2) == 4.54


@given(colours)
@example("#ffffff")
@example("#000000")
@example("#ffff00")
@example("#0000ff")
@example("#777777")
def test_links_and_buttons_are_readable_on_the_shops_backgrounds_whatever_the_colour(colour):
    accents = light_and_dark(stylesheet(colour), "accent")
    others = [
        light_and_dark(SHOP_CSS, background)
        for background in ("paper", "card", "wash", "warn-wash", "bad-wash")
    ]
    for other in [*others, light_and_dark(stylesheet(colour), "on-accent")]:
        assert min(map(contrast, accents, other)) >= 4.5


def test_a_readable_colour_is_used_as_it_is_and_another_keeps_its_hue():
    assert light_and_dark(stylesheet("#003366"), "accent")[0] == "#003366"
    assert re.fullmatch(r"#(\w\w)\1(00)", light_and_dark(stylesheet("#ffff00"), "accent")[0])
