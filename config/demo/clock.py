"""The demo's processes keep the sandbox's time, which a visitor can move on."""

from functools import cache

from django.conf import settings

from config.demo.environment import SANDBOX_KEY


@cache
def follow_in_the_demo() -> None:
    """Never with a real key, even a test key in a demo's folder: a moved clock would charge cards early."""
    if settings.IS_DEMO and settings.STRIPE_SECRET_KEY == SANDBOX_KEY:
        from sandbox.clock import SharedClock  # noqa: PLC0415 (no real shop loads it)

        SharedClock(settings.DATA_FOLDER.clock).follow()
