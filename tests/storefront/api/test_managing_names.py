import pytest

from catalog.models import Domain
from tests.storefront.api.callers import faults, problem

HARBOR = "domains/harbor.example/"


def test_a_name_that_the_seller_adds_can_be_ordered(seller, buyer):
    added = seller.post("domains/", {"domain": "Bücher.example", "amount_minor": 240_000, "currency": "eur"})
    assert added.status_code == 201
    assert (
        seller.get(added["Location"]).json() == added.json() == seller.get("domains/BÜCHER.example/").json()
    )
    assert buyer.order("bücher.example").json()["amount_minor"] == 240_000


def test_a_new_price_changes_nothing_else_and_no_order_that_is_placed(shop, seller):
    order, before = shop.order(), seller.get(HARBOR).json()
    assert seller.patch(HARBOR, amount_minor=200_000).json() == before | {"amount_minor": 200_000}
    assert (before["hold"], shop.fresh(order).amount_minor) == ("reserved", 150_000)
    assert "seller@example.com" in Domain.objects.get().changes.get().actor


def test_nobody_else_learns_the_floor_or_the_cost(shop, seller, staff, buyer, visitor):
    shop.list()
    secrets = {"floor_minor": 123_456, "cost_minor": 7_777, "cost_currency": "USD", "status_note": "Hush"}
    assert seller.patch(HARBOR, min_offer_minor=50_000, **secrets).json().items() >= secrets.items()
    for caller in (staff, buyer, visitor):
        [listed] = caller.results("domains/")
        assert caller.get(HARBOR).json() == listed and listed["min_offer_minor"] == 50_000
        assert not any(str(each) in str(listed) for pair in secrets.items() for each in pair)


@pytest.mark.parametrize("status", ["unlisted", "withheld", "sold"])
def test_a_name_that_is_not_listed_is_seen_by_the_seller_alone(shop, seller, visitor, status):
    shop.list(), shop.list("other.example")
    assert seller.patch(HARBOR, status=status).json()["status"] == status
    assert problem(visitor.get(HARBOR)) == (404, "not_found")
    assert [row["domain"] for row in seller.results("portfolio/", status=status)] == ["harbor.example"]
    assert len(seller.results("portfolio/", limit=1)) == 2


def test_anybody_finds_names_by_category_and_the_featured_ones(shop, seller, visitor):
    shop.list(), shop.list("other.example")
    changed = seller.patch(HARBOR, featured=True, categories=["Travel"]).json()
    for only in ({"featured": "true"}, {"category": changed["categories"][0]}):
        assert [row["domain"] for row in visitor.results("domains/", **only)] == ["harbor.example"]


def test_a_reserved_name_is_not_orderable(shop, visitor):
    shop.order()
    assert visitor.get(HARBOR).json()["orderable"] is False


def test_stopping_a_paid_sale_and_bringing_a_name_back_each_need_the_sellers_word(shop, seller):
    shop.paid_order()
    assert "has paid" in faults(seller.patch(HARBOR, status="withheld"))["status"][0]
    assert seller.patch(HARBOR, status="withheld", stop_sale=True).status_code == 200
    shop.drain()
    assert "yours to sell" in faults(seller.patch(HARBOR, status="listed"))["status"][0]
    assert seller.patch(HARBOR, status="listed", still_mine=True).status_code == 200
    shop.drain()


@pytest.mark.parametrize(
    "bad",
    [
        {"domain": "harbor.example"},
        {"domain": "not a name"},
        {"amount_minor": 1},
        {"amount_minor": "150000"},
        {"amount_minor": 1500.5},
        {"currency": "XXX"},
        {"floor_minor": 150_001},
        {"status": "gone"},
        {"categories": [[]]},
        {"description": "x" * 5001},
        {"price": 100},
    ],
    ids=lambda bad: str(bad)[:30],
)
def test_bad_input_is_refused_at_its_field(shop, seller, bad):
    shop.list()
    [(field, messages)] = faults(
        seller.post("domains/", {"domain": "new.example", "amount_minor": 150_000, "currency": "EUR"} | bad)
    ).items()
    assert field in bad and isinstance(messages, list) and Domain.objects.count() == 1


@pytest.mark.parametrize("name", ["unknown.example", "no-dot", "a%00.example"])
def test_an_unknown_name_is_not_found(seller, name):
    assert problem(seller.patch(f"domains/{name}/", featured=True)) == (404, "not_found")
