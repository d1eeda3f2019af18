"""Judging a run, and printing what happened."""

import re
from collections import Counter

from fulfillment.models import Transfer
from orders.models import Order
from payments.models import Event, Payment
from tests.faults.judge import judge

# Only a push or a refund whose fate nobody can know should need a person.
MOST_IN_REVIEW = 0.02
# Errors that only say that PostgreSQL or Redis is away.
OUTAGE = re.compile(r"db.utils.(Operational|Interface)Error|redis.exceptions.(Connection|Timeout)Error")


def report(options, cluster, market, storm, in_time):
    """Say whether the run passed."""
    log = [entry for host in cluster.hosts for entry in host.log_entries()]
    sales = Payment.objects.filter(accepted=True).count()
    verdict = judge(market.world)
    found = [
        *map(str, verdict.problems),
        *market.surprises,
        *_forgotten(market),
        *_unwatched(market),
        *_crashes(log, cluster),
        *_shortfalls(options, sales, storm.struck.total(), verdict.reasons.total()),
        *([] if in_time else [f"The run did not come to rest in {options.minutes} minutes."]),
    ]
    ways = Counter(Transfer.objects.exclude(proof="").values_list("way", "proof"))
    _table("Sales", sales, {f"by {way}, proof: {proof}": count for (way, proof), count in ways.items()})
    _table("Orders", verdict.states.total(), verdict.states)
    _table("Refunds at Stripe", verdict.refunds, {})
    _table("Faults", storm.struck.total(), storm.struck)
    _table("Webhooks", market.world.webhooks.total(), market.world.webhooks)
    _table("Buyers' requests", market.network.answers.total(), market.network.answers)
    _table("Jobs that outlived their lease", sum(entry["event"] == "lease lost" for entry in log), {})
    _table("Orders in review", verdict.in_review, verdict.reasons)
    _table("Violations", len(found), Counter(found))
    return not found


def _table(title, total, rows):
    print(f"{total:>7,}  {title}")
    for name, count in sorted(rows.items()):
        print(f"{count:>11,}  {name}")


def _forgotten(market):
    """What the shop acknowledged over HTTP, and no longer has."""
    for number in market.orders - set(Order.objects.values_list("number", flat=True)):
        yield f"Order {number} was acknowledged and is gone."
    for event_id in market.world.acknowledged - set(Event.objects.values_list("id", flat=True)):
        yield f"Event {event_id} was acknowledged and is gone."


def _unwatched(market):
    """A buyer's late word must not cover for a poll that was lost."""
    overdue = Transfer.objects.filter(order__number__in=market.left_to_the_buyer)
    for transfer in overdue.exclude(proof=Transfer.Proof.BUYER):
        yield f"{transfer} was left to the buyer, though the shop could have seen it arrive."


def _crashes(log, cluster):
    for entry in log:
        if entry["event"] == "process_ended" and entry["pid"] not in cluster.killed:
            yield f"The {entry['process']} process ended by itself, with code {entry['exit_code']}."
        elif "exception" in entry and not OUTAGE.search(entry["exception"]):
            yield f"Unexpected error in {entry['logger']}: {entry['exception'].splitlines()[-1]}"


def _shortfalls(options, sales, faults, cases):
    if sales < options.sales:
        yield f"Only {sales} of {options.sales} sales were made."
    if faults < options.faults:
        yield f"Only {faults} of {options.faults} faults struck."
    # In a short run, a single fault would exceed any share.
    if cases > max(sales * MOST_IN_REVIEW, 5):
        yield f"{cases} cases for {sales} sales are too many."
