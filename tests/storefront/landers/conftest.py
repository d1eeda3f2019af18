from contextlib import nullcontext

import httpx
import pytest

from config import wsgi
from storefront.landers.application import Landers
from storefront.landers.memory import Memory

CHROME = "Mozilla/5.0 (X11; Linux) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36"


class Web:
    """One web process, with a clock and an upkeep that the test drives."""

    def __init__(self, place=nullcontext, most_names=1000):
        self.now, self.memory = 0, Memory(most_names, clock=lambda: self.now)
        self.landers = Landers(wsgi.application, place, wsgi.BARE_VIEWS, nullcontext, self.memory)
        self.client = httpx.Client(transport=httpx.WSGITransport(self.landers), base_url="http://localhost")

    def get(self, host="harbor.example", path="/", method="GET", **headers):
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        return self.client.request(method, path, headers={"host": host, "user-agent": CHROME, **headers})

    def later(self, *request, **headers):
        self.now += 5
        return self.get(*request, **headers)

    def may_get_certificate(self, host):
        return self.get("shop:8000", f"/tls/allowed?domain={host}").status_code


@pytest.fixture
def web(db):
    return Web()
