"""The sandbox, with unreliable webhooks, and a door for each host so that it can be struck in mid-call."""

import random
import re
import threading
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from http import HTTPStatus

import httpx
from django.conf import settings

from sandbox.listener import Listener
from sandbox.server import Sandbox
from sandbox.stripe import Event
from sandbox.stripe.webhooks import NO_ANSWER

LOST, DUPLICATED = 0.03, 0.10


@dataclass
class Trap:
    """Calls `strike(host)` while that host waits for the answer to a matching request."""

    call: str
    strike: Callable
    arrives: bool
    is_answered: bool = True
    sprung: bool = False


class World(Sandbox):
    def __init__(self, seed):
        super().__init__()
        self.webhook_urls = []
        self.webhooks = Counter()
        self.acknowledged = set()
        self.traps = []
        self.open_calls = 0
        self._trapping = threading.Lock()
        self._doors = []
        self._dice = random.Random(seed)
        self._client = httpx.Client(timeout=10, trust_env=False)
        self.stripe.transport = self._deliver

    def __exit__(self, *exception):
        super().__exit__(*exception)
        self._client.close()
        for door in self._doors:
            door.stop()

    def deliver_to(self, shops):
        self.webhook_urls = [f"{url}/webhooks/stripe/" for url in shops]
        self.stripe.webhook_secret = settings.STRIPE_WEBHOOK_SECRETS[0]
        self.stripe.start_delivering()

    def door_for(self, host):
        door = Listener(0, partial(self._answer_from, host))
        door.start()
        self._doors.append(door)
        return door.url

    def _answer_from(self, host, request):
        call = f"{request.method} {request.path}"
        with self._trapping:
            trap = next((trap for trap in self.traps if re.match(trap.call, call)), None)
            if trap:
                self.traps.remove(trap)
            self.open_calls += 1
        try:
            return self._spring(trap, host, request) if trap else self._answer(request)
        finally:
            with self._trapping:
                self.open_calls -= 1

    def _spring(self, trap, host, request):
        response = self._answer(request) if trap.arrives else None
        trap.strike(host)
        trap.sprung = True
        return response if trap.is_answered else None

    def _deliver(self, body, headers):
        luck = self._dice.random()
        if luck < LOST:
            self.webhooks["lost for good"] += 1
            return HTTPStatus.OK
        if luck < LOST + DUPLICATED:
            self.webhooks["duplicated"] += 1
            self._post(body, headers)
        return self._post(body, headers)

    def _post(self, body, headers):
        try:
            status = self._client.post(
                self._dice.choice(self.webhook_urls), content=body, headers=headers
            ).status_code
        except httpx.TransportError:
            status = NO_ANSWER
        if status == HTTPStatus.OK:
            self.acknowledged.add(Event(body).id)
        self.webhooks["acknowledged" if status == HTTPStatus.OK else "failed"] += 1
        return status
