"""The shipped Caddyfile on loopback, with no admin endpoint and no certificates."""

import json
import os
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from config.local.ports import LOOPBACK, require_free

CADDYFILE = Path(__file__).parents[2] / "deploy" / "Caddyfile"


@dataclass(frozen=True)
class Proxy:
    port: int
    pid: int

    @property
    def url(self):
        return f"http://{LOOPBACK}:{self.port}"

    def connect(self):
        return socket.create_connection((LOOPBACK, self.port), timeout=15)

    def stall(self, path="/webhooks/stripe/", *, sent=10, length=1000):
        """Begin a POST and stop after `sent` bytes. No `length` means chunked. Returns the open socket."""
        framing = f"Content-Length: {length}" if length else "Transfer-Encoding: chunked"
        head = f"POST {path} HTTP/1.1\r\nHost: {LOOPBACK}:{self.port}\r\n{framing}\r\n\r\n".encode()
        part = b"x" * sent
        connection = self.connect()
        connection.sendall(head + (part if length else b"%x\r\n%b\r\n" % (sent, part)))
        return connection


def programs():
    """`caddy` on the PATH, and any that TEST_CADDIES lists, separated by colons."""
    return ["caddy", *filter(None, os.environ.get("TEST_CADDIES", "").split(os.pathsep))]


@contextmanager
def caddy(upstream, program="caddy", *, body_seconds=None):
    """Run `program` in front of `upstream`, which is like `127.0.0.1:8000`. Yields a `Proxy`."""
    port = require_free(LOOPBACK, 0)
    with tempfile.TemporaryDirectory() as home:
        env = {"PATH": os.environ["PATH"], "HOME": home}
        env |= {"SHOP_HOST": f"http://{LOOPBACK}:{port}", "SHOP_UPSTREAM": upstream}
        if body_seconds:
            env["SHOP_BODY_SECONDS"] = str(body_seconds)
        config, log = Path(home, "caddy.json"), Path(home, "caddy.log")
        config.write_text(json.dumps(_on_loopback(program, env, port)))
        with log.open("w") as output:
            process = subprocess.Popen([program, "run", "--config", config], env=env, stderr=output)
        try:
            proxy = Proxy(port, process.pid)
            deadline = time.monotonic() + 60
            while not _listens(proxy):
                assert process.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.02)
            yield proxy
        finally:
            process.kill()
            process.wait()


@contextmanager
def stalled_uploads(proxy, number):
    """Small and large, with a length and in chunks, to the webhook and to a form."""
    kinds = [(10, 1000), (900_000, 1_000_000), (10, None), (900_000, None)]
    with ExitStack() as uploads:
        for turn in range(number):
            sent, length = kinds[turn % len(kinds)]
            path = "/webhooks/stripe/" if turn % 3 else "/accounts/login/"
            uploads.enter_context(proxy.stall(path, sent=sent, length=length))
        yield


def _on_loopback(program, env, port):
    adapted = subprocess.run([program, "adapt", "--config", CADDYFILE], env=env, capture_output=True)
    assert adapted.returncode == 0, adapted.stderr.decode()
    config = json.loads(adapted.stdout)
    (server,) = (
        each for each in config["apps"]["http"]["servers"].values() if each["listen"] == [f":{port}"]
    )
    server |= {"listen": [f"{LOOPBACK}:{port}"], "automatic_https": {"disable": True}}
    return {"admin": {"disabled": True}, "apps": {"http": {"servers": {"shop": server}}}}


def _listens(proxy):
    try:
        proxy.connect().close()
    except ConnectionRefusedError:
        return False
    return True
