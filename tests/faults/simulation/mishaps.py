"""What Stripe, the network and the clock get up to."""

from datetime import timedelta

from core.outbox.job_types import periodic
from payments.models import Payment
from reconciliation.models import Run
from reconciliation.sweep.runs import start_sweep
from tests.faults.simulation.run import one_of

CALLS = [
    ("POST", "^/v1/checkout/sessions$"),
    ("POST", "/(expire|cancel)$"),
    ("POST", "^/v1/payment_intents$"),
    ("POST", "/confirm$"),
    ("POST", "^/v1/refunds"),
    ("GET", "^/v1/"),
    ("POST", "/push(es)?$"),
    ("*", "^/registrars/"),
    ("*", "^/marketplaces/"),
    ("GET", "^/rdap/"),
    ("POST", "^/analytics/"),
]
PAUSES = [
    timedelta(minutes=minutes) for minutes in (0.5, 3, 3, 3, 11, 11, 16, 16, 40, 70, 25 * 60, 15 * 24 * 60)
]


def card_payments(run):
    """Purchases come twice, since most can go wrong with them."""
    intents = run.stripe.payment_intents.items()
    paid = [
        id for id, each in intents if each["status"] == "succeeded" and id not in run.stripe.state.references
    ]
    purchases = set(Payment.objects.filter(accepted=True).values_list("payment_id", flat=True))
    return paid + [id for id in paid if id in purchases]


def pay_again(run, dice):
    pay_behind_the_shop(run, dice, one_of(dice, run.orders()), dice.choice([None, None, 75_000]))


def pay_behind_the_shop(run, dice, order, amount=None):
    """A second, late or part payment, through the order's own session or a copy of it."""
    ids = order.attempts.order_by("created_at").values_list("session_id", flat=True)
    session = one_of(dice, [id for id in ids if id in run.stripe.sessions])
    is_expired = run.stripe.sessions[session]["status"] == "expired"
    run.meddled_with.add(order.pk)
    with run.trying("Stripe takes another payment for", run.label(order), amount or "", "late" * is_expired):
        run.stripe.pay(session if is_expired else run.stripe.copy_session(session), amount=amount, force=True)


def edit_a_payment(run, dice):
    edit(run, one_of(dice, card_payments(run)))


def edit(run, id):
    """Stripe's dashboard lets anybody on the seller's team do this, and sends no event."""
    run.note("somebody edits the metadata of", run.label(id))
    marks = run.stripe.payment_intents[id]["metadata"]
    run.stripe.rewrite(id, metadata=marks | {"domainseal_order": f"{marks['domainseal_order']} (rush)"})


def finish_delayed(run, dice):
    intents = run.stripe.payment_intents
    id = one_of(dice, [id for id, intent in intents.items() if intent["status"] == "processing"])
    succeeds = dice.random() < 0.7
    run.note(run.label(id), "succeeds" if succeeds else "fails")
    run.stripe.finish_delayed(run.stripe.sessions.of(id)[0]["id"], succeeds)


def refund_in_the_dashboard(run, dice):
    id, amount = one_of(dice, card_payments(run)), dice.choice([None, 5000])
    status = dice.choice(["succeeded", "succeeded", "pending"])
    with run.trying(run.label(id), "is refunded at Stripe", amount or "in full", status):
        run.stripe.refund(id, amount, status)


def change_a_refund(run, dice):
    refunds = run.stripe.refunds.values()
    refund = one_of(dice, [each for each in refunds if each["status"] in ("pending", "succeeded")])
    status = dice.choice(["succeeded", "failed"]) if refund["status"] == "pending" else "failed"
    run.note("a refund of", run.label(refund["payment_intent"]), "has", status)
    run.stripe.set_refund_status(refund["id"], status)


def make_refunds_slow(run, dice):
    run.stripe.next_refund_status = dice.choice(["pending", "succeeded"])
    run.note("new refunds are", run.stripe.next_refund_status)


def dispute(run, dice):
    id, amount = one_of(dice, card_payments(run)), dice.choice([None, None, 5000])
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
    id = one_of(dice, card_payments(run))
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


def let_time_pass(run, dice):
    run.wait(dice.choice(PAUSES))


def do_periodic_work(run, dice):
    job = dice.choice(sorted(periodic(), key=lambda job: job.kind))
    run.note("it is time for", job.kind)
    job().enqueue(f"step {len(run.diary)}")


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
    edit_a_payment: 0.5,
}
NETWORK = {deliver_some: 4, lose_events: 1, spoil_calls: 6}
CLOCK = {let_time_pass: 4, sweep: 1, do_periodic_work: 2}
