"""A command's use of the data folder's private PostgreSQL and Redis."""

import fcntl
import json
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import psycopg
from django.conf import settings

from config.local import programs
from config.local.folder import DataFolder
from config.local.processes import python_module
from config.local.watchdog import try_lock

WATCHDOG_LOCK = "keeper.lock"  # Version 0.1.0 takes this one too, so the two never both start the servers.
START_SECONDS = 120  # Crash recovery of a large database is the slow case.


@dataclass(frozen=True)
class LocalServices:
    folder: DataFolder
    postgres: bool = True
    redis: bool = True
    durable: bool = True

    @classmethod
    def from_settings(cls) -> "LocalServices":
        return cls(settings.DATA_FOLDER, settings.LOCAL_POSTGRES, settings.LOCAL_REDIS)

    @contextmanager
    def running(self) -> Iterator[None]:
        """Start the servers or join those that run. They stop when their last user has left."""
        if not (self.postgres or self.redis):
            yield
            return
        self.folder.create()
        with (self.folder.path / "users.lock").open("w") as users:
            fcntl.flock(users, fcntl.LOCK_SH)
            try:
                self._wait_until_ready(self.ensure_watchdog())
                yield
            finally:
                fcntl.flock(users, fcntl.LOCK_UN)
                self._wait_for_watchdog_if_last()

    def ensure_watchdog(self) -> "subprocess.Popen[bytes] | None":
        """Start the watchdog unless it runs already."""
        if not (self.postgres or self.redis):
            return None
        with (self.folder.path / WATCHDOG_LOCK).open("w") as lock:
            if not try_lock(lock):
                return None
            version = self.folder.cluster / "PG_VERSION"
            major = int(version.read_text()) if version.exists() else None
            plan = {
                "postgres": str(programs.postgres_folder(major)) if self.postgres else "",
                "redis": str(programs.redis_program()) if self.redis else "",
                "durable": self.durable,
            }
            command, environment = python_module("config.local.watchdog", self.folder.path, json.dumps(plan))
            with self.folder.log.open("a") as log:
                return subprocess.Popen(
                    command, env=environment, stdin=lock, stdout=log, stderr=log, start_new_session=True
                )

    def _wait_until_ready(self, watchdog: "subprocess.Popen[bytes] | None") -> None:
        deadline = time.monotonic() + START_SECONDS
        while not self._answering():
            watchdog = watchdog or self.ensure_watchdog()
            if time.monotonic() > deadline or (watchdog and watchdog.poll() is not None):
                ending = "\n".join(self.folder.log.read_text().splitlines()[-8:])
                raise programs.ServiceError(
                    f"Local services did not start. {self.folder.log} ends:\n{ending}"
                )
            time.sleep(0.05)

    def _answering(self) -> bool:
        # Only the database is waited for: nothing may depend on Redis being up.
        if not self.postgres:
            return True
        try:
            psycopg.connect(self.folder.database_url, connect_timeout=2).close()
        except psycopg.OperationalError:
            return False
        return True

    def _wait_for_watchdog_if_last(self) -> None:
        while self._is_held(WATCHDOG_LOCK) and not self._has_users():
            time.sleep(0.05)

    def _has_users(self) -> bool:
        if not self._is_held("users.lock"):
            return False
        # It may be the watchdog that holds it, to stop the servers: wait for that, and look again.
        with (self.folder.path / "users.lock").open("w") as users:
            fcntl.flock(users, fcntl.LOCK_SH)
        return self._is_held("users.lock")

    def _is_held(self, name: str) -> bool:
        with (self.folder.path / name).open("w") as lock:
            return not try_lock(lock)
