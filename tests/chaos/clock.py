"""One clock for every process of a run: real time plus an offset, which lives in a file in the data folder.

`python -m tests.chaos.clock COMMAND...` is `domainseal COMMAND...` on that clock.
"""

import ctypes
import mmap
import time
from datetime import timedelta

import time_machine

from config.cli import main
from config.local.folder import DataFolder


class SharedClock:
    def __init__(self):
        with (DataFolder.from_environment().path / "clock").open("a+b") as shared:
            shared.truncate(ctypes.sizeof(ctypes.c_int64))
            self._seconds = ctypes.c_int64.from_buffer(mmap.mmap(shared.fileno(), 0))

    @property
    def offset(self):
        return timedelta(seconds=self._seconds.value)

    def skip(self, duration):
        self._seconds.value += int(duration.total_seconds())

    def follow(self):
        """From now on this process and its forks keep this time. Timeouts and sleeps stay real."""
        traveller = time_machine.travel(time.time()).start()
        real_time = time_machine.escape_hatch.time.time_ns
        traveller.time_ns = lambda: real_time() + self._seconds.value * 10**9


# The second name is this module's in the web server's workers, which are spawned rather than forked.
if __name__ in ("__main__", "__mp_main__"):
    SharedClock().follow()
if __name__ == "__main__":
    main()
