import queue

import httpx
import pytest
import time_machine
from stripe import StripeClient

from sandbox.http import Response
from sandbox.listener import Listener
from sandbox.server import Sandbox


@pytest.fixture(scope="package")
def running_outside():
    with Sandbox() as running:
        yield running


@pytest.fixture
def outside(running_outside):
    yield running_outside
    running_outside.reset()


@pytest.fixture
def stripe(outside):
    return outside.stripe


@pytest.fixture
def sdk(outside):
    return StripeClient("sk_test_sandbox", base_addresses={"api": outside.url}).v1


@pytest.fixture(scope="package")
def web(running_outside):
    with httpx.Client(base_url=running_outside.url, trust_env=False) as client:
        yield client


@pytest.fixture
def frozen():
    with time_machine.travel(1_800_000_000, tick=False) as traveller:
        yield traveller


@pytest.fixture
def endpoint(stripe, monkeypatch):
    """Answers with its `statuses` in turn (None drops the connection), and then with 200."""

    def answer(request):
        status = listener.statuses.pop(0) if listener.statuses else 200
        listener.received.put(request)
        return status and Response(status)

    listener = Listener(0, answer)
    listener.statuses, listener.received = [], queue.Queue()
    listener.start()
    monkeypatch.setattr(stripe, "webhook_url", listener.url)
    yield listener
    stripe.stop_delivering()
    listener.stop()
