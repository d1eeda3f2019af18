"""Real services do some things a little later: a fee, an event, a dispute, a lock."""

import time

import pytest

from fulfillment.registrars.base import Busy, RateLimited

# Seconds between looks, five minutes in all. Spaced to stay under every service's rate limit.
PAUSES = (1, 2, 4, 8, *[15] * 19)


def eventually(look, until=bool):
    """What `look` gives, once `until` holds for it."""
    __tracebackhide__ = True
    for pause in (0, *PAUSES):
        time.sleep(pause)
        try:
            if until(seen := look()):
                return seen
        except (Busy, RateLimited) as not_now:
            seen = not_now
    pytest.fail(f"After {sum(PAUSES)} s the service still shows {seen!r}")
