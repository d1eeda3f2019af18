"""Shades of the seller's colour that stay readable, by the contrast formula of WCAG 2."""

import colorsys
from functools import lru_cache
from typing import NamedTuple

# WCAG AA asks for 4.5. Against these two it holds on any lighter, or any darker, background too.
LEAST_CONTRAST = 4.5
DARKEST_LIGHT_BACKGROUND = "#e6e6e6"
LIGHTEST_DARK_BACKGROUND = "#333333"
# On a dark page, a colour that only just passes looks dim beside the text.
LEAST_CONTRAST_IN_THE_DARK = 6.5


class Shades(NamedTuple):
    accent: str
    on_accent: str


def light_shades(colour: str) -> Shades:
    return Shades(_readable(colour, DARKEST_LIGHT_BACKGROUND, LEAST_CONTRAST, towards=0), "#ffffff")


def dark_shades(colour: str) -> Shades:
    accent = _readable(colour, LIGHTEST_DARK_BACKGROUND, LEAST_CONTRAST_IN_THE_DARK, towards=1)
    return Shades(accent, "#111111")


@lru_cache(maxsize=8)
def stylesheet(colour: str) -> str:
    light, dark = (
        f":root {{ --accent: {shades.accent}; --on-accent: {shades.on_accent}; }}"
        for shades in (light_shades(colour), dark_shades(colour))
    )
    return f"{light}\n@media screen and (prefers-color-scheme: dark) {{ {dark} }}\n"


def _readable(colour: str, background: str, contrast: float, *, towards: int) -> str:
    """The nearest shade of the same hue, on the way to black (0) or white (1), that has this contrast."""
    hue, lightness, saturation = colorsys.rgb_to_hls(*_channels(colour))
    steps = (lightness + (towards - lightness) * step / 100 for step in range(101))
    shades = (_spelled(colorsys.hls_to_rgb(hue, step, saturation)) for step in steps)
    return next(shade for shade in shades if _contrast(shade, background) >= contrast)


def _contrast(one: str, other: str) -> float:
    darker, lighter = sorted([_luminance(one), _luminance(other)])
    return (lighter + 0.05) / (darker + 0.05)


def _luminance(colour: str) -> float:
    red, green, blue = (
        c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in _channels(colour)
    )
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def _channels(colour: str) -> list[float]:
    return [channel / 255 for channel in bytes.fromhex(colour[1:])]


def _spelled(channels: tuple[float, float, float]) -> str:
    return "#" + bytes(round(channel * 255) for channel in channels).hex()
