"""For code that uses the database outside Django's request cycle."""

import select

from django.db import connections


class Busy(Exception):
    """Every connection is lent out, and too many wait for one."""


def drop_broken_connection() -> None:
    """Django's health check without its round trip: idle connections have input only after a hang-up."""
    database = connections["default"]
    if database.connection is None:
        return
    if database.errors_occurred or database.connection.closed or _has_input(database.connection.fileno()):
        database.close()


def _has_input(descriptor: int) -> bool:
    poller = select.poll()
    poller.register(descriptor, select.POLLIN)
    return bool(poller.poll(0))
