"""Feed the shop oversized input, in a process with little memory and CPU time to spare. Prints each answer.

Usage: python -m tests.faults.capped API_TOKEN FILE...
"""

import hmac
import io
import json
import resource
import sys
import time
from pathlib import Path
from wsgiref.util import setup_testing_defaults

from django.conf import settings
from django.core.management import CommandError, call_command

from config.wsgi import application

SPARE_BYTES, SPARE_SECONDS = 300_000_000, 10


class Endless(io.RawIOBase):
    def readinto(self, buffer):
        buffer[:] = b"[" * len(buffer)
        return len(buffer)


def cap():
    used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (used + SPARE_BYTES, resource.RLIM_INFINITY))
    resource.setrlimit(
        resource.RLIMIT_CPU, (int(time.process_time()) + SPARE_SECONDS, resource.RLIM_INFINITY)
    )


def post(path, body, **headers):
    stream, length = (Endless(), 10**12) if body is None else (io.BytesIO(body), len(body))
    environ = {"REQUEST_METHOD": "POST", "PATH_INFO": path, "CONTENT_TYPE": "application/json"}
    environ |= {"CONTENT_LENGTH": str(length), "wsgi.input": stream, "REMOTE_ADDR": "127.0.0.1", **headers}
    setup_testing_defaults(environ)
    statuses = []
    application(environ, lambda status, headers: statuses.append(int(status[:3])))
    return statuses[0]


def to_webhook(body, **headers):
    now, secret = int(time.time()), settings.STRIPE_WEBHOOK_SECRETS[0].encode()
    signature = hmac.digest(secret, b"%d.%b" % (now, body or b""), "sha256").hex()
    return post("/webhooks/stripe/", body, **{"HTTP_STRIPE_SIGNATURE": f"t={now},v1={signature}", **headers})


def to_importer(file):
    try:
        call_command("import_domains", file, "--dry-run", verbosity=0, stdout=io.StringIO())
    except CommandError as refusal:
        return f"refused: {refusal}"
    return "read"


def main(token, *files):
    def to_api(body):
        return post("/api/v1/orders/", body, HTTP_AUTHORIZATION=f"Token {token}", HTTP_IDEMPOTENCY_KEY="key")

    feeds = {
        "webhook, endless": lambda: to_webhook(None),
        "webhook, endless and chunked": lambda: to_webhook(None, HTTP_TRANSFER_ENCODING="chunked"),
        "webhook, nested": lambda: to_webhook(b"[" * 500_000 + b"]" * 500_000),
        "webhook, a long number": lambda: to_webhook(b"9" * 1_000_000),
        "webhook, a long header": lambda: to_webhook(b"{}", HTTP_STRIPE_SIGNATURE="t=1" + ",v1=0" * 100_000),
        "API, endless": lambda: to_api(None),
        "API, nested": lambda: to_api(b"[" * 8000 + b"]" * 8000),
        "API, a long number": lambda: to_api(b'{"amount_minor": %b}' % (b"9" * 16_000)),
        **{Path(file).name: lambda file=file: to_importer(file) for file in files},
    }
    for name, feed in feeds.items():
        cap()
        print(json.dumps([name, feed()]), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
