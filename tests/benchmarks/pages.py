"""Pages and reports through the real server, from a large shop and from one a tenth of its size in turn."""

from contextlib import ExitStack, contextmanager
from functools import partial

import httpx
from django.conf import settings
from django.contrib.auth.models import User
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from config.local.ports import LOOPBACK
from orders.models import Order, ReviewCase
from payments.models import Event
from storefront.models import ApiToken
from tests.benchmarks import processes, records, visits
from tests.benchmarks.figures import AS_FAST, MOST_ROUNDS, Row, linear, medians, require, say, seconds

LIST_MS = 50


class Browser:
    """Signed in to one shop in every role."""

    def __init__(self, database, client):
        self.database, self.client = database, client
        with database.in_django():
            order, lease, wire = (
                Order.objects.get(pk=pk) for pk in (visits.ORDER, visits.LEASE, visits.WIRE)
            )
            staff, _ = User.objects.get_or_create(
                username="staff@example.com", is_staff=True, is_superuser=True
            )
            self.headers = {
                "visitor": {"Cookie": "returning=1"},  # so that no answer is given twice
                "buyer": session_of(order.buyer),
                "lessee": session_of(lease.buyer),
                "payer by wire": session_of(wire.buyer),
                "staff": session_of(staff),
                "token": {"Authorization": f"Token {ApiToken.issue(order.buyer)}"},
                "staff token": {"Authorization": f"Token {ApiToken.issue(staff, manage=True)}"},
            }
            intent = order.payments.get().payment_id
            self.names = {
                "number": order.number,
                "lease": lease.number,
                "wire": wire.number,
                "name": order.domain_name,
                "email": order.buyer_email,
                "intent": intent,
                "event": Event.objects.filter(payment_id=intent).earliest("id").pk,
                "case": ReviewCase.objects.get(order=visits.APPROVAL).pk,
                "dispute": ReviewCase.objects.get(order=visits.DISPUTE).pk,
                "listed": database.value("SELECT name FROM catalog_domain WHERE id = 1"),
            }

    def get(self, visit):
        response = self.client.get(visit.path.format(**self.names), headers=self.headers[visit.who])
        require(response.status_code == 200, f"{response.url} answered {response.status_code}")
        require(
            visit.text.format(**self.names).encode() in response.content, f"{response.url} lacks {visit.text}"
        )

    def queries(self, visit):
        """Counted in this process, because the server under test has nothing added to it."""
        client = Client(SERVER_NAME=LOOPBACK)
        path, headers = visit.path.format(**self.names), self.headers[visit.who]
        with self.database.in_django():
            client.get(path, headers=headers)
            with CaptureQueriesContext(connection) as captured:
                require(client.get(path, headers=headers).status_code == 200, f"{path} failed")
            return len(captured)


def session_of(user):
    client = Client()
    client.force_login(user)
    return {"Cookie": f"{settings.SESSION_COOKIE_NAME}={client.cookies[settings.SESSION_COOKIE_NAME].value}"}


@contextmanager
def _browsers(options):
    with ExitStack() as stack:
        browsers = []
        for database in records.sizes(options.scale):
            shop = stack.enter_context(processes.serve(database, "web", DOMAINSEAL_API_RATE="100000/min"))
            client = httpx.Client(base_url=f"http://{LOOPBACK}:{shop.port}", timeout=300, trust_env=False)
            browsers.append(Browser(database, stack.enter_context(client)))
        yield browsers


def _times(browsers, visit, rounds):
    return medians(rounds, *(partial(seconds, browser.get, visit) for browser in browsers))


def _measure(browsers, group, rounds):
    """Each visit's milliseconds at both sizes, and what to say of the numbers of queries."""
    times, counts = {}, {}
    for visit in group:
        _times(browsers, visit, 2)
        times[visit.path] = small, large = [1000 * each for each in _times(browsers, visit, rounds)]
        counts[visit.path] = before, after = [browser.queries(visit) for browser in browsers]
        say(f"  {small:6.1f} ms {large:6.1f} ms {before:3} and {after:3} queries  {visit.path}")
    if differing := [f"`{path}`" for path, (before, after) in counts.items() if before != after]:
        return times, False, f"queries differ on {', '.join(differing)}"
    return times, True, f"at most {max(after for _, after in counts.values())} queries, equal at both sizes"


def pages(options):
    rows = []
    with _browsers(options) as browsers:
        for name, group in visits.SINGLE.items():
            times, is_same, queries = _measure(browsers, group, 8 * options.rounds)
            small, large = max(times.values(), key=lambda pair: pair[1] / pair[0])
            figure = f"{large / small:.2f}×: {large:.0f} ms against {small:.0f} ms; {queries}"
            target = f"Same queries; at most {AS_FAST}× the time of a tenth"
            rows.append(Row(name, target, figure, is_same and large <= AS_FAST * small))
        for name, group in visits.LISTS.items():
            times, is_same, queries = _measure(browsers, group, 2 * options.rounds)
            slowest = max(large for _, large in times.values())
            figure = f"{slowest:.0f} ms{f' for the slowest of {len(group)}' * (len(group) > 1)}; {queries}"
            rows.append(Row(name, f"Same queries; under {LIST_MS} ms", figure, is_same and slowest < LIST_MS))
    return rows


def reports(options):
    rounds = min(MOST_ROUNDS, options.rounds)
    with _browsers(options) as browsers:
        _times(browsers, next(iter(visits.REPORTED.values())), 2)
        return [linear(name, *_times(browsers, visit, rounds)) for name, visit in visits.REPORTED.items()]
