"""Take a guard away. Either the harm appears and the judge reports it, or the next layer catches it."""

import threading
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from uuid import uuid4

import pytest
from django.db import IntegrityError, connection, connections, transaction
from stripe import RefundService

from catalog.models import Domain
from core.money import Money
from core.outbox import job_types
from fulfillment import release_gate
from orders import lifecycle, sealing
from orders.errors import NameTaken, Refusal, Stale
from orders.models import Order
from orders.timeline_kinds import Why
from payments import refunds
from payments.models import Attempt, Payment
from payments.recording import recorder
from payments.stripe import gateway
from payments.stripe.webhooks import inbox
from reconciliation.sweep.runs import start_sweep
from tests.faults import stories
from tests.faults.gate_watch import releases_in_doubt, stops_at
from tests.faults.judge import harm, judge
from tests.faults.matrix import crash_everywhere
from tests.support.shop import NAME
from tests.support.threads import at_once


@pytest.fixture(autouse=True)
def _damage_is_meant(shop):
    shop.expects_damage = True


@pytest.fixture
def sold(shop):
    return shop.finish_by_code(shop.paid_order())


@pytest.fixture
def take_away(monkeypatch, django_db_setup):
    """Remove row locks and unique constraints, by name, until the test ends."""
    dropped = []
    unlocked = {
        "order lock": (lifecycle, "lock_order", lambda order: Order.objects.get(pk=order.pk)),
        "name lock": (sealing, "lock_domain", lambda name: Domain.objects.get(name=name)),
    }
    rules = {rule.name: (model, rule) for model in (Order, Payment) for rule in model._meta.constraints}

    def take_away(*guards):
        for guard in guards:
            if guard in unlocked:
                monkeypatch.setattr(*unlocked[guard])
            else:
                with connection.schema_editor() as editor:
                    editor.remove_constraint(*rules[guard])
                dropped.append(rules[guard])

    yield take_away
    with connection.cursor() as cursor:
        cursor.execute(f"BEGIN; {django_db_setup} COMMIT")
    with connection.schema_editor() as editor:
        for model, rule in dropped:
            editor.add_constraint(model, rule)


def race(monkeypatch, module, function, *actions):
    """Whoever first returns from the function waits until the other does too, or is held up by a lock."""
    original, arrived, both = getattr(module, function), [], threading.Event()

    def meeting(*arguments):
        result = original(*arguments)
        arrived.append(None)
        if len(arrived) > 1:
            both.set()
        with connection.cursor() as cursor:
            while not both.wait(0.01):
                cursor.execute("SELECT FROM pg_locks WHERE NOT granted")
                if cursor.rowcount:
                    both.set()
        return result

    monkeypatch.setattr(module, function, meeting)
    return {type(result) for result in at_once(*actions) if isinstance(result, Exception)}


def kinds(problems):
    return {problem.kind for problem in problems}


# Idempotency keys


@pytest.fixture
def no_refund_keys(monkeypatch):
    create = RefundService.create
    monkeypatch.setattr(RefundService, "create", lambda self, params, options: create(self, params))


def test_without_keys_a_lost_reply_is_caught_by_reading_back(shop, sandbox, sold, no_refund_keys):
    sandbox.faults.act_then_drop("POST", "/v1/refunds")
    shop.refund(shop.purchase(sold), 5000)
    shop.wait(minutes=5)
    assert (len(sandbox.stripe.refunds), judge(sandbox).problems) == (1, [])


@pytest.mark.parametrize(("has_keys", "found"), [(True, set()), (False, {"refund doubled", "audit"})])
def test_only_the_key_keeps_an_overtaken_worker_from_refunding_again(
    request, shop, sandbox, sold, has_keys, found
):
    def another_worker_takes_over():
        shop.clock.shift(180)
        shop.drain()
        connections.close_all()

    if not has_keys:
        request.getfixturevalue("no_refund_keys")
    sandbox.faults.before("POST", "/v1/refunds", another_worker_takes_over)
    shop.refund(shop.purchase(sold), 5000)
    shop.catch_up()
    shop.wait(minutes=5)
    assert judge(sandbox).kinds == found


def test_without_its_key_a_repeated_order_is_caught_by_the_hold_on_the_name(shop):
    first = shop.seal()
    with pytest.raises(NameTaken) as refusal:
        shop.seal()
    assert (refusal.value.own_order, Order.objects.count()) == (first, 1)


# Deduplication


def test_without_deduplication_of_webhooks_the_payments_own_id_catches_repeats(shop, monkeypatch):
    store = inbox.store
    monkeypatch.setattr(inbox, "store", lambda event, *rest: store(replace(event, id=uuid4().hex), *rest))
    order = shop.order()
    shop.deliver(*[shop.pay(order)] * 3)
    shop.finish_by_code(order)
    assert (shop.tally(order), judge(shop.sandbox).problems) == ((3, 3, 1, 1), [])


def test_with_every_job_queued_twice_the_stored_facts_catch_repeats(shop, monkeypatch, analytics):
    enqueue = job_types.JobType.enqueue

    def twice(job, key, due_at=None):
        enqueue(job, key, due_at)
        enqueue(job, f"{key} again", due_at)

    monkeypatch.setattr(job_types.JobType, "enqueue", twice)
    order = shop.finish_by_code(shop.paid_order())
    shop.refund(shop.purchase(order), 5000)
    shop.catch_up()
    assert len(shop.inbox()) == len(set(shop.milestones(order)))
    assert (len(analytics.webhook.raw), judge(shop.sandbox).problems) == (2, [])


# Unique constraints and locks


@pytest.mark.parametrize(
    ("guards", "errors", "found"),
    [
        (["one_row_per_payment", "one_purchase_per_instalment"], set(), set()),
        (["order lock"], {IntegrityError}, set()),
        (
            ["order lock", "one_row_per_payment", "one_purchase_per_instalment"],
            set(),
            {"payment counted twice", "audit"},
        ),
    ],
)
def test_the_order_lock_and_the_constraints_each_keep_a_payment_from_counting_twice(
    shop, monkeypatch, take_away, guards, errors, found
):
    order = shop.order()
    shop.pay(order)
    # Writing the attempt's row would make the two take turns as well.
    Attempt.objects.update(status="paid")
    take_away(*guards)
    origin = recorder.Origin("sweep", lifecycle.Cause.shop(Why.SCHEDULED_CHECK))
    settle = partial(recorder.record, gateway.read_session(shop.session(order)).report, origin)
    assert race(monkeypatch, recorder, "objection_to", settle, settle) == errors
    assert kinds(harm(shop.sandbox)) == found


@pytest.mark.parametrize(
    ("guards", "errors", "found"),
    [
        (["one_hold_per_name"], {NameTaken}, set()),
        (["name lock"], {IntegrityError}, set()),
        (["name lock", "one_hold_per_name"], set(), {"name sold twice"}),
    ],
)
def test_the_name_lock_and_the_constraint_each_keep_a_name_from_selling_twice(
    shop, monkeypatch, take_away, guards, errors, found
):
    shop.list()
    take_away(*guards)
    orders = (partial(shop.seal, NAME, email) for email in ("one@example.com", "two@example.com"))
    assert race(monkeypatch, sealing, "buy_now_price", *orders) == errors
    assert kinds(harm(shop.sandbox)) == found


@pytest.mark.parametrize(
    ("guards", "errors", "reasons"), [([], {Stale}, []), (["order lock"], set(), ["refund_failed"])]
)
def test_without_the_order_lock_only_stripe_stops_two_staff_from_refunding_too_much(
    shop, monkeypatch, take_away, sold, guards, errors, reasons
):
    take_away(*guards)
    pages = [shop.page_of(sold, email=f"{who}@example.com") for who in ("a", "b")]
    asked = shop.purchase(sold), Money(100_000, "EUR")
    both = (partial(refunds.request_refund, page, *asked, uuid4()) for page in pages)
    assert race(monkeypatch, refunds, "_may_refund", *both) == errors
    shop.catch_up()
    assert (len(shop.stripe.refunds), shop.reasons(), judge(shop.sandbox).problems) == (1, reasons, [])


# The outbox


@contextmanager
def queueing_after_the_commit():
    def defer(execute, sql, params, many, context):
        if "INSERT INTO outbox_job" in sql and connection.in_atomic_block:
            return transaction.on_commit(lambda: connection.cursor().execute(sql, params))
        return execute(sql, params, many, context)

    with connection.execute_wrapper(defer):
        yield


def test_without_the_outbox_the_crash_matrix_finds_a_refund_that_is_never_made(shop, smtp):
    story = replace(stories.STORIES["a refund"], steps=[stories.refund], epilogue=[stories.MONEY_RETURNED])
    with queueing_after_the_commit():
        problems = crash_everywhere(shop, story).problems
    assert any("after a commit in refund: refund never made" in problem for problem in problems)


# Reconciliation


def test_without_reconciliation_what_no_webhook_announces_is_lost(shop, stripe, sold):
    stripe.pay(stripe.copy_session(shop.session(sold)))
    stripe.dispute(shop.purchase(sold).payment_id)
    shop.wait(days=2)
    assert judge(shop.sandbox).kinds == {"payment lost", "dispute lost"}

    start_sweep("test")
    shop.drain()
    assert (judge(shop.sandbox).problems, shop.reasons()) == ([], ["dispute", "second_payment"])


# The release gate


def test_without_the_gates_reading_a_code_is_shown_despite_a_dispute(shop, stripe, monkeypatch):
    order = shop.paid_order()
    shop.send_to(order)
    stripe.dispute(shop.purchase(order).payment_id)
    with monkeypatch.context() as patch:
        patch.setattr(release_gate, "sync_payment", lambda *_: True)
        assert shop.reveal(order)
        assert kinds(releases_in_doubt(stripe, stops_at(stripe), order=order)) == {"released in doubt"}
    with pytest.raises(Refusal):
        shop.reveal(order)


def test_without_the_gates_reading_a_forged_payment_gets_the_name_pushed(shop, stripe, monkeypatch):
    monkeypatch.setattr(release_gate, "sync_payment", lambda *_: True)
    shop.list(registrar="dnsimple")
    order = shop.order()
    event = shop.pay(order)
    stripe.forget(event.payment_intent)
    shop.deliver(event)
    shop.send_to(order, "dnsimple", "buyer")
    assert kinds(harm(shop.sandbox)) == {"confirmed unpaid", "name released unpaid", "audit"}
