"""The stand-in registry must be as strict as a real one, or the tests built on it prove nothing."""

import pickle
from datetime import date

import httpx
import pytest

from sandbox.registrars import RegistryRefusal
from sandbox.registrars.control import MISHAPS
from sandbox.registrars.records import today

NAME = "harbor.example"


@pytest.fixture
def post(outside):
    return lambda action, **body: httpx.post(
        f"{outside.url}/control/registry/{action}", follow_redirects=True, **body
    )


@pytest.mark.parametrize(
    ("field", "value", "why"),
    [
        ("locked", True, "is locked"),
        ("code", "changed", "code is wrong"),
        ("expires_on", date(2020, 1, 1), "has expired"),
        ("registered_on", today(), "cannot change registrar"),
        ("transfer_locked_until", date(2999, 1, 1), "cannot change registrar"),
        ("registrar", "porkbun", "already at"),
    ],
)
def test_the_registry_refuses_a_transfer_as_a_real_one_would(registry, field, value, why):
    record = registry.register(NAME)
    record.locked, code = False, record.code
    setattr(record, field, value)
    with pytest.raises(RegistryRefusal, match=why):
        registry.transfer(NAME, code, "porkbun")
    assert registry.books(NAME).moves == []


def test_a_repeated_push_is_in_the_books_and_the_books_survive_a_restart(registry, adapter_for):
    registry.register(NAME, "dnsimple")
    for _ in range(2):
        adapter_for("dnsimple").push(NAME, "buyer")
    registry.state = pickle.loads(pickle.dumps(registry.state))
    assert registry.books(NAME).pushes == ["buyer", "buyer"]


def test_stale_reads_lag_and_then_catch_up(registry, adapter_for):
    registry.register(NAME)
    registry.serve_stale(NAME, reads=2)
    registry.lose(NAME)
    assert [adapter_for("namecom").holding(NAME) is None for _ in range(3)] == [False, False, True]


def test_a_visitor_moves_a_name_with_its_code(registry, post):
    post(
        "register", json=[{"name": NAME, "registrar": "godaddy", "expires_on": "2999-01-01"}]
    ).raise_for_status()
    form = {"name": " Harbor.example", "code": registry[NAME].code, "registrar": "porkbun"}
    assert "The name is locked." in post("transfer", data=form).text
    post("unlock", data=form)
    assert "accepted the transfer" in post("transfer", data=form).text
    assert registry.books(NAME).moves == [("porkbun", "buyer")]


def test_the_dummy_code_of_a_hand_over_by_hand_moves_the_name(registry, post):
    registry.register(NAME, "namecheap")
    form = {"name": NAME, "registrar": "porkbun"}
    assert "The code is wrong." in post("transfer", data=form | {"code": "TEST-0123"}).text
    assert "accepted the transfer" in post("transfer", data=form | {"code": "TEST-0123456789ab"}).text
    assert registry.books(NAME).moves == [("porkbun", "buyer")]


@pytest.mark.parametrize("mishap", MISHAPS)
def test_each_mishap_button_changes_the_world(registry, post, mishap):
    registry.register(NAME)
    before = pickle.loads(pickle.dumps(registry.state))
    post(mishap, data={"name": NAME}).raise_for_status()
    assert registry.state != before


@pytest.mark.parametrize("body", [{}, [1], {"name": NAME, "expires_on": "soon"}])
def test_a_senseless_registration_is_refused(registry, post, body):
    assert post("register", json=body).status_code == 400
    assert registry.state.names == {}


def test_a_visitors_text_stays_text(post):
    assert "<b>" not in post("register", data={"name": '"><b>', "registrar": "<b>"}).text
