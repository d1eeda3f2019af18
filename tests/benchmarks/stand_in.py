"""A Stripe that answers at once. The sandbox is faithful, but its own work would be part of every figure."""

import json
import socketserver
import threading
from contextlib import contextmanager
from urllib.parse import parse_qsl, urlsplit

from django.conf import settings

from sandbox.stripe import objects

_ACCOUNT = objects.account("acct_benchmark", "Benchmark", charges_enabled=True)
_EMPTY_LISTS = (
    "/v1/refunds",
    "/v1/disputes",
    "/v1/radar/early_fraud_warnings",
    "/v1/reviews",
    "/v1/payouts",
    "/v1/balance_transactions",
)
_MISSING = json.dumps(
    {"error": {"type": "api_error", "message": "The stand-in does not have this."}}
).encode()


def page(items, has_more=False):
    return {"object": "list", "url": "/v1/list", "data": items, "has_more": has_more}


class StandIn:
    def __init__(self):
        self.calls = 0
        # Something with `answer(path, query)`, for what is too large to prepare.
        self.history = None
        self._prepared = {}
        self._prepare("/v1/account", _ACCOUNT)
        self._prepare(f"/v1/accounts/{_ACCOUNT['id']}", _ACCOUNT)
        for path in _EMPTY_LISTS:
            self._prepare(path, page([]))

    def learn(self, sales):
        for sale in sales:
            self._prepare(f"/v1/checkout/sessions/{sale.session_id}", sale.session())
            for expanded in (False, True):
                self._prepare(
                    f"/v1/payment_intents/{sale.payment_id}", sale.intent(expanded=expanded), expanded
                )

    def _prepare(self, path, answer, with_charge=False):
        self._prepared[path, with_charge] = json.dumps(answer).encode()

    def answer(self, target):
        self.calls += 1
        path, _, query = target.partition("?")
        if self.history and (found := self.history.answer(path, dict(parse_qsl(query)))):
            return json.dumps(found).encode()
        return self._prepared.get((path, "latest_charge" in query))

    @contextmanager
    def serving(self):
        address = urlsplit(settings.STRIPE_API_BASE)
        with _Server((address.hostname, address.port), _Connection) as server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            try:
                yield
            finally:
                server.shutdown()


class _Server(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 128


class _Connection(socketserver.StreamRequestHandler):
    disable_nagle_algorithm = True

    def handle(self):
        """Only reads are asked for, so no request has a body."""
        while request := self.rfile.readline():
            while self.rfile.readline().strip():
                pass
            found = stripe.answer(request.split()[1].decode())
            status, body = (b"200 OK", found) if found else (b"404 Not Found", _MISSING)
            head = b"HTTP/1.1 %b\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n"
            self.wfile.write(head % (status, len(body)) + body)


stripe = StandIn()
