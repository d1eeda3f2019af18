"""The thread of each web process that keeps its landers fresh and saves their visits."""

import threading
from collections.abc import Callable
from itertools import count
from multiprocessing.util import Finalize

import structlog
from django.db import Error as DatabaseError

from storefront.landers.memory import Memory
from storefront.landers.visitors import Tally

TICK_SECONDS = 1.5  # Two must fit into a sign's life.
TICKS_PER_SAVE = 3

log = structlog.get_logger(__name__)


def keep_up(memory: Memory, tally: Tally) -> None:
    """Until the process ends, which then waits for a last save."""
    stopping = threading.Event()

    def work() -> None:
        for tick in count(1):
            if stopping.wait(TICK_SECONDS):
                break
            _attempt(memory.refresh)
            if tick % TICKS_PER_SAVE == 0:
                _attempt(tally.save)
        if not _attempt(tally.save):
            log.warning("last_visits_not_saved")

    def stop() -> None:
        stopping.set()
        thread.join()

    thread = threading.Thread(target=work, name="landers", daemon=True)
    thread.start()
    Finalize(None, stop, exitpriority=0)  # A forked process runs these, but not `atexit`.


def _attempt(step: Callable[[], None]) -> bool:
    try:
        step()
    except DatabaseError:
        return False  # The next tick tries again.
    except Exception:
        log.exception("lander_upkeep_failed")
        return False
    return True
