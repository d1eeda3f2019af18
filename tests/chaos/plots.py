"""What can happen to a name. Each plot drives its orders to their end, and says what that end must be."""

import asyncio
import random
from contextlib import suppress
from dataclasses import dataclass

from core.money import Money
from orders.mail import Milestone
from orders.reasons import Reason
from orders.states import State
from reconciliation.admin.lists import url_of
from sandbox.stripe.errors import StripeRefusal
from tests.accounting.invoices.selling import FRENCH_ID, given
from tests.chaos.waiting import patiently, until

PUSHES, ELSEWHERE, RIVAL = "dnsimple", "porkbun", "afternic"
BILLED = [given("DE"), given("DE"), given("FR"), given("US")]
GOODWILL_MINOR = 10_00
PLOTS = {}


@dataclass(frozen=True)
class Plot:
    # Of a hundred names.
    share: int
    currency: str = "EUR"
    is_listed_elsewhere: bool = False


def plot(*details, **more):
    def declare(function):
        PLOTS[function] = Plot(*details, **more)
        return function

    return declare


class Sale:
    """One name, and the steps that the plots share."""

    def __init__(self, market, name, price, buyers):
        self.market, self.name, self.price, self.buyers = market, name, price, buyers
        self.world, self.staff = market.world, market.staff
        self.stripe, self.registry = market.world.stripe, market.world.registry
        self.dice = random.Random(f"{market.seed}:{name}")
        self.by_push = self.registry[name].registrar == PUSHES
        self.order, self.waits_for = None, ""

    def must_end(self, state, kept=0):
        """`kept` is what the seller must be left with."""
        self.market.endings[self.order["number"]] = state, kept

    async def reserve(self, rivals=1, once_it_is_free=False, **terms):
        """A closed order keeps its name until that is locked again, so the next buyer may have to wait."""
        buyers, terms = self.buyers[:rivals], {"billing": self.dice.choice(BILLED), **terms}
        self.waits_for = "an order"
        async for _ in patiently():
            orders = await asyncio.gather(*(buyer.order(self.name, **terms) for buyer in buyers))
            if any(orders) or not once_it_is_free:
                break
        winners = [(buyer, order) for buyer, order in zip(buyers, orders, strict=True) if order]
        assert len(winners) == 1, f"{len(winners)} buyers were given the name"
        ((self.buyer, self.order),) = winners
        self.must_end(State.FULFILLED, kept=self.order["amount_minor"])
        self.order = await self.buyer.made_payable(self.order)

    def pay(self, **how):
        self.payment = self.stripe.pay(self.order["checkout_url"].rpartition("/")[2], **how).payment_intent
        self.market.paid.add(self.order["number"])

    def transfer(self, minor=None):
        reference, references = self.order["payment_instructions"]["reference"], self.stripe.state.references
        with self.world.lock:
            self.stripe.fund(next(id for id in reversed(references) if references[id] == reference), minor)
        self.market.paid.add(self.order["number"])

    async def pay_by_link(self, **pay_off):
        """Say whether the buyer could pay the second instalment."""
        response = await self.buyer.submit(self.order, "lease/pay", instalment=2, **pay_off)
        if session := response.headers.get("Location", "").partition("/checkout/")[2]:
            with suppress(StripeRefusal):
                return self.stripe.pay(session)
        return False

    async def insist_on_paying(self, **pay_off):
        async for _ in patiently():
            instalments = (await self.buyer.read(f"orders/{self.order['number']}/"))["instalments"]
            if instalments[1]["status"] == "paid" or await self.pay_by_link(**pay_off):
                return

    async def news(self, milestone):
        self.waits_for = f"the mail {milestone}"
        await self.market.post.about(self.order, milestone)

    async def case(self, *reasons):
        self.waits_for = f"the case {' or '.join(reasons)}"
        return await self.staff.case_about(self.order, *reasons)

    async def refund(self, **amount):
        self.waits_for = "staff to refund"
        await self.staff.refund(await self.staff.page_of(self.order), **amount)

    async def choose_destination(self):
        where = (
            {"registrar": PUSHES, "recipient": self.buyer.email} if self.by_push else {"registrar": ELSEWHERE}
        )
        await self.buyer.insist(self.order, "destination", **where)

    async def receive(self):
        await self.news(Milestone.CHOOSE_DESTINATION)
        if self.dice.random() < 0.1:
            await self.buyer.open(f"/orders/{self.order['number']}/")
        await self.choose_destination()
        await (self._accept_push() if self.by_push else self._use_code())
        self.market.arrived.add(self)
        await self.news(Milestone.COMPLETE)
        self.market.arrived.remove(self)

    async def _accept_push(self):
        self.waits_for = "the push"
        await until(lambda: self.registry[self.name].pending_push, pause=0.5)
        with self.world.lock:
            self.registry.accept_push(self.name)

    async def _use_code(self):
        await self.news(Milestone.CODE_READY)
        self.waits_for = "the code"
        async for _ in patiently(4, longest=60):
            if code := await self.buyer.ask_for_code(self.order):
                break
        with self.world.lock:
            self.registry.transfer(self.name, code, ELSEWHERE, account=self.buyer.email)
        if self.dice.random() < 0.1:
            await self.buyer.insist(self.order, "received")

    async def begin_hand_over(self):
        """A name that goes by code is being unlocked when this ends."""
        await self.news(Milestone.CHOOSE_DESTINATION)
        if not self.by_push:
            await self.choose_destination()
            await asyncio.sleep(self.dice.random())

    async def try_in_vain(self):
        if self.by_push:
            await self.choose_destination()
        else:
            assert not await self.buyer.ask_for_code(self.order), "the code was shown on doubtful money"

    async def bought_again_after(self, milestone, state):
        self.must_end(state)
        await self.news(milestone)
        assert not self.registry.books(self.name).pushes, "the name was pushed on doubtful money"
        self.buyers.remove(self.buyer)
        await self.reserve(once_it_is_free=True)
        self.pay()
        await self.receive()

    def rival_sells(self):
        with self.world.lock:
            return self.world.marketplaces.sell(RIVAL, self.name)

    async def lose_to_the_rival(self):
        """The buyer tries for the name until the shop has noticed."""
        trying = asyncio.create_task(self.receive())
        case = await self.case(Reason.NAME_GONE, Reason.NAME_OFF_SALE)
        # A payment that is recorded after the rival's sale is never accepted, so the order is cancelled.
        self.must_end(State.CANCELLED if case.reason == Reason.NAME_OFF_SALE else State.REFUNDED)
        trying.cancel()
        await self.refund()
        await self.news(Milestone.REFUNDED)


@plot(69)
async def card(sale):
    await sale.reserve()
    sale.pay()
    await sale.receive()


@plot(2)
async def card_with_three_buyers_at_once(sale):
    await sale.reserve(rivals=3)
    sale.pay()
    await sale.receive()


@plot(1)
async def card_that_needs_approval(sale):
    await sale.reserve(billing=given("FR", FRENCH_ID))
    sale.pay(three_d_secure=False)
    await sale.receive()


@plot(1)
async def cancelled(sale):
    await sale.reserve()
    await sale.buyer.cancel(sale.order)
    await sale.bought_again_after(Milestone.CANCELLED, State.CANCELLED)


@plot(1)
async def cancelled_while_paying(sale):
    await sale.reserve()
    cancelling = asyncio.create_task(sale.buyer.cancel(sale.order))
    await asyncio.sleep(sale.dice.uniform(0, 0.4))
    with suppress(StripeRefusal):
        sale.pay()
    await cancelling
    if sale.order["number"] in sale.market.paid:
        await sale.receive()
    else:
        await sale.bought_again_after(Milestone.CANCELLED, State.CANCELLED)


@plot(1)
async def abandoned(sale):
    await sale.reserve()
    await sale.bought_again_after(Milestone.EXPIRED, State.EXPIRED)


@plot(2)
async def refunded_during_the_hand_over(sale):
    await sale.reserve()
    sale.pay()
    await sale.begin_hand_over()
    await sale.refund()
    await sale.try_in_vain()
    await sale.bought_again_after(Milestone.REFUNDED, State.REFUNDED)


@plot(1)
async def refunded_in_part_afterwards(sale):
    """Stripe would let this refund through twice, so only the shop can stop that."""
    await card(sale)
    sale.must_end(State.FULFILLED, kept=sale.order["amount_minor"] - GOODWILL_MINOR)
    await sale.refund(amount=Money(GOODWILL_MINOR, sale.price.currency).decimal)
    await sale.news(Milestone.REFUNDED)


@plot(1)
async def dispute_won(sale):
    await sale.reserve()
    with sale.world.lock:
        sale.pay()
        dispute = sale.stripe.dispute(sale.payment).object_id
    case = await sale.case(Reason.DISPUTE)
    sale.stripe.set_dispute_status(dispute, "won")
    await sale.news(Milestone.DISPUTE_ENDED)
    await sale.staff.close(case, "approve")
    await sale.receive()


@plot(1)
async def dispute_lost_during_the_hand_over(sale):
    await sale.reserve()
    sale.pay()
    await sale.begin_hand_over()
    dispute = sale.stripe.dispute(sale.payment).object_id
    await sale.try_in_vain()
    await sale.case(Reason.DISPUTE)
    sale.stripe.set_dispute_status(dispute, "lost")
    await sale.bought_again_after(Milestone.CHARGED_BACK, State.REFUNDED)


@plot(3)
async def bank_transfer(sale):
    await sale.reserve(payment_method="bank_transfer")
    if sale.dice.random() < 0.25:
        sale.transfer(sale.order["amount_minor"] // 3)
        await asyncio.sleep(0.5)
    sale.transfer()
    await sale.receive()


@plot(1, currency="USD")
async def bank_transfer_by_ach(sale):
    await bank_transfer(sale)


@plot(1)
async def bank_transfer_sent_twice(sale):
    await bank_transfer(sale)
    sale.transfer()
    case = await sale.case(Reason.SECOND_PAYMENT)
    await sale.staff.refund(url_of(case))
    (refund,) = await until(lambda: sale.stripe.refunds.of(case.payment_id), pause=0.5)
    sale.stripe.give_bank_details(refund["id"])
    sale.stripe.set_refund_status(refund["id"], "succeeded")
    await sale.news(Milestone.REFUNDED)


@plot(2)
async def wire(sale):
    await sale.reserve(payment_method="wire")
    await sale.staff.record_wire(sale.order)
    sale.market.paid.add(sale.order["number"])
    await sale.receive()


@plot(2)
async def lease(sale):
    await sale.reserve(months=3)
    sale.pay()
    await sale.receive()


@plot(1)
async def lease_paid_by_link_as_it_is_charged(sale):
    await sale.reserve(months=2)
    sale.pay()
    await sale.market.next_month()
    await asyncio.sleep(sale.dice.uniform(0, 8))
    await sale.pay_by_link()
    await sale.receive()


@plot(1)
async def lease_with_a_declined_card(sale):
    await sale.reserve(months=2)
    sale.pay()
    sale.stripe.decline_card(sale.stripe.payment_intents[sale.payment]["payment_method"])
    await sale.news(Milestone.INSTALMENT_OVERDUE)
    await sale.insist_on_paying()
    await sale.receive()


@plot(1)
async def lease_paid_off(sale):
    await sale.reserve(months=3)
    sale.pay()
    await sale.news(Milestone.INSTALMENT_PAID)
    await sale.insist_on_paying(pay_off=True)
    await sale.receive()


@plot(1)
async def lease_ended_early(sale):
    await sale.reserve(months=12)
    sale.pay()
    await sale.news(Milestone.INSTALMENT_PAID)
    await sale.buyer.insist(sale.order, "lease/end", understood=True)
    await sale.news(Milestone.LEASE_ENDED)
    instalments = (await sale.buyer.read(f"orders/{sale.order['number']}/"))["instalments"]
    sale.must_end(
        State.CANCELLED, sum(each["amount_minor"] for each in instalments if each["status"] == "paid")
    )


@plot(3)
async def agreed_price(sale):
    buyer, seller, agreed = sale.buyers[0], sale.dice.choice(sale.staff.reviewers), sale.price.minor * 9 // 10
    offer = await buyer.offer(sale.name, amount_minor=sale.price.minor // 2, currency=sale.price.currency)
    offer = await buyer.answer(await seller.answer(offer, "counter", amount_minor=agreed), "accept")
    assert not await sale.buyers[1].order(sale.name), "a reserved name was given to another"
    await sale.reserve(offer=offer["id"])
    assert sale.order["amount_minor"] - sale.order["tax_minor"] == agreed, "it is not the agreed price"
    sale.pay()
    await sale.receive()


@plot(3, is_listed_elsewhere=True)
async def rival_tries_to_sell_it_too(sale):
    await sale.reserve()
    sale.pay()
    await sale.news(Milestone.CHOOSE_DESTINATION)
    await (sale.lose_to_the_rival() if sale.rival_sells() else sale.receive())


@plot(1, is_listed_elsewhere=True)
async def rival_sells_it_first(sale):
    await sale.reserve()
    with sale.world.lock:
        assert sale.rival_sells(), "a mere reservation took the name off sale elsewhere"
        sale.pay()
    await sale.lose_to_the_rival()
