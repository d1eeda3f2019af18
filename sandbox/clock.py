"""One clock for several processes: real time plus an offset, which lives in a file and only grows."""

import ctypes
import mmap
import time
from datetime import timedelta
from pathlib import Path

import time_machine


class SharedClock:
    def __init__(self, file: Path) -> None:
        with file.open("a+b") as shared:
            shared.truncate(ctypes.sizeof(ctypes.c_int64))
            self._seconds = ctypes.c_int64.from_buffer(mmap.mmap(shared.fileno(), 0))

    @property
    def offset(self) -> timedelta:
        return timedelta(seconds=self._seconds.value)

    def skip(self, duration: timedelta) -> None:
        self._seconds.value += int(duration.total_seconds())

    def follow(self) -> None:
        """From now on this process and its forks keep this time. Timeouts and sleeps stay real."""
        traveller = time_machine.travel(time.time()).start()
        real_time = time_machine.escape_hatch.time.time_ns
        traveller.time_ns = lambda: real_time() + self._seconds.value * 10**9  # type: ignore[method-assign]
