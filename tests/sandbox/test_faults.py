import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from stripe import APIConnectionError, APIError, IdempotencyError, InvalidRequestError, StripeError

from tests.sandbox.samples import new_payment


@pytest.fixture
def refund(stripe, sdk):
    payment = new_payment(stripe)
    return lambda amount=100: sdk.refunds.create(
        {"payment_intent": payment, "amount": amount}, {"idempotency_key": "one"}
    )


def test_a_key_replays_its_result_for_a_day(refund, frozen):
    first = refund()
    frozen.shift(86_399)
    assert refund().id == first.id
    with pytest.raises(IdempotencyError):
        refund(amount=200)
    frozen.shift(1)
    assert refund().id != first.id


def test_a_refusal_is_saved_under_its_key_only_once_the_work_has_begun(refund):
    with pytest.raises(InvalidRequestError, match="Invalid value"):
        refund(amount="all")
    with pytest.raises(InvalidRequestError, match="unrefunded"):
        refund(amount=10_001)
    with pytest.raises(IdempotencyError):
        refund()


@pytest.mark.parametrize("status", [401, 429, 503])
def test_a_request_that_was_turned_away_can_be_repeated(outside, refund, status):
    outside.faults.answer("POST", "/v1/refunds", status)
    with pytest.raises(StripeError) as failure:
        refund()
    assert (failure.value.http_status, len(outside.stripe.refunds)) == (status, 0)
    assert refund().status == "succeeded"


@pytest.mark.parametrize(("fault", "refunds"), [("answer", 0), ("act_then_fail", 1)])
def test_a_500_is_replayed_whether_or_not_stripe_acted(outside, refund, fault, refunds):
    getattr(outside.faults, fault)("POST", "/v1/refunds", 500)
    for _ in range(2):
        with pytest.raises(APIError):
            refund()
    assert len(outside.stripe.refunds) == refunds


@pytest.mark.parametrize(("fault", "refunds"), [("drop", 0), ("act_then_drop", 1)])
def test_repeating_after_a_dropped_connection_acts_once(outside, refund, fault, refunds):
    getattr(outside.faults, fault)("POST", "/v1/refunds", times=2)
    for _ in range(2):
        with pytest.raises(APIConnectionError):
            refund()
    assert len(outside.stripe.refunds) == refunds
    assert [refund().id] == list(outside.stripe.refunds)
    assert [request.status for request in outside.requests] == [None, None, 200]


def test_a_key_in_flight_is_a_conflict(outside, refund):
    arrived, proceed = threading.Event(), threading.Event()
    outside.faults.before("POST", "/v1/refunds", lambda: (arrived.set(), proceed.wait(10)))
    with ThreadPoolExecutor() as pool:
        first = pool.submit(refund)
        arrived.wait(10)
        with pytest.raises(APIError) as conflict:
            refund()
        proceed.set()
    assert (conflict.value.http_status, conflict.value.error.code) == (409, "idempotency_key_in_use")
    assert [first.result().id] == list(outside.stripe.refunds)


def test_a_rule_skips_and_then_applies_a_number_of_times(outside, web):
    rule = outside.faults.answer("GET", "^/mailbox", 429, retry_after=7, skip=1, times=2)
    assert web.get("/").status_code == 200
    replies = [web.get("/mailbox/") for _ in range(4)]
    assert [reply.status_code for reply in replies] == [200, 429, 429, 200]
    assert (replies[1].headers["Retry-After"], rule.hits) == ("7", 2)


def test_a_hook_after_the_action_makes_the_reply_stale(outside, stripe, sdk):
    payment = new_payment(stripe)
    outside.faults.after("GET", "/v1/disputes", lambda: stripe.dispute(payment))
    assert [len(sdk.disputes.list().data) for _ in range(2)] == [0, 1]


def test_a_stalled_request_holds_up_no_other(outside, web):
    outside.faults.stall("GET", "/mailbox/", 60)
    with pytest.raises(httpx.ReadTimeout):
        web.get("/mailbox/", timeout=httpx.Timeout(10, read=0.1))
    assert web.get("/").status_code == 200


def test_random_faults_repeat_from_their_seed(outside, web):
    def status():
        try:
            return web.get("/mailbox/").status_code
        except httpx.TransportError:
            return None

    def run(seed):
        outside.faults.clear()
        outside.faults.at_random(0.7, seed, path="/mailbox/")
        return [status() for _ in range(30)]

    assert run(1) == run(1) != run(2)
    assert set(run(1)) == {200, 429, 500, 503, None}
