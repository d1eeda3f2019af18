"""The public pages under load, beside those of version 0.1.0 with the same names."""

from functools import partial

from config.local.ports import LOOPBACK
from tests.benchmarks import landers, processes
from tests.benchmarks.figures import Row, medians

TIMES_AS_FAST, REQUESTS, LIST_PAGES = 3, 4000, 400
UNTHROTTLED = {"DOMAINSEAL_API_RATE": "1000000/min"}
_NAMES = "SELECT array_agg(name) FROM (SELECT name FROM catalog_domain ORDER BY md5(name) LIMIT %s) chosen"


def catalogue(options):
    count, requests = int(landers.NAMES * options.scale), int(REQUESTS * options.scale)
    ours, rows = landers.shop_of(count), []
    with landers.released(count, **UNTHROTTLED) as old, processes.serve(ours, "web", **UNTHROTTLED) as new:
        for measure, paths in _loads(ours.value(_NAMES, requests)).items():
            sides = [partial(landers.rate, server.port, _request) for server in (new, old)]
            for side in sides:
                side(paths[-50:])
            now, then = medians(options.rounds, *(partial(side, paths) for side in sides))
            figure = f"{now / then:.1f}×: {now:,.0f} a second against {then:,.0f}"
            target = f"At least {TIMES_AS_FAST}× the rate of 0.1.0"
            rows.append(Row(measure, target, figure, now >= TIMES_AS_FAST * then))
    return rows


def _loads(names):
    """Only where everybody asks for one address can an answer be shared."""
    count = len(names)
    return {
        "Front page": ["/"] * count,
        "Catalogue, one page": ["/?page=1"] * count,
        "Catalogue, many pages": [f"/?page={1 + number % LIST_PAGES}" for number in range(count)],
        "One name's page": [f"/names/{names[0]}/"] * count,
        "Many names' pages": [f"/names/{name}/" for name in names],
        "`GET domains/`, one page": ["/api/v1/domains/"] * count,
        "`GET domains/`, many pages": [f"/api/v1/domains/?after={name}" for name in names],
    }


def _request(path):
    return f"GET {path} HTTP/1.1\r\nHost: {LOOPBACK}\r\n{landers.BROWSER}\r\n".encode()
