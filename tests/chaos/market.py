"""What happens to each name. Three buyers order it at once, and in the end somebody pays for it."""

import asyncio
import random
from uuid import uuid4

from django.db import InterfaceError, OperationalError, transaction

from catalog.models import Domain, RegistrarAccount
from core.outbox.errors import Outage
from orders.errors import Stale
from orders.mail import Milestone
from orders.people import user_for
from payments.models import Payment
from payments.refunds import request_refund
from sandbox.stripe.errors import StripeRefusal
from tests.chaos.people import Buyer, Network, Post
from tests.chaos.waiting import until
from tests.support.shop import decision_on

RIVALS = 3
FEWEST_AT_ONCE, MOST_AT_ONCE = 10, 40
# A sale that takes longer goes on, but no longer keeps the next one from starting.
SLOT_SECONDS = 20
# These keep the shop busy if the faults outlast the sales that were asked for.
SPARE_NAMES, SPARE_PAUSE = 400, 0.6
REGISTRARS = ("namecom", "dnsimple", "godaddy", "spaceship")
PUSHES, ELSEWHERE = "dnsimple", "porkbun"


class Market:
    @transaction.atomic
    def __init__(self, world, urls, sales, seed):
        self.world, self.sales, self.seed = world, sales, seed
        self.network, self.post = Network(urls), Post(world.mailbox)
        self.stories, self.surprises = [], []
        self.orders, self.arrived, self.left_to_the_buyer = set(), [], set()
        self.names = [f"name-{number}.example" for number in range(sales + SPARE_NAMES)]
        self._buyers = [
            Buyer(f"buyer-{number}@example.com", self.network) for number in range(len(self.names))
        ]
        self._staff = user_for("staff@example.com")
        dice = random.Random(seed)
        accounts = [
            RegistrarAccount.objects.create(
                name=key, registrar=key, credentials=world.registry.credentials(key)
            )
            for key in REGISTRARS
        ]
        for name in self.names:
            account = dice.choice(accounts)
            world.registry.register(name, account.registrar)
            price = dice.randrange(5_000, 200_000)
            Domain.objects.create(name=name, price_minor=price, currency="EUR", account=account)

    def progress(self):
        return len(self.world.stripe.payment_intents) / self.sales

    async def trade(self, storm):
        slots = asyncio.Semaphore(min(max(self.sales // 10, FEWEST_AT_ONCE), MOST_AT_ONCE))
        dice, deck = random.Random(self.seed), []
        for number, name in enumerate(self.names):
            if self.progress() >= 1:
                await asyncio.sleep(SPARE_PAUSE)
                if storm.done():
                    return
            await slots.acquire()
            deck = deck or dice.sample(PLOTS, len(PLOTS))
            rivals = [self._buyers[number - place] for place in range(RIVALS)]
            self.stories.append(story := asyncio.create_task(Sale(self, name, rivals).play(deck.pop())))
            waiting = asyncio.create_task(asyncio.wait([story], timeout=SLOT_SECONDS))
            waiting.add_done_callback(lambda _: slots.release())

    async def confirm_overdue(self, arrived):
        """Buyers who have had their name for long, and whom the shop has not told so, tell the shop."""
        for sale in arrived:
            if not self.post.has_told(sale.order, Milestone.COMPLETE):
                self.left_to_the_buyer.add(sale.order["number"])
                await sale.buyer.submit(sale.order, "received", sale.token)

    def refund(self, order, intent_id):
        """Say whether staff got a clear answer. If not, they read the page and send it again."""
        try:
            payment = Payment.objects.get(order__number=order["number"], accepted=True)
            request_refund(decision_on(payment, self._staff, "Agreed."), payment, payment.amount, intent_id)
        except (Stale, Outage, OperationalError, InterfaceError):
            return False
        return True


class Sale:
    def __init__(self, market, name, rivals):
        self.market, self.name, self.rivals = market, name, rivals
        self.stripe, self.registry = market.world.stripe, market.world.registry
        self.dice = random.Random(f"{market.seed}:{name}")
        self.by_push = self.registry[name].registrar == PUSHES

    async def play(self, plot):
        try:
            await plot(self)
        except Exception as error:
            self.market.surprises.append(f"{self.name}, {plot.__name__}: {error!r}")

    async def bought(self):
        await self._reserve()
        self.stripe.pay(self.session)
        await self._receive()

    async def cancelled(self):
        await self._reserve()
        await self.buyer.cancel(self.order)
        await self._bought_again_after(Milestone.CANCELLED)

    async def cancelled_while_paying(self):
        await self._reserve()
        _, paid = await asyncio.gather(self.buyer.cancel(self.order), self._pay_in_a_moment())
        await (self._receive() if paid else self._bought_again_after(Milestone.CANCELLED))

    async def abandoned(self):
        await self._reserve()
        await self._bought_again_after(Milestone.EXPIRED)

    async def refunded(self):
        """A name that goes by code is being unlocked meanwhile, and its buyer then tries to get the code."""
        await self._reserve()
        self.stripe.pay(self.session)
        await self._news(Milestone.CHOOSE_DESTINATION)
        token = await self.buyer.open_page(self.order)
        if not self.by_push:
            await self.buyer.submit(self.order, "destination", token, registrar=ELSEWHERE)
            await asyncio.sleep(self.dice.random())
        intent_id = uuid4()
        for _double_click in range(2):
            await until(lambda: self.market.refund(self.order, intent_id), pause=1, in_thread=True)
        assert not await self.buyer.ask_for_code(self.order, token), "the code was shown after a refund"
        await self._bought_again_after(Milestone.REFUNDED)

    async def _reserve(self):
        orders = await asyncio.gather(*(buyer.order(self.name, str(uuid4())) for buyer in self.rivals))
        winners = [(buyer, order) for buyer, order in zip(self.rivals, orders, strict=True) if order]
        assert len(winners) == 1, f"{len(winners)} buyers were given the name"
        ((self.buyer, self.order),) = winners
        self.market.orders.add(self.order["number"])
        self.session = await self.buyer.checkout_session(self.order)

    async def _pay_in_a_moment(self):
        await asyncio.sleep(self.dice.uniform(0, 0.4))
        try:
            return self.stripe.pay(self.session)
        except StripeRefusal:
            return None

    async def _news(self, milestone):
        await self.market.post.about(self.order, milestone)

    async def _bought_again_after(self, milestone):
        await self._news(milestone)
        self.rivals.remove(self.buyer)
        await self.bought()

    async def _receive(self):
        await self._news(Milestone.CHOOSE_DESTINATION)
        self.token = await self.buyer.open_page(self.order)
        await (self._receive_push() if self.by_push else self._receive_by_code())
        self.market.arrived.append(self)

    async def _receive_push(self):
        await self.buyer.submit(
            self.order, "destination", self.token, registrar=PUSHES, recipient=self.buyer.email
        )
        await until(lambda: self.registry[self.name].pending_push, pause=0.5)
        with self.market.world.lock:
            self.registry.accept_push(self.name)

    async def _receive_by_code(self):
        await self.buyer.submit(self.order, "destination", self.token, registrar=ELSEWHERE)
        await self._news(Milestone.CODE_READY)
        while not (code := await self.buyer.ask_for_code(self.order, self.token)):
            await asyncio.sleep(3)
        with self.market.world.lock:
            self.registry.transfer(self.name, code, ELSEWHERE, account=self.buyer.email)
        if self.dice.random() < 0.25:
            await self.buyer.submit(self.order, "received", self.token)


PLOTS = [
    *[Sale.bought] * 15,
    *[Sale.refunded] * 2,
    Sale.cancelled,
    Sale.cancelled_while_paying,
    Sale.abandoned,
]
