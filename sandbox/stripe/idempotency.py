"""Idempotency keys: for 24 hours, the first result again, even if it was a 500."""

from collections.abc import Callable
from dataclasses import replace

from sandbox.faults import Act
from sandbox.http import Request, Response, error
from sandbox.stripe.account import Account
from sandbox.stripe.books import SavedReply
from sandbox.stripe.objects import DAY, now


def _key(request: Request) -> str | None:
    applies = request.method == "POST" and request.path.startswith("/v1/")
    return request.headers.get("Idempotency-Key") if applies else None


class IdempotencyKeys:
    def __init__(self, account: Account) -> None:
        self._account = account
        self._in_flight: set[str] = set()

    def guard(
        self, request: Request, act: Act, faults: Callable[[Request, Act], Response | None]
    ) -> Response | None:
        """A key is in flight while its request is stalled, and a replay can meet a fault like any reply."""
        if not (key := _key(request)):
            return faults(request, act)
        with self._account.lock:
            if not (instead := self._earlier_answer(key, request)):
                self._in_flight.add(key)
        if instead:
            return faults(request, lambda: instead)
        try:
            response = faults(request, act)
            if response and response.status == 500:
                self.save(request, response)
            return response
        finally:
            self._in_flight.discard(key)

    def save(self, request: Request, response: Response) -> None:
        if key := _key(request):
            with self._account.lock:
                self._account.state.replies[key] = SavedReply(now(), (request.path, request.params), response)

    def _earlier_answer(self, key: str, request: Request) -> Response | None:
        if key in self._in_flight:
            return error(409, "Another request with this key is in progress.", code="idempotency_key_in_use")
        saved = self._account.state.replies.get(key)
        if not saved or now() - saved.at >= DAY:
            return None
        if saved.request != (request.path, request.params):
            return error(400, "This key was first used with other parameters.", type="idempotency_error")
        replayed = {"Idempotent-Replayed": "true", "Stripe-Should-Retry": "false"}
        return replace(saved.response, headers=saved.response.headers | replayed)
