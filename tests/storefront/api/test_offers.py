import pytest

from tests.orders.offers.steps import FLOOR, LIMITS, RIVAL
from tests.storefront.api.callers import Caller, faults, problem
from tests.support.shop import NAME

OFFER = {"domain": NAME, "amount_minor": 90_000, "currency": "EUR"}


@pytest.fixture(autouse=True)
def listed(shop):
    shop.list(**LIMITS)


def move(caller, seen, what, **more):
    return caller.post(f"offers/{seen['id']}/{what}/", {"version": seen["version"], **more})


def test_an_offer_is_countered_accepted_and_ordered(buyer, seller):
    made = buyer.post("offers/", OFFER)
    assert (made.status_code, made.json()["status"]) == (201, "open")
    assert buyer.post("offers/", OFFER).json() == made.json() == seller.get(made["Location"]).json()
    countered = move(seller, made.json(), "counter", amount_minor=120_000).json()
    assert problem(move(buyer, made.json(), "accept")) == (409, "stale")
    assert problem(buyer.order(offer=countered["id"])) == (404, "not_for_sale")
    again = buyer.post("offers/", OFFER | {"amount_minor": 95_000})
    assert problem(again) == (409, "already_negotiating") and again.json()["offer"] == countered["id"]

    agreed = move(buyer, move(seller, countered, "message", message="Fair?").json(), "accept").json()
    assert [each["kind"] for each in agreed["moves"]] == ["offer", "offer", "message", "accept"]
    assert agreed["reserved"] and problem(Caller(RIVAL).order()) == (409, "name_taken")
    first, repeat = (buyer.order(offer=agreed["id"], key="once").json() for _ in range(2))
    assert (first["amount_minor"], first["number"]) == (120_000, repeat["number"])


def test_only_its_buyer_and_a_manage_token_reach_an_offer(shop, buyer, seller, staff, visitor):
    made = buyer.post("offers/", OFFER).json()
    for other in (Caller(RIVAL), staff):
        assert other.results("offers/") == [] and problem(move(other, made, "accept")) == (404, "not_found")
    assert visitor.post("offers/", OFFER).status_code == 401
    assert problem(move(buyer, made, "accept")) == (409, "move_refused")
    move(seller, made, "accept")
    assert len(seller.results("offers/", status="accepted", domain=NAME)) == 1
    shop.list("other.example")
    assert problem(Caller(RIVAL).order(offer=made["id"])) == (404, "not_for_sale")
    assert problem(buyer.order("other.example", offer=made["id"])) == (404, "not_for_sale")


def test_the_floor_accepts_once_the_setting_is_on_and_is_in_no_reply(buyer, seller):
    assert seller.get("settings/").json()["accept_floor"] is False
    assert seller.patch("settings/", accept_floor=True).status_code == 200
    replies = [buyer.post("offers/", OFFER | {"amount_minor": minor}) for minor in (90_000, 130_000)]
    assert [(each.json()["status"], each.json()["reserved"]) for each in replies] == [
        ("open", False),
        ("accepted", False),
    ]
    assert not any(str(FLOOR) in each.text or "floor" in each.text for each in replies)


@pytest.mark.parametrize(
    "bad",
    [
        *({"amount_minor": minor} for minor in (0, 49_999, 150_000, 2**53 - 1, "900", 1.5)),
        {"currency": "USD"},
        {"currency": "XXX"},
        {"message": "\0"},
        {"name": "Two\nlines"},
    ],
)
def test_a_bad_field_is_named(buyer, bad):
    assert faults(buyer.post("offers/", OFFER | bad)).keys() == bad.keys()


def test_an_unlisted_name_is_answered_like_an_unknown_one(shop, buyer):
    shop.set_status("unlisted")
    unknown = buyer.post("offers/", OFFER | {"domain": "unknown.example"})
    assert problem(unknown) == (404, "not_for_sale") and buyer.post("offers/", OFFER).json() == unknown.json()
