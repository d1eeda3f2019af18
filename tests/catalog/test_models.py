from datetime import UTC, datetime, timedelta

import pytest
from django.db import IntegrityError

from catalog.models import DiscountCode, DiscountError, Domain, RegistrarAccount
from core.money import Money
from tests.catalog.files import listed

NOW = datetime(2027, 1, 1, tzinfo=UTC)
PRICE = Money(99999, "EUR")


def test_a_name_is_stored_once_whichever_way_it_is_written(db):
    domain = listed("Straße.example")
    assert (domain.name, domain.display_name, domain.length) == ("xn--strae-oqa.example", "straße.example", 6)
    with pytest.raises(IntegrityError):
        listed("xn--strae-oqa.example")


@pytest.mark.parametrize(
    "change",
    [{"price_minor": 0}, {"price_minor": None}, {"currency": ""}, {"status": "lent"}, {"name": "A.com"}],
)
def test_the_database_refuses_a_malformed_listing(db, change):
    listed()
    with pytest.raises(IntegrityError):
        Domain.objects.update(**change)


def test_credentials_are_stored_encrypted(db):
    RegistrarAccount.objects.create(name="main", registrar="namecom", credentials={"token": "swordfish"})
    assert "swordfish" not in str(RegistrarAccount.objects.values().get())
    assert RegistrarAccount.objects.get().credentials == {"token": "swordfish"}


def test_a_discount_is_a_percentage_rounded_down_or_an_amount():
    assert DiscountCode(percent_off=10, starts_at=NOW).reduction(PRICE, NOW) == Money(9999, "EUR")
    assert DiscountCode(amount_off_minor=500, currency="EUR").reduction(PRICE, NOW) == Money(500, "EUR")


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"percent_off": 10, "active": False}, "no longer valid"),
        ({"percent_off": 10, "starts_at": NOW + timedelta(seconds=1)}, "not valid yet"),
        ({"percent_off": 10, "ends_at": NOW}, "expired"),
        ({"amount_off_minor": 500, "currency": "USD"}, "prices in USD"),
        ({"amount_off_minor": 99950, "currency": "EUR"}, "higher price"),
    ],
)
def test_a_discount_that_does_not_apply_says_why(fields, reason):
    with pytest.raises(DiscountError, match=reason):
        DiscountCode(**fields).reduction(PRICE, NOW)


@pytest.mark.parametrize(
    "fields",
    [
        {},
        {"percent_off": 100},
        {"amount_off_minor": 5},
        {"percent_off": 5, "amount_off_minor": 5, "currency": "EUR"},
    ],
)
def test_the_database_refuses_a_malformed_discount(db, fields):
    with pytest.raises(IntegrityError):
        DiscountCode.objects.create(code="spring", **fields)
