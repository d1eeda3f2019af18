"""A threaded HTTP/1.1 server on loopback."""

import contextlib
import socket
import sys
import threading
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from sandbox.http import Request, Response

LOOPBACK = "127.0.0.1"
MAX_BODY_BYTES = 20_000_000


class Listener(ThreadingHTTPServer):
    request_queue_size = 512

    def __init__(self, port: int, answer: Callable[[Request], Response | None]) -> None:
        self.answer = answer
        self.connections: set[socket.socket] = set()
        super().__init__((LOOPBACK, port), _Connection)
        self.url = f"http://{LOOPBACK}:{self.server_port}"

    def start(self) -> None:
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def stop(self) -> None:
        self.shutdown()
        self.server_close()
        for connection in list(self.connections):
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # Clients may give up or die at any time.
            super().handle_error(request, client_address)


class _Connection(BaseHTTPRequestHandler):
    server: Listener
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        self.server.connections.add(self.connection)
        try:
            super().handle()
        finally:
            self.server.connections.discard(self.connection)

    def exchange(self) -> None:
        length = self.headers.get("Content-Length", "0")
        if not length.isdecimal() or int(length) > MAX_BODY_BYTES:
            self.send_error(413, f"Content-Length must be at most {MAX_BODY_BYTES}")
            return
        path, _, query = self.path.partition("?")
        response = self.server.answer(
            Request(self.command, path, query, self.headers, self.rfile.read(int(length)))
        )
        if response is None:
            self.close_connection = True
            return
        self.send_response_only(response.status)
        headers = {"Date": self.date_time_string(), **response.headers}
        for name, value in {**headers, "Content-Length": str(len(response.body))}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(response.body)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = exchange

    def log_message(self, format: str, *args: Any) -> None:
        """Stay quiet: `Sandbox.requests` is the log."""
