"""dj-stripe, on the same server as the shop. It needs an older SDK, hence its own environment."""

import re
import subprocess
import sys
from contextlib import contextmanager
from functools import cache
from importlib.metadata import version
from uuid import UUID

from django.conf import settings

from config.local.processes import SOURCE_ROOT
from config.request_lanes import WIDTH as WEB_THREADS
from tests.benchmarks import databases, processes

PYTHON = SOURCE_ROOT / "build" / "peer" / "bin" / "python"
SITE = "tests.benchmarks.peer_site"
WEBHOOK, FLOOR = f"/stripe/webhook/{UUID(int=0)}/", "/floor/"


@cache
def install():
    """The newest dj-stripe, with our versions of all that both use. Gives its name and version."""
    if not PYTHON.exists():
        subprocess.run([sys.executable, "-m", "venv", PYTHON.parents[1]], check=True)
    shared = [f"{name}=={version(name)}" for name in ("django", "granian", "psycopg", "psycopg-binary")]
    subprocess.run([PYTHON, "-m", "pip", "install", "-qq", "--upgrade", "dj-stripe", *shared], check=True)
    ask = "from importlib.metadata import version; print('dj-stripe', version('dj-stripe'))"
    return subprocess.check_output([PYTHON, "-c", ask], text=True).strip()


def _variables(database):
    sockets = str(settings.DATA_FOLDER.sockets)
    return {"PGHOST": sockets, "PGUSER": "domainseal", "PGDATABASE": database.name, "PGTZ": "UTC"}


def _migrate(database):
    processes.finish("peer", [PYTHON, "-m", SITE], _variables(database))


@contextmanager
def serve(*, store_only):
    empty = databases.made_once(re.sub(r"\W", "_", install()), _migrate, template="template1")
    command = [PYTHON, "-m", "granian", f"{SITE}:application", "--interface", "wsgi", "--http", "1"]
    command += ["--no-ws", "--log-level", "error", "--workers-kill-timeout", 12]
    command += ["--workers", processes.WEB_WORKERS, "--blocking-threads", WEB_THREADS]
    command += ["--blocking-threads-idle-timeout", 600]
    with databases.temporary("peer", template=empty.name) as database:
        variables = _variables(database) | {"STORE_ONLY": "yes" if store_only else ""}
        with processes.listening("peer", command, variables) as server:
            yield database, server.port
