"""The whole shop while one thing outside hangs and a crowd waits for it. The sandbox plays the outside."""

import json
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from http.client import HTTPConnection
from itertools import count
from urllib.parse import urlencode
from uuid import uuid4

from django.conf import settings
from django.test import override_settings

from config.local.ports import LOOPBACK
from fulfillment.actions import buyer
from fulfillment.models import Transfer
from orders.models import Order
from sandbox.server import Sandbox
from tests.benchmarks import databases, processes
from tests.benchmarks.figures import Row, require, say, seconds, wait_until
from tests.benchmarks.load import WEBHOOK
from tests.benchmarks.pages import session_of
from tests.support.caddy import caddy, stalled_uploads
from tests.support.shop import Shop

CROWD = 200
HANG_SECONDS = 25  # so that the first calls time out, and others take their place
PAUSE_BEFORE_TRYING_AGAIN, PAUSE_BETWEEN_PROBES = 5, 0.05
TARGET_SECONDS, SALE_SECONDS = 1, 5
CSRF = uuid4().hex


def ask(port, method, path, body=None, headers=None):
    """On a new connection, as Stripe and a load balancer make them."""
    line = HTTPConnection(LOOPBACK, port, timeout=120)
    try:
        line.request(method, path, body, headers or {})
        with line.getresponse() as response:
            response.read()
            return response.status
    finally:
        line.close()


class Visitor:
    _numbers = count()

    def __init__(self, order=None):
        number = next(self._numbers)
        self.order, self.email = order, f"visitor-{number}@example.com"
        session = session_of(order.buyer)["Cookie"] + "; " if order else ""
        self.headers = {
            "Cookie": f"{session}{settings.CSRF_COOKIE_NAME}={CSRF}",
            "Content-Type": "application/x-www-form-urlencoded",
            "X-Forwarded-For": f"10.{number // 250}.{number % 250}.1",
        }

    def submit(self, port, path):
        form = urlencode({"csrfmiddlewaretoken": CSRF, "form_key": uuid4(), "email": self.email})
        return ask(port, "POST", path.format(number=self.order and self.order.number), form, self.headers)


class Trial:
    def __init__(self, sandbox, port):
        self.sandbox, self.port, self.shop = sandbox, port, Shop(sandbox, clock=None)
        self._names = (f"name-{number}.example" for number in count())

    def order(self, registrar="namecom", start=Shop.order):
        name = next(self._names)
        self.shop.list(name, registrar=registrar)
        return start(self.shop, name, f"{name}@example.com")

    def with_codes_ready(self, number):
        orders = [self.order() for _ in range(number)]
        for order in orders:
            self.shop.pay(order)
        transfers = Transfer.objects.filter(order__in=orders)
        wait_until(lambda: transfers.count() == number, "the orders to pass the gate", pause=0.5)
        for order in orders:
            buyer.choose_destination(order, "porkbun")
        ready = transfers.filter(stage=Transfer.Stage.READY)
        wait_until(lambda: ready.count() == number, "the codes", pause=0.5)
        return orders

    @contextmanager
    def hanging(self, path):
        rule = self.sandbox.faults.stall("*", path, 10 * HANG_SECONDS, times=None)
        yield
        require(rule.hits, f"nothing called {path}")
        self.sandbox.faults.clear()

    @contextmanager
    def mail_hanging(self):
        mailbox = self.sandbox.mailbox
        mailbox.hangs, before = True, mailbox.attempts
        yield
        require(mailbox.attempts > before, "nothing called the mail server")
        mailbox.hangs = False

    @contextmanager
    def crowd(self, visitors, path):
        """All click in the same moment, and again a few seconds after each answer."""
        leave, statuses = threading.Event(), Counter()

        def insist(visitor):
            while not leave.is_set():
                statuses[visitor.submit(self.port, path)] += 1
                leave.wait(PAUSE_BEFORE_TRYING_AGAIN)

        with ThreadPoolExecutor(len(visitors)) as pool:
            insisting = [pool.submit(insist, visitor) for visitor in visitors]
            try:
                yield
            finally:
                leave.set()
        say(f"  answers to the crowd: {dict(statuses)}")
        require(not any(each.exception() for each in insisting), "a visitor got no answer")
        require(set(statuses) <= {200, 302}, f"the crowd was answered {dict(statuses)}")

    def measure(self, trouble, *conditions, port=None, reaches="cleared_at"):
        """Probe throughout. Two seconds in, a sale is paid, which must get as far as it can by itself."""
        sale, port = self.order("godaddy"), port or self.port
        has_got_there = Order.objects.filter(pk=sale.pk).exclude(**{reaches: None}).exists
        with ThreadPoolExecutor(2) as pool, ExitStack() as stack:
            ends = time.monotonic() + HANG_SECONDS
            probes = [pool.submit(_slowest, probe, port, ends) for probe in (self._webhook, _health_check)]
            for condition in conditions:
                stack.enter_context(condition)
            time.sleep(2)
            self.shop.pay(sale)
            selling = seconds(wait_until, has_got_there, "the sale", 0.1)
            webhook, health = (probe.result() for probe in probes)
        step = "confirmed" if reaches == "paid_at" else "past the gate"
        return [
            _row(f"{trouble}: slowest webhook", webhook, TARGET_SECONDS),
            _row(f"{trouble}: slowest health check", health, TARGET_SECONDS),
            _row(f"{trouble}: a new sale is {step}", selling, SALE_SECONDS),
        ]

    def _webhook(self, port):
        body = json.dumps({"id": f"evt_{uuid4().hex}", "type": "customer.created"}).encode()
        return ask(port, "POST", WEBHOOK, body, {"Stripe-Signature": self.sandbox.stripe.sign(body)})


def _health_check(port):
    return ask(port, "GET", "/readyz")


def _slowest(probe, port, ends):
    times = []
    while time.monotonic() < ends:
        times.append(seconds(lambda: require(probe(port) == 200, f"{probe.__name__} was refused")))
        time.sleep(PAUSE_BETWEEN_PROBES)
    return max(times)


def _row(measure, took, most):
    return Row(measure, f"Under {most} s", f"{took:.2f} s", took < most)


@contextmanager
def _trial():
    with Sandbox() as sandbox, databases.temporary("hanging") as database, database.in_django():
        variables = {
            "STRIPE_API_BASE": sandbox.url,
            "DOMAINSEAL_STAND_IN_URL": sandbox.url,
            "EMAIL_URL": sandbox.mailbox.url,
            "DOMAINSEAL_ANALYTICS_WEBHOOK_URL": sandbox.analytics.webhook_url,
            "DOMAINSEAL_ANALYTICS_WEBHOOK_SECRET": sandbox.analytics.secret,
            "DOMAINSEAL_TRUSTED_PROXIES": "1",
            "DOMAINSEAL_DAILY_RELEASE_CAP": "1000000",
        }
        with (
            override_settings(STRIPE_API_BASE=sandbox.url, STAND_IN_URL=sandbox.url),
            processes.serve(database, "web", "workers", "beat", **variables) as shop,
        ):
            sandbox.stripe.webhook_url = f"http://{LOOPBACK}:{shop.port}{WEBHOOK}"
            sandbox.stripe.webhook_secret = settings.STRIPE_WEBHOOK_SECRETS[0]
            sandbox.stripe.start_delivering()
            yield Trial(sandbox, shop.port)


def hanging(options):
    size = int(CROWD * options.scale)
    with _trial() as trial:
        unpaid = [Visitor(trial.order(start=Shop.seal)) for _ in range(size)]
        paid = [Visitor(order) for order in trial.with_codes_ready(size)]
        strangers = [Visitor() for _ in range(size)]
        rows = trial.measure(
            "Stripe hangs",
            trial.hanging("^/v1/"),
            trial.crowd(unpaid, "/orders/{number}/pay/"),
            reaches="paid_at",
        )
        rows += trial.measure(
            "The mail server hangs", trial.mail_hanging(), trial.crowd(strangers, "/accounts/login/")
        )
        rows += trial.measure(
            "A registrar hangs",
            trial.hanging("^/registrars/namecom/"),
            trial.crowd(paid, "/orders/{number}/code/"),
        )
        for visitor in paid:
            trial.shop.reveal(visitor.order)
        rows += trial.measure(
            "RDAP hangs", trial.hanging("^/rdap/"), trial.crowd(paid, "/orders/{number}/received/")
        )
        rows += trial.measure("The analytics receiver hangs", trial.hanging("^/analytics/"))
        with caddy(f"{LOOPBACK}:{trial.port}") as proxy:
            rows += trial.measure("Uploads stall", stalled_uploads(proxy, size), port=proxy.port)
    return rows
