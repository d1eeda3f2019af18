from decimal import Decimal

import pytest
from django.db import connection, transaction
from hypothesis import given
from hypothesis import strategies as st

from catalog import short_search
from catalog.models import Domain
from catalog.paging import BoundedPaginator
from catalog.search import SearchError, Sort, currencies, endings, matching, search
from tests.catalog.files import listed


@pytest.fixture(autouse=True)
def _catalogue(db):
    listed("harbor.com", 240000, "EUR")
    listed("blueharbor.co.uk", 9950, "EUR")
    listed("straße.de", 50000, "USD")
    listed("strasse.de", None)
    listed("приклад.укр", 100000, "USD")
    listed("harbor.net", 5000, "GBP", status="sold")
    listed("harbor.org", status="unlisted")


def found(*query, **filters):
    return [domain.display_name.partition(".")[0] for domain in search(*query, **filters)]


@pytest.mark.parametrize(
    ("q", "names"),
    [
        ("HARBOR", ["blueharbor", "harbor"]),
        ("harbor blue", ["blueharbor"]),
        ("bl", ["blueharbor"]),
        ("harbor.com", ["harbor"]),
        ("Straß", ["straße"]),
        ("strasse", ["strasse", "straße"]),
        ("xn--strae-oqa.de", ["straße"]),
        ("xn--stra", ["straße"]),
        ("ПРИК", ["приклад"]),
        *((nonsense, []) for nonsense in ["%", "_", "\0", "\ud800", "a" * 9999]),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_a_query_finds_the_listed_names_that_contain_it(q, names):
    assert found(q) == names


@pytest.mark.parametrize(
    "q",
    [
        *["cafe", "CAFÉ", "cafe.example", "www.café.example", "www.caf", "shop.cafe.example", "“cafe”,"],
        *[
            "https://www.cafe.example:8443/menu?table=4#top",
            "HTTP://xn--caf-dma.example/",
            "<info@cafe.example>",
        ],
        *[
            "roastery",
            "ca-fe",
            "roastery—or",
            "A roastery or an espresso",
            "https://shop.example/names/cafe.example/",
            "ROAST",
            "cafe espresso",
            "creme",
            "Crème",
            "кава",
            "Їдальня",
            "lodz",
        ],
    ],
    ids=ascii,
)
def test_a_name_is_found_as_people_type_or_paste_it_and_by_its_description(q):
    listed("café.example", description="A roastery—or an “Espresso” bar, crème. КАВА, їдальня; Łódź")
    assert found(q) == ["café"]


@pytest.mark.parametrize("q", ["oastery", "ro", "cafe tea", "https://other.example/cafe"])
def test_only_the_start_of_a_word_of_the_description_counts(q):
    listed("café.example", description="A roastery")
    assert found(q) == []


@given(st.text())
def test_any_query_finds_only_listed_names(q):
    assert {domain.status for domain in search(q)} <= {"listed"}


def test_filters_narrow_by_ending_length_and_price():
    assert found(ending=".CO.UK") == ["blueharbor"]
    assert found(ending="укр") == found(ending="xn--j1amh") == ["приклад"]
    assert found(max_length=6) == ["harbor", "straße"]
    assert found(currency="eur", max_price=Decimal("99.50")) == ["blueharbor"]
    assert found(currency="EUR", min_price=Decimal("99.501")) == ["harbor"]


def test_a_price_bound_needs_a_currency_only_when_there_are_several():
    with pytest.raises(SearchError):
        search(max_price=Decimal(600))
    Domain.objects.filter(currency="USD").delete()
    assert found(max_price=Decimal(600)) == ["blueharbor"]


@pytest.mark.parametrize(
    ("sort", "names"),
    [
        ("price", ["straße", "приклад", "blueharbor", "harbor", "strasse"]),
        ("-price", ["приклад", "straße", "harbor", "blueharbor", "strasse"]),
        ("length", ["harbor", "straße", "strasse", "приклад", "blueharbor"]),
        ("newest", ["приклад", "strasse", "straße", "blueharbor", "harbor"]),
    ],
)
def test_sorting_keeps_currencies_apart_and_unpriced_names_last_by_price(sort, names):
    assert found(sort=sort) == names


def test_the_choices_of_ending_and_currency_come_from_listed_names():
    assert endings() == ["co.uk", "com", "de", "укр"]
    assert currencies() == ["EUR", "USD"]


def test_paging_counts_no_further_than_its_limit():
    paginator = BoundedPaginator(search(), 2)
    assert (paginator.count, paginator.is_capped) == (5, False)
    paginator = BoundedPaginator(search(), 2)
    paginator.limit = 4
    assert (paginator.count, paginator.is_capped, paginator.num_pages) == (4, True, 2)


@pytest.mark.parametrize("sort", Sort)
def test_pages_are_the_same_whether_or_not_the_matches_are_collected_first(sort):
    collected = search(max_length=63, sort=sort)
    walked = collected.order_by(*collected.query.order_by[1:])
    for names in (collected, walked):
        paginator = BoundedPaginator(names, 3)
        paginator.limit = 4
        assert [list(page) for page in paginator] == [list(walked[:3]), list(walked[3:4])]


@pytest.mark.parametrize("rare_up_to", [-1, 1], ids=["common", "rare"])
def test_one_or_two_letters_find_exactly_the_names_that_have_them(monkeypatch, rare_up_to):
    monkeypatch.setattr(short_search, "RARE", rare_up_to)
    for name in ["a-7.io", "qж.test", "studio54.test", "x.qa"]:
        listed(name)
    names = dict(Domain.objects.filter(status="listed").values_list("name", "folded_name"))
    pieces = {each[at : at + size] for each in names.values() for at in range(len(each)) for size in (1, 2)}
    for letters in filter(str.isascii, [*pieces, "zz", "9"]):
        assert {each.name for each in search(letters)} == {n for n, text in names.items() if letters in text}


@pytest.mark.parametrize(("letters", "index"), [("7", "domain_letters"), ("qx", "domain_trigrams")])
def test_rare_letters_are_looked_up_in_an_index(letters, index):
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SET LOCAL enable_seqscan = off")
        assert index in Domain.objects.filter(matching(letters)).explain()


def test_a_search_counts_further_as_its_reader_pages_on():
    def page(number):
        paginator = BoundedPaginator(search(), 1)
        paginator.step = 2
        paginator.count_just_past(number)
        return paginator.get_page(number)

    assert [page(number).paginator.count for number in (None, "x", "-3", "1", "2", "4")] == [2, 2, 2, 2, 4, 5]
    assert [page(number).has_next() for number in range(1, 6)] == [True] * 4 + [False]
