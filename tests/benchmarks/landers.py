"""Landers beside the name page of version 0.1.0, each through its own `serve` and with the same names."""

import multiprocessing
import subprocess
import time
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import islice
from statistics import quantiles
from uuid import uuid4

import httpx
from django.conf import settings

from config.local.ports import LOOPBACK
from config.local.processes import SOURCE_ROOT
from tests.benchmarks import databases, load, portfolio, processes
from tests.benchmarks.figures import Row, medians, require

RELEASED = "0dcce4f"
NAMES, HOSTS = 500_000, 5000
TIMES_AS_FAST, TIMES_AS_FAST_UNSEEN, WEBHOOK_MS = 20, 3, 100
PASSES = 20  # over the hosts in a round, so that refreshing and saving visits fall within it
BROWSER = (
    "User-Agent: Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0\r\n"
    "Accept: text/html,application/xhtml+xml,*/*;q=0.8\r\nAccept-Language: en-US,en;q=0.5\r\n"
)
_VISITS = "SELECT coalesce(sum(visits), 0) FROM catalog_dailyvisits"


def landers(options):
    count, rounds = int(NAMES * options.scale), options.rounds
    ours = shop_of(count)
    names = ours.value("SELECT array_agg(name ORDER BY md5(name)) FROM catalog_domain")
    hosts, others = names[:HOSTS], names[HOSTS:]
    at_once, before = min(HOSTS, len(others) // rounds), ours.value(_VISITS)
    with ExitStack() as stack:
        old = stack.enter_context(released(count))
        new = stack.enter_context(processes.serve(ours, "web"))
        for port, host, path in ((new.port, hosts[0], "/"), (old.port, LOOPBACK, f"/names/{hosts[0]}/")):
            page = httpx.get(f"http://{LOOPBACK}:{port}{path}", headers={"Host": host}, trust_env=False)
            require(page.is_success and hosts[0] in page.text, f"{page.url} does not show {hosts[0]}")
        lander, name_page = partial(rate, new.port, _lander), partial(rate, old.port, _name_page)
        lander(hosts * PASSES), name_page(hosts[:500])
        known = medians(rounds, lambda: lander(hosts * PASSES), lambda: name_page(hosts))
        new_to_us, new_to_it = iter(others), iter(others)
        unseen = medians(
            rounds, lambda: lander(islice(new_to_us, at_once)), lambda: name_page(islice(new_to_it, at_once))
        )
        webhook_ms = _webhooks_in_a_flood(new.port)
    sent, counted = HOSTS * PASSES * (rounds + 1) + at_once * rounds, ours.value(_VISITS) - before
    require(counted == sent, f"{counted} of {sent} visits were counted")
    return [
        _compared(f"Landers over {HOSTS:,} hosts, with visits counted", TIMES_AS_FAST, *known),
        _compared(f"Landers not seen before, at {count:,} names", TIMES_AS_FAST_UNSEEN, *unseen),
        Row(
            "Webhooks in a flood of made-up hosts",
            f"99% acknowledged within {WEBHOOK_MS} ms",
            f"{webhook_ms:.0f} ms",
            webhook_ms < WEBHOOK_MS,
        ),
    ]


def shop_of(count):
    return databases.made_once(f"landers_{count}", partial(_fill, count))


def _compared(measure, target, ours, theirs):
    figure = f"{ours / theirs:.1f}×: {ours:,.0f} a second against {theirs:,.0f}"
    return Row(measure, f"At least {target}× the name page of 0.1.0", figure, ours >= target * theirs)


def _lander(name):
    return f"GET / HTTP/1.1\r\nHost: {name}\r\n{BROWSER}\r\n".encode()


def _name_page(name):
    return f"GET /names/{name}/ HTTP/1.1\r\nHost: {LOOPBACK}\r\n{BROWSER}\r\n".encode()


def rate(port, request_for, names):
    requests = list(map(request_for, names))
    began = load.exchange(port, requests)
    return len(requests) / (time.perf_counter() - began)


def _webhooks_in_a_flood(port):
    requests = [_lander(f"made-up-{number}.com") for number in range(200_000)]
    flood = multiprocessing.get_context("fork").Process(target=load.exchange, args=(port, requests, 404, 200))
    flood.start()
    try:
        time.sleep(0.5)
        webhook = load.Endpoint(port, load.WEBHOOK)
        events = (f'{{"id": "evt_{uuid4().hex}", "type": "customer.created"}}'.encode() for _ in range(300))
        times = [webhook.seconds_for([event]) for event in events]
        require(flood.is_alive(), "the flood ended before the webhooks")
    finally:
        flood.kill()
        flood.join()
    return 1000 * quantiles(times, n=100)[-1]


def _fill(count, database):
    with database.connect() as session:
        portfolio.copy_in(session, portfolio.rows(count))
    database.run("VACUUM ANALYZE")


@contextmanager
def released(count, **variables):
    """That commit's code, on today's dependencies."""
    tree = settings.DATA_FOLDER.path / "released"
    tree.mkdir(exist_ok=True)
    archive = subprocess.run(["git", "archive", RELEASED], cwd=SOURCE_ROOT, capture_output=True)
    require(archive.returncode == 0, f"commit {RELEASED} is needed, so clone the full git history")
    subprocess.run(["tar", "-xC", tree], input=archive.stdout, check=True)
    manage = ["env", "-C", tree, *processes.MANAGE]  # Celery puts the current folder first on the path.

    def fill(database):
        processes.finish("migrate", [*manage, "migrate"], processes.shop_variables(database))
        _fill(count, database)

    database = databases.made_once(f"released_{count}", fill, template="template0")
    command = [*manage, "serve", "--web-workers", processes.WEB_WORKERS, "--only", "web"]
    with processes.listening(
        database.name, command, processes.shop_variables(database) | variables
    ) as server:
        yield server
