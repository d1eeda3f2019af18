"""Making the history once, and all of it or none."""

import multiprocessing
from collections.abc import Callable

from django.conf import settings
from django.db import connection, connections
from django.utils import timezone

from config.local.processes import die_with_supervisor
from config.local.programs import ServiceError


def make(play: Callable[[], None]) -> None:
    """In a process of its own, so that nothing in the shop's memory has seen the other clock."""
    note = settings.DATA_FOLDER.history
    note.touch()
    connections.close_all()
    process = multiprocessing.get_context("fork").Process(target=_as_child, args=[play], daemon=True)
    process.start()
    process.join()
    if process.exitcode:
        log = settings.DATA_FOLDER.demo_log
        raise ServiceError(f"The history could not be made: see {log}. To do without, add --no-history.")
    note.write_text(timezone.now().isoformat())


def discard_if_unfinished() -> None:
    """The sandbox's half of it died with its process, so the shop's half must go too."""
    folder = settings.DATA_FOLDER
    if folder.history.exists() and not folder.history_ended_at():
        with connection.cursor() as cursor:
            cursor.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
        folder.sandbox_state.unlink(missing_ok=True)
        folder.history.unlink()


def _as_child(play: Callable[[], None]) -> None:
    die_with_supervisor()
    play()
