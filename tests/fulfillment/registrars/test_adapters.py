"""What every adapter promises, whichever registrar is behind it."""

import socket
import traceback
from datetime import UTC, date, datetime, timedelta

import pytest
import time_machine
from hypothesis import given
from hypothesis import strategies as st

from fulfillment.registrars import ADAPTERS, transport
from fulfillment.registrars.base import Holding, NotSent, RateLimited, Refused, Unauthorized, Unknown
from fulfillment.registrars.directory import KNOWN
from sandbox.http import Response
from sandbox.registrars import credentials

NAME = "harbor.example"


def hand_over(adapter):
    return adapter.push(NAME, "buyer-account") if adapter.pushes else adapter.auth_code(NAME)


CALLS = {
    "holding": lambda adapter: adapter.holding(NAME),
    "holdings": lambda adapter: list(adapter.holdings()),
    "set_locked": lambda adapter: adapter.set_locked(NAME, False),
    "hand_over": hand_over,
}


def fill(adapter, registry, count):
    adapter.page_size = 2
    return [registry.register(f"n{number}.example", adapter.key).name for number in range(count)]


def test_every_adapter_is_in_the_directory():
    assert {key: KNOWN[key].label for key in ADAPTERS} == {key: each.label for key, each in ADAPTERS.items()}


def test_a_held_name_is_described(adapter, registry):
    registry.register(NAME, adapter.key, registered_on=date(2020, 2, 3), expires_on=date(2099, 4, 5))
    registered_on = None if adapter.key == "dnsimple" else date(2020, 2, 3)
    assert adapter.holding(NAME) == Holding(NAME, True, date(2099, 4, 5), None, registered_on, movable=True)


@pytest.mark.parametrize("key", ["namecom", "godaddy"])
def test_the_registrars_own_lock_date_is_reported(key, adapter_for, registry):
    registry.register(NAME, key, transfer_locked_until=date(2099, 1, 2))
    assert adapter_for(key).holding(NAME).transfer_locked_until == date(2099, 1, 2)


def test_a_lock_that_ends_during_a_day_covers_that_day():
    assert transport.first_free_day("2030-01-01T15:00:00-07:00") == date(2030, 1, 2)


def test_a_name_in_another_account_is_not_held(adapter, registry):
    registry.move(NAME, adapter.key, "stranger")
    assert adapter.holding(NAME) is None
    assert list(adapter.holdings()) == []
    with pytest.raises(Refused):
        hand_over(adapter)


def test_an_expired_name_cannot_move_and_its_refusal_is_not_blamed_on_the_key(adapter, registry):
    registry[NAME].expires_on = date(2020, 1, 1)
    assert not adapter.holding(NAME).movable
    with pytest.raises(Refused):
        adapter.set_locked(NAME, False)


def test_locking_and_unlocking_can_be_repeated(adapter, registry):
    for locked in (False, False, True, True):
        adapter.set_locked(NAME, locked)
        assert adapter.holding(NAME).locked is registry[NAME].locked is locked


def test_the_buyer_gets_the_name_the_way_the_adapter_claims(adapter, registry):
    if adapter.pushes:
        assert adapter.push(NAME, "buyer")
        registry.accept_push(NAME)
    else:
        adapter.set_locked(NAME, False)
        code = adapter.auth_code(NAME)
        assert code.value not in repr(code)
        registry.transfer(NAME, code.value, "porkbun")
    assert registry[NAME].account == "buyer"


def test_the_other_way_is_refused_without_a_call(adapter, outside):
    with pytest.raises(Refused):
        adapter.auth_code(NAME) if adapter.pushes else adapter.push(NAME, "buyer")
    assert outside.requests == []


@pytest.mark.parametrize("others", [0, 3, 4])
def test_the_list_runs_over_all_pages(adapter, registry, others):
    names = fill(adapter, registry, others)
    assert [holding.name for holding in adapter.holdings()] == [NAME, *names]


def test_a_failed_page_fails_the_list(adapter, registry, outside):
    fill(adapter, registry, 4)
    outside.faults.answer("GET", "/domains", 500, skip=1)
    with pytest.raises(Unknown):
        list(adapter.holdings())


def test_a_name_leaving_during_the_list_never_hides_another(adapter, registry, outside):
    staying = fill(adapter, registry, 4)
    outside.faults.after("GET", "/domains", lambda: registry.lose(NAME))
    if adapter.key == "godaddy":  # Its pages follow a marker, so they do not shift.
        assert set(staying) <= {holding.name for holding in adapter.holdings()}
    else:
        with pytest.raises(Unknown):
            list(adapter.holdings())


def test_a_registrar_that_repeats_its_first_page_fails_the_list(adapter, registry, outside, answer):
    fill(adapter, registry, 4)
    next(adapter.holdings())
    answer(outside._act(outside.requests[0]), times=None)
    with pytest.raises(Unknown):
        list(adapter.holdings())


@given(st.lists(st.tuples(st.lists(st.sampled_from("abcdef"), max_size=3), st.integers(0, 4)), max_size=5))
def test_any_pages_give_exactly_their_total_or_fail(pages):
    def page(number):
        names, total = pages[number - 1] if number <= len(pages) else ([], -1)
        return [Holding(name, None, None, None, None, True) for name in names], total

    try:
        names = [holding.name for holding in transport.counted_pages(page)]
    except Unknown:
        return
    assert len(names) == len(set(names)) == pages[0][1]


@pytest.mark.parametrize(
    ("status", "error"),
    [(401, Unauthorized), (422, Refused), (429, RateLimited), (408, Unknown), (500, Unknown), (504, Unknown)],
)
def test_a_failure_status_has_one_meaning_and_is_not_retried(adapter, outside, status, error):
    outside.faults.answer("*", "/registrars/", status, times=None)
    for call in CALLS.values():
        with pytest.raises(error):
            call(adapter)
    assert len(outside.requests) == len(CALLS)


def test_a_wrong_or_revoked_key_is_unauthorized(adapter, adapter_for, registry):
    with pytest.raises(Unauthorized):
        adapter_for(adapter.key, dict.fromkeys(adapter.credential_fields, "1")).holding(NAME)
    registry.revoke(adapter.key)
    with pytest.raises(Unauthorized):
        adapter.holding(NAME)


def test_each_registrars_way_of_asking_for_a_wait_is_understood(adapter, registry):
    with time_machine.travel(datetime(2030, 1, 1, tzinfo=UTC), tick=False):
        registry.throttle(adapter.key, 217)
        with pytest.raises(RateLimited) as raised:
            adapter.holding(NAME)
    assert raised.value.retry_after == timedelta(seconds=217)


@pytest.mark.parametrize(("told", "seconds"), [("soon", 60), ("0", 1), ("9" * 400, 86400)])
def test_an_odd_wait_is_kept_within_bounds(adapter_for, answer, told, seconds):
    answer(Response(429, headers={"Retry-After": told}))
    with pytest.raises(RateLimited) as raised:
        adapter_for("spaceship").holding(NAME)
    assert raised.value.retry_after == timedelta(seconds=seconds)


def test_a_lost_reply_is_unknown_and_the_call_is_not_repeated(adapter, registry, outside):
    outside.faults.act_then_drop("*", "/registrars/")
    with pytest.raises(Unknown):
        hand_over(adapter)
    books = registry.books(NAME)
    assert len(outside.requests) == books.code_reads + len(books.pushes) == 1


def test_a_silent_registrar_is_unknown(adapter, outside, monkeypatch):
    monkeypatch.setattr(transport, "TIMEOUT_SECONDS", 0.2)
    outside.faults.stall("*", "/registrars/", 30)
    with pytest.raises(Unknown):
        hand_over(adapter)


def test_a_redirect_is_not_followed(adapter, outside, answer):
    answer(Response(307, headers={"Location": f"{outside.url}/elsewhere"}))
    with pytest.raises(Unknown):
        hand_over(adapter)
    assert len(outside.requests) == 1


@pytest.mark.parametrize("key", ADAPTERS)
def test_a_refused_connection_was_certainly_not_sent(key):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        with pytest.raises(NotSent):
            hand_over(ADAPTERS[key](credentials(key), f"http://127.0.0.1:{not_listening.getsockname()[1]}"))


@pytest.mark.parametrize("body", [b"<p>EPP-7f3a</p>", b'{"code": "EPP-7f3a"}', b'["EPP-7f3a"]', b"null", b""])
def test_an_unreadable_reply_is_unknown_and_is_never_quoted(adapter, answer, body):
    answer(Response(200, body), times=None)
    for call in ("holding", "holdings", "hand_over"):
        with pytest.raises(Unknown) as raised:
            CALLS[call](adapter)
        assert "EPP-7f3a" not in "".join(traceback.format_exception(raised.value))


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ({"message": "Locked until 2030-01-02", "details": None}, "Locked until 2030-01-02"),
        ({"code": "INVALID", "fields": [{"message": "ICANN 60-day lock"}]}, "ICANN 60-day lock"),
        ({"detail": "No", "data": [{"details": "`harbor.example` is gone"}]}, "No; `harbor.example` is gone"),
        ({"message": "Validation failed", "errors": {"id": ["is unknown"]}}, "Validation failed; is unknown"),
        ({"message": "Key seller-secret is read-only"}, "Key [hidden] is read-only"),
        ({"message": "Code opensesame is old", "domain": {"authCode": "opensesame"}}, "Code [hidden] is old"),
        ({"message": "authCode x7#Kq2pL or kQzPwXrT is old"}, "authCode [hidden] or [hidden] is old"),
        ({"message": "Basic c2VsbGVyOnNl\nis \u0000 <b>bad"}, "Basic [hidden] is [hidden] [hidden]"),
        ({"message": "no " * 5000}, "no " * 98 + "[...]"),
        ({"authCode": "opensesame", "message": 7}, None),
        (["opensesame"], None),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_refusal_gives_the_registrars_reason_and_no_secret(adapter, answer, body, reason):
    answer(Response.json(body, 422))
    with pytest.raises(Refused) as raised:
        adapter.set_locked(NAME, False)
    assert str(raised.value) == "The registrar answered 422." + (f" It said: “{reason}”" if reason else "")


def test_a_404_from_something_else_does_not_mean_that_the_name_is_gone(adapter, answer):
    answer(Response.html("<h1>Not Found</h1>", 404))
    with pytest.raises(Unknown):
        adapter.holding(NAME)


def test_godaddy_takes_a_bearer_token_when_there_is_no_secret(adapter_for, registry, outside):
    registry.register(NAME, "godaddy")
    assert adapter_for("godaddy", {"api_key": "seller-secret"}).holding(NAME)
    assert outside.requests[0].headers["Authorization"] == "Bearer seller-secret"


@pytest.mark.parametrize(
    ("status", "movable"), [("TRANSFERRED_OUT", None), ("UPDATED_OWNERSHIP", None), ("HELD_DISPUTED", False)]
)
def test_godaddy_still_shows_names_that_are_gone_or_frozen(adapter_for, answer, status, movable):
    domain = {"domain": NAME, "status": status, "locked": True, "createdAt": "2020-01-01T00:00:00Z"}
    answer(Response.json(domain))
    assert getattr(adapter_for("godaddy").holding(NAME), "movable", None) is movable


@pytest.mark.parametrize(
    ("recipient", "field"),
    [("0190-abc", "new_account_identifier"), ("buyer@example.com", "new_account_email")],
)
def test_dnsimple_pushes_to_an_identifier_or_an_address(adapter_for, registry, outside, recipient, field):
    registry.register(NAME, "dnsimple")
    adapter_for("dnsimple").push(NAME, recipient)
    assert outside.requests[0].json() == {field: recipient}
