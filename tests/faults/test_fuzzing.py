"""Whatever reaches the webhook: never a 500, a silent misread or a false confirmation."""

import hmac
import json
from copy import deepcopy
from itertools import count

import hypothesis
import pytest
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from core.outbox.models import Job
from core.outbox.worker import MAX_ATTEMPTS
from orders.models import ReviewCase
from payments.models import Delivery, Event, Payment
from reconciliation.audit import violations
from tests.support.fixtures import post_webhook
from tests.support.job_crashes import allow_any_crash
from tests.support.shop import PRICE

BODY = b'{"id": "evt_1", "type": "ping", "livemode": false}'
ABSENT = object()

texts = st.text(st.characters(exclude_categories=[]), max_size=8) | st.sampled_from(["\0", "\ud800", "../"])
scalars = st.none() | st.booleans() | st.integers() | st.floats() | texts
values = st.recursive(
    scalars,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(texts | st.just("id"), inner, max_size=2),
    max_leaves=4,
)
envelopes = st.fixed_dictionaries(
    {"id": st.just("evt_1") | values, "type": st.just("charge.refunded") | values},
    optional={
        **dict.fromkeys(["livemode", "account", "object"], values),
        "data": values | values.map(lambda value: {"object": {"payment_intent": value}}),
    },
)
bodies = st.binary(max_size=40) | (values | envelopes | envelopes).map(lambda each: json.dumps(each).encode())


@st.composite
def damaged(draw, original):
    start = draw(st.integers(0, len(original)))
    end = draw(st.integers(start, min(start + 3, len(original))))
    patch = st.binary(max_size=3) | st.sampled_from([b",", b"=", b",t=1", b",v1=", b"9" * 5000, b"-", b" "])
    return original[:start] + draw(patch) + original[end:]


def post(body, signature):
    return post_webhook(body, {"Stripe-Signature": signature})


@hypothesis.settings(max_examples=150)
@given(body=bodies, signature=st.binary(max_size=30))
def test_nothing_unsigned_is_stored(db, sandbox, body, signature):
    assert post(body, signature.decode("latin-1")) == 400
    assert not Event.objects.exists()


@hypothesis.settings(max_examples=150)
@given(data=st.data())
def test_a_damaged_body_is_refused(db, stripe, data):
    body = data.draw(damaged(BODY))
    assert post(body, stripe.sign(BODY)) == (200 if body == BODY else 400)


@hypothesis.settings(max_examples=150)
@given(data=st.data())
def test_a_damaged_header_is_refused_unless_it_still_holds_the_signature(db, stripe, clock, data):
    clock.move_to(1_900_000_000, tick=False)
    header = data.draw(damaged(stripe.sign(BODY).encode())).decode("latin-1")
    signature = hmac.digest(stripe.webhook_secret.encode(), b"1900000000." + BODY, "sha256").hex()
    status = post(BODY, header)
    assert status == 400 or (status == 200 and f"v1={signature}" in header)


@hypothesis.settings(max_examples=200)
@given(body=bodies)
def test_any_signed_body_is_stored_under_its_own_id_or_refused(db, stripe, body):
    before = Delivery.objects.count()
    status = post(body, stripe.sign(body))
    stored = list(Delivery.objects.order_by("pk").values_list("event_id", flat=True)[before:])
    assert (status, stored) == ((200, [json.loads(body)["id"]]) if status == 200 else (400, []))


def near(value):
    """What a careless reader would take for the value."""
    twins = [ABSENT, None, [value], {"id": value}, str(value), f"{value} ", f"{value}\0", str(value).upper()]
    return twins + (
        [-value, value + 0.5, value + 1, value * 100, value + 2**64] if type(value) is int else []
    )


def mutate(data, event):
    payload = deepcopy(event.payload)
    subject = payload["data"]["object"]
    read = ["id", "status", "payment_status", "amount_total", "currency", "payment_intent", "metadata"]
    places = [(subject, key) for key in read] + [(subject["metadata"], key) for key in subject["metadata"]]
    places += [(payload, key) for key in ("type", "livemode", "data")]
    holder, key = places[data.draw(st.integers(0, len(places) - 1))]
    twins = near(holder[key])
    holder[key] = data.draw(st.integers(0, 12).map(lambda place: twins[place % len(twins)]) | values)
    if holder[key] is ABSENT:
        del holder[key]
    return payload


def claim_of(payload):
    session = payload["data"]["object"]
    ids = (
        each["id"] if isinstance(each, dict) else each for each in (session["id"], session["payment_intent"])
    )
    money = session["payment_status"], session["amount_total"], session["currency"].lower()
    return *ids, *money, session["metadata"]


@pytest.mark.parametrize(("how", "examples"), [({}, 60), ({"delayed": True}, 10)])
def test_a_signed_event_with_a_mutated_field_confirms_only_what_it_says(
    shop, stripe, settings, how, examples
):
    settings.DAILY_RELEASE_CAP, numbers = examples, count()
    # A job may fail on nonsense. It must then end in a case, which is checked below.
    shop.expects_damage = True
    allow_any_crash()

    @hypothesis.settings(max_examples=examples, phases=[hypothesis.Phase.generate])
    @given(data=st.data())
    def check(data):
        number = next(numbers)
        order = shop.order(f"name{number}.example", f"buyer{number}@example.com")
        event = shop.pay(order, **how)
        payload = mutate(data, event)
        body = json.dumps(payload).encode()
        status = post(body, stripe.sign(body))
        shop.drain("payments", "fulfillment")

        assert status in (200, 400)
        if shop.state(order) in ("payment_confirmed", "awaiting_fulfillment"):
            asked_stripe = any(event.object_id in request.path for request in shop.sandbox.requests)
            assert not how and (asked_stripe or claim_of(payload) == claim_of(event.payload))
        for payment in Payment.objects.filter(order=order):
            assert payment.amount.stripe_amount in (PRICE, payload["data"]["object"].get("amount_total"))
            assert payment.accepted or order.cases.open().exists()

    check()
    for _ in range(MAX_ATTEMPTS + 1):
        Job.objects.unfinished().exclude(last_error="").update(due_at=timezone.now())
        shop.drain("payments")
    shop.drain()
    for event in Event.objects.filter(outcome="waiting"):
        assert ReviewCase.objects.open().filter(subject__endswith=event.id).exists()
    assert not list(violations())
