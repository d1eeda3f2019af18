"""Starting the programs under test. Each ends with its block, or with this process."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from functools import partial

from django.conf import settings
from redis import Redis

from config.local.ports import LOOPBACK, require_free
from config.local.processes import SOURCE_ROOT, end_with_parent
from config.process_types import answers
from tests.benchmarks.figures import require, wait_until

WEB_WORKERS = 2
MANAGE = (sys.executable, "manage.py")
_PASSED_ON = ("PATH", "HOME", "STRIPE_API_BASE", "STRIPE_SECRET_KEY", "STRIPE_WEBHOOK_SECRET")


def log_of(name):
    return settings.DATA_FOLDER.path / f"{name}.log"


def shop_variables(database):
    return {
        "DATABASE_URL": database.url,
        "REDIS_URL": settings.REDIS_URL,
        "DOMAINSEAL_DATA_DIR": str(settings.DATA_FOLDER.path),
    }


@contextmanager
def started(name, command, variables):
    environment = {key: os.environ[key] for key in _PASSED_ON} | variables
    with log_of(name).open("w") as log:
        process = subprocess.Popen(
            list(map(str, command)),
            env=environment,
            cwd=SOURCE_ROOT,
            stdout=log,
            stderr=log,
            preexec_fn=partial(end_with_parent, signal.SIGTERM),
        )
    with process:
        try:
            yield process
        finally:
            process.terminate()


def finish(name, command, variables):
    with started(name, command, variables) as process:
        require(process.wait() == 0, f"{name} failed:\n{_ending(name)}")


@contextmanager
def listening(name, command, variables):
    """Run a server that takes `--port`. The process that is given has that port as an attribute."""
    port = require_free(LOOPBACK, 0)
    with started(name, [*command, "--port", port], variables) as process:

        def is_up():
            require(process.poll() is None, f"{name} ended:\n{_ending(name)}")
            return answers(f"http://{LOOPBACK}:{port}/healthz")

        wait_until(is_up, f"{name} to start", pause=0.2)
        process.port = port
        yield process


def serve(database, *parts, **variables):
    """The real `serve`, with its default settings and logging."""
    with Redis.from_url(settings.REDIS_URL) as redis:
        redis.flushdb()  # an earlier part's wake-ups
    command = [*MANAGE, "serve", "--web-workers", WEB_WORKERS, "--only", *parts]
    return listening(database.name, command, shop_variables(database) | variables)


def _ending(name):
    return log_of(name).read_text()[-3000:]
