"""The shop's stock and its people, and the stream of sales."""

import asyncio
import random
from collections import Counter
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from catalog.models import Domain, RegistrarAccount
from core.money import Money
from core.outbox.models import Job
from fulfillment.marketplaces.sync import sync_now
from tests.accounting.invoices.selling import taxing
from tests.chaos.people import Buyer, Network, Post
from tests.chaos.plots import PLOTS, RIVAL, Sale
from tests.chaos.staff import Staff
from tests.chaos.waiting import from_database
from tests.fulfillment.marketplaces.stories import connect
from tests.payments.wires import DETAILS

# With their shares of the names.
REGISTRARS = {"namecom": 1, "dnsimple": 5, "godaddy": 1, "spaceship": 1}
# No sale begins while the shop is further behind than this.
MOST_REQUESTS, MOST_DUE_JOBS = 12, 120
PAUSE = 0.1
# These keep the shop busy if the faults outlast the sales that were asked for.
SPARE_NAMES, SPARE_PAUSE = 400, 0.6


def _deck(dice, size):
    """Every plot once, and then each by its share."""
    hundred = [plot for plot, details in PLOTS.items() for _ in range(details.share)]
    deck = dice.sample(list(PLOTS), len(PLOTS))
    while len(deck) < size:
        deck += dice.sample(hundred, len(hundred))
    return deck[:size]


class Market:
    @transaction.atomic
    def __init__(self, world, urls, sales, seed):
        self.world, self.sales, self.seed = world, sales, seed
        self.network, self.post = Network(urls), Post(world.mailbox)
        self.staff = Staff(self.network, world)
        self.begun, self.ended, self.under_way, self.surprises = Counter(), Counter(), {}, []
        # By order number.
        self.endings, self.paid, self.left_to_the_buyer = {}, set(), set()
        # Sales whose buyer has the name, and has not been told so.
        self.arrived = set()
        self._tasks, self._month_turned = set(), asyncio.Event()
        taxing(bank_transfer=True, wire_details=DETAILS, max_lease_months=12)
        self._stock = iter(list(self._stock_up(random.Random(seed), sales + SPARE_NAMES)))
        sync_now(connect(RIVAL))

    def _stock_up(self, dice, size):
        registry, expires_on = self.world.registry, timezone.localdate() + timedelta(days=3000)
        accounts = [
            RegistrarAccount.objects.create(name=key, registrar=key, credentials=registry.credentials(key))
            for key in REGISTRARS
        ]
        buyers = Buyer.signed_in((f"buyer-{number}@example.com" for number in range(size)), self.network)
        for number, plot in enumerate(_deck(dice, size)):
            name, account = f"name-{number}.example", dice.choices(accounts, list(REGISTRARS.values()))[0]
            price = Money(dice.randrange(100_00, 1600_00), PLOTS[plot].currency)
            registry.register(name, account.registrar, expires_on=expires_on)
            Domain.objects.create(
                name=name, price_minor=price.minor, currency=price.currency, account=account
            )
            if PLOTS[plot].is_listed_elsewhere:
                self.world.marketplaces.add(RIVAL, name)
            yield plot, Sale(self, name, price, [buyers[number - place] for place in range(3)])

    def progress(self):
        return len(self.paid) / self.sales

    async def trade(self, is_over):
        while self.begun.total() < len(PLOTS) or not is_over():
            await asyncio.sleep(PAUSE if self.progress() < 1 else SPARE_PAUSE)
            if self.network.in_flight >= MOST_REQUESTS:
                continue
            if await from_database(lambda: Job.objects.due().count()) >= MOST_DUE_JOBS:
                await asyncio.sleep(0.5)
            elif story := next(self._stock, None):
                self.start(f"{story[1].name}, {story[0].__name__}", self._play(*story))
            else:
                return

    def start(self, name, coroutine):
        """A surprise ends only its own story, and is shown at once."""

        async def watched():
            try:
                await coroutine
            except Exception as error:
                self.surprises.append(f"{name}: {error!r}")
                print("Surprise:", self.surprises[-1], flush=True)

        self._tasks.add(task := asyncio.create_task(watched()))
        task.add_done_callback(self._tasks.remove)

    async def _play(self, plot, sale):
        self.begun[plot] += 1
        self.under_way[sale] = plot
        try:
            await plot(sale)
        except Exception:
            del self.under_way[sale]
            raise
        self.ended[self.under_way.pop(sale)] += 1

    async def next_month(self):
        await self._month_turned.wait()

    def announce_the_month(self):
        self._month_turned.set()
        self._month_turned.clear()

    async def confirm_overdue(self, sales):
        """Buyers who have had their name for long, and whom the shop has not told so, tell the shop."""
        for sale in sales & self.arrived:
            self.left_to_the_buyer.add(sale.order["number"])
            await sale.buyer.insist(sale.order, "received")
