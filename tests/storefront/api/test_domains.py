import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from catalog.models import Domain
from tests.storefront.api.callers import problem


def names(caller, **query):
    return [row["domain"] for row in caller.results("domains/", **query)]


def test_anybody_sees_the_names_that_are_for_sale(shop, visitor):
    shop.list("faß.de", description="A barrel.")
    shop.list("ask.example", price=None)
    shop.list("hidden.example", status=Domain.Status.UNLISTED)
    shop.order("reserved.example")

    ask, barrel = visitor.results("domains/")
    assert (ask["amount_minor"], ask["currency"], ask["orderable"]) == (None, None, False)
    assert barrel == {
        "domain": "xn--fa-hia.de",
        "display_name": "faß.de",
        "description": "A barrel.",
        "status": "listed",
        "featured": False,
        "categories": [],
        "amount_minor": 150_000,
        "min_offer_minor": None,
        "max_lease_months": 0,
        "currency": "EUR",
        "orderable": True,
        "look_alike": False,
        "rules": ["With this ending there is no wait: the name moves as soon as your registrar asks for it."],
    }


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ({"q": "ARB"}, ["harbor.example"]),
        ({"q": "faß"}, ["xn--fa-hia.de"]),
        ({"q": "%"}, []),
        ({"ending": ".de"}, ["xn--fa-hia.de"]),
        ({"currency": "eur"}, ["harbor.example"]),
        ({"max_length": 3, "q": ""}, ["xn--fa-hia.de"]),
    ],
)
def test_names_can_be_searched_and_filtered(shop, visitor, query, found):
    shop.list()
    shop.list("faß.de", currency="USD")
    assert names(visitor, **query) == found


def test_any_page_size_gives_every_name_once_in_order(shop, visitor):
    listed = sorted(shop.list(f"name{n}.example").name for n in range(12))

    @given(st.integers(1, 14))
    @settings(max_examples=14)
    def check(limit):
        assert names(visitor, q="name", limit=limit) == listed

    check()


def test_paging_goes_on_when_its_last_name_has_gone(shop, visitor):
    for label in "abc":
        shop.list(f"{label}.example")
    following = visitor.get("domains/", limit=1).json()["next"]
    Domain.objects.filter(name="a.example").delete()
    assert [row["domain"] for row in visitor.results(following)] == ["b.example", "c.example"]


def test_a_page_takes_three_queries_and_one_for_the_settings(shop, visitor, django_assert_max_num_queries):
    for n in range(10):
        shop.list(f"name{n}.example")
    with django_assert_max_num_queries(3 + 1):
        assert len(names(visitor)) == 10


@pytest.mark.parametrize("query", [{"limit": 201}, {"limit": "x"}, {"max_length": 0}, {"q": "\0"}])
def test_a_bad_parameter_is_named(visitor, query):
    refused = visitor.get("domains/", **query)
    assert problem(refused) == (400, "invalid")
    assert refused.json()["fields"].keys() == query.keys()
