import threading
from concurrent.futures import ThreadPoolExecutor
from wsgiref.util import setup_testing_defaults

import pytest
from django.db import connection, connections
from django.http import HttpResponse, StreamingHttpResponse

from config.request_lanes import Lane, Lanes
from config.wsgi import turn_away
from tests.config.commands import eventually


class Server:
    """Lanes one place wide, around pages that end when the test says so."""

    def __init__(self, pool):
        self.pool, self.may_end, self.served, self.databases = pool, threading.Event(), [], set()
        self.lanes = Lanes(self.application, turn_away, {"/urgent"}, width=1, most_waiting=3)

    def application(self, environ, start_response):
        path = environ["PATH_INFO"]
        self.served.append(path)
        self.databases.add(connections["default"])
        if path == "/slow":
            assert self.may_end.wait(60)
        if path == "/broken":
            raise ZeroDivisionError
        start_response("200 OK", [])
        if path == "/download":
            return StreamingHttpResponse(backend_id() for _ in range(2))
        return HttpResponse(backend_id())

    def begin(self, path):
        environ, statuses = {"PATH_INFO": path}, []
        setup_testing_defaults(environ)
        body = self.lanes(environ, lambda status, headers: statuses.append(int(status[:3])))
        return statuses[0], body

    def get(self, path):
        return self.pool.submit(self.begin, path)

    def queue(self, path):
        ahead = len(self.lanes.ordinary.waiting)
        answer = self.get(path)
        eventually(lambda: len(self.lanes.ordinary.waiting) > ahead)
        return answer

    def block(self):
        self.get("/slow")
        eventually(lambda: self.served)


def backend_id():
    with connection.cursor() as cursor:
        return str(cursor.execute("SELECT pg_backend_pid()").fetchone())


@pytest.fixture
def server(db):
    with ThreadPoolExecutor(8) as pool:
        yield (server := Server(pool))
        server.may_end.set()
    for database in server.databases:
        database.close()


def test_a_webhook_passes_pages_that_wait_and_they_are_then_served_in_turn(server):
    server.block()
    pages = [server.queue(f"/{number}") for number in range(3)]
    assert server.get("/urgent").result(60)[0] == 200
    server.may_end.set()
    assert [page.result(60)[0] for page in pages] == [200] * 3
    assert server.served == ["/slow", "/urgent", "/0", "/1", "/2"]
    assert len(server.databases) == 2


@pytest.mark.parametrize(
    ("path", "words"), [("/", b"<h1>The shop is"), ("/api/v1/orders/", b'"unavailable"')]
)
def test_a_page_for_which_there_is_no_room_to_wait_is_told_so_at_once(server, path, words):
    server.block()
    for _ in range(3):
        server.queue("/")
    status, body = server.get(path).result(60)
    assert (status, words in b"".join(body)) == (503, True)
    assert server.get("/urgent").result(60)[0] == 200


def test_turning_away_opens_no_connection_and_speaks_the_readers_language(server):
    def visit():
        environ = {"HTTP_ACCEPT_LANGUAGE": "es"}
        setup_testing_defaults(environ)
        return b"".join(turn_away(environ, lambda status, headers: None)), connection.connection

    page, opened = server.pool.submit(visit).result(60)
    assert opened is None
    assert b'<html lang="es">' in page and b"The shop is" not in page


def test_a_page_that_crashes_gives_its_place_back(server):
    assert isinstance(server.get("/broken").exception(60), ZeroDivisionError)
    assert server.get("/").result(60)[0] == 200


def test_a_download_keeps_its_place_and_connection_until_it_is_closed(server):
    def download():
        _, body = server.begin("/download")
        page = server.queue("/")
        chunk = next(iter(body))
        body.close()
        return chunk, page

    chunk, page = server.pool.submit(download).result(60)
    assert page.result(60) == (200, [chunk])


def test_a_bursts_connections_are_closed_after_a_quiet_spell_but_for_the_next_and_those_in_use(db):
    lane, databases = Lane(4, most_waiting=0), []
    with ThreadPoolExecutor(4) as pool:

        def use(meanwhile):
            with lane.place():
                backend_id()
                databases.append(connections["default"])
                meanwhile()

        def burst(width, meanwhile=None):
            all_inside = threading.Barrier(width, meanwhile, timeout=60)
            list(pool.map(use, [all_inside.wait] * width))

        def open_after_a_look():
            lane.close_spares()
            return sum(database.connection is not None for database in set(databases))

        burst(4, meanwhile=lane.close_spares)
        assert open_after_a_look() == 4
        burst(2)
        assert [open_after_a_look() for _ in range(3)] == [2, 1, 1]
        burst(1)
        assert open_after_a_look() == 1
    databases[-1].close()
