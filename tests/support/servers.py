"""Real NSD and Pebble on loopback, each in a folder of the test's own."""

import json
import os
import shutil
import socket
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import dns.message
import dns.query
import dns.rcode
import pytest

from config.local.ports import LOOPBACK, require_free
from tests.config.commands import eventually

DEPLOY = Path(__file__).parents[2] / "deploy"
PATH = os.environ["PATH"] + ":/usr/sbin"


def needed(program):
    if not shutil.which(program, path=PATH):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not on the PATH")
    return program


@contextmanager
def listening(line, folder, port, **variables):
    log = folder / "log"
    with log.open("w") as output:
        env = {"PATH": PATH, "HOME": str(folder), **variables}
        process = subprocess.Popen(line, env=env, stdout=output, stderr=output)

    def answers():
        assert process.poll() is None, log.read_text()
        with socket.socket() as probe:
            return probe.connect_ex((LOOPBACK, port)) == 0

    with process:
        try:
            eventually(answers, seconds=60)
            yield
        finally:
            process.terminate()


@dataclass(frozen=True)
class Nsd:
    folder: Path
    port: int

    def serve(self, zones):
        subprocess.run([DEPLOY / "domainseal-nsd", zones, self.folder], env={"PATH": PATH}, check=True)

    def ask(self, name, kind):
        """The records as text, or the code of an error."""
        reply = dns.query.udp(dns.message.make_query(name, kind), LOOPBACK, timeout=10, port=self.port)
        if reply.rcode():
            return dns.rcode.to_text(reply.rcode())
        return sorted(record.to_text() for records in reply.answer for record in records)


@contextmanager
def nsd(folder):
    """With the shipped settings, laid out as in Debian's /etc/nsd."""
    port, more = require_free(LOOPBACK, 0), folder / "nsd.conf.d"
    more.mkdir(parents=True)
    (more / "domainseal.conf").write_text((DEPLOY / "nsd.conf").read_text().replace("/run/nsd", str(folder)))
    files = "".join(f"{name}: {folder}/{name}\n" for name in ("pidfile", "zonelistfile", "xfrdfile"))
    (folder / "nsd.conf").write_text(
        f'server:\nip-address: {LOOPBACK}@{port}\nusername: ""\nxfrdir: {folder}\n{files}'
        f'include: "{more}/*.conf"\n'
    )
    with listening([needed("nsd"), "-d", "-c", folder / "nsd.conf"], folder, port):
        yield Nsd(folder, port)


@dataclass(frozen=True)
class Pebble:
    directory: str
    root_url: str
    own_certificate: Path


@contextmanager
def pebble(folder, dns_port, http_port, https_port):
    """A certificate authority that really validates each name, which it looks up at `dns_port`."""
    folder.mkdir()
    certificate, key = folder / "certificate.pem", folder / "key.pem"
    request = "openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=pebble"
    files = ["-addext", f"subjectAltName=IP:{LOOPBACK}", "-out", certificate, "-keyout", key]
    subprocess.run([*request.split(), *files], check=True, capture_output=True)
    port, management = require_free(LOOPBACK, 0), require_free(LOOPBACK, 0)
    options = {
        "listenAddress": f"{LOOPBACK}:{port}",
        "managementListenAddress": f"{LOOPBACK}:{management}",
        "certificate": str(certificate),
        "privateKey": str(key),
        "httpPort": http_port,
        "tlsPort": https_port,
    }
    (folder / "pebble.json").write_text(json.dumps({"pebble": options}))
    line = [needed("pebble"), "-config", folder / "pebble.json", "-dnsserver", f"{LOOPBACK}:{dns_port}"]
    with listening(line, folder, port, PEBBLE_VA_NOSLEEP="1", PEBBLE_WFE_NONCEREJECT="0"):
        yield Pebble(
            f"https://{LOOPBACK}:{port}/dir", f"https://{LOOPBACK}:{management}/roots/0", certificate
        )
