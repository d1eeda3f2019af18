import re
from contextlib import suppress
from datetime import date
from decimal import Decimal

import pytest
from babel.numbers import format_currency, format_decimal
from hypothesis import given
from hypothesis import strategies as st

from catalog.admin.action_forms import RepriceForm
from catalog.portfolio.dates import DateError, parse_date
from catalog.prices import PriceError, parse_price
from core.money import Money

LOCALES = st.sampled_from(["en_US", "de_DE", "fr_FR", "de_CH", "es_ES", "nl_NL", "sv_SE", "pt_BR", "uk_UA"])


@pytest.mark.parametrize(
    ("written", "price"),
    [
        ("1500", Money(150000, "USD")),
        ("1500.5", Money(150050, "USD")),
        ("1500.0000", Money(150000, "USD")),
        ("$1,500.00", Money(150000, "USD")),
        ("€1 500,00", Money(150000, "EUR")),
        ("1.500,- €", Money(150000, "EUR")),
        ("1.500.000", Money(150000000, "USD")),
        ("chf 1’500", Money(150000, "CHF")),
        ("１５００ USD", Money(150000, "USD")),
        ("1500 JPY", Money(1500, "JPY")),
        (Decimal("1.5"), Money(150, "USD")),
        ("", None),
        ("$0.00", None),
        (Decimal(0), None),
    ],
)
def test_a_price_is_read_as_written(written, price):
    assert parse_price(written, default_currency="USD") == price


@pytest.mark.parametrize("written", ["1.500", "1,500", "€1.500", "999,000"])
def test_a_lone_separator_before_three_digits_is_ambiguous(written):
    with pytest.raises(PriceError, match="ambiguous"):
        parse_price(written, default_currency="EUR")


def test_a_form_gives_none_of_the_importers_advice():
    form = RepriceForm({"price": "1.500", "currency": "EUR"})
    assert form.errors == {"price": ["“1.500” is ambiguous. Write 1500 if that is meant."]}


def test_a_stated_decimal_mark_settles_thousands_but_never_makes_a_thousandth():
    assert parse_price("1.500", default_currency="EUR", decimal_mark=",") == Money(150000, "EUR")
    with pytest.raises(PriceError):
        parse_price("1.500", default_currency="EUR", decimal_mark=".")


@pytest.mark.parametrize(
    "written",
    [
        *["-5", "(5)", "1.5k", "1e3", "15 00", "1,50,0", "1.500.00", "0.500", "1500.005", "100-200", "5%"],
        *["15,0000", "2.5000", "150,0000"],
        *[
            "NaN",
            "9" * 30,
            "0.10",
            "15.50 JPY",
            "€5 USD",
            "1²",
            "from 500",
            "#DIV/0!",
            Decimal("-1"),
            Decimal("1.234"),
        ],
    ],
)
def test_anything_else_is_refused(written):
    with pytest.raises(PriceError):
        parse_price(written, default_currency="EUR")


@pytest.mark.parametrize(
    ("written", "given_with"),
    [
        ("1500", {}),
        ("$1500", {}),
        ("$1500", {"default_currency": "EUR"}),
        ("€1500", {"stated_currencies": ["USD"]}),
        ("1500", {"stated_currencies": ["BTC"], "default_currency": "EUR"}),
    ],
)
def test_a_currency_is_never_guessed(written, given_with):
    with pytest.raises(PriceError, match="currenc"):
        parse_price(written, **given_with)


@given(st.integers(50, 10**11), LOCALES)
def test_a_price_with_cents_is_read_rightly_in_any_locale(minor, locale):
    price = Money(minor, "EUR")
    assert parse_price(format_currency(price.decimal, "EUR", locale=locale)) == price


@given(st.integers(1, 10**7), LOCALES)
def test_a_whole_price_is_read_rightly_or_called_ambiguous(units, locale):
    try:
        result = parse_price(format_decimal(units, locale=locale), default_currency="EUR")
    except PriceError as error:
        result = "ambiguous" in str(error)
    assert result in (Money(units * 100, "EUR"), True)


@given(st.text() | st.text("0159.,' €-", max_size=12), st.sampled_from(["", ".", ","]))
def test_any_text_is_refused_or_keeps_its_digits(written, mark):
    with suppress(PriceError):
        price = parse_price(written, default_currency="EUR", decimal_mark=mark)
        assert (str(price.minor) if price else "").strip("0") == re.sub("[^0-9]", "", written).strip("0")


@pytest.mark.parametrize(
    "written",
    [
        "2027-04-13",
        "2027-04-13T23:00:00Z",
        "2027/04/13 08:00 PST",
        "Apr 13 2027",
        "20270413",
        "13 April 2027",
        "4/13/2027",
    ],
)
def test_a_date_is_read_as_registrars_write_it(written):
    assert parse_date(written) == date(2027, 4, 13)


@pytest.mark.parametrize("written", ["02/04/2027", "02.04.27"])
def test_day_and_month_are_not_guessed(written):
    with pytest.raises(DateError, match="ambiguous"):
        parse_date(written)
    assert parse_date(written, "dmy") == date(2027, 4, 2)
    assert parse_date(written, "mdy") == date(2027, 2, 4)


@pytest.mark.parametrize("written", ["2027-02-30", "soon", "46479", "2027", "1801584000000", "2027040212"])
def test_what_is_no_date_is_refused(written):
    with pytest.raises(DateError, match="not a date"):
        parse_date(written)
