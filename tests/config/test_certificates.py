"""From a name's zone to its page over HTTPS: real NSD, Pebble and Caddy before the real landers."""

import json
import socket
import ssl
import subprocess
import threading
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from http.client import HTTPResponse
from wsgiref.simple_server import make_server

import httpx
import pytest
from django.db import connections

from catalog.models import Domain
from config import wsgi
from config.local.ports import LOOPBACK, require_free
from fulfillment.dns.zone_folder import export_zones
from storefront.landers.application import Landers
from tests.config.commands import eventually
from tests.support.caddy import CADDYFILE, programs
from tests.support.servers import PATH, listening, needed, nsd, pebble

pytestmark = [pytest.mark.slow, pytest.mark.django_db(transaction=True)]

SHOP, LISTED, SOLD, STRANGER = "seller.example", "harbor.example", "sold.example", "stranger.example"


@contextmanager
def the_shop():
    with make_server(
        LOOPBACK, 0, Landers(wsgi.application, nullcontext, wsgi.BARE_VIEWS, nullcontext)
    ) as server:
        thread = threading.Thread(target=lambda: (server.serve_forever(0.01), connections.close_all()))
        thread.start()
        try:
            yield f"{LOOPBACK}:{server.server_port}"
        finally:
            server.shutdown()
            thread.join()


def caddy_before(upstream, program, folder, authority, http, https):
    """The shipped file, but on loopback and with Pebble as the only authority."""
    folder.mkdir()
    env = {"PATH": PATH, "HOME": str(folder), "SHOP_HOST": f"https://{SHOP}", "SHOP_UPSTREAM": upstream}
    adapted = subprocess.run(
        [program, "adapt", "--config", CADDYFILE], env=env, capture_output=True, check=True
    )
    apps = json.loads(adapted.stdout)["apps"]
    apps["http"] |= {"http_port": http, "https_port": https}
    for server in apps["http"]["servers"].values():
        server["listen"] = [f"{LOOPBACK}:{ {':80': http, ':443': https}[each] }" for each in server["listen"]]
    issuer = {"module": "acme", "ca": authority.directory, "test_ca": authority.directory}
    issuer["trusted_roots_pem_files"] = [str(authority.own_certificate)]
    issuer["challenges"] = {"bind_host": LOOPBACK}
    issuer["challenges"] |= {"http": {"alternate_port": http}, "tls-alpn": {"alternate_port": https}}
    for policy in apps["tls"]["automation"]["policies"]:
        policy["issuers"] = [issuer]
    (folder / "caddy.json").write_text(json.dumps({"admin": {"disabled": True}, "apps": apps}))
    return listening([program, "run", "--config", folder / "caddy.json"], folder, https, **env)


def ask(port, host, trusting=None, request="GET /", rest="\r\n"):
    connection = socket.create_connection((LOOPBACK, port), timeout=60)
    with trusting.wrap_socket(connection, server_hostname=host) if trusting else connection as connection:
        connection.sendall(f"{request} HTTP/1.1\r\nHost: {host}\r\n{rest}".encode())
        with HTTPResponse(connection) as response:
            response.begin()
            return response.status, response.headers, response.read().decode()


@pytest.mark.parametrize("program", programs())
def test_only_names_on_sale_get_a_certificate_and_plain_http_is_served(program, tmp_path, settings):
    settings.ALLOWED_HOSTS = [SHOP]
    # All four point here, so only the shop's answer can keep a certificate from them.
    for name in (SHOP, LISTED, SOLD, STRANGER):
        Domain.objects.create(name=name, status="sold" if name == SOLD else "listed")
    export_zones(tmp_path / "zones")
    Domain.objects.filter(name__in=[SHOP, STRANGER]).delete()
    http, https = require_free(LOOPBACK, 0), require_free(LOOPBACK, 0)
    with ExitStack() as running:
        nameserver = running.enter_context(nsd(tmp_path / "nsd"))
        nameserver.serve(tmp_path / "zones")
        eventually(lambda: nameserver.ask(SHOP, "A") == [LOOPBACK])
        authority = running.enter_context(pebble(tmp_path / "pebble", nameserver.port, http, https))
        upstream = running.enter_context(the_shop())
        running.enter_context(
            caddy_before(upstream, needed(program), tmp_path / "caddy", authority, http, https)
        )
        its_own = ssl.create_default_context(cafile=authority.own_certificate)
        trusting = ssl.create_default_context(
            cadata=httpx.get(authority.root_url, verify=its_own, trust_env=False).text
        )

        for way in ((http, LISTED), (https, LISTED, trusting), (https, f"www.{LISTED}", trusting)):
            status, headers, page = ask(*way)
            assert (status, headers["Strict-Transport-Security"], headers["Set-Cookie"]) == (200, None, None)
            assert LISTED in page
        for host in (SOLD, STRANGER, f"mail.{LISTED}"):
            with pytest.raises(ssl.SSLError, match="ALERT"):
                ask(https, host, trusting)
        assert [ask(http, host)[0] for host in (SOLD, STRANGER)] == [200, 404]

        def shop_answers():
            with suppress(ssl.SSLError):
                return ask(https, SHOP, trusting, "GET /healthz")[0] == 200

        eventually(shop_answers, seconds=60)
        assert ask(http, SHOP)[1]["Location"].startswith(f"https://{SHOP}")

        # No other host is a way around the buffering of bodies.
        stalled = "Content-Length: 1000\r\n\r\nxx"
        for way in ((http, STRANGER, None), (https, LISTED, trusting)):
            assert ask(*way, "POST /webhooks/stripe/", stalled)[0] == 405
            assert ask(*way, "GET /healthz", stalled)[0] == 413
            assert (
                ask(*way, "GET /healthz", "Transfer-Encoding: chunked\r\n\r\n2\r\nxx\r\n0\r\n\r\n")[0] == 413
            )
    certified = {file.stem for file in (tmp_path / "caddy").rglob("*.crt")}
    assert certified == {SHOP, LISTED, f"www.{LISTED}"}
