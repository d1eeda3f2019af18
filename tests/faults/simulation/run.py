"""One simulated run: its names, its workers, and the checks that follow every step."""

import logging
import traceback
from contextlib import contextmanager, suppress
from datetime import UTC, datetime

import time_machine
from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import connection
from django.test import override_settings

from core.outbox.errors import Outage
from core.outbox.queues import Queue
from core.outbox.worker import run_next
from fulfillment.models import Transfer
from orders.errors import Refusal
from orders.models import Order, ReviewCase
from orders.offers.models import Offer
from sandbox.registrars.world import RegistryRefusal
from sandbox.stripe.errors import StripeRefusal
from tests.faults.gate_watch import watching_pushes
from tests.faults.judge import Problem, harm
from tests.faults.outside import Outside
from tests.faults.told import untruths
from tests.faults.truths import is_true
from tests.support.shop import Shop

MAX_JOBS = 500
TICK = 0.001
START = datetime(2030, 1, 7, 9, tzinfo=UTC)


class Run(logging.Handler):
    def __init__(self, shop):
        super().__init__(logging.ERROR)
        self.shop, self.sandbox, self.stripe, self.registry = shop, shop.sandbox, shop.stripe, shop.registry
        self.rival = shop.sandbox.marketplaces
        self.staff = [shop.staff(), shop.staff("colleague@example.com")]
        self.diary, self.problems, self.reached, self.judged = [], [], set(), set()
        # Each name's registrar, the code that each buyer has seen, and the pages that staff have left open.
        self.names, self.codes, self.open_pages = {}, {}, []
        # Offers' pages that were left open, and the versions from which a move was made.
        self.offer_pages, self.moved_from = [], set()
        # Orders that were paid behind the shop's back, lost keys, and each month as it was first exported.
        self.meddled_with, self.lost_keys, self.months = set(), [], {}
        self.is_interrupting = self.was_interrupted = False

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

    def list(self, registrar, **fields):
        name = f"name{len(self.names) + 1}.example"
        self.note(name, "is at", registrar, fields or "")
        self.shop.list(name, registrar=registrar, **fields)
        self.names[name] = registrar
        return name

    def work(self, jobs=MAX_JOBS, queues=Queue):
        for _ in range(jobs):
            with watching_pushes(self.sandbox, self.problems):
                if not any(run_next(queue) for queue in queues):
                    break
        else:
            assert jobs < MAX_JOBS, "The jobs never come to rest."
        self.judge_new_cases()

    def deliver(self, *events):
        assert set(self.stripe.deliver(*events)) <= {200}

    def catch_up(self):
        self.work()
        while events := self.stripe.undelivered():
            self.deliver(*events)
            self.work()

    def wait(self, pause):
        self.note(pause, "passes")
        self.shop.clock.shift(pause)

    def judge_new_cases(self):
        """A reason counts as reached only once the sandbox has borne it out.

        The answer on which a case rests is stale if its call was overtaken. That case is judged at the end.
        """
        for case in ReviewCase.objects.open().exclude(pk__in=self.judged).select_related("order"):
            self.judged.add(case.pk)
            self.note("    case", case.pk, case.reason)
            with self.sandbox.lock:
                if is_true(case, Outside(self.sandbox)):
                    self.reached.add(f"case {case.reason}")
                elif not (self.is_interrupting or self.was_interrupted):
                    self.problems.append(Problem("untrue reason", f"{case.pk} {case.reason} {case.evidence}"))
        self.was_interrupted = self.is_interrupting

    def check_safety(self):
        self.judge_new_cases()
        problems = [*self.problems, *harm(self.sandbox), *untruths(self.sandbox)]
        assert not problems, "\n".join(map(str, problems))
        self.reached.update(f"order {state}" for state in Order.objects.values_list("state", flat=True))
        self.reached.update(f"offer {status}" for status in Offer.objects.values_list("status", flat=True))
        self.reached.update(f"transfer {stage}" for stage in Transfer.objects.values_list("stage", flat=True))

    def orders(self, **which):
        return list(Order.objects.filter(**which).select_related("transfer").order_by("pk"))

    def label(self, subject):
        """For an order or a payment's id. It is the same in every replay, as the ids are not."""
        if isinstance(subject, Order):
            return f"order {Order.objects.filter(pk__lte=subject.pk).count()} for {subject.domain_name}"
        place = list(self.stripe.payment_intents).index(subject) + 1
        return f"payment {place} for {self.stripe.payment_intents[subject]['metadata']['domainseal_domain']}"


def pick(dice, weights):
    return dice.choices(list(weights), list(weights.values()))[0]


def one_of(dice, things):
    if not (things := list(things)):
        raise Nothing
    return dice.choice(things)


class Nothing(Exception):
    pass


def make(moves, run, dice):
    """Make one of these weighted moves that finds something to act on. Says whether any did."""
    moves = dict(moves)
    while moves:
        move = pick(dice, moves)
        with suppress(Nothing):
            move(run, dice)
            return True
        del moves[move]
    return False


@contextmanager
def new_run(sandbox, emptying):
    """`emptying` is the SQL that empties the database."""
    sandbox.reset()
    with connection.cursor() as cursor:
        cursor.execute(f"BEGIN; {emptying} COMMIT")
    own_keys = override_settings(ENCRYPTION_KEYS=list(settings.ENCRYPTION_KEYS))
    with own_keys, time_machine.travel(START, tick=False) as clock:
        run = Run(Shop(sandbox, clock))
        logging.root.addHandler(run)
        try:
            with run.ticking():
                yield run
        finally:
            logging.root.removeHandler(run)
