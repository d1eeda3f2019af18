"""The memory of a whole default `serve`, with its own PostgreSQL and Redis, once it has had some work."""

import re
import time
from pathlib import Path

import httpx
from django.conf import settings

from config.local.ports import LOOPBACK
from tests.benchmarks import processes
from tests.benchmarks.figures import Row, require, say
from tests.benchmarks.load import WEBHOOK, Endpoint
from tests.benchmarks.sales import Sale
from tests.config.commands import family

LIMIT_MB, REST_SECONDS = 450, 8
_PRICE = {"price_data": {"currency": "usd", "unit_amount": 100_000}}
_FOREIGN = Sale("", "", {"line_items": [_PRICE]})


def idle(options):
    variables = {"DOMAINSEAL_DATA_DIR": str(settings.DATA_FOLDER.path / "idle")}
    with processes.listening("idle", [*processes.MANAGE, "serve"], variables) as shop:
        # So that every thread has its database connection, as in a shop that has been open for a while.
        Endpoint(shop.port, WEBHOOK).deliver([_FOREIGN.another().webhook() for _ in range(300)])
        for path in ["/", "/admin/login/", "/api/v1/domains/"] * 10:
            httpx.get(f"http://{LOOPBACK}:{shop.port}{path}", timeout=60, trust_env=False).raise_for_status()
        time.sleep(REST_SECONDS)
        members = family(shop.pid)
        programs = {_read(pid, "comm").strip() for pid in members}
        require({"postgres", "redis-server"} <= programs, f"the servers are not among {programs}")
        for pid in members:
            say(f"  {_megabytes(pid, 'Pss'):5.1f} MB  {_read(pid, 'cmdline').replace(chr(0), ' ')[:70]}")
        # This process shares Python's libraries with them, so its part of those is theirs too.
        total = sum(_megabytes(pid, "Pss") for pid in members) + _megabytes("self", "Pss_File")
    figure = f"{total:.0f} MB in {len(members)} processes"
    measure = "The idle `serve` stack, with PostgreSQL and Redis"
    return [Row(measure, f"Under {LIMIT_MB} MB proportional set size", figure, total < LIMIT_MB)]


def _read(pid, name):
    try:
        return Path(f"/proc/{pid}/{name}").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return ""  # it has ended since it was listed


def _megabytes(pid, field):
    return (
        sum(map(int, re.findall(rf"^{field}: +(\d+) kB", _read(pid, "smaps_rollup"), re.MULTILINE)))
        * 1024
        / 1e6
    )
