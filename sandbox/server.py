"""The whole outside world behind one address."""

import threading
from typing import Self

from sandbox.faults import Faults
from sandbox.http import Request, Response, Router
from sandbox.listener import Listener
from sandbox.registrars import Registry


class Sandbox:
    """Handlers run one at a time, under `lock`. A route is (method, "/path/{name}", handler)."""

    def __init__(self, port: int = 0) -> None:
        self.lock = threading.RLock()
        self._listener = Listener(port, self._answer)
        self.url = self._listener.url
        self.faults = Faults()
        self.requests: list[Request] = []
        self.registry = Registry()
        self._router = Router(self.registry.routes)

    def __enter__(self) -> Self:
        self._listener.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.faults.clear()
        self._listener.stop()

    def reset(self) -> None:
        self.faults.clear()
        with self.lock:
            self.requests.clear()
            self.registry.reset()

    def _answer(self, request: Request) -> Response | None:
        self.requests.append(request)
        response = self.faults.apply(request, lambda: self._act(request))
        request.status = response.status if response else None
        return response

    def _act(self, request: Request) -> Response:
        with self.lock:
            return self._router(request)
