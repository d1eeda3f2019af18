"""One simulated run: its names, its workers, and the checks that follow every step."""

import logging
import traceback
from collections import Counter
from contextlib import contextmanager, suppress
from datetime import UTC, datetime

import time_machine
from django.core import mail
from django.core.exceptions import ValidationError
from django.db import connection

from core.outbox.errors import Outage
from core.outbox.queues import Queue
from core.outbox.worker import run_next
from fulfillment.models import Transfer
from orders.errors import Refusal
from orders.models import Order, ReviewCase
from orders.offers.models import Offer
from payments.models import Payment
from sandbox.registrars.world import RegistryRefusal
from sandbox.stripe.errors import StripeRefusal
from tests.faults.gate_watch import watching_pushes
from tests.faults.judge import Problem, harm
from tests.faults.told import untruths
from tests.support.shop import Shop

FLOOR, BARGAINED = 123_400, "offer.example"
NAMES = {
    "code.example": {"registrar": "namecom"},
    "push.example": {"registrar": "dnsimple"},
    "hand.example": {"registrar": "namecheap", "manual": True},
    "offer.example": {"registrar": "namecom", "floor_minor": FLOOR, "offer_currency": "EUR"},
}
MAX_JOBS = 500
TICK = 0.001
START = datetime(2030, 1, 7, 9, tzinfo=UTC)


class Run(logging.Handler):
    def __init__(self, shop):
        super().__init__(logging.ERROR)
        self.shop, self.sandbox, self.stripe, self.registry = shop, shop.sandbox, shop.stripe, shop.registry
        self.rival = shop.sandbox.marketplaces
        self.diary, self.problems, self.reached = [], [], Counter()
        # The code that each buyer has seen, and the pages that staff have left open.
        self.codes, self.open_pages = {}, []
        # Offers' pages that were left open, and the versions from which a move was made.
        self.offer_pages, self.moved_from = [], set()
        self.is_interrupting = False
        self.staff = shop.staff()
        for name, held in NAMES.items():
            shop.list(name, **held)

    def emit(self, record):
        """The worker logs an exception that it did not expect, and carries on."""
        if "job failed" in record.getMessage():
            self.problems.append(Problem("a job raised", traceback.format_exc()))

    def ticking(self):
        """The clock moves only when told to, and by a tick for each statement, so that a run repeats."""

        def tick(execute, *statement):
            self.shop.clock.shift(TICK)
            return execute(*statement)

        return connection.execute_wrapper(tick)

    def note(self, *words):
        self.diary.append("  " * self.is_interrupting + " ".join(map(str, words)))

    @contextmanager
    def trying(self, *words):
        """Anybody may be told no, or find Stripe down. Any other exception is a failure."""
        self.note(*words)
        line = len(self.diary) - 1
        try:
            yield
        except (Refusal, ValidationError, Outage, StripeRefusal, RegistryRefusal) as refusal:
            self.diary[line] += f" -> {refusal}"

    def work(self, jobs=MAX_JOBS, queues=Queue):
        for _ in range(jobs):
            with watching_pushes(self.sandbox, self.problems):
                if not any(run_next(queue) for queue in queues):
                    return
        assert jobs < MAX_JOBS, "The jobs never come to rest."

    def deliver(self, *events):
        assert set(self.stripe.deliver(*events)) <= {200}

    def catch_up(self):
        self.work()
        while events := self.stripe.undelivered():
            self.deliver(*events)
            self.work()

    def check_safety(self):
        assert not (problems := [*self.problems, *harm(self.sandbox), *untruths(self.sandbox)]), "\n".join(
            map(str, problems)
        )
        self.reached.update(f"order {state}" for state in Order.objects.values_list("state", flat=True))
        self.reached.update(f"offer {status}" for status in Offer.objects.values_list("status", flat=True))
        self.reached.update(f"transfer {stage}" for stage in Transfer.objects.values_list("stage", flat=True))

    def note_cases(self):
        self.reached.update(
            f"case {reason}" for reason in ReviewCase.objects.values_list("reason", flat=True)
        )

    def orders(self):
        return list(Order.objects.select_related("transfer").order_by("pk"))

    def payment_ids(self):
        """Purchases come twice, since most can go wrong with them."""
        paid = [id for id, intent in self.stripe.payment_intents.items() if intent["status"] == "succeeded"]
        purchases = set(Payment.objects.filter(accepted=True).values_list("payment_id", flat=True))
        return paid + [id for id in paid if id in purchases]

    def label(self, payment_id):
        """The same in every replay, as Stripe's ids are not."""
        intent = self.stripe.payment_intents[payment_id]
        place = list(self.stripe.payment_intents).index(payment_id) + 1
        return f"payment {place} for {intent['metadata'].get('domainseal_domain')}"


def pick(dice, weights):
    return dice.choices(list(weights), list(weights.values()))[0]


def one_of(dice, things):
    if not (things := list(things)):
        raise Nothing
    return dice.choice(things)


class Nothing(Exception):
    pass


def make(moves, run, dice):
    """Make one of these weighted moves that finds something to act on, if any does."""
    moves = dict(moves)
    while moves:
        move = pick(dice, moves)
        with suppress(Nothing):
            return move(run, dice)
        del moves[move]
    return None


@contextmanager
def new_run(sandbox, emptying):
    """`emptying` is the SQL that empties the database."""
    sandbox.reset()
    mail.outbox.clear()
    with connection.cursor() as cursor:
        cursor.execute(f"BEGIN; {emptying} COMMIT")
    with time_machine.travel(START, tick=False) as clock:
        run = Run(Shop(sandbox, clock))
        logging.root.addHandler(run)
        try:
            with run.ticking():
                yield run
        finally:
            logging.root.removeHandler(run)
