"""What only Dynadot, Namecheap or Porkbun does."""

import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from xml.etree import ElementTree

import pytest
from django.db import connection

from catalog.models import RegistrarAccount
from core import sql
from core.bulkhead import NotCalled
from core.outbox.errors import Later
from fulfillment.custody.accounts import WrongMode, connect
from fulfillment.registrars.base import Nameservers, RateLimited, Refused, Unauthorized, Unknown, whole_list
from orders.models import ReviewCase
from reconciliation.wording import say
from sandbox.http import Response
from tests.fulfillment.registrars.test_accounts import read_through
from tests.fulfillment.registrars.test_adapters import NAME, PARKING, calls_of

LIST = "/admin/catalog/registraraccount/"


def namecheap_error(number, words="No"):
    error = f'<Error Number="{number}">{words}</Error>'
    return Response(200, f'<ApiResponse Status="ERROR"><Errors>{error}</Errors></ApiResponse>'.encode())


def porkbun_error(code, status=200):
    return Response.json({"status": "ERROR", "code": code, "message": "No"}, status)


@pytest.mark.parametrize(
    ("adapter", "reply", "error"),
    [
        ("dynadot", Response.json({"code": 401}), Unauthorized),
        ("dynadot", Response.json({"code": 429}), RateLimited),
        ("dynadot", Response.json({"code": "409"}), Refused),
        ("dynadot", Response.json({"code": 500}), Unknown),
        ("dynadot", Response.json({"code": -1}), Unknown),
        ("dynadot", Response.json({"message": "Success"}), Unknown),
        ("namecheap", namecheap_error(1011102), Unauthorized),
        ("namecheap", namecheap_error(500000), RateLimited),
        ("namecheap", namecheap_error(5019169), Unknown),
        ("namecheap", Response(200, b'<ApiResponse Status="WARNING"/>'), Unknown),
        ("namecheap", Response(200, b'<!DOCTYPE a [<!ENTITY b "OK">]><ApiResponse Status="&b;"/>'), Unknown),
        ("porkbun", porkbun_error("INVALID_API_KEYS_001"), Unauthorized),
        ("porkbun", porkbun_error("INSUFFICIENT_SCOPE", 403), Unauthorized),
        ("porkbun", porkbun_error("RATE_LIMIT_EXCEEDED"), RateLimited),
        ("porkbun", porkbun_error("SOMETHING_NEW", 400), Unknown),
        ("porkbun", Response.json({"status": "PENDING"}), Unknown),
    ],
    indirect=["adapter"],
)
def test_an_error_inside_a_reply_fails_every_call(adapter, answer, reply, error):
    answer(reply, times=None)
    for call in calls_of(adapter):
        with pytest.raises(error):
            call()


@pytest.mark.parametrize("key", ["namecheap", "porkbun"])
def test_an_address_that_is_not_allowed_opens_a_case_that_says_so(key, account_at, registry, admin_client):
    registry.forget_address(key)
    with pytest.raises(Later):
        read_through(account_at(key))
    case = ReviewCase.objects.get()
    assert ("198.51.100.7" in say(case.evidence["error"])) == (key == "namecheap")
    page = admin_client.get(f"/admin/orders/reviewcase/{case.pk}/").text
    assert "allow-list" in page and "Make a new key" not in page


# Dynadot


@pytest.mark.parametrize("status", [200, 404])
def test_dynadot_not_finding_the_account_is_not_the_name_being_gone(adapter_for, answer, status):
    def not_found(what):
        answer(Response.json({"code": 404, "error": {"description": f"Can not find {what}."}}, status))
        return adapter_for("dynadot").holding(NAME)

    assert not_found("the domain in the account") is None
    with pytest.raises(Unknown):
        not_found("the account")


@pytest.mark.parametrize(
    ("key", "status", "movable"),
    [
        ("dynadot", "moved (sold)", "gone"),
        ("dynadot", "transferaway", "gone"),
        ("dynadot", "expired (auction)", False),
        ("dynadot", "inactive", None),
        ("namecheap", "Locked", None),
        ("porkbun", "SOMETHING_NEW", None),
    ],
)
def test_a_status_is_believed_only_if_it_is_known(adapter_for, registry, key, status, movable):
    registry.register(NAME, key).status = status
    assert getattr(adapter_for(key).holding(NAME), "movable", "gone") == movable


def test_dynadot_gets_one_request_at_a_time_from_all_connections(account_at, registry, outside):
    account, arrived, go_on = account_at("dynadot"), threading.Event(), threading.Event()
    registry.register(NAME, "dynadot")
    outside.faults.before("GET", "/dynadot/", lambda: (arrived.set(), go_on.wait(30)))

    def read():
        try:
            return connect(account).holding(NAME)
        finally:
            connection.close()

    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(read)
        assert arrived.wait(30)
        sql.run("SET lock_timeout = 50")
        with pytest.raises(NotCalled, match="busy with another call"):
            read()
        assert len(outside.requests) == 1
        assert connect(account_at("dynadot", "second")).holding(NAME) is None
        go_on.set()
        assert first.result() == connect(account).holding(NAME)


# Namecheap


@pytest.fixture
def sample(reference_dir):
    return lambda command: (reference_dir / f"registrars/namecheap/domains_{command}.xml").read_bytes()


def test_namecheaps_own_samples_are_understood(adapter_for, answer, sample):
    namecheap = adapter_for("namecheap", {"username": "User", "client_ip": "192.0.2.1", "api_key": "key"})

    def given(command):
        answer(Response(200, sample(command)))
        return namecheap

    assert [(each.name, each.expires_on) for each in whole_list(given("getList").page).values()] == [
        ("domain.com", date(2022, 6, 2)),
        ("domain2.net", date(2022, 6, 2)),
    ]
    assert given("getInfo").holding("horse-family.com.ua") is None  # Only its DNS is there.
    basic = Nameservers(("dns1.registrar-servers.com", "dns2.registrar-servers.com"), registrars_own=True)
    assert given("dns_getList").nameservers(NAME) == basic
    given("dns_setCustom").set_nameservers(NAME, PARKING)
    given("dns_setDefault").set_nameservers(NAME, basic)
    given("setRegistrarLock").set_locked(NAME, True)
    answer(Response(200, sample("getList")))
    assert list(whole_list(adapter_for("namecheap").page).values()) == []  # They are another user's.


def test_namecheaps_stand_in_invents_nothing(adapter_for, registry, outside, sample):
    def parts(document):
        elements = ElementTree.fromstring(document).iter()
        return {(each.tag.rpartition("}")[2], name) for each in elements for name in ("", *each.attrib)}

    registry.register(NAME, "namecheap")
    for call in calls_of(adapter_for("namecheap")):
        call()
    only_in_its_reference = {("DomainGetInfoResult", "Status"), ("ExpiredDate", "")}
    assert len(outside.requests) == 6
    for request in outside.requests:
        command = request.form["Command"].removeprefix("namecheap.domains.").replace(".", "_")
        assert parts(outside._act(request).body) <= parts(sample(command)) | only_in_its_reference


def test_an_error_of_namecheaps_with_several_meanings_is_checked_against_its_list(
    adapter_for, registry, answer
):
    registry.register(f"old-{NAME}", "namecheap")
    answer(namecheap_error(4011103))
    assert adapter_for("namecheap").holding(NAME) is None
    registry.register(NAME, "namecheap")
    answer(namecheap_error(4011103))
    with pytest.raises(Unknown):
        adapter_for("namecheap").holding(NAME)


def test_namecheap_quoting_the_key_does_not_pass_it_on(adapter_for, answer):
    answer(namecheap_error(1011102, "Key seller-secret is invalid"))
    with pytest.raises(Unauthorized, match=r"Key \[hidden\] is invalid"):
        adapter_for("namecheap").page()


def test_namecheap_needs_an_ipv4_address(admin_client):
    typed = {"name": "main", "username": "seller", "client_ip": "::1", "api_key": "key"}
    assert "valid IPv4 address" in admin_client.post(f"{LIST}add/?registrar=namecheap", typed).text
    assert not RegistrarAccount.objects.exists()


# Porkbun


def test_a_name_that_is_not_opted_in_is_held_and_cannot_be_changed(adapter_for, registry):
    registry.register(NAME, "porkbun").api_access = False
    assert adapter_for("porkbun").holding(NAME).movable
    with pytest.raises(Refused, match="Switch on API access"):
        adapter_for("porkbun").set_nameservers(NAME, PARKING)


def test_a_name_that_the_key_may_not_see_is_not_taken_for_gone(adapter_for, answer):
    answer(porkbun_error("DOMAIN_NOT_ALLOWED", 403))
    assert adapter_for("porkbun").holding(NAME).movable is None


@pytest.mark.parametrize(("live", "api_key"), [(False, "pk1_abc"), (True, "pk1_sb_abc")])
def test_a_porkbun_key_of_the_other_mode_is_never_used(settings, admin_client, live, api_key):
    settings.LIVE, settings.STAND_IN_URL = live, ""
    given = {"api_key": api_key, "api_secret": "secret"}
    with pytest.raises(WrongMode):
        connect(RegistrarAccount(name="main", registrar="porkbun", live=live, credentials=given))
    assert "pk1_sb_." in admin_client.post(f"{LIST}add/?registrar=porkbun", {"name": "main", **given}).text
    assert not RegistrarAccount.objects.exists()
