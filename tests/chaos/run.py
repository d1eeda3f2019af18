"""Sell names through real processes while they, and all that they depend on, keep failing."""

import argparse
import asyncio
import logging
import signal
import time
from datetime import timedelta

from django.conf import settings
from django.db import connections
from django.db.models import Q
from django.utils import timezone

from config import database
from config.local.services import LocalServices
from core.outbox.models import Job
from orders.models import Order, ReviewCase
from orders.states import CLOSED, State
from payments.stripe.account import stamp_database
from tests.chaos.clock import shared_clock
from tests.chaos.cluster import Cluster
from tests.chaos.faults import KINDS, Storm
from tests.chaos.market import Market
from tests.chaos.report import report
from tests.chaos.waiting import off_loop, until
from tests.chaos.world import World

SKIP, MOST_SKIPS = timedelta(minutes=40), 6


def main():
    options = _options()
    logging.disable(logging.WARNING)
    for signum in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(signum, signal.default_int_handler)
    try:
        return _run(options)
    except KeyboardInterrupt:
        return 130


def _options():
    parser = argparse.ArgumentParser(
        "python -m tests.chaos", description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    parser.add_argument("--sales", type=_positive, default=2000, help="Paid orders, at least.")
    parser.add_argument("--faults", type=_positive, default=120, help="Each kind comes once in every round.")
    parser.add_argument("--seed", type=int, default=1, help="Fixes the plan, though not the timing.")
    parser.add_argument("--workers", type=_positive, default=3, help="Celery workers for each queue.")
    parser.add_argument("--minutes", type=_positive, default=30, help="Fail if the run takes longer.")
    parser.add_argument(
        "--kinds", nargs="+", choices=KINDS, default=list(KINDS), metavar="KIND", help="Only these faults."
    )
    return parser.parse_args()


def _positive(text):
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def _run(options):
    began = time.monotonic()
    clock = shared_clock()
    clock.follow()
    with LocalServices(settings.DATA_FOLDER, durable=True).running(), World(options.seed) as world:
        settings.STRIPE_API_BASE = settings.STAND_IN_URL = world.url
        database.migrate()
        stamp_database()
        with Cluster(world, options.workers) as cluster:
            market = Market(world, cluster.urls, options.sales, options.seed)
            storm = Storm(cluster, world, options.seed)
            connections.close_all()
            world.webhook_urls = [f"{url}/webhooks/stripe/" for url in cluster.urls]
            world.stripe.webhook_secret = settings.STRIPE_WEBHOOK_SECRETS[0]
            world.stripe.start_delivering()
            in_time = asyncio.run(_play(options, clock, cluster, market, storm))
        seconds = time.monotonic() - began
        print(f"Seed {options.seed}, {seconds:.0f} s. After the faults, the clock skipped {clock.offset}.")
        passed = report(options, cluster, market, storm, in_time)
        connections.close_all()
    return 0 if passed else 1


async def _play(options, clock, cluster, market, storm):
    chores = [_keep_hosts_running(cluster), market.post.sort(), _show_progress(market, storm)]
    chores = [asyncio.create_task(chore) for chore in chores]
    try:
        async with asyncio.timeout(options.minutes * 60):
            await until(cluster.is_whole, in_thread=True)
            raging = asyncio.create_task(storm.rage(options.kinds, options.faults, market.progress))
            await asyncio.gather(raging, market.trade(raging))
            # Nothing is restarted for this: whatever has lost its connection must find its own way back.
            await until(cluster.is_whole, in_thread=True)
            await _settle(clock, market)
    except TimeoutError:
        return False
    return True


async def _keep_hosts_running(cluster):
    while True:
        cluster.start_missing_hosts()
        await asyncio.sleep(0.5)


async def _show_progress(market, storm):
    while True:
        await asyncio.sleep(30)
        done = sum(story.done() for story in market.stories)
        print(f"{len(market.stories)} names begun, {done} done, {storm.struck.total()} faults", flush=True)


async def _settle(clock, market):
    """The clock skips ahead only while everybody is waiting for it."""
    await _quiet(market)
    while clock.offset < SKIP * MOST_SKIPS and await off_loop(_some_order_is_under_way):
        arrived = list(market.arrived)
        clock.skip(SKIP)
        await _quiet(market)
        await market.confirm_overdue(arrived)
        await _quiet(market)


async def _quiet(market):
    looks = 0
    while looks < 4:
        await asyncio.sleep(0.25)
        busy = market.network.in_flight or market.world.stripe.undelivered() or await off_loop(_has_work)
        looks = 0 if busy else looks + 1


def _has_work():
    return Job.objects.unfinished().filter(Q(due_at__lte=timezone.now()) | Q(lease__isnull=False)).exists()


def _some_order_is_under_way():
    with_staff = ReviewCase.objects.open().exclude(order=None).values("order")
    return Order.objects.exclude(state__in=[State.FULFILLED, *CLOSED]).exclude(pk__in=with_staff).exists()
