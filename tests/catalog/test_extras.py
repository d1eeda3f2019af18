"""Importing limits for offers, categories, costs and sales elsewhere."""

from datetime import date

import pytest

from catalog.models import Domain
from catalog.portfolio.report import detail
from core.money import Money
from tests.catalog.files import PORTFOLIOS, imported, listed, outcomes

pytestmark = pytest.mark.django_db


def usd(units):
    return units and Money(units * 100, "USD")


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("afternic-old.csv", [(2400, 500, None, None)]),
        ("afternic-upload-v3.csv", [(2400, 500, 1800, None), (None, 250, None, None)]),
        ("dan-template.csv", [(2400, 500, None, None)]),
        ("efty-export.csv", [(2400, None, None, 12)]),
        ("godaddy-export.csv", [(None, None, None, None)]),
    ],
)
def test_marketplaces_files_give_their_minimum_floor_and_cost(file, expected):
    content = (PORTFOLIOS / file).read_bytes()
    imported(content, currency="USD")
    found = [(d.price, d.min_offer, d.floor, d.cost) for d in Domain.objects.order_by("pk")]
    assert found == [tuple(map(usd, amounts)) for amounts in expected]
    assert set(outcomes(imported(content, currency="USD"))) == {"unchanged"}


def test_every_column_of_categories_is_read():
    imported("Name,Top Category,Second-Level Category,Featured\nharbor.example,travel,Boats; Travel,yes")
    assert Domain.objects.values_list("categories", "featured").get() == (["Travel", "Boats"], True)


def test_a_sold_row_of_eftys_records_the_sale_and_an_unsold_one_does_not():
    imported(
        "Domain,Purchase price,Purchase date,Status,Sold date,Sold price\n"
        "gone.example,12.00,23-11-2020,sold,06-11-2023,3000.00\n"
        "here.example,€0.10,06-11-2020,portfolio,,500.00\n",
        currency="USD",
    )
    gone, here = Domain.objects.order_by("name")
    assert (gone.status, gone.sale_price, gone.sold_on) == ("sold", usd(3000), date(2023, 11, 6))
    assert (here.sale_price, here.cost, here.bought_on) == (None, Money(10, "EUR"), date(2020, 11, 6))


@pytest.mark.parametrize(
    ("heading", "cell", "remark"),
    [
        ("Purchase date", "06-11-2023", "ambiguous"),
        ("Purchase date", "2999-01-01", "in the future"),
        ("Cost", "gift", "not a price"),
        ("Cost", "900 RUB", "not a supported currency"),
        ("Floor", "3000", "cannot be above the price"),
        ("Floor", "900 USD", "currencies disagree"),
        ("Featured", "maybe", "neither yes nor no"),
        ("Category", "a|b|c|d|e|f", "at most 5"),
    ],
)
def test_a_bad_extra_is_left_out_and_said_while_its_row_is_imported(heading, cell, remark):
    plan = imported(f"domain;price;{heading}\nharbor.example;€2400;{cell}")
    assert detail(plan.lines[0]).startswith(f"2400.00 EUR; {plan.lines[0].reason}")
    assert remark in plan.lines[0].reason and remark in " ".join(plan.notes)
    assert Domain.objects.get().price == Money(2400_00, "EUR")


@pytest.mark.parametrize(
    ("price", "floor", "outcome", "amounts"),
    [
        ("€1000", "", "skipped", ("€2,400.00", "€1,800.00")),
        ("5000 USD", "", "skipped", ("€2,400.00", "€1,800.00")),
        ("", "900 USD", "unchanged", ("€2,400.00", "€1,800.00")),
        ("€1000", "900", "changed", ("€1,000.00", "€900.00")),
        ("5000 USD", "4000", "changed", ("$5,000.00", "$4,000.00")),
        ("on request", "", "changed", ("None", "€1,800.00")),
    ],
)
def test_a_file_cannot_put_a_price_below_its_floor_or_in_another_currency(price, floor, outcome, amounts):
    listed(floor_minor=1800_00, offer_currency="EUR")
    assert outcomes(imported(f"domain;price;floor\nharbor.example;{price};{floor}")) == [outcome]
    domain = Domain.objects.get()
    assert (str(domain.price), str(domain.floor)) == amounts


@pytest.mark.parametrize(("reason", "sold_for"), [("sold_elsewhere", 3000), ("sold_here", None)])
def test_a_sold_name_takes_its_cost_but_only_a_sale_elsewhere_takes_a_price(reason, sold_for):
    listed(status="sold", status_reason=reason)
    plan = imported("domain,cost,sold for\nharbor.example,12.00,3000", currency="USD")
    assert detail(plan.lines[0]).startswith("cost: none → 12.00 USD")
    domain = Domain.objects.get()
    assert (domain.status, domain.cost, domain.sale_price) == ("sold", usd(12), usd(sold_for))


def test_extras_written_another_way_do_not_unsettle_prices_or_expiries():
    imported(
        "Domain;Price;Expires;Cost;Purchase date\n"
        "one.example;1.500;03/04/2040;12.99;12/31/2020\n"
        "two.example;2.400,50;25/04/2040;;",
        currency="EUR",
    )
    one = Domain.objects.get(name="one.example")
    assert (one.price, one.expires_on) == (Money(1500_00, "EUR"), date(2040, 4, 3))
    assert (one.cost, one.bought_on) == (Money(12_99, "EUR"), date(2020, 12, 31))
