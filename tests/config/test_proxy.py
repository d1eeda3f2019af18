"""What deploy/Caddyfile lets through to the shop, with real Caddy before a server that takes notes."""

import socket
import threading
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from http.client import HTTPResponse
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest
from django.urls import reverse

from catalog.portfolio.tables import MAX_BYTES, MEGABYTE
from config.local.ports import LOOPBACK, require_free
from payments.stripe.webhooks.view import MAX_BODY
from tests.support.caddy import caddy, programs
from tests.support.servers import needed

pytestmark = pytest.mark.slow

IMPORT = reverse("admin:catalog_domain_import")
PREVIEW = reverse("admin:catalog_domain_preview", args=[1])
EVERY_BYTE = bytes(range(256)) + "{http.request.host} é".encode()


class Notes(BaseHTTPRequestHandler):
    def do_GET(self):
        self.answer(self.server.page_status)

    def do_POST(self):
        self.server.begun.append(self.path)
        self.server.bodies.append(self.body())
        if self.path != "/crash":
            self.answer(200)

    def body(self):
        if length := self.headers["Content-Length"]:
            return self.rfile.read(int(length))
        chunks = []
        while chunk := self.rfile.read(int(self.rfile.readline(), 16) + 2)[:-2]:
            chunks.append(chunk)
        return b"".join(chunks)

    def answer(self, status):
        self.send_response(status)
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, *args):
        pass


@contextmanager
def taking_notes(port=0):
    with ThreadingHTTPServer((LOOPBACK, port), Notes) as server:
        server.begun, server.bodies, server.page_status = [], [], 200
        server.address = f"{LOOPBACK}:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server
        finally:
            server.shutdown()


@pytest.fixture(params=programs())
def program(request):
    return needed(request.param)


@pytest.fixture
def upstream():
    with taking_notes() as server:
        yield server


@pytest.fixture
def proxy(program, upstream):
    with caddy(upstream.address, program) as running:
        yield running


def post(proxy, path, content):
    return httpx.post(proxy.url + path, content=content, trust_env=False, timeout=60).status_code


def status(connection):
    with connection, HTTPResponse(connection) as response:
        response.begin()
        return response.status


def stalls(proxy):
    return [
        proxy.stall(),
        proxy.stall(length=None),
        proxy.stall(sent=MAX_BODY - 1, length=MAX_BODY),
        proxy.stall(sent=MAX_BODY, length=None),
        proxy.stall(IMPORT, sent=5 * MEGABYTE, length=MAX_BYTES),
        proxy.stall(IMPORT, sent=5 * MEGABYTE, length=None),
    ]


def test_whole_bodies_pass_unchanged_while_stalled_ones_wait_at_the_proxy(proxy, upstream):
    bodies = [b"", EVERY_BYTE, b"x" * MAX_BODY]
    with ExitStack() as waiting:
        for connection in stalls(proxy):
            waiting.enter_context(connection)
        for body in bodies:
            assert post(proxy, "/whole", body) == 200
            assert post(proxy, "/whole", iter([body[:100], body[100:]])) == 200
        assert set(upstream.begun) == {"/whole"}
    assert upstream.bodies == [body for body in bodies for _ in range(2)]


def test_a_body_that_times_out_is_refused_and_not_passed_on_cut_short(program, upstream):
    with caddy(upstream.address, program, body_seconds=1) as proxy:
        assert {status(connection) for connection in stalls(proxy)} == {408}
    assert upstream.begun == []


def test_a_body_whose_sender_hangs_up_is_not_passed_on_cut_short(proxy, upstream):
    for connection in stalls(proxy):
        connection.shutdown(socket.SHUT_WR)
        status(connection)  # once Caddy has answered, it is done with the request
    assert upstream.begun == []


def test_a_body_that_is_too_large_is_refused_before_its_end(proxy, upstream):
    assert status(proxy.stall(length=3 * MEGABYTE)) == 413
    assert status(proxy.stall(sent=2 * MEGABYTE + 300_000, length=None)) == 413
    assert status(proxy.stall(IMPORT, length=MAX_BYTES + 2 * MEGABYTE)) == 413
    assert upstream.begun == []


def test_the_largest_file_that_the_admin_imports_passes_with_its_form(proxy, upstream):
    length = MAX_BYTES + 100_000
    assert post(proxy, f"{PREVIEW}?again", bytes(length)) == 200
    assert upstream.begun == [f"{PREVIEW}?again"]
    assert len(upstream.bodies[0]) == length


def test_an_import_in_chunks_passes_unchanged(proxy, upstream):
    assert post(proxy, IMPORT, iter([EVERY_BYTE] * 10_000)) == 200
    assert upstream.bodies == [EVERY_BYTE * 10_000]


@pytest.mark.parametrize("refusal", [302, 403])
def test_no_large_body_is_held_for_someone_who_may_not_import(proxy, upstream, refusal):
    upstream.page_status = refusal
    assert status(proxy.stall(IMPORT, length=MAX_BYTES)) == refusal
    assert upstream.begun == []


def test_a_post_that_the_shop_took_is_never_repeated(proxy, upstream):
    assert [post(proxy, "/crash", body) for body in (b"once", b"")] == [502, 502]
    assert upstream.bodies == [b"once", b""]


def test_a_post_waits_through_a_restart_and_arrives_whole_and_once(program):
    port = require_free(LOOPBACK, 0)
    with caddy(f"{LOOPBACK}:{port}", program) as proxy, ThreadPoolExecutor() as pool:
        answer = pool.submit(post, proxy, "/whole", EVERY_BYTE)
        assert not wait([answer], timeout=0.6).done
        with taking_notes(port) as upstream:
            assert answer.result() == 200
    assert upstream.bodies == [EVERY_BYTE]
