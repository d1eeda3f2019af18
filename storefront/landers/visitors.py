"""Telling people from crawlers, and counting their visits. Nothing about a visitor is stored."""

import threading
import time
from collections import Counter
from datetime import date
from functools import lru_cache
from wsgiref.types import WSGIEnvironment

from crawlerdetect import CrawlerDetect
from django.utils import timezone

from catalog.visits import add_visits
from core.connections import drop_broken_connection
from seller.settings import settings_for_display

LONGEST_AGENT = 400  # No browser's is longer.
# The library takes milliseconds over an agent that is new, and no other thread runs meanwhile. So it gets
# this much time between two saves, and further new agents go uncounted.
SECONDS_FOR_NEW_AGENTS = 0.25


class _NoTime(Exception):
    pass


class Tally:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._new: Counter[int] = Counter()
        self._unsaved: dict[date, Counter[int]] = {}
        self._crawlers = CrawlerDetect()
        self._crawlers.is_crawler("to compile its patterns")
        self._seconds_left = SECONDS_FOR_NEW_AGENTS
        self._is_person = lru_cache(maxsize=4096)(self._judge)

    def count(self, domain_id: int, environ: WSGIEnvironment) -> None:
        agent, wanted = environ.get("HTTP_USER_AGENT", ""), environ.get("HTTP_ACCEPT", "*/*")
        # An old site's pictures lead here too, and browsers fetch ahead what may never be opened.
        is_page = (wanted == "*/*" or "text/html" in wanted) and "HTTP_SEC_PURPOSE" not in environ
        try:
            if is_page and 0 < len(agent) <= LONGEST_AGENT and self._is_person(agent):
                with self._lock:
                    self._new[domain_id] += 1
        except _NoTime:
            return

    def _judge(self, agent: str) -> bool:
        if self._seconds_left <= 0:
            raise _NoTime
        began = time.thread_time()
        is_crawler = self._crawlers.is_crawler(agent)
        self._seconds_left -= time.thread_time() - began
        return not is_crawler

    def save(self) -> None:
        """What the database does not take waits for the next call, under its own day."""
        self._seconds_left = SECONDS_FOR_NEW_AGENTS
        if not (self._new or self._unsaved):
            return
        drop_broken_connection()
        today = timezone.localdate(timezone=settings_for_display().zone)
        with self._lock:
            new, self._new = self._new, Counter()
        self._unsaved.setdefault(today, Counter()).update(new)
        for day in list(self._unsaved):
            add_visits(day, self._unsaved[day])
            del self._unsaved[day]
