"""The signs that one web process remembers, and how they stay fresh.

Those that are being asked for are read again in the background, many to a statement, so a busy name never
waits for the database. Any other is read when it is asked for.
"""

import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Collection
from contextlib import AbstractContextManager

import structlog
from django.db import Error as DatabaseError

from core.connections import Busy, drop_broken_connection
from seller.settings import reading_once
from storefront.landers.brand import Brand, read_brand
from storefront.landers.signs import Sign, read_signs

# The brand is read along with signs, so the two ages add up. The promise is five seconds.
SIGN_SECONDS, BRAND_SECONDS = 4, 0.5
MOST_NAMES = 20_000
BATCH = 500

Place = Callable[[], AbstractContextManager[object]]
"""Lends a database connection, or raises `Busy`."""

log = structlog.get_logger(__name__)


class CannotTell(Exception):
    pass


class Memory:
    brand: Brand  # there as soon as any sign is

    def __init__(self, most_names: int = MOST_NAMES, clock: Callable[[], float] = time.monotonic) -> None:
        self._most_names, self._clock, self._lock = most_names, clock, threading.Lock()
        # Each with the time until which it holds. Apart, so that made-up hosts push out no real name.
        self.known: OrderedDict[str, tuple[float, Sign]] = OrderedDict()
        self.unknown: OrderedDict[str, float] = OrderedDict()
        self._asked: set[str] = set()
        self._brand_until = -1.0
        self._is_down = False

    def sign_of(self, name: str, place: Place) -> Sign | None:
        """None if the catalogue lacks the name. While the database fails, the last sign stands."""
        now = self._clock()
        until, sign = self.known.get(name) or (self.unknown.get(name, -1.0), None)
        if sign and (now < until or self._is_down):
            self._asked.add(name)
            return sign
        if now < until:
            return None
        try:
            with place():
                return self._read([name]).get(name)
        except (Busy, DatabaseError) as error:
            if sign is None:
                raise CannotTell from error
            self._asked.add(name)
            return sign

    def refresh(self) -> None:
        asked, self._asked = self._asked, set()
        names = list(asked)
        for start in range(0, len(names), BATCH):
            self._read(names[start : start + BATCH])
        if self._is_down:
            self._read([])  # to learn that the outage is over, even if nobody asks

    def _read(self, names: Collection[str]) -> dict[str, Sign]:
        now = self._clock()
        earlier = {name: entry[1] for name in names if (entry := self.known.get(name))}
        try:
            drop_broken_connection()
            with reading_once():
                if now >= self._brand_until:
                    self.brand, self._brand_until = read_brand(), now + BRAND_SECONDS
                signs = read_signs(names, earlier)
        except DatabaseError as error:
            if not self._is_down:  # once for each outage, however many ask
                log.warning("landers_cannot_read", error=type(error).__name__)
            self._is_down = True
            raise
        self._is_down = False
        self._remember(names, signs, now + SIGN_SECONDS)
        return signs

    def _remember(self, names: Collection[str], signs: dict[str, Sign], until: float) -> None:
        with self._lock:
            for name in names:
                if name in signs:
                    self.known[name] = until, signs[name]
                    self.known.move_to_end(name)
                    self.unknown.pop(name, None)
                else:
                    self.unknown[name] = until
                    self.known.pop(name, None)
            for entries in (self.known, self.unknown):
                while len(entries) > self._most_names:
                    entries.popitem(last=False)
