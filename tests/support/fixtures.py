from unittest.mock import patch

import pytest
import time_machine
from django.test import Client
from django.utils import timezone

from core import bulkhead
from core.outbox.job_types import DECLARED, HANDLERS, JobType
from core.outbox.queues import Queue
from sandbox.server import Sandbox
from tests.support.job_crashes import watching_jobs
from tests.support.shop import Shop


@pytest.fixture(autouse=True)
def _no_job_crashes():
    with watching_jobs():
        yield


@pytest.fixture(scope="session")
def sandbox_server():
    with Sandbox() as server:
        yield server


def post_webhook(body, headers):
    response = Client().post("/webhooks/stripe/", body, content_type="application/json", headers=headers)
    return response.status_code


@pytest.fixture
def sandbox(sandbox_server, settings):
    """An empty outside world, which the shop's settings point at."""
    sandbox_server.reset()
    sandbox_server.stripe.transport = post_webhook
    sandbox_server.stripe.webhook_secret = settings.STRIPE_WEBHOOK_SECRETS[0]
    settings.STRIPE_API_BASE = settings.STAND_IN_URL = sandbox_server.url
    yield sandbox_server
    sandbox_server.faults.clear()


@pytest.fixture
def stripe(sandbox):
    return sandbox.stripe


@pytest.fixture
def registry(sandbox):
    return sandbox.registry


@pytest.fixture
def analytics(sandbox, settings):
    settings.ANALYTICS_ENABLED = True
    settings.ANALYTICS_WEBHOOK_URL = sandbox.analytics.webhook_url
    settings.ANALYTICS_WEBHOOK_SECRET = sandbox.analytics.secret
    return sandbox.analytics


@pytest.fixture
def smtp(sandbox, settings):
    """The sandbox's mail server, in place of Django's list of messages."""
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", sandbox.mailbox.port
    return sandbox.mailbox


@pytest.fixture
def threads():
    """Call it with a number, and calls to the outside are bounded as in a process with so many threads."""
    yield bulkhead.share_out
    bulkhead.share_out(None)


@pytest.fixture
def declare_job():
    """Declare a kind of job for this test alone: `declare_job(name, handler, field=type)`."""
    with patch.dict(DECLARED), patch.dict(HANDLERS):

        def declare(name, handler, **fields):
            kind = f"payments.{name}"
            DECLARED.pop(kind, None)
            HANDLERS[kind] = handler
            return type(name, (JobType,), {"__annotations__": fields}, kind=kind, queue=Queue.PAYMENTS)

        yield declare


@pytest.fixture
def clock():
    """The shop and the sandbox share this clock. It runs, and `shift` moves it on."""
    with time_machine.travel(timezone.now()) as traveller:
        yield traveller


@pytest.fixture
def shop(db, sandbox, clock):
    shop = Shop(sandbox, clock)
    yield shop
    shop.check_health()
