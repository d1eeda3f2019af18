"""The public pages under load, beside those of version 0.1.0 with the same names."""

from functools import partial

from config.local.ports import LOOPBACK
from tests.benchmarks import landers, processes
from tests.benchmarks.figures import Row, medians

TIMES_AS_FAST, REQUESTS = 3, 4000
UNTHROTTLED = {"DOMAINSEAL_API_RATE": "1000000/min"}


def catalogue(options):
    count, requests, rows = int(landers.NAMES * options.scale), int(REQUESTS * options.scale), []
    ours = landers.shop_of(count)
    name = ours.value("SELECT name FROM catalog_domain WHERE id = 5")
    # Today's front page is a shop window. The list that 0.1.0 shows there has a page number.
    pages = {
        "Front page": "/",
        "Catalogue": "/?page=1",
        "A name's page": f"/names/{name}/",
        "`GET domains/`": "/api/v1/domains/",
    }
    with landers.released(count, **UNTHROTTLED) as old, processes.serve(ours, "web", **UNTHROTTLED) as new:
        for page, path in pages.items():
            sides = (
                partial(landers.rate, new.port, _request),
                partial(landers.rate, new.port, partial(_request, more="Cookie: returning=1\r\n")),
                partial(landers.rate, old.port, _request),
            )
            for side in sides:
                side([path] * 100)
            shared, anew, theirs = medians(
                options.rounds, *(partial(side, [path] * requests) for side in sides)
            )
            figure = (
                f"{shared / theirs:.1f}×: {shared:,.0f} a second against {theirs:,.0f}; "
                f"{anew / theirs:.1f}× when each is drawn anew"
            )
            target = f"At least {TIMES_AS_FAST}× the rate of 0.1.0"
            rows.append(Row(f"{page}, at one address", target, figure, shared >= TIMES_AS_FAST * theirs))
    return rows


def _request(path, more=""):
    return f"GET {path} HTTP/1.1\r\nHost: {LOOPBACK}\r\n{landers.BROWSER}{more}\r\n".encode()
