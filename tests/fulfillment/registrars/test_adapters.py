"""What every adapter promises, whichever registrar is behind it."""

import socket
import traceback
from datetime import UTC, date, datetime, timedelta

import pytest
import time_machine
from hypothesis import given
from hypothesis import strategies as st

from fulfillment.registrars import ADAPTERS, transport
from fulfillment.registrars.base import (
    Holding,
    Nameservers,
    NotSent,
    Page,
    RateLimited,
    Refused,
    Unauthorized,
    Unknown,
    whole_list,
)
from fulfillment.registrars.directory import KNOWN
from sandbox.http import Response
from sandbox.registrars import credentials
from sandbox.registrars.porkbun import Porkbun

NAME = "harbor.example"


PARKING = Nameservers(("ns1.parking.example", "ns2.parking.example"))


def those_that(ability):
    return pytest.mark.parametrize(
        "adapter", [key for key, each in ADAPTERS.items() if ability(each)], indirect=True
    )


def hand_over(adapter):
    """The most that the adapter can do towards it."""
    if adapter.pushes:
        return adapter.push(NAME, "buyer-account")
    if adapter.gives_code:
        return adapter.auth_code(NAME)
    return adapter.set_locked(NAME, False) if adapter.locks else adapter.set_nameservers(NAME, PARKING)


def calls_of(adapter):
    calls = [
        lambda: adapter.holding(NAME),
        lambda: whole_list(adapter.page),
        lambda: adapter.nameservers(NAME),
        lambda: adapter.set_nameservers(NAME, PARKING),
    ]
    calls += [lambda: adapter.set_locked(NAME, False)] * adapter.locks
    calls += [lambda: adapter.auth_code(NAME)] * adapter.gives_code
    return calls + [lambda: adapter.push(NAME, "buyer")] * adapter.pushes


@pytest.fixture
def fill(adapter, registry, monkeypatch):
    """Adds names to the account, whose pages then hold ten each."""
    adapter.page_size = 10
    monkeypatch.setattr(Porkbun, "page_size", 10)
    return lambda count: [registry.register(f"n{n:02}.example", adapter.key).name for n in range(count)]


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
    assert list(whole_list(adapter.page).values()) == []
    with pytest.raises(Refused):
        hand_over(adapter)


def test_an_expired_name_cannot_move_and_its_refusal_is_not_blamed_on_the_key(adapter, registry):
    registry[NAME].expires_on = date(2020, 1, 1)
    assert not adapter.holding(NAME).movable
    with pytest.raises(Refused):
        adapter.set_locked(NAME, False) if adapter.locks else adapter.set_nameservers(NAME, PARKING)


@those_that(lambda each: each.locks)
def test_locking_and_unlocking_can_be_repeated(adapter, registry):
    for locked in (False, False, True, True):
        adapter.set_locked(NAME, locked)
        assert adapter.holding(NAME).locked is registry[NAME].locked is locked


@those_that(lambda each: each.gives_code)
def test_the_code_moves_the_name(adapter, registry):
    adapter.set_locked(NAME, False)
    code = adapter.auth_code(NAME)
    assert code.value not in repr(code)
    assert adapter.auth_code(NAME).value == code.value
    registry.transfer(NAME, code.value, "porkbun")
    assert registry[NAME].account == "buyer"


@those_that(lambda each: each.pushes)
def test_a_push_moves_the_name(adapter, registry):
    registry[NAME].locked = not adapter.pushes_only_unlocked
    assert adapter.push(NAME, "buyer")
    registry.accept_push(NAME)
    assert registry[NAME].account == "buyer"


def test_what_an_adapter_does_not_declare_is_refused_without_a_call(adapter, outside):
    for is_declared, call in (
        (adapter.locks, lambda: adapter.set_locked(NAME, False)),
        (adapter.gives_code, lambda: adapter.auth_code(NAME)),
        (adapter.pushes, lambda: adapter.push(NAME, "buyer")),
        (False, lambda: adapter.set_nameservers(NAME, Nameservers(()))),
    ):
        if not is_declared:
            with pytest.raises(Refused):
                call()
    assert outside.requests == []


@pytest.mark.parametrize("at_first", [(), ("a.old.example", "b.old.example")])
def test_nameservers_are_set_again_and_again_and_put_back_as_they_were(adapter, registry, at_first):
    registry[NAME].nameservers = at_first
    before = adapter.nameservers(NAME)
    for _ in range(2):
        adapter.set_nameservers(NAME, PARKING)
        assert adapter.nameservers(NAME) == PARKING
    assert (registry[NAME].nameservers, registry[NAME].locked) == (PARKING.hosts, True)
    adapter.set_nameservers(NAME, before)
    assert adapter.nameservers(NAME) == before != PARKING


def test_nameservers_are_read_in_one_spelling_and_order(adapter, registry):
    registry[NAME].nameservers = ("NS2.Parking.example.", "ns1.parking.example")
    assert adapter.nameservers(NAME) == PARKING


def test_a_strangers_nameservers_are_neither_read_nor_set(adapter, registry):
    registry.move(NAME, adapter.key, "stranger")
    with pytest.raises(Refused):
        adapter.nameservers(NAME)
    with pytest.raises(Refused):
        adapter.set_nameservers(NAME, PARKING)


def test_nameservers_that_the_registrar_will_not_take_are_refused_with_its_reason(adapter, registry):
    with pytest.raises(Refused, match="between 2 and 12"):
        adapter.set_nameservers(NAME, Nameservers(("ns1.parking.example",)))
    assert registry[NAME].nameservers == ()


@pytest.mark.parametrize("others", [0, 19, 20])
def test_the_list_runs_over_all_pages(adapter, fill, others):
    names = fill(others)
    assert [holding.name for holding in whole_list(adapter.page).values()] == [NAME, *names]


def test_a_failed_page_fails_the_list(adapter, fill, outside):
    fill(20)
    outside.faults.answer("*", "/registrars/", 500, skip=1)
    with pytest.raises(Unknown):
        whole_list(adapter.page)


@those_that(lambda each: each.lists_every_name)
def test_a_name_leaving_during_the_list_never_hides_another(adapter, fill, registry, outside):
    staying = fill(20)
    outside.faults.after("*", "/registrars/", lambda: registry.lose(NAME))
    if adapter.key == "godaddy":  # Its pages follow a marker, so they do not shift.
        assert set(staying) <= {holding.name for holding in whole_list(adapter.page).values()}
    else:
        with pytest.raises(Unknown):
            whole_list(adapter.page)


def test_a_registrar_that_repeats_its_first_page_fails_the_list(adapter, fill, outside, answer):
    fill(20)
    adapter.page()
    answer(outside._act(outside.requests[0]), times=None)
    with pytest.raises(Unknown):
        whole_list(adapter.page)


@given(st.lists(st.tuples(st.lists(st.sampled_from("abcdef"), max_size=3), st.integers(0, 4)), max_size=5))
def test_any_pages_give_exactly_their_total_or_fail(pages):
    def page(place):
        number = int(place or 0)
        names, total = pages[number] if number < len(pages) else ([], -1)
        return Page(
            names, [Holding(name, None, None, None, None, True) for name in names], str(number + 1), total
        )

    try:
        names = list(whole_list(page))
    except Unknown:
        return
    assert len(names) == len(set(names)) == pages[0][1]


@pytest.mark.parametrize(
    ("status", "error"),
    [(401, Unauthorized), (422, Refused), (429, RateLimited), (408, Unknown), (500, Unknown), (504, Unknown)],
)
def test_a_failure_status_has_one_meaning_and_is_not_retried(adapter, outside, status, error):
    outside.faults.answer("*", "/registrars/", status, times=None)
    for call in calls_of(adapter):
        with pytest.raises(error):
            call()
    assert len(outside.requests) == len(calls_of(adapter))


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
    says_how_long = adapter.key not in ("dynadot", "namecheap")
    assert raised.value.retry_after == timedelta(seconds=217 if says_how_long else 60)


@pytest.mark.parametrize(("told", "seconds"), [("soon", 60), ("0", 1), ("9" * 400, 86400)])
def test_an_odd_wait_is_kept_within_bounds(adapter_for, answer, told, seconds):
    answer(Response(429, headers={"Retry-After": told}))
    with pytest.raises(RateLimited) as raised:
        adapter_for("spaceship").holding(NAME)
    assert raised.value.retry_after == timedelta(seconds=seconds)


def test_a_lost_reply_is_unknown_and_the_call_is_not_repeated(adapter, registry, outside):
    registry[NAME].locked = False
    outside.faults.act_then_drop("*", "/registrars/")
    with pytest.raises(Unknown):
        hand_over(adapter)
    books = registry.books(NAME)
    effects = books.code_reads + len(books.pushes) + books.unlocks + bool(registry[NAME].nameservers)
    assert len(outside.requests) == effects == 1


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
    for call in (*calls_of(adapter)[:3], lambda: hand_over(adapter)):
        with pytest.raises(Unknown) as raised:
            call()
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
@those_that(lambda each: each.key != "namecheap")  # It answers in XML.
def test_a_refusal_gives_the_registrars_reason_and_no_secret(adapter, answer, body, reason):
    answer(Response.json(body, 422))
    with pytest.raises(Refused) as raised:
        adapter.set_nameservers(NAME, PARKING)
    assert str(raised.value) == "The registrar answered 422." + (f" It said: “{reason}”" if reason else "")


def test_no_secret_travels_in_an_address_or_shows_in_an_error(adapter, outside):
    outside.faults.drop("*", "/registrars/", times=None)
    for call in calls_of(adapter):
        with pytest.raises(Unknown) as raised:
            call()
        assert "seller-secret" not in "".join(traceback.format_exception(raised.value))
    assert not [each for each in outside.requests if "secret" in each.path + each.query_string]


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
