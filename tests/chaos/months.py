"""Moving the clock on. It skips only while no call is under way, since no real call lasts for a month."""

import asyncio
import gc
from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from core.outbox.models import Job
from reconciliation.models import Run
from reconciliation.sweep.timetable import RECENT_EVERY
from tests.chaos.waiting import from_database, patiently

# Reservations end, and the shop asks for what no webhook told it.
A_WHILE = timedelta(minutes=40)
MONTH = timedelta(days=31)
# For the last leases to end, once the selling has stopped.
MOST_LAST_MONTHS = 6
BEAT_SECONDS = 3


class Months:
    def __init__(self, clock, cluster, market):
        self.clock, self.cluster, self.market, self.world = clock, cluster, market, market.world

    async def turn(self):
        """The monthly charges, the payouts and a full sweep then meet the next month's sales and faults."""
        await self._wait_a_while()
        self._begin_a_month()

    async def run_out(self):
        for _ in range(MOST_LAST_MONTHS):
            await self._quiet()
            arrived = set(self.market.arrived)
            await self._wait_a_while()
            await self.market.confirm_overdue(arrived)
            await self._quiet()
            if not self.market.under_way:
                break
            self._begin_a_month()
            await asyncio.sleep(BEAT_SECONDS)
        await self._close_the_books()

    async def _close_the_books(self):
        self._pay_out()
        await self._quiet()
        self.clock.skip(RECENT_EVERY)
        sweeps = Run.objects.sweeps().finished().filter(started_at__gte=timezone.now())
        async for _ in patiently(longest=2):
            if await from_database(sweeps.exists):
                break
        await self._quiet()

    async def _wait_a_while(self):
        await self._quiet()
        self.clock.skip(A_WHILE)
        await asyncio.sleep(BEAT_SECONDS)
        await self._quiet()

    def _begin_a_month(self):
        self.clock.skip(MONTH)
        self._pay_out()
        self.market.announce_the_month()
        gc.freeze()  # The sandbox's books only grow, and each collection would read them all.

    def _pay_out(self):
        with self.world.lock:
            for currency, amount in self.world.stripe.balance.items():
                if amount > 0:
                    self.world.stripe.pay_out(currency)

    async def _quiet(self):
        looks = 0
        while looks < 5:
            await asyncio.sleep(0.25)
            looks = 0 if await from_database(_has_work) or self._is_calling() else looks + 1

    def _is_calling(self):
        calls = self.market.network.in_flight or self.world.open_calls or self.world.stripe.undelivered()
        return calls or self.cluster.frozen or self.market.staff.wires_to_record


def _has_work():
    return Job.objects.unfinished().filter(Q(due_at__lte=timezone.now()) | Q(lease__isnull=False)).exists()
