"""Judging a run, and printing what happened."""

import re
from collections import Counter

from django.contrib.admin.models import LogEntry

from accounting.invoices.models import Invoice
from accounting.payouts.models import Payout
from fulfillment.models import Transfer
from orders.models import Order, ReviewCase
from payments.models import Event, Payment
from tests.chaos.plots import PLOTS, RIVAL
from tests.faults.judge import judge
from tests.faults.outside import Outside

# Errors that only say that PostgreSQL or Redis is away.
OUTAGE = re.compile(r"db.utils.(Operational|Interface)Error|redis.exceptions.(Connection|Timeout)Error")


def report(options, cluster, market, storm, trouble):
    """Say whether the run passed."""
    log = [entry for host in cluster.hosts for entry in host.log_entries()]
    sales = Order.objects.filter(pk__in=Payment.objects.values("order"))
    _describe(sales, market, storm, log)
    verdict = judge(market.world)
    found = [
        *trouble,
        *map(str, verdict.problems),
        *market.surprises,
        *_unended(market),
        *_wrong_endings(market),
        *_forgotten(market),
        *_misnumbered(market),
        *_decided_twice(),
        *_unwatched(market),
        *_still_on_sale(market),
        *_crashes(log, cluster),
        *_shortfalls(options, sales.count(), market, storm),
    ]
    _table("Violations", Counter(found))
    return not found


def _describe(sales, market, storm, log):
    kinds = Counter(f"{_kind_of(order)}, {order.state}" for order in sales.iterator())
    proofs = Transfer.objects.exclude(proof="").values_list("way", "proof")
    payments, stripe = Payment.objects.values_list("provider", "attempt__channel"), market.world.stripe
    _table("Sales", kinds)
    _table(
        "Plots played to their end", {plot.__name__.replace("_", " "): market.ended[plot] for plot in PLOTS}
    )
    _table("Orders", _tally(Order, "state"))
    _table("Payments", Counter(channel or f"{provider}, left over" for provider, channel in payments))
    _table("Names handed over", Counter(f"by {way}, proof: {proof}" for way, proof in proofs))
    _table("Refunds at Stripe", Counter(each["status"] for each in stripe.refunds.values()))
    _table("Disputes at Stripe", Counter(each["status"] for each in stripe.disputes.values()))
    _table("Sales by the rival", Counter(RIVAL for _ in market.world.marketplaces.state.deals[RIVAL]))
    _table("Invoices and credit notes", _tally(Invoice, "series"))
    _table("Payouts", _tally(Payout, "outcome"))
    _table("Cases", _tally(ReviewCase, "reason"))
    _table("Decisions by staff", market.staff.decisions)
    _table("Faults", storm.struck)
    _table("Webhooks", market.world.webhooks)
    _table("Requests of buyers and staff", market.network.answers)
    lost = (entry["job"].partition(":")[0] for entry in log if entry["event"] == "lease lost")
    _table("Jobs that outlived their lease", Counter(lost))


def _kind_of(order):
    return "lease" if order.is_lease else "agreed price" if order.private_link_id else order.payment_method


def _tally(model, field):
    return Counter(model.objects.values_list(field, flat=True))


def _table(title, rows):
    print(f"{sum(rows.values()):>7,}  {title}")
    for name, count in sorted(rows.items()):
        print(f"{count:>11,}  {name}", flush=True)


def _unended(market):
    for sale, plot in market.under_way.items():
        yield f"{sale.name}, {plot.__name__}: it still waits for {sale.waits_for}."
    for case in ReviewCase.objects.open():
        yield f"A case is still open: {case.reason} {case.subject}."


def _wrong_endings(market):
    """Each order's state, and what Stripe and the statement leave the seller, against what its plot meant."""
    outside, states = Outside(market.world), dict(Order.objects.values_list("number", "state"))
    kept = Counter()
    for number, minor in Payment.objects.filter(provider="wire").values_list("order__number", "amount_minor"):
        kept[number] += minor
    for number, meant in market.endings.items():
        kept[number] += sum(outside.money_held(intent["id"]) for intent in outside.paid_for[number])
        if (states.get(number), kept[number]) != meant:
            yield f"Order {number} is {states.get(number, 'gone')} with {kept[number]} kept, and not {meant}."
    for number in states.keys() - market.endings.keys():
        yield f"No buyer was told of order {number}."


def _forgotten(market):
    for event_id in market.world.acknowledged - set(Event.objects.values_list("id", flat=True)):
        yield f"Event {event_id} was acknowledged and is gone."


def _misnumbered(market):
    """A number that a buyer has had can never go to another order."""
    issued = set(Invoice.objects.values_list("number", "order__number"))
    for number, order in issued ^ market.post.documents:
        what = "never mailed" if (number, order) in issued else "mailed and is gone"
        yield f"{number} for {order} was {what}."


def _decided_twice():
    """Each decision has a note of its own, but for a wire, which may be recorded any number of times."""
    made = Counter(LogEntry.objects.values_list("change_message", flat=True))
    for decision, times in made.items():
        if times > 1 and decision != "Record a wire.":
            yield f"A decision took effect {times} times: {decision}"


def _unwatched(market):
    """A buyer's late word must not cover for a poll that was lost."""
    overdue = Transfer.objects.filter(order__number__in=market.left_to_the_buyer)
    for transfer in overdue.exclude(proof=Transfer.Proof.BUYER):
        yield f"{transfer} was left to the buyer, though the shop could have seen it arrive."


def _still_on_sale(market):
    for name in Order.objects.filter(state="fulfilled").values_list("domain_name", flat=True):
        if market.world.marketplaces.is_on_sale(RIVAL, name):
            yield f"{name} is sold, and still on sale at the rival."


def _crashes(log, cluster):
    for entry in log:
        if entry["event"] == "process_ended" and entry["pid"] not in cluster.killed:
            yield f"The {entry['process']} process ended by itself, with code {entry['exit_code']}."
        elif "exception" in entry and not OUTAGE.search(entry["exception"]):
            yield f"Unexpected error in {entry['logger']}: {entry['exception'].splitlines()[-1]}"


def _shortfalls(options, sales, market, storm):
    if sales < options.sales:
        yield f"Only {sales} of {options.sales} sales were made."
    if storm.struck.total() < options.faults:
        yield f"Only {storm.struck.total()} of {options.faults} faults struck."
    yield from (f"The fault {kind} never struck." for kind in options.kinds if not storm.struck[kind])
    yield from (
        f"The plot {plot.__name__} never came to its end." for plot in PLOTS if not market.ended[plot]
    )
    if not market.world.stripe.payouts:
        yield "Nothing was paid out."
