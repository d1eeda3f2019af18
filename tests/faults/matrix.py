"""Tell a story once, keep what a kill at each point would leave, and finish the story from each of those."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta

from accounting.invoices import mailing
from accounting.invoices.models import Invoice
from core.outbox import lease
from orders.errors import Refusal
from orders.mail import message_id
from orders.models import Mail, ReviewCase
from orders.offers.mail import cause_of
from orders.offers.models import Move
from orders.offers.moves import readers_of
from tests.faults.judge import judge, listed
from tests.faults.remains import recorder_of
from tests.faults.stories import order

PAST_THE_LEASE = timedelta(seconds=1)


@dataclass
class Results:
    points: list = field(default_factory=list)
    recoveries: int = 0
    reviews: Counter = field(default_factory=Counter)
    problems: list = field(default_factory=list)

    def __str__(self):
        calls = sum("a call" in point for point in self.points)
        return (
            f"{len(self.points)} points ({len(self.points) - calls} at commits, {calls} at calls), "
            f"{self.recoveries} recoveries, {self.reviews.total()} to review ({listed(self.reviews)})"
        )


def crash_everywhere(shop, story):
    downtime, results, crashes = lease.duration() + PAST_THE_LEASE, Results(), {}
    shop.list(registrar=story.registrar)
    for step in story.prologue:
        step(shop)
    with recorder_of(shop.sandbox) as recorder:
        for place, step in enumerate(story.steps):

            def found(point, remains, place=place, step=step):
                results.points.append(point)
                crashes.setdefault(
                    (place, remains), f"point {len(results.points)}, {point} in {step.__name__}"
                )

            with recorder.watching(found):
                step(shop)
        for step in story.epilogue:
            step(shop)
        mail_without_crashes = _mail_sent()

        for (place, remains), point in crashes.items():
            dead, *rest = story.steps[place:] + story.epilogue
            is_request = hasattr(dead, "is_request")
            for pause in (timedelta(0), downtime) if is_request else (downtime,):
                recorder.restore(remains)
                shop.clock.move_to(remains.at + pause)
                with suppress(Refusal):
                    dead(shop)
                for step in rest:
                    step(shop)
                results.recoveries += 1
                results.reviews.update(ReviewCase.objects.values_list("reason", flat=True))
                problems = _problems(shop, story, mail_without_crashes)
                results.problems += [f"{point}: {problem}" for problem in problems]
    return results


def _mail_sent():
    return Counter(
        [*Mail.objects.values_list("milestone", flat=True), *(move.kind for move in Move.objects.all())]
    )


def _mail_owed():
    about_offers = (message_id(cause_of(move, to)) for move in Move.objects.all() for to in readers_of(move))
    copies = (message_id(mailing.cause_of(each, to_seller=True)) for each in Invoice.objects.all())
    return {*Mail.objects.values_list("message_id", flat=True), *about_offers, *copies}


def _problems(shop, story, mail_without_crashes):
    verdict = judge(shop.sandbox)
    yield from verdict.problems
    if order().state != story.ending or verdict.reasons:
        yield f"ended {order().state} with cases: {listed(verdict.reasons)}"
    if unforced := set(ReviewCase.objects.values_list("reason", flat=True)) - story.may_review:
        yield f"went to review: {unforced}"
    if _mail_sent() != mail_without_crashes:
        yield f"other mail: {listed(_mail_sent())}"
    arrived = [message.message_id for message in shop.sandbox.mailbox.messages]
    # One crash can repeat one message, under the same id.
    if set(arrived) != _mail_owed() or (len(arrived) > len(set(arrived)) + 1):
        yield "mail lost or repeated"
