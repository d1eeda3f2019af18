import json
from dataclasses import asdict, replace

import pytest
import whoisit
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from fulfillment.registrars.directory import KNOWN, by_iana_id, by_name
from fulfillment.tracking import rdap
from fulfillment.tracking.rdap import Move, Registration, compare, look_up
from sandbox.http import Response

NAME = "harbor.example"


def at(iana_id, name, registered_on="2020-01-01", pending=False):
    return Registration(iana_id, name, registered_on, pending)


BEFORE = at("625", "Name.com, Inc.")
PORKBUN = at("1861", "Porkbun LLC")

REGISTRY_LOCKED = {
    "icann-rdap/fr-registry-transfer-event",
    "whodap/com-registrar-google",
    "whoisit/com-registry-google",
}
REAL = {
    "icann-rdap/click-handle-only": ("microsoft.click", at("", "MarkMonitor Inc.", "2014-11-12")),
    "icann-rdap/fr-registry-transfer-event": ("lemonde.fr", at("1251", "NAMESHIELD", "2005-08-02")),
    "rdap/cz-registry-transfer-event": ("example.cz", at("", "REG-INTERNET-CZ", "2004-08-30")),
    "whodap/com-registrar-google": ("google.com", at("292", "MarkMonitor Inc.", "1997-09-15")),
    "whodap/org-registrar-no-iana-id": ("bitcoin.org", at("", "NAMECHEAP INC", "2008-08-18")),
    "whodap/top-registry-trailing-dot": ("bitcoin.top", at("1556", "成都西维数码科技有限公司", "2014-11-17")),
    "whodap/tube-registry": ("you.tube", at("292", "MarkMonitor, Inc.", "2016-04-17")),
    "whoisit/com-registry-google": ("google.com", at("292", "MarkMonitor Inc.", "1997-09-15")),
    "whoisit/com-registry-themarquetry": (
        "themarquetry.com",
        at("1647", "Hosting Concepts B.V. d/b/a Registrar.eu", "2021-03-16"),
    ),
    "whoisit/no-registry-no-status-no-iana-id": ("norway.no", at("", "Domeneshop AS", "2017-01-24")),
}


@pytest.mark.parametrize("file", REAL)
def test_real_replies_are_read_with_one_request(file, reference_dir, outside, answer):
    name, expected = REAL[file]
    answer(Response(200, (reference_dir / "rdap" / f"{file}.json").read_bytes()))
    found = look_up(name)
    assert found == replace(
        expected, barred_by="server transfer prohibited" if file in REGISTRY_LOCKED else ""
    )
    assert len(outside.requests) == 1
    assert compare(found, found, found.registrar_name) is Move.NOT_MOVED
    assert (
        compare(replace(BEFORE, registered_on=found.registered_on), found, found.registrar_name)
        is Move.DELIVERED
    )


@pytest.fixture
def live_bootstrap(reference_dir, settings):
    """IANA's real list, loaded from a file so that nothing is fetched."""
    settings.LIVE = True
    unused = {
        "asn": {"services": [[["1"], ["https://rdap.example/"]]]},
        "ipv4": {"services": [[["192.0.2.0/24"], ["https://rdap.example/"]]]},
        "ipv6": {"services": [[["2001:db8::/32"], ["https://rdap.example/"]]]},
        "object": {"services": [[["rdap@example.com"], ["EXAMPLE"], ["https://rdap.example/"]]]},
    }
    dns = json.loads((reference_dir / "rdap/bootstrap/dns.json").read_text())
    data = {"timestamp": int(timezone.now().timestamp()), "dns": dns, **unused}
    whoisit.load_bootstrap_data(data, overrides=True, from_json=False)
    yield
    whoisit.clear_bootstrapping()


def test_live_mode_finds_the_registry_even_for_endings_that_iana_lacks(live_bootstrap, reference_dir):
    assert rdap.address_of("harbor.com") == "https://rdap.verisign.com/com/v1/domain/harbor.com"
    extra = json.loads((reference_dir / "rdap/bootstrap/supplemental-cctld-rdap.json").read_text())
    servers = {each["tld"]: each["rdapServer"] for each in extra["ccTldRdapServers"]}
    for ending in ("io", "co", "me", "de", "us"):
        assert rdap.address_of(f"harbor.{ending}") == f"{servers[ending]}domain/harbor.{ending}"


def test_an_ending_without_a_server_cannot_tell(live_bootstrap):
    assert look_up("harbor.eu") is None


def test_test_mode_without_a_stand_in_asks_nobody(settings):
    settings.STAND_IN_URL = ""
    assert rdap.address_of("example.com") is None
    assert look_up("example.com") is None


@pytest.mark.parametrize("status", [404, 429, 500])
def test_a_failure_cannot_tell_and_is_not_retried(registry, outside, status):
    registry.register(NAME)
    registry.fail_rdap(NAME, status)
    assert look_up(NAME) is None
    assert len(outside.requests) == 1


@pytest.mark.parametrize(
    "reply", [None, Response.json([]), Response.json({}), Response.json({"ldhName": "other.example"})]
)
def test_a_lost_or_senseless_reply_cannot_tell(answer, reply):
    answer(reply)
    assert look_up(NAME) is None


def test_a_placeholder_id_is_not_taken_for_a_registrar():
    entity = {"roles": ["registrar"], "publicIds": [{"type": "IANA Registrar ID", "identifier": "9999"}]}
    assert rdap.read({"ldhName": NAME, "entities": [entity]}, NAME) == at("", "", "")


def test_a_transfer_is_followed_from_snapshot_to_drop(registry):
    registry.register(NAME).locked = False
    before = Registration(**json.loads(json.dumps(asdict(look_up(NAME)))))
    assert compare(before, look_up(NAME), "porkbun") is Move.NOT_MOVED
    registry.transfer(NAME, registry[NAME].code, "porkbun", pending=True)
    assert compare(before, look_up(NAME), "porkbun") is Move.PENDING
    registry.finish_transfer(NAME)
    assert compare(before, look_up(NAME), "porkbun") is Move.DELIVERED
    registry.drop(NAME, caught_by="porkbun")
    assert compare(before, look_up(NAME), "porkbun") is Move.DROPPED


@pytest.mark.parametrize("key", [key for key, each in KNOWN.items() if each.iana_ids])
def test_every_known_registrar_is_recognised_by_id_and_by_name(registry, key):
    registry.register(NAME, key)
    found = look_up(NAME)
    assert by_iana_id(found.registrar_id) is by_name(found.registrar_name) is KNOWN[key]


@pytest.mark.parametrize(
    ("before", "now", "destination", "move"),
    [
        (BEFORE, PORKBUN, "https://www.Porkbun.com/", Move.DELIVERED),
        (BEFORE, at("", "NAMECHEAP INC"), "namecheap", Move.DELIVERED),
        (BEFORE, at("", "Domeneshop AS"), "domeneshop", Move.DELIVERED),
        (BEFORE, at("895", "Google LLC"), "squarespace", Move.DELIVERED),
        (BEFORE, PORKBUN, "namecheap", Move.ELSEWHERE),
        (BEFORE, at("292", "MarkMonitor Inc."), "porkbun", Move.ELSEWHERE),
        (BEFORE, at("1606", "LLC Reg.ru"), "regru", Move.DELIVERED),
        (BEFORE, at("3806", "Beget LLC"), "beget", Move.DELIVERED),
        (BEFORE, at("83", "IONOS SE"), "arsys", Move.UNCLEAR),
        (BEFORE, at("141", "Cronon GmbH"), "strato", Move.UNCLEAR),
        (BEFORE, PORKBUN, "My web host", Move.UNCLEAR),
        (BEFORE, PORKBUN, "dnsimple", Move.ELSEWHERE),
        (BEFORE, at("269", "Key-Systems GmbH"), "dnsimple", Move.UNCLEAR),
        (BEFORE, at("", "REG-INTERNET-CZ"), "porkbun", Move.UNCLEAR),
        (BEFORE, at("292", ""), "", Move.UNCLEAR),
        (BEFORE, at("", ""), "porkbun", Move.UNCLEAR),
        (at("", ""), PORKBUN, "porkbun", Move.UNCLEAR),
        (BEFORE, replace(PORKBUN, registered_on=""), "porkbun", Move.UNCLEAR),
        (at("895", "Squarespace Domains II LLC"), at("3827", "Squarespace"), "squarespace", Move.UNCLEAR),
        (BEFORE, at("625", "A new company name"), "A new company name", Move.NOT_MOVED),
        (BEFORE, BEFORE, "namecom", Move.NOT_MOVED),
    ],
)
def test_a_move_is_matched_with_the_destination(before, now, destination, move):
    assert compare(before, now, destination) is move


registrations = st.builds(
    Registration,
    st.sampled_from(["", "625", "1861", "292"]),
    st.sampled_from(["", "Name.com, Inc.", "Porkbun LLC", "Other"]),
    st.sampled_from(["", "2020-01-01", "2026-01-01"]),
    st.booleans(),
)


@given(registrations, registrations, st.sampled_from([*KNOWN, "", "Other"]) | st.text())
def test_delivery_needs_the_same_registration_at_another_registrar_and_nothing_pending(
    before, now, destination
):
    assert compare(now, now, destination) is not Move.DELIVERED
    if compare(before, now, destination) is Move.DELIVERED:
        assert before.registered_on == now.registered_on != ""
        assert not now.transfer_pending
        assert not now.registrar_id or now.registrar_id != before.registrar_id


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("GoDaddy.com, LLC", "godaddy"),
        (" go daddy ", "godaddy"),
        ("Name SRS AB", None),
        ("name", None),
        ("", None),
    ],
)
def test_a_registrars_name_is_matched_whole_however_it_is_spelt(text, key):
    assert by_name(text) is KNOWN.get(key)
