"""Stripe's side of the webhook. Requests are signed beforehand, so sending one is two system calls."""

import hmac
import re
import select
import socket
import time
from contextlib import ExitStack
from dataclasses import dataclass

from django.conf import settings

from config.local.ports import LOOPBACK
from tests.benchmarks.figures import require

WEBHOOK = "/webhooks/stripe/"
CONNECTIONS = 16
_LENGTH = re.compile(rb"content-length: (\d+)", re.IGNORECASE)


@dataclass(frozen=True)
class Endpoint:
    port: int
    path: str

    def signed(self, body):
        now = int(time.time())
        digest = hmac.digest(settings.STRIPE_WEBHOOK_SECRETS[0].encode(), b"%d.%b" % (now, body), "sha256")
        head = (
            f"POST {self.path} HTTP/1.1\r\nHost: {LOOPBACK}:{self.port}\r\n"
            "User-Agent: Stripe/1.0 (+https://stripe.com/docs/webhooks)\r\n"
            "Accept: */*; q=0.5, application/xml\r\nCache-Control: no-cache\r\n"
            f"Content-Type: application/json; charset=utf-8\r\nContent-Length: {len(body)}\r\n"
            f"Stripe-Signature: t={now},v1={digest.hex()}\r\n\r\n"
        )
        return head.encode() + body

    def deliver(self, bodies):
        """Send each once and see it answered 200. Gives `perf_counter` as it was before the first."""
        return exchange(self.port, list(map(self.signed, bodies)))

    def seconds_for(self, bodies):
        began = self.deliver(bodies)
        return time.perf_counter() - began


def exchange(port, requests, status=200, connections=CONNECTIONS):
    waiting = requests[::-1]
    with ExitStack() as stack:
        poller, lines = stack.enter_context(select.epoll()), {}
        for _ in range(min(connections, len(requests))):
            line = stack.enter_context(socket.create_connection((LOOPBACK, port)))
            line.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            poller.register(line, select.EPOLLIN)
            lines[line.fileno()] = line
        began = time.perf_counter()
        for line in lines.values():
            line.sendall(waiting.pop())
        received, unanswered = dict.fromkeys(lines, b""), len(requests)
        while unanswered:
            ready = poller.poll(60)
            require(ready, f"port {port} stopped answering")
            for number, _ in ready:
                chunk = lines[number].recv(65536)
                require(chunk, f"port {port} hung up")
                received[number] += chunk
                if _is_whole(received[number]):
                    require(received[number].startswith(b"HTTP/1.1 %d" % status), received[number][:500])
                    received[number], unanswered = b"", unanswered - 1
                    if waiting:
                        lines[number].sendall(waiting.pop())
    return began


def _is_whole(response):
    head, gap, body = response.partition(b"\r\n\r\n")
    if length := _LENGTH.search(head):
        return bool(gap) and len(body) >= int(length[1])
    return body.endswith(b"0\r\n\r\n")
