"""Being in a registrar's list is not custody."""

from datetime import date

import pytest

from catalog.models import Domain
from fulfillment.custody.listings import SyncReport
from fulfillment.custody.sync import sync_custody
from fulfillment.registrars.base import whole_list
from sandbox.http import Response
from tests.fulfillment.registrars.test_contracts import Spec

NAME = "harbor.example"
VERDICTS = {True: "movable", False: "frozen", None: "cannot tell"}


def verdict(adapter):
    """What the adapter makes of the name, which the list and the detail must agree on."""
    listed, detail = whole_list(adapter.page).get(NAME), adapter.holding(NAME)
    assert (listed and VERDICTS[listed.movable]) == (detail and VERDICTS[detail.movable])
    return VERDICTS[detail.movable] if detail else "not held"


def godaddys_statuses(spec):
    (of_the_list,) = (p for p in spec["paths"]["/v1/domains"]["get"]["parameters"] if p["name"] == "statuses")
    return (
        of_the_list["items"]["enum"] + spec["definitions"]["DomainDetailV2"]["properties"]["status"]["enum"]
    )


PUBLISHED = {
    "godaddy": godaddys_statuses,
    "spaceship": lambda spec: spec["components"]["schemas"]["DomainLifecycleStatus"]["enum"],
    "dnsimple": lambda spec: spec["components"]["schemas"]["Domain"]["properties"]["state"]["enum"],
}


@pytest.mark.parametrize("key", PUBLISHED)
def test_every_published_status_is_classified_and_no_other(key, reference_dir, adapter_for, registry):
    record, adapter = registry.register(NAME, key), adapter_for(key)
    unclassified = []
    for record.status in [*PUBLISHED[key](Spec(reference_dir, key).document), "PENDING_SOMETHING_NEW"]:
        if verdict(adapter) == "cannot tell":
            unclassified.append(record.status)
    assert unclassified == ["PENDING_SOMETHING_NEW"]


def test_namecom_publishes_no_status_to_classify(reference_dir):
    fields = Spec(reference_dir, "namecom").document["components"]["schemas"]["Domain"]["properties"]
    assert [name for name in fields if any(word in name.lower() for word in ("stat", "lock"))] == ["locked"]


def test_spaceships_verifications_and_suspensions_are_classified(
    reference_dir, adapter_for, registry, outside, answer
):
    schemas, adapter = (
        Spec(reference_dir, "spaceship").document["components"]["schemas"],
        adapter_for("spaceship"),
    )
    registry.register(NAME, "spaceship")
    usual = adapter._send("GET", f"/{NAME}").parse()

    def movable(**fields):
        answer(Response.json(usual | fields))
        return adapter.holding(NAME).movable

    verifications = [*schemas["DomainVerificationStatus"]["enum"], None, "new"]
    assert {each: movable(verificationStatus=each) for each in verifications} == {
        "verification": True,
        "success": True,
        "failed": False,
        None: True,
        "new": None,
    }
    reasons = schemas["DomainSuspensionDetails"]["properties"]["reasonCode"]["enum"]
    assert {movable(suspensions=[{"reasonCode": each}]) for each in reasons} == {False}


@pytest.mark.parametrize(
    ("key", "status", "expected"),
    [
        ("godaddy", "PENDING_DNS_ACTIVE", "not held"),
        ("godaddy", "PENDING_DNS_INACTIVE", "not held"),
        ("godaddy", "CANCELLED", "not held"),
        ("godaddy", "CANCELLED_HELD", "not held"),
        ("godaddy", "AWAITING_TRANSFER_IN_AUTH", "not held"),
        ("godaddy", "FAILED_REGISTRATION", "not held"),
        ("godaddy", "PENDING_SETUP", "not held"),
        ("godaddy", "PENDING_TRANSFER_OUT", "frozen"),
        ("godaddy", "PENDING_TRANSFER_OUT_PREMIUM", "frozen"),
        ("godaddy", "PENDING_UPDATE_OWNERSHIP", "frozen"),
        ("godaddy", "LOCKED_REGISTRY", "frozen"),
        ("godaddy", "PENDING_UPDATE_API", "movable"),
        ("godaddy", "PENDING_RENEWAL", "movable"),
        ("godaddy", "UNKNOWN", "cannot tell"),
        ("spaceship", "creating", "not held"),
        ("spaceship", "redemption", "frozen"),
        ("dnsimple", "hosted", "not held"),
        ("dnsimple", "expired", "frozen"),
    ],
)
def test_a_status_means_what_it_says(adapter_for, registry, key, status, expected):
    registry.register(NAME, key).status = status
    assert verdict(adapter_for(key)) == expected


def test_godaddy_may_leave_out_any_field_but_the_name(adapter_for, answer):
    answer(Response.json([{"domain": "a.example"}, {"domain": "b.example", "status": "ACTIVE"}]))
    assert {each.name: each.movable for each in whole_list(adapter_for("godaddy").page).values()} == {
        "a.example": None,
        "b.example": True,
    }


def test_a_name_that_godaddy_has_put_on_hold_is_frozen(adapter_for, answer):
    answer(Response.json({"domain": NAME, "status": "ACTIVE", "holdRegistrar": True}))
    assert adapter_for("godaddy").holding(NAME).movable is False


@pytest.mark.parametrize("page_size", [2, 3, 1000])
@pytest.mark.parametrize("status", ["CANCELLED", "PARKED_EXPIRED", "UNKNOWN", "ACTIVE"])
def test_a_name_listed_twice_counts_once_wherever_a_page_ends(adapter_for, registry, status, page_size):
    adapter = adapter_for("godaddy")
    adapter.page_size = page_size
    names = [registry.register(name, "godaddy").name for name in ("a.example", NAME, "z.example")]
    registry.leave_entry(NAME, status)
    found = [(each.name, each.movable, each.expires_on) for each in whole_list(adapter.page).values()]
    assert found == [(name, True, registry[name].expires_on) for name in names]


def stored():
    return Domain.objects.values_list("status", "status_reason", "account", "expires_on").get()


def test_a_name_with_only_its_dns_at_godaddy_comes_off_sale(account_at, registry):
    account = account_at("godaddy")
    Domain.objects.create(name=NAME, account=account)
    registry.leave_entry(NAME, "PENDING_DNS_ACTIVE")
    assert sync_custody() == SyncReport(updated=1, withheld=1)
    assert stored() == ("withheld", "not_in_account", account.pk, None)


@pytest.mark.parametrize("status", ["CANCELLED", "PENDING_DNS_ACTIVE", "UNKNOWN"])
def test_an_old_entry_at_godaddy_leaves_a_manual_name_alone(account_at, registry, status):
    account_at("godaddy")
    Domain.objects.create(name=NAME, registrar="Porkbun", expires_on=date(2099, 1, 1))
    registry.leave_entry(NAME, status)
    assert sync_custody() == SyncReport()
    assert stored() == ("listed", "", None, date(2099, 1, 1))


@pytest.mark.parametrize("own_account_answers", [True, False])
@pytest.mark.parametrize("status", ["CANCELLED", "PARKED_EXPIRED"])
def test_an_old_entry_at_godaddy_does_not_take_a_name_from_its_account(
    account_at, registry, status, own_account_answers
):
    account_at("godaddy")
    account, expires_on = account_at("namecom"), registry.register(NAME).expires_on
    Domain.objects.create(name=NAME, account=account, expires_on=expires_on)
    registry.leave_entry(NAME, status)
    if not own_account_answers:
        registry.throttle("namecom")
    sync_custody()
    assert stored() == ("listed", "", account.pk, expires_on)


@pytest.mark.parametrize(("status", "reason"), [("listed", ""), ("withheld", "not_in_account")])
def test_an_unknown_status_neither_withholds_a_name_nor_brings_it_back(account_at, registry, status, reason):
    account = account_at("godaddy")
    Domain.objects.create(name=NAME, account=account, status=status, status_reason=reason)
    registry.register(NAME, "godaddy").status = "UNKNOWN"
    assert sync_custody() == SyncReport()
    assert stored() == (status, reason, account.pk, None)
