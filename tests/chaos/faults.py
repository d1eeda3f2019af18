"""The faults. Each is a coroutine that ends once it has really struck and is over."""

import asyncio
import random
import re
import shutil
import signal
import sys
from collections import Counter, defaultdict
from contextlib import ExitStack
from urllib.parse import urlsplit

from django.conf import settings

from config.process_types import answers
from core.outbox.queues import Queue
from fulfillment.registrars.transport import TIMEOUT_SECONDS as REGISTRAR_TIMEOUT
from tests.chaos import disk
from tests.chaos.cluster import BEAT, LEASE_SECONDS, POSTGRES, REDIS, STRIPE_TIMEOUT, WEB, send, worker_of
from tests.chaos.market import REGISTRARS
from tests.chaos.waiting import until
from tests.chaos.world import Trap
from tests.support.caddy import caddy, stalled_uploads

KINDS, LEFT_OUT = {}, []
SHORTEST_GAP = 1.2
HANG_SECONDS, STALLED_UPLOADS = 12, 200
UNLOCK_OR_PUSH = "(PATCH|PUT|POST|DELETE) /registrars/"
MONTHLY_CHARGE = r"POST /v1/payment_intents/\w+/confirm"
# These lie in wait until a month turns, so the selling does not wait for them.
AT_A_MONTHLY_CHARGE = ("worker-killed-charging-a-lease", "lease-charge-unanswered")
WRITE_REFUSED = re.compile(rb"(extend file|pg_wal).*No space left on device")


def fault(function):
    KINDS[function.__name__.replace("_", "-")] = function
    return function


class Storm:
    def __init__(self, cluster, market, drive, seed):
        self.cluster, self.market, self.world, self.drive, self.seed = (
            cluster,
            market,
            market.world,
            drive,
            seed,
        )
        self.struck, self.pending = Counter(), Counter()
        self.turns = defaultdict(asyncio.Lock)

    async def rage(self, kinds, count):
        """Spread the faults over the sales. They may overlap."""
        dice, plan = random.Random(self.seed), list(kinds)
        while len(plan) < count:
            plan += dice.sample(kinds, len(kinds))
        async with asyncio.TaskGroup() as group:
            for number, kind in enumerate(plan[:count]):
                await asyncio.sleep(SHORTEST_GAP)
                await until(lambda due=number / count: self.market.progress() >= due)
                strike = self._strike(kind, random.Random(f"{self.seed}:{number}"))
                if kind in AT_A_MONTHLY_CHARGE:
                    self.market.start(kind, strike)
                else:
                    group.create_task(strike)
        self.world.faults.clear()

    async def _strike(self, kind, dice):
        self.pending[kind] += 1
        await KINDS[kind](self, dice)
        self.pending[kind] -= 1
        self.struck[kind] += 1

    async def kill_one(self, hosts, title, dice):
        def victim():
            pids = set(dice.choice(hosts).pids(title))
            return pids.isdisjoint(self.cluster.frozen) and pids

        self.cluster.kill(await until(victim))

    async def in_mid_call(self, call, title, act, arrives):
        """Do `act(pids)` to the process that makes the next such call. Gives those ids."""
        caught = []

        def strike(host):
            caught.extend(set(host.pids(title)) - self.cluster.frozen)
            act(caught)

        while not caught:
            self.world.traps.append(trap := Trap(call, strike, arrives))
            await until(lambda trap=trap: trap.sprung)
        return caught

    def freeze(self, pids):
        self.cluster.frozen.update(pids)
        send(signal.SIGSTOP, pids)

    def thaw(self, pids):
        send(signal.SIGCONT, pids)
        self.cluster.frozen.difference_update(pids)

    async def fail(self, path, dice):
        faults, times = self.world.faults, dice.randint(3, 12)
        way = dice.choice([faults.drop, faults.act_then_drop, faults.act_then_fail, 429, 500, 503])
        rule = way("*", path, times=times) if callable(way) else faults.answer("*", path, way, times=times)
        await until(lambda: rule.hits == times)

    async def stall(self, path, seconds):
        """The callers give up, and their requests take effect afterwards."""
        rule = self.world.faults.stall("*", path, seconds, times=3)
        await until(lambda: rule.hits == rule.times)
        await asyncio.sleep(seconds)

    async def hang(self, path):
        """No call is answered for a while, however many there are."""
        rule = self.world.faults.stall("*", path, HANG_SECONDS, times=None)
        await until(lambda: rule.hits)
        await asyncio.sleep(HANG_SECONDS)
        rule.skip = sys.maxsize


@fault
async def stripe_fails(storm, dice):
    await storm.fail("^/v1/", dice)


@fault
async def postgres_crashed(storm, dice):
    async with storm.turns[POSTGRES]:
        await until(lambda: any(answers(f"{url}/readyz") for url in storm.cluster.urls), in_thread=True)
        # Stopped first: a backend that was forked during the killing would survive, and block the restart.
        send(signal.SIGSTOP, (await until(lambda: storm.cluster.service(POSTGRES)))[:1])
        storm.cluster.kill(storm.cluster.service(POSTGRES))
        await asyncio.sleep(1)


@fault
async def worker_frozen_past_its_lease(storm, dice):
    pids = await storm.in_mid_call(UNLOCK_OR_PUSH, worker_of("fulfillment"), storm.freeze, arrives=True)
    await asyncio.sleep(LEASE_SECONDS + dice.uniform(4, 8))
    storm.thaw(pids)


@fault
async def registrar_stalls(storm, dice):
    await storm.stall("^/registrars/", REGISTRAR_TIMEOUT + 1)


@fault
async def worker_killed_calling_a_registrar(storm, dice):
    await storm.in_mid_call(UNLOCK_OR_PUSH, worker_of("fulfillment"), storm.cluster.kill, dice.random() < 0.7)


@fault
async def worker_killed_sending_a_refund(storm, dice):
    await storm.in_mid_call(
        "POST /v1/refunds", worker_of("payments"), storm.cluster.kill, dice.random() < 0.7
    )


@fault
async def worker_killed_charging_a_lease(storm, dice):
    await storm.in_mid_call(MONTHLY_CHARGE, worker_of("fulfillment"), storm.cluster.kill, dice.random() < 0.7)


@fault
async def lease_charge_unanswered(storm, dice):
    storm.world.traps.append(trap := Trap(MONTHLY_CHARGE, lambda host: None, arrives=True, is_answered=False))
    await until(lambda: trap.sprung)


@fault
async def two_staff_decide_at_once(storm, dice):
    await storm.market.staff.clash()


@fault
async def worker_killed(storm, dice):
    queue = dice.choice(list(Queue))
    await storm.kill_one(storm.cluster.workers, worker_of(queue), dice)


@fault
async def host_killed(storm, dice):
    def victim():
        host = dice.choice(storm.cluster.hosts)
        pids = host.pids()
        return pids and storm.cluster.frozen.isdisjoint(pids) and [host.process.pid, *pids]

    storm.cluster.kill(await until(victim))


@fault
async def beat_killed(storm, dice):
    await storm.kill_one(storm.cluster.workers[:1], BEAT, dice)


@fault
async def web_server_killed(storm, dice):
    await storm.kill_one(storm.cluster.web, WEB, dice)


@fault
async def web_server_killed_opening_checkout(storm, dice):
    await storm.in_mid_call("POST /v1/checkout/sessions$", WEB, storm.cluster.kill, dice.random() < 0.7)


@fault
async def web_server_killed_opening_a_transfer(storm, dice):
    await storm.in_mid_call("POST /v1/payment_intents$", WEB, storm.cluster.kill, dice.random() < 0.7)


@fault
async def redis_restarted_empty(storm, dice):
    async with storm.turns[REDIS]:
        storm.cluster.kill(await until(lambda: storm.cluster.service(REDIS)))
        await asyncio.sleep(3)


@fault
async def redis_frozen(storm, dice):
    async with storm.turns[REDIS]:
        storm.freeze(pids := await until(lambda: storm.cluster.service(REDIS)))
        await asyncio.sleep(dice.uniform(3, 6))
        storm.thaw(pids)


@fault
async def stripe_stalls(storm, dice):
    await storm.stall("^/v1/", STRIPE_TIMEOUT + 1)


@fault
async def registrar_fails(storm, dice):
    await storm.fail("^/(registrars|rdap)/", dice)


@fault
async def stripe_hangs(storm, dice):
    await storm.hang("^/v1/")


@fault
async def registrar_hangs(storm, dice):
    await storm.hang(f"^/registrars/{dice.choice(list(REGISTRARS))}/")


@fault
async def rdap_hangs(storm, dice):
    await storm.hang("^/rdap/")


@fault
async def marketplace_fails(storm, dice):
    await storm.fail("^/marketplaces/", dice)


@fault
async def marketplace_hangs(storm, dice):
    await storm.hang("^/marketplaces/")


@fault
async def mail_server_hangs(storm, dice):
    async with storm.turns["mail"]:
        mailbox = storm.world.mailbox
        mailbox.hangs, before = True, mailbox.attempts
        await until(lambda: mailbox.attempts > before)
        await asyncio.sleep(HANG_SECONDS)
        mailbox.hangs = False


async def uploads_stall(storm, dice):
    """They stay until the web server behind the proxy has been seen to answer in spite of them."""
    url = dice.choice(storm.cluster.urls)
    async with storm.turns["proxy"]:
        with ExitStack() as stack:
            proxy = await asyncio.to_thread(stack.enter_context, caddy(urlsplit(url).netloc))
            await asyncio.to_thread(stack.enter_context, stalled_uploads(proxy, STALLED_UPLOADS))
            await asyncio.sleep(3)
            await until(lambda: answers(f"{proxy.url}/readyz"), in_thread=True)


async def disk_full(storm, dice):
    """It stays full for a few seconds after PostgreSQL has had to refuse a write."""
    async with storm.turns["disk"]:
        with settings.DATA_FOLDER.log.open("rb") as log:
            log.read()
            await until(lambda: storm.drive.fill() or WRITE_REFUSED.search(log.read()), pause=0.5)
        await asyncio.sleep(dice.uniform(2, 6))
        storm.drive.free()


if shutil.which("caddy"):
    fault(uploads_stall)
else:
    LEFT_OUT.append("No uploads stall, since caddy is not installed.")
if disk.can_be_had():
    fault(disk_full)
else:
    LEFT_OUT.append("No disk gets full, since that needs root on Linux, mkfs.ext4 and a loop device.")
