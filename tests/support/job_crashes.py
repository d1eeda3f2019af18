"""The worker logs an exception that it did not expect, and tries the job again. That must not hide a bug."""

import logging
import sys
import traceback
from contextlib import contextmanager

import pytest


class Crashes(logging.Handler):
    def __init__(self):
        super().__init__(logging.ERROR)
        self.seen, self.expected, self.allows_any = [], set(), False

    def emit(self, record):
        if isinstance(record.msg, dict) and record.msg.get("event") == "job failed":
            self.seen.append(sys.exception())

    def check(self):
        unexpected = [error for error in self.seen if type(error) not in self.expected]
        if unexpected and not self.allows_any:
            pytest.fail(
                f"A job crashed:\n{''.join(traceback.format_exception(unexpected[0]))}", pytrace=False
            )
        if missing := self.expected - {type(error) for error in self.seen}:
            pytest.fail(f"No job crashed with {missing.pop().__name__}.", pytrace=False)


_watches = []


@contextmanager
def watching_jobs():
    """Sees the jobs of every thread in this process."""
    _watches.append(crashes := Crashes())
    logging.root.addHandler(crashes)
    try:
        yield
    finally:
        logging.root.removeHandler(_watches.pop())
    crashes.check()


def expect_crash(kind):
    """Say that this test makes a job raise exactly this class of exception."""
    _watches[-1].expected.add(kind)


def allow_any_crash():
    """For a test that feeds jobs random input, and checks by itself how they end."""
    _watches[-1].allows_any = True
