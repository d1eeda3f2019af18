"""Reading the environment, with errors that name the setting."""

import json
import os
from collections.abc import Callable
from typing import TypeVar

from django.core.exceptions import ImproperlyConfigured

from config.local.folder import DataFolder

T = TypeVar("T")

DATA_FOLDER = DataFolder.from_environment()

# A demo's folder brings its own settings, so that no command pointed at it reaches a real service.
IS_DEMO = DATA_FOLDER.demo_settings.exists()
if IS_DEMO:
    os.environ.update(json.loads(DATA_FOLDER.demo_settings.read_text()))


def text(name: str, default: str = "") -> str:
    return os.environ.get(name, "").strip() or default


def items(name: str, default: str = "") -> list[str]:
    return [item.strip() for item in text(name, default).split(",") if item.strip()]


def require(condition: object, name: str, rule: str) -> None:
    if not condition:
        raise ImproperlyConfigured(f"{name} {rule}.")


def parsed(name: str, default: str, parse: Callable[[str], T], expected: str) -> T:
    try:
        return parse(text(name, default))
    except (ValueError, LookupError, ArithmeticError, OSError, ImproperlyConfigured):
        # Neither the value nor the parser's message is shown: either may hold a secret.
        raise ImproperlyConfigured(f"{name} must be {expected}.") from None


def number(name: str, default: int, least: int = 0, most: int = 1_000_000) -> int:
    expected = f"a whole number from {least} to {most}"
    value = parsed(name, str(default), int, expected)
    require(least <= value <= most, name, f"must be {expected}")
    return value


def address(name: str, default: str = "") -> str:
    value = text(name, default)
    schemes = ("https://",) if LIVE else ("http://", "https://")
    require(not value or value.startswith(schemes), name, f"must start with {' or '.join(schemes)}")
    return value


def needed_when_live(name: str) -> str:
    require(text(name) or not LIVE, name, "must be set in live mode")
    return text(name)


def stand_in_address(name: str) -> str:
    require(not (text(name) and LIVE), name, "must not be set in live mode")
    return address(name).rstrip("/")


LIVE = text("STRIPE_SECRET_KEY").startswith(("sk_live_", "rk_live_"))
