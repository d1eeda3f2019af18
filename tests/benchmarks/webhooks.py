"""The webhook path against dj-stripe. Both sides get the same bytes, and both sides' rows are counted."""

import time
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from statistics import median, quantiles

from tests.benchmarks import databases, peer, processes, records
from tests.benchmarks.databases import Database
from tests.benchmarks.figures import Row, interleaved, require, say, wait_until
from tests.benchmarks.load import WEBHOOK, Endpoint
from tests.benchmarks.sales import Sale
from tests.benchmarks.stand_in import stripe

EVENTS, ORDERS, SINGLE_EVENTS = 4000, 800, 20  # in each round
WARM_UP = 200
IDLE_SECONDS = 0.15

_ANNOUNCE = """
    CREATE FUNCTION announce() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NOTIFY confirmed; RETURN NULL; END';
    CREATE TRIGGER announce AFTER UPDATE OF state ON orders_order
    FOR EACH ROW WHEN (NEW.state = 'payment_confirmed') EXECUTE FUNCTION announce();
    LISTEN confirmed
"""


@dataclass(frozen=True)
class Side:
    database: Database
    endpoint: Endpoint

    def has(self, expected, *row_sets):
        for rows in row_sets:
            found = self.database.value(f"SELECT count(*) FROM {rows}")
            require(found == expected, f"{rows} has {found} rows, not {expected}")


@contextmanager
def _both(orders, *parts, store_only):
    """The shop with this many unpaid orders, the peer, and the event that pays each order."""
    with databases.temporary("webhooks") as database:
        records.fill_unpaid(database, orders)
        sales = Sale.awaited(database)
        stripe.learn(sales)
        with (
            processes.serve(database, *parts) as shop,
            peer.serve(store_only=store_only) as (peer_database, peer_port),
        ):
            ours = Side(database, Endpoint(shop.port, WEBHOOK))
            yield ours, Side(peer_database, Endpoint(peer_port, peer.WEBHOOK)), sales


def _rates(rounds, bodies, sides):
    """Warm each side up, then give its median of events a second. `sides` maps names to timing functions."""
    size = (len(bodies) - WARM_UP) // rounds

    def rate(timed, starts):
        start = next(starts)
        return size / timed(bodies[start : start + size])

    for timed in sides.values():
        timed(bodies[:WARM_UP])
    began, cpu = time.perf_counter(), time.process_time()
    measures = [partial(rate, timed, iter(range(WARM_UP, len(bodies), size))) for timed in sides.values()]
    samples = interleaved(rounds, *measures)
    share = (time.process_time() - cpu) / (time.perf_counter() - began)
    for name, rates in zip(sides, samples, strict=True):
        say(f"  {name}: {', '.join(f'{each:,.0f}' for each in rates)} a second")
    say(f"  events of {len(bodies[0]):,} bytes; the sender and the stand-in used {share:.0%} of one core")
    return map(median, samples)


def acknowledge(options):
    total = WARM_UP + options.rounds * int(EVENTS * options.scale)
    with _both(1, "web", store_only=True) as (ours, theirs, [sale]):
        # Nothing is processed, so the events need no orders: only ids of their own.
        bodies = [sale.another().webhook() for _ in range(total)]
        endpoints = {"shop": ours.endpoint, "peer": theirs.endpoint}
        endpoints["floor"] = Endpoint(theirs.endpoint.port, peer.FLOOR)
        shop, other, floor = _rates(
            options.rounds, bodies, {name: endpoint.seconds_for for name, endpoint in endpoints.items()}
        )
        jobs = "outbox_job WHERE kind = 'payments.process_event'"
        ours.has(total, "payments_event WHERE outcome = 'waiting'", "payments_delivery", jobs)
        theirs.has(total, "djstripe_webhookeventtrigger WHERE valid AND NOT processed", "floor")
    figure = f"{shop / other:.2f}×: {shop:,.0f} against {other:,.0f}; the floor is {floor:,.0f}"
    target = f"3× {peer.install()}, store-only"
    return [Row("Events acknowledged a second, workers stopped", target, figure, shop >= 3 * other)]


def confirm(options):
    total = WARM_UP + options.rounds * int(ORDERS * options.scale)
    with _both(total, "web", "payments", store_only=False) as (ours, theirs, sales):
        with ours.database.connect() as watcher:
            sides = {"shop": _Confirming(ours.endpoint, watcher), "peer": theirs.endpoint.seconds_for}
            calls = stripe.calls
            shop, other = _rates(options.rounds, [sale.webhook() for sale in sales], sides)
        say(f"  {(stripe.calls - calls) / total:.1f} calls to Stripe for each event, both sides together")
        _check_processed(ours, theirs, total)
    figure = f"{shop / other:.2f}×: {shop:,.0f} against {other:,.0f}"
    target = f"3× the events that {peer.install()} processes"
    return [Row("Orders confirmed a second, first webhook to last commit", target, figure, shop >= 3 * other)]


def latency(options):
    samples = options.rounds * SINGLE_EVENTS
    # Beat does not run, so an event that waited for its tick would never be confirmed.
    with _both(WARM_UP + samples, "web", "workers", store_only=False) as (ours, theirs, sales):
        bodies = [sale.webhook() for sale in sales]
        with ours.database.connect() as watcher:
            theirs.endpoint.deliver(bodies[:WARM_UP])
            _Confirming(ours.endpoint, watcher)(bodies[:WARM_UP])
            busy = (
                "SELECT 1 FROM outbox_job WHERE finished_at IS NULL AND (due_at < now() OR lease IS NOT NULL)"
            )
            wait_until(lambda: not watcher.execute(busy).fetchone(), "the shop to fall idle")
            watcher.execute(_ANNOUNCE)
            for_us, for_them = iter(bodies[WARM_UP:]), iter(bodies[WARM_UP:])

            def until_confirmed():
                time.sleep(IDLE_SECONDS)
                began = ours.endpoint.deliver([next(for_us)])
                require(list(watcher.notifies(timeout=30, stop_after=1)), "an event woke no worker")
                return 1000 * (time.perf_counter() - began)

            def until_answered():
                time.sleep(IDLE_SECONDS)
                return 1000 * theirs.endpoint.seconds_for([next(for_them)])

            shop, other = interleaved(samples, until_confirmed, until_answered)
        _check_processed(ours, theirs, len(sales))
    p95, typical = quantiles(shop, n=20, method="inclusive")[-1], median(other)
    figure = f"{p95 / typical:.2f}×: p95 {p95:.1f} ms (median {median(shop):.1f}) against {typical:.1f} ms"
    target = "p95 within 3× dj-stripe's median for one event; no beat tick"
    return [Row("Webhook to `payment_confirmed`, idle shop", target, figure, p95 <= 3 * typical)]


class _Confirming:
    """Delivers events that pay the next orders in turn, and gives the time until all are confirmed."""

    def __init__(self, endpoint, watcher):
        self.endpoint, self.watcher, self.last_order = endpoint, watcher, 0

    def __call__(self, bodies):
        self.last_order += len(bodies)
        began = self.endpoint.deliver(bodies)
        oldest_unpaid = "SELECT min(id) FROM orders_order WHERE state = 'awaiting_payment'"

        def all_confirmed():
            (oldest,) = self.watcher.execute(oldest_unpaid).fetchone()
            return oldest is None or oldest > self.last_order

        wait_until(all_confirmed, "the orders to be confirmed")
        return time.perf_counter() - began


def _check_processed(ours, theirs, total):
    confirmed = "orders_order WHERE payment_status = 'confirmed' AND state <> 'needs_review'"
    ours.has(total, confirmed, "payments_payment WHERE accepted", "payments_event WHERE outcome = 'applied'")
    theirs.has(total, "djstripe_webhookeventtrigger WHERE processed", "djstripe_event", "djstripe_session")
