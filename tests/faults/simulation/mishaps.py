"""What Stripe, the registrars, the network and the clock get up to."""

from datetime import timedelta

from reconciliation.models import Run
from reconciliation.sweep.runs import start_sweep
from tests.faults.simulation.run import NAMES, one_of

CALLS = [
    ("POST", "^/v1/checkout/sessions$"),
    ("POST", "/expire$"),
    ("POST", "^/v1/refunds"),
    ("GET", "^/v1/"),
    ("POST", "/pushes$"),
    ("*", "^/registrars/"),
    ("*", "^/marketplaces/"),
    ("GET", "^/rdap/"),
    ("POST", "^/analytics/"),
]
PAUSES = [
    timedelta(minutes=minutes) for minutes in (0.5, 3, 3, 3, 11, 11, 16, 16, 40, 70, 25 * 60, 15 * 24 * 60)
]


def pay_again(run, dice):
    """A second, late or part payment, through the order's own session or a copy of it."""
    order = one_of(dice, run.orders())
    session = one_of(dice, order.attempts.exclude(session_id=None).order_by("created_at")).session_id
    is_expired, amount = (
        run.stripe.sessions[session]["status"] == "expired",
        dice.choice([None, None, 75_000]),
    )
    with run.trying("Stripe takes another payment for order", order.pk, amount or "", "late" * is_expired):
        run.stripe.pay(session if is_expired else run.stripe.copy_session(session), amount=amount, force=True)


def finish_delayed(run, dice):
    intents = run.stripe.payment_intents
    id = one_of(dice, [id for id, intent in intents.items() if intent["status"] == "processing"])
    succeeds = dice.random() < 0.7
    run.note(run.label(id), "succeeds" if succeeds else "fails")
    run.stripe.finish_delayed(run.stripe.sessions.of(id)[0]["id"], succeeds)


def refund_in_the_dashboard(run, dice):
    id, amount = one_of(dice, run.payment_ids()), dice.choice([None, 5000])
    status = dice.choice(["succeeded", "succeeded", "pending"])
    with run.trying(run.label(id), "is refunded at Stripe", amount or "in full", status):
        run.stripe.refund(id, amount, status)


def change_a_refund(run, dice):
    refund = one_of(dice, [each for each in run.stripe.refunds.values() if each["status"] != "failed"])
    status = dice.choice(["succeeded", "failed"]) if refund["status"] == "pending" else "failed"
    run.note("a refund of", run.label(refund["payment_intent"]), "has", status)
    run.stripe.set_refund_status(refund["id"], status)


def make_refunds_slow(run, dice):
    run.stripe.next_refund_status = dice.choice(["pending", "succeeded"])
    run.note("new refunds are", run.stripe.next_refund_status)


def dispute(run, dice):
    id, amount = one_of(dice, run.payment_ids()), dice.choice([None, None, 5000])
    status = dice.choice(["needs_response", "needs_response", "warning_needs_response"])
    run.note(run.label(id), "is disputed", amount or "in full", status)
    run.stripe.dispute(id, amount, status)


def decide_a_dispute(run, dice):
    disputes = run.stripe.disputes.values()
    record = one_of(dice, [each for each in disputes if each["status"] not in ("won", "warning_closed")])
    is_inquiry = record["status"].startswith("warning")
    status = dice.choice(["warning_closed", "needs_response"] if is_inquiry else ["won", "won", "lost"])
    run.note("a dispute of", run.label(record["payment_intent"]), "is", status)
    run.stripe.set_dispute_status(record["id"], status)


def warn_of_fraud(run, dice):
    id = one_of(dice, run.payment_ids())
    run.note(run.label(id), "gets a fraud warning")
    run.stripe.warn_of_fraud(id)


def close_a_review(run, dice):
    id = one_of(dice, [review for review in run.stripe.reviews.values() if review["open"]])["payment_intent"]
    run.note("the review of", run.label(id), "is closed")
    run.stripe.close_review(id)


def deliver_some(run, dice):
    """Any events, old or new, in any order, some twice and some under a new id."""
    waiting, known = run.stripe.undelivered(), run.stripe.events
    events = dice.sample(waiting, dice.randint(0, len(waiting))) + [one_of(dice, known) for _ in range(2)]
    dice.shuffle(events)
    run.note("Stripe delivers", *(event.type for event in events))
    run.deliver(*(event.with_new_id() if dice.random() < 0.2 else event for event in events))


def lose_events(run, dice):
    run.note("Stripe gives up on what it has not delivered")
    run.stripe.lose(*run.stripe.undelivered())


def spoil_calls(run, dice):
    method, path = dice.choice(CALLS)
    faults, times = run.sandbox.faults, dice.choice([1, 1, 3])
    fault, *status = dice.choice(
        [
            ("drop",),
            ("act_then_drop",),
            ("act_then_drop",),
            ("act_then_fail",),
            ("answer", 500),
            ("answer", 429),
        ]
    )
    run.note("the next", times, method, path, "meet", fault, *status)
    getattr(faults, fault)(method, path, *status, times=times)


def trouble_a_registrar(run, dice):
    name = dice.choice(list(NAMES))
    registry, registrar = run.registry, NAMES[name]["registrar"]
    trouble, subject = dice.choice(
        [
            *[(registry.serve_stale, name)] * 2,
            (registry.change_code, name),
            (registry.fail_rdap, name),
            (registry.revoke, registrar),
            (registry.throttle, registrar),
        ]
    )
    run.note("registry:", trouble.__name__, subject)
    trouble(subject)


def lose_a_name(run, dice):
    name = one_of(dice, [name for name in NAMES if run.registry[name].account == "seller"])
    run.note("another marketplace sells", name)
    run.registry.lose(name)


def mend(run, dice):
    run.note("the registrars recover")
    run.registry.mend()


def let_time_pass(run, dice):
    pause = dice.choice(PAUSES)
    run.note(pause, "passes")
    run.shop.clock.shift(pause)


def sweep(run, dice):
    kind = dice.choice([Run.Kind.FULL, Run.Kind.RECENT, Run.Kind.EVENTS])
    run.note("a sweep starts:", kind)
    start_sweep("simulation", kind)


STRIPE = {
    pay_again: 3,
    finish_delayed: 3,
    refund_in_the_dashboard: 2,
    change_a_refund: 3,
    make_refunds_slow: 1,
    dispute: 2,
    decide_a_dispute: 4,
    warn_of_fraud: 2,
    close_a_review: 2,
}
NETWORK = {deliver_some: 4, lose_events: 1, spoil_calls: 6}
REGISTRARS = {trouble_a_registrar: 5, lose_a_name: 1, mend: 3}
CLOCK = {let_time_pass: 4, sweep: 1}
