"""Lists as the sweep walks them, and answers about what is not there."""

import time
from itertools import islice
from uuid import uuid4

import pytest

from payments.stripe import gateway
from payments.stripe.objects import PaymentIntent
from reconciliation.sweep.stages import STAGES, StripeList

SWEPT = {each.name: each for stages in STAGES.values() for each in stages if isinstance(each, StripeList)}


def unknown(prefix):
    return f"{prefix}_{uuid4().hex[:24]}"


def ids_among(listed, ours):
    return [item["id"] for item in listed if item["id"] in ours]


def lately():
    return {"gte": int(time.time()) - 120}


@pytest.mark.parametrize("name", SWEPT)
def test_each_list_of_the_sweep_takes_our_filters_and_keeps_to_its_window(name):
    tomorrow = int(time.time()) + 24 * 3600
    assert SWEPT[name].read({"gte": tomorrow}, "") == gateway.Page([], has_more=False)


def test_pages_run_from_newest_to_oldest_and_miss_nothing(account):
    ours = [account.open_session().id for _ in range(3)]
    walked = gateway.SESSIONS.every({"created": lately(), "limit": 2})
    assert list(islice((item["id"] for item in walked if item["id"] in ours), 3)) == ours[::-1]


def test_a_window_includes_the_seconds_at_both_its_ends(account):
    session = account.open_session().id
    second = account.sdk.checkout.sessions.retrieve(session).created
    assert ids_among(gateway.SESSIONS.every({"created": {"gte": second, "lte": second}}), [session])


def test_the_list_of_open_sessions_leaves_out_an_expired_one(account):
    kept, expired = account.open_session().id, gateway.expire_session(account.open_session().id).id
    assert ids_among(SWEPT["open_sessions"].read(lately(), "").items, [kept, expired]) == [kept]


def test_a_listed_payment_says_all_that_a_retrieved_one_does(account):
    payment = account.pay()
    intent = account.read(payment, until=lambda reading: reading.intent.fee).intent
    assert intent in map(PaymentIntent.from_stripe, SWEPT["payments"].read(lately(), "").items)


def test_a_cursor_that_is_gone_is_refused_and_not_taken_for_the_end():
    with pytest.raises(gateway.StripeRefused):
        SWEPT["events"].read(lately(), unknown("evt"))


def test_what_stripe_does_not_have_is_told_from_a_failure():
    assert gateway.read_session(unknown("cs_test")).status == "unknown_to_stripe"
    assert gateway.read_intent(unknown("pi")) is None
    assert gateway.session_of(unknown("pi")) is None
    assert gateway.payment_id_of(unknown("ch")) == ""
