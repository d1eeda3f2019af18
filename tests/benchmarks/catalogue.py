"""The public pages under load, beside those of version 0.1.0 with the same names."""

from functools import partial
from itertools import cycle, islice
from math import ceil

from config.local.ports import LOOPBACK
from tests.benchmarks import landers, processes
from tests.benchmarks.figures import Row, medians

TIMES_AS_FAST, NAMES_ASKED_FOR, LIST_PAGES = 3, 4000, 400
WARM_UP, ROUND_SECONDS = 100, 1.5
UNTHROTTLED = {"DOMAINSEAL_API_RATE": "1000000/min"}
_NAMES = "SELECT array_agg(name) FROM (SELECT name FROM catalog_domain ORDER BY md5(name) LIMIT %s) chosen"


def catalogue(options):
    count = int(landers.NAMES * options.scale)
    ours, rows = landers.shop_of(count), []
    with landers.released(count, **UNTHROTTLED) as old, processes.serve(ours, "web", **UNTHROTTLED) as new:
        for measure, paths in _loads(ours.value(_NAMES, NAMES_ASKED_FOR)).items():
            now, then = medians(options.rounds, *(_round(server, paths) for server in (new, old)))
            figure = f"{now / then:.1f}×: {now:,.0f} a second against {then:,.0f}"
            target = f"At least {TIMES_AS_FAST}× the rate of 0.1.0"
            rows.append(Row(measure, target, figure, now >= TIMES_AS_FAST * then))
    return rows


def _round(server, paths):
    """It takes about the same time at any rate, and goes on through the paths where the last one stopped."""
    following = cycle(paths)

    def rate(requests):
        return landers.rate(server.port, _request, islice(following, requests))

    rate(WARM_UP)
    return partial(rate, ceil(rate(WARM_UP) * ROUND_SECONDS))


def _loads(names):
    """Only where everybody asks for one address can an answer be shared."""
    return {
        "Front page": ["/"],
        "Catalogue, one page": ["/?page=1"],
        "Catalogue, many pages": [f"/?page={1 + number}" for number in range(LIST_PAGES)],
        "One name's page": [f"/names/{names[0]}/"],
        "Many names' pages": [f"/names/{name}/" for name in names],
        "`GET domains/`, one page": ["/api/v1/domains/"],
        "`GET domains/`, many pages": [f"/api/v1/domains/?after={name}" for name in names],
    }


def _request(path):
    return f"GET {path} HTTP/1.1\r\nHost: {LOOPBACK}\r\n{landers.BROWSER}\r\n".encode()
