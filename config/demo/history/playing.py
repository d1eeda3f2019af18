"""The stories, played side by side. This process is the sandbox, the web server and the workers at once."""

import heapq
from datetime import datetime
from decimal import Decimal
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import time_machine
from django.conf import settings
from django.contrib.auth.models import User
from django.utils import timezone

from config import wsgi
from config.demo import samples
from config.demo.history import routines
from config.demo.history.stories import DAY, STORIES, Scene, Waits
from core.outbox import schedule
from core.outbox.queues import Queue
from core.outbox.worker import run_next
from sandbox.server import Sandbox
from seller.changing import change_settings
from seller.settings import shop_settings

SALES = Path(__file__).with_name("sales.csv")
LENGTH = 120 * DAY
LEGAL_DETAILS = "Example Names\nBeispielstraße 1\n20457 Hamburg\nGermany"
TAX = {"country": "DE", "vat_id": "DE136695976", "vat_percent": Decimal(19)}


def play(password: str) -> None:
    """Open the shop four months ago, trade until now, and save the sandbox as it then is."""
    sales, end = samples.read(SALES), timezone.now()
    names = sales + samples.read()  # The home page shows the last ones as recently added.
    with _sandbox() as sandbox:
        samples.fill_sandbox(sandbox, names)
        with time_machine.travel(end - LENGTH) as clock:
            owner = samples.open_shop(password, names)
            change_settings({"legal_details": shop_settings().legal_details or LEGAL_DETAILS, **TAX}, owner)
            _interleave(_agenda(sales, owner, sandbox, end), end, clock, sandbox)
        # So that the visitor's first purchase asks for no address.
        change_settings({"vat_percent": None}, owner)
        schedule.tick()
        _catch_up(sandbox)
        sandbox.mailbox.reset()
        sandbox.save(settings.DATA_FOLDER.sandbox_state)


def _sandbox() -> Sandbox:
    """At the ports that the settings name, with webhooks going straight to the web application."""
    sandbox = Sandbox(urlsplit(settings.STRIPE_API_BASE).port or 0, settings.EMAIL_PORT)
    stripe, shop = sandbox.stripe, httpx.Client(transport=httpx.WSGITransport(wsgi.application))
    stripe.webhook_url = f"{settings.SITE_URL}/webhooks/stripe/"
    stripe.webhook_secret = settings.STRIPE_WEBHOOK_SECRETS[0]
    stripe.transport = lambda body, headers: (
        shop.post(stripe.webhook_url, content=body, headers=headers).raise_for_status().status_code
    )
    return sandbox


def _agenda(
    sales: list[samples.Row], owner: User, sandbox: Sandbox, end: datetime
) -> list[tuple[datetime, int, Waits]]:
    """Each story with its start, and a number that settles ties."""
    constant = routines.visitors(), routines.payouts(sandbox.stripe), routines.bookkeeping(end.date())
    starts = [(end - LENGTH, routine) for routine in constant]
    for sale in sales:
        story = STORIES[sale["story"]](Scene(sale["name"], sale["buyer"], owner, sandbox))
        starts.append((end - float(sale["days_ago"]) * DAY, story))
    return sorted((at, number, story) for number, (at, story) in enumerate(starts))


def _interleave(
    agenda: list[tuple[datetime, int, Waits]], end: datetime, clock: time_machine.Traveller, sandbox: Sandbox
) -> None:
    while agenda[0][0] <= end:
        at, number, story = heapq.heappop(agenda)
        clock.move_to(max(at, timezone.now()))
        _catch_up(sandbox)
        if wait := next(story, None):
            heapq.heappush(agenda, (at + wait, number, story))
        _catch_up(sandbox)


def _catch_up(sandbox: Sandbox) -> None:
    """Deliver every webhook and run every job that is due, until there is no more of either."""
    while sandbox.stripe.deliver(*sandbox.stripe.undelivered()) or any(run_next(queue) for queue in Queue):
        pass
