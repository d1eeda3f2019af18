"""The whole outside world behind one address."""

import pickle
import threading
from pathlib import Path
from typing import Any, Self

from sandbox.analytics import Analytics
from sandbox.clock import SharedClock
from sandbox.clock_page import ClockPage
from sandbox.faults import Faults
from sandbox.http import Request, Response, Router
from sandbox.listener import Listener
from sandbox.mailbox import Mailbox
from sandbox.marketplaces import Marketplaces
from sandbox.registrars import Registry
from sandbox.resolver import Resolver
from sandbox.stripe.cards import ApiWithCards, StripeWithCards
from sandbox.stripe.checkout_page import CheckoutPage
from sandbox.stripe.control_page import ControlPage
from sandbox.tax_offices import TaxOffices


class Sandbox:
    """Handlers and Stripe's controls run one at a time, under `lock`. Port 0 is any free port."""

    def __init__(self, port: int = 0, smtp_port: int = 0, clock: SharedClock | None = None) -> None:
        self.lock = threading.RLock()
        self._listener = Listener(port, self._answer)
        self.url = self._listener.url
        self.faults = Faults()
        self.requests: list[Request] = []
        self.stripe = StripeWithCards(self.url, self.lock)
        self.registry = Registry()
        self.resolver = Resolver(self.registry)
        self.mailbox = Mailbox(smtp_port)
        self.analytics = Analytics(self.url)
        self.tax_offices = TaxOffices()
        self.marketplaces = Marketplaces()
        others = self.registry, self.mailbox, self.analytics, self.marketplaces
        self._services: list[Any] = [self.stripe, *others]
        self._api = ApiWithCards(self.stripe)
        parts = self._api, CheckoutPage(self.stripe), ControlPage(self.stripe), self.tax_offices
        routed = *parts, self.resolver, ClockPage(clock), *others
        self._router = Router(route for part in routed for route in part.routes)

    def __enter__(self) -> Self:
        self._listener.start()
        self.mailbox.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.faults.clear()
        self.stripe.close()
        self._listener.stop()
        self.mailbox.stop()

    def reset(self) -> None:
        """Forget everything but where webhooks go, so that one server can serve many tests."""
        self.faults.clear()
        self.stripe.stop_delivering()
        with self.lock:
            self.requests.clear()
            self.resolver.records.clear()
            self.tax_offices.reset()
            for service in self._services:
                service.reset()

    def save(self, file: Path) -> None:
        with self.lock:
            data = pickle.dumps([service.state for service in self._services])
        draft = file.with_name(file.name + ".new")
        draft.touch(mode=0o600)
        draft.write_bytes(data)
        draft.replace(file)

    def load(self, file: Path) -> None:
        """Only for a file that `save` wrote: a pickle is code."""
        states = pickle.loads(file.read_bytes())  # noqa: S301
        # An older file lacks the services that came later.
        for service, state in zip(self._services, states, strict=False):
            service.state = state

    def _answer(self, request: Request) -> Response | None:
        self.requests.append(request)
        response = self._api.keys.guard(request, lambda: self._act(request), self.faults.apply)
        request.status = response.status if response else None
        return response

    def _act(self, request: Request) -> Response:
        with self.lock:
            return self._router(request)
