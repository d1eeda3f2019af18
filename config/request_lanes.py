"""Webhooks and health checks never wait behind pages, and neither waits behind landers.

The server has many threads, and they cost little while they wait. What is scarce is a place in one of three
lanes. Each place has a database connection of its own, so the lanes also bound the connections.
A Celery worker's threads take their connections from a lane too.
"""

import threading
import time
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from queue import SimpleQueue
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.base.base import BaseDatabaseWrapper

from core.connections import Busy

WIDTH = 8
LANDER_WIDTH = 2  # A lander needs a place only for a name that is not in memory.
MOST_WAITING = 240
THREADS = 2 * WIDTH + LANDER_WIDTH + 3 * MOST_WAITING + 1  # The last one turns requests away.
SPARE_SECONDS = 30


class Lane:
    """First come, first served: a place goes straight to whoever has waited longest."""

    def __init__(self, width: int, most_waiting: int) -> None:
        self._lock = threading.Lock()
        self._most_waiting = most_waiting
        self.waiting: deque[SimpleQueue[BaseDatabaseWrapper]] = deque()
        self._free = [connections.create_connection(DEFAULT_DB_ALIAS) for _ in range(width)]
        for database in self._free:
            database.inc_thread_sharing()
        # The last of the free places is taken first, so a quiet spell leaves those before it untouched.
        self._untouched = width

    @contextmanager
    def place(self) -> Iterator[None]:
        database = connections[DEFAULT_DB_ALIAS] = self._take()
        try:
            yield
        finally:
            del connections[DEFAULT_DB_ALIAS]
            with self._lock:
                (self.waiting.popleft().put if self.waiting else self._free.append)(database)

    def _take(self) -> BaseDatabaseWrapper:
        with self._lock:
            if self._free:
                self._untouched = min(self._untouched, len(self._free) - 1)
                return self._free.pop()
            if len(self.waiting) >= self._most_waiting:
                raise Busy
            turn: SimpleQueue[BaseDatabaseWrapper] = SimpleQueue()
            self.waiting.append(turn)
        return turn.get()

    def close_spares(self) -> None:
        """Close the connections that nobody has taken since the last call, but for the next to be taken."""
        with self._lock:
            for database in self._free[:-1][: self._untouched]:
                database.close()
            self._untouched = len(self._free)


def keep_closing_spares(*lanes: Lane) -> None:
    """Each connection costs PostgreSQL several megabytes, and only a burst needs them all."""

    def work() -> None:
        while True:
            time.sleep(SPARE_SECONDS)
            for lane in lanes:
                lane.close_spares()

    threading.Thread(target=work, name="spare connections", daemon=True).start()


@dataclass(frozen=True)
class _Download:
    """It reads the database as it goes, so it keeps its place until the server closes it."""

    chunks: Iterable[bytes]
    close: Callable[[], None]

    def __iter__(self) -> Iterator[bytes]:
        return iter(self.chunks)


class Lanes:
    def __init__(
        self,
        application: WSGIApplication,
        turn_away: WSGIApplication,
        urgent_paths: Collection[str],
        width: int = WIDTH,
        most_waiting: int = MOST_WAITING,
    ) -> None:
        self._application, self._turn_away, self._urgent_paths = application, turn_away, urgent_paths
        self.urgent, self.ordinary = Lane(width, most_waiting), Lane(width, most_waiting)

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        lane = self.urgent if environ["PATH_INFO"] in self._urgent_paths else self.ordinary
        with ExitStack() as leaving:
            try:
                leaving.enter_context(lane.place())
            except Busy:
                return self._turn_away(environ, start_response)
            body = self._application(environ, start_response)
            if hasattr(body, "close"):
                leaving.callback(body.close)
            if getattr(body, "streaming", False):
                return _Download(body, leaving.pop_all().close)
            return list(body)
