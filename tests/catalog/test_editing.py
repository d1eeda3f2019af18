from datetime import date, timedelta

import pytest
from django.core.exceptions import ValidationError
from django.db import IntegrityError
from django.utils import timezone

from catalog import in_use
from catalog.editing import add_domain, change_domain, record_sale_elsewhere
from catalog.models import Domain
from core.money import Money

pytestmark = pytest.mark.django_db


def harbor(**values):
    asking = {"price_minor": 2400_00, "currency": "EUR", "min_offer_minor": 500_00, "floor_minor": 1800_00}
    return add_domain("Harbor.example", "ann", **asking | values)


def test_a_name_is_added_and_only_what_is_given_changes():
    domain = harbor(categories=["travel, AI", " Travel"], cost_minor=12_00, cost_currency="USD")
    domain = change_domain(domain, "bob", price_minor=2000_00)
    assert (domain.name, domain.categories) == ("harbor.example", ["Travel", "AI"])
    assert (domain.floor, domain.cost) == (Money(1800_00, "EUR"), Money(12_00, "USD"))
    assert domain.changes.get().actor == "bob"


def test_a_name_without_a_price_keeps_the_currency_of_its_limits():
    domain = change_domain(harbor(), "ann", price_minor=None)
    assert (domain.price, domain.currency, domain.min_offer) == (None, "", Money(500_00, "EUR"))
    assert change_domain(domain, "ann", min_offer_minor=None, floor_minor=None).offer_currency == ""


@pytest.mark.parametrize(
    ("values", "field"),
    [
        ({"price_minor": 1000_00}, "price_minor"),
        ({"floor_minor": 3000_00}, "floor_minor"),
        ({"min_offer_minor": 1900_00}, "min_offer_minor"),
        ({"min_offer_minor": 0}, "min_offer_minor"),
        ({"price_minor": 2**70}, "price_minor"),
        ({"price_minor": 9000_00, "currency": "USD"}, "currency"),
        ({"cost_minor": 12_00}, "cost_currency"),
        ({"categories": list("abcdef")}, "categories"),
        ({"status": "gone"}, "status"),
        ({"description": "x" * 5001}, "description"),
        ({"venue": "Sedo"}, "venue"),
        ({"bought_on": date(2999, 1, 1)}, "bought_on"),
        ({"status": "sold", "commission_minor": 1}, "sale_price_minor"),
    ],
)
def test_a_bad_value_is_refused_at_its_field(values, field):
    domain = harbor()
    with pytest.raises(ValidationError) as refusal:
        change_domain(domain, "ann", **values)
    assert list(refusal.value.message_dict) == [field]


@pytest.mark.parametrize("name", ["HARBOR.example", "no name", ""])
def test_a_name_is_added_once_and_only_if_it_is_one(name):
    harbor()
    with pytest.raises(ValidationError) as refusal:
        add_domain(name, "ann")
    assert list(refusal.value.message_dict) == ["name"]


@pytest.mark.parametrize("values", [{"price_minor": 1000_00}, {"currency": "USD"}, {"floor_minor": 100}])
def test_the_database_keeps_minimum_floor_and_price_in_order(values):
    harbor()
    with pytest.raises(IntegrityError):
        Domain.objects.update(**values)


def test_a_sale_elsewhere_is_recorded_and_goes_if_the_name_comes_back():
    sold = record_sale_elsewhere(
        harbor(), "sedo", price=Money(3000_00, "USD"), commission_minor=450_00, venue="Sedo"
    )
    assert (sold.status_reason, sold.sold_on) == ("sold_elsewhere", timezone.localdate())
    assert (sold.venue, sold.commission) == ("Sedo", Money(450_00, "USD"))
    back = change_domain(sold, "ann", status="listed", still_mine=True)
    assert (back.status, back.sale_price, back.venue, back.sold_on) == ("listed", None, "", None)


def test_the_categories_in_use_are_those_of_listed_names():
    harbor(categories=["Travel", "b", "c", "d", "eShops"])
    add_domain("secret.example", "ann", status="unlisted", categories=["Secret"])
    assert in_use.categories() == ["B", "C", "D", "eShops", "Travel"]


@pytest.mark.parametrize("field", ["currency", "cost_currency"])
def test_a_currency_alone_cannot_make_an_amount_a_hundred_times_as_large(field):
    domain = harbor(min_offer_minor=None, floor_minor=None, cost_minor=2400_00, cost_currency="EUR")
    with pytest.raises(ValidationError, match="would become ¥240,000") as refusal:
        change_domain(domain, "bob", **{field: "JPY"})
    assert list(refusal.value.message_dict) == [field]
    assert change_domain(domain, "bob", price_minor=2400, currency="JPY").price == Money(2400, "JPY")


def test_dots_alone_are_no_category():
    assert harbor(categories=["..", ". , .com"]).categories == [".com"]


def test_a_names_history_keeps_the_shops_clock(shop):
    domain = shop.list()
    shop.clock.shift(timedelta(days=40))
    shop.set_status("unlisted")
    assert abs(domain.changes.get().at - timezone.now()) < timedelta(days=1)
