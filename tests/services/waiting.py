"""Real services do some things a little later: a fee, an event, a dispute, a lock."""

import time

import pytest

# Seconds between looks, five minutes in all. Spaced to stay under every service's rate limit.
PAUSES = (1, 2, 4, 8, *[15] * 19)


def eventually(look, until=bool):
    """What `look` gives, once `until` holds for it."""
    __tracebackhide__ = True
    for pause in (0, *PAUSES):
        time.sleep(pause)
        if until(seen := look()):
            return seen
    pytest.fail(f"After {sum(PAUSES)} s the service still shows {seen!r}")
