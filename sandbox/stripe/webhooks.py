"""Signing and sending events: on request, or in the background with retries."""

import hmac
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from itertools import islice

import httpx

from sandbox.http import Json
from sandbox.stripe.account import atomic
from sandbox.stripe.books import Delivery
from sandbox.stripe.endpoints import Endpoints, is_loopback
from sandbox.stripe.events import Event
from sandbox.stripe.objects import DAY, now

Transport = Callable[[bytes, dict[str, str]], int]
NO_ANSWER = 0
RETRY_PERIOD = 3 * DAY
LONGEST_WAIT = 30  # Seconds. Stripe waits hours, which nobody watching a demo would.


class Webhooks(Endpoints):
    """A replaced `transport` carries the events of every endpoint, and outlives `reset`."""

    def __init__(self, url: str, lock: AbstractContextManager[object]) -> None:
        super().__init__(url, lock)
        self.transport: Transport = self._post
        self._client = httpx.Client(timeout=10, trust_env=False)
        self._stopped = threading.Event()
        self._courier: threading.Thread | None = None

    def sign(self, body: bytes, secret: str | None = None, at: float | None = None) -> str:
        """The value of the Stripe-Signature header."""
        timestamp = self.now() if at is None else int(at)
        key = (self.webhook_secret if secret is None else secret).encode()
        return f"t={timestamp},v1={hmac.digest(key, b'%d.%b' % (timestamp, body), 'sha256').hex()}"

    @atomic
    def undelivered(self) -> list[Event]:
        """Events not yet answered with a 2xx, oldest first."""
        return [delivery.event for delivery in self.state.deliveries.values()]

    @atomic
    def lose(self, *events: Event) -> None:
        """Stop trying to deliver these. They stay in the API's list."""
        for event in events:
            self.state.deliveries.pop(event.id, None)

    @atomic
    def resend(self, *events: Event, copies: int = 1, delay: float = 0) -> None:
        """Hand these to the background deliverer."""
        for event in events:
            self.state.deliveries[event.id] = Delivery(event, due=time.time() + delay, copies=copies)

    def deliver(self, *events: Event) -> list[int]:
        """Send each once, in this thread. Returns each one's worst status, which may be `NO_ANSWER`."""
        statuses = []
        for event in events:
            statuses.append(self._send(event))
            if httpx.codes.is_success(statuses[-1]):
                self.lose(event)
        return statuses

    def start_delivering(self) -> None:
        self._stopped.clear()
        self._courier = threading.Thread(target=self._keep_delivering, daemon=True)
        self._courier.start()

    def stop_delivering(self) -> None:
        self._stopped.set()
        if self._courier:
            self._courier.join()

    def close(self) -> None:
        self.stop_delivering()
        self._client.close()

    def _keep_delivering(self) -> None:
        with ThreadPoolExecutor(max_workers=8) as pool:
            while not self._stopped.is_set():
                if not list(pool.map(self._attempt, self._due(limit=8))):
                    self._stopped.wait(0.05)

    @atomic
    def _due(self, limit: int) -> list[Delivery]:
        moment = time.time()
        return list(islice((each for each in self.state.deliveries.values() if each.due <= moment), limit))

    def _attempt(self, delivery: Delivery) -> None:
        if not self._subscribers(delivery.event) or httpx.codes.is_success(self._send(delivery.event)):
            delivery.copies -= 1
        else:
            delivery.due = time.time() + min(2**delivery.failures / 2, LONGEST_WAIT)
            delivery.failures = min(delivery.failures + 1, LONGEST_WAIT)
        if not delivery.copies or now() - delivery.event.payload["created"] > RETRY_PERIOD:
            self.lose(delivery.event)

    def _subscribers(self, event: Event) -> list[Json]:
        return [
            each
            for each in self.endpoints or ([] if self.transport == self._post else [self.preset])
            if each["status"] == "enabled"
            and ("*" in each["enabled_events"] or event.type in each["enabled_events"])
        ]

    def _send(self, event: Event) -> int:
        statuses = [self._send_to(endpoint, event) for endpoint in self._subscribers(event)]
        return min(statuses, key=httpx.codes.is_success, default=NO_ANSWER)

    def _send_to(self, endpoint: Json, event: Event) -> int:
        if (version := endpoint["api_version"] or self.default_api_version) != event.payload["api_version"]:
            event = event.altered(api_version=version)
        headers = {
            "Content-Type": "application/json; charset=utf-8",
            "Stripe-Signature": self.sign(event.body, endpoint["secret"]),
        }
        if endpoint is self.preset or self.transport != self._post:
            return self.transport(event.body, headers)
        # Whoever calls the API chooses this address, and nothing may leave the machine on their word.
        return self._post(event.body, headers, endpoint["url"]) if is_loopback(endpoint["url"]) else NO_ANSWER

    def _post(self, body: bytes, headers: dict[str, str], url: str = "") -> int:
        try:
            return self._client.post(url or self.webhook_url, content=body, headers=headers).status_code
        except httpx.TransportError:
            return NO_ANSWER
