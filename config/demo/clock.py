"""The demo's processes keep the sandbox's time, which a visitor can move on."""

from functools import cache

from django.conf import settings


@cache
def follow_in_the_demo() -> None:
    if settings.IS_DEMO and not settings.LIVE:
        from sandbox.clock import SharedClock  # noqa: PLC0415 (no real shop loads it)

        SharedClock(settings.DATA_FOLDER.clock).follow()
