"""Sell names through real processes while they, and all that they depend on, keep failing."""

import argparse
import asyncio
import logging
import signal
import time
import traceback
from contextlib import ExitStack

from django.conf import settings
from django.db import connections

from config import database
from config.local.services import LocalServices
from payments.stripe.account import stamp_database
from tests.chaos import disk
from tests.chaos.clock import shared_clock
from tests.chaos.cluster import Cluster
from tests.chaos.faults import KINDS, LEFT_OUT, Storm
from tests.chaos.market import Market
from tests.chaos.months import Months
from tests.chaos.report import report
from tests.chaos.waiting import until
from tests.chaos.world import World


def main():
    options = _options()
    logging.disable(logging.WARNING)
    for signum in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(signum, signal.default_int_handler)
    for line in LEFT_OUT:
        print(line)
    try:
        passed = _run(options)
    except KeyboardInterrupt:
        return 130
    except Exception:
        traceback.print_exc()
        passed = False
    if not passed:
        folder = settings.DATA_FOLDER.path
        print("The logs and the data are in", folder.rename(folder.with_name(f"{folder.name}-kept")))
    return 0 if passed else 1


def _options():
    parser = argparse.ArgumentParser(
        "python -m tests.chaos", description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    parser.add_argument("--sales", type=_positive, default=600, help="Paid orders, at least.")
    parser.add_argument("--faults", type=_positive, default=54, help="Each kind comes once in every round.")
    parser.add_argument("--months", type=_positive, default=3, help="Over which the sales are spread.")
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
    began, clock, folder = time.monotonic(), shared_clock(), settings.DATA_FOLDER
    clock.follow()
    services, drive = LocalServices(folder, durable=True), disk.Disk(folder, options.sales)
    with ExitStack() as stack:
        if "disk-full" in options.kinds:
            with services.running():
                pass  # The first start makes the database, which then moves to the disk.
            stack.enter_context(drive.mounted())
        stack.enter_context(services.running())
        stack.callback(connections.close_all)
        world = stack.enter_context(World(options.seed))
        settings.STRIPE_API_BASE = settings.STAND_IN_URL = world.url
        database.migrate()
        stamp_database()
        with Cluster(world, options.workers) as cluster:
            market = Market(world, cluster.urls, options.sales, options.seed)
            storm = Storm(cluster, market, drive, options.seed)
            connections.close_all()
            world.deliver_to(cluster.urls)
            trouble = asyncio.run(_play(options, Months(clock, cluster, market), storm))
        drive.free()
        print(f"Seed {options.seed}, {time.monotonic() - began:.0f} s. The clock skipped {clock.offset}.")
        with services.running():  # A run that was cut short may have just crashed them.
            passed = report(options, cluster, market, storm, trouble)
        if not passed:
            world.save(folder.path / "sandbox.pickle")
    return passed


async def _play(options, months, storm):
    """Gives what kept the run from its end, if anything did."""
    cluster, market = storm.cluster, storm.market
    chores = [
        _keep_hosts_running(cluster),
        _show_progress(market, storm, months.clock),
        market.post.sort(),
        market.staff.watch_the_queue(market.start),
    ]
    for chore in chores:
        market.start(chore.__name__, chore)
    try:
        async with asyncio.timeout(options.minutes * 60):
            await until(cluster.is_whole, in_thread=True)
            raging = asyncio.create_task(storm.rage(options.kinds, options.faults))
            for month in range(1, options.months):
                await market.trade(lambda share=month / options.months: market.progress() >= share)
                await months.turn()
            await market.trade(lambda: market.progress() >= 1 and raging.done())
            await raging
            # Nothing is restarted for this: whatever has lost its connection must find its own way back.
            await until(cluster.is_whole, in_thread=True)
            await months.run_out()
    except TimeoutError:
        return [f"The run did not come to rest in {options.minutes} minutes."]
    except Exception:
        return [f"The run broke off: {traceback.format_exc()}"]
    return []


async def _keep_hosts_running(cluster):
    while True:
        cluster.start_missing_hosts()
        await asyncio.sleep(0.5)


async def _show_progress(market, storm, clock):
    began = time.monotonic()
    while True:
        await asyncio.sleep(30)
        print(
            f"{time.monotonic() - began:.0f} s, day {clock.offset.days}: {len(market.paid)} sales, "
            f"{len(market.under_way)} under way, {storm.struck.total()} faults. "
            f"Waiting or striking: {', '.join(sorted(+storm.pending)) or 'none'}",
            flush=True,
        )
