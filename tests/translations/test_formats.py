"""Money, dates and times as each language writes them."""

from datetime import UTC, date, datetime

import pytest
from django.template import Context, Template
from django.utils import timezone, translation

from core.languages.dates import day_in_words, moment_in_words
from core.languages.tags import in_language
from core.money import Money
from core.submissions.seen import digest

MOMENT = datetime(2027, 1, 31, 23, 5, tzinfo=UTC)


@pytest.mark.parametrize(
    ("language", "money", "day"),
    [
        ("en", "€35,000.50", "2 March 2027"),
        ("uk", "35 000,50 €", "2 березня 2027"),
        ("es", "35.000,50 €", "2 de marzo de 2027"),
        ("de", "35.000,50 €", "2. März 2027"),
        ("ru", "35 000,50 €", "2 марта 2027"),
    ],
)
def test_each_language_has_its_own_money_and_dates(language, money, day):
    with translation.override(language):
        assert str(Money(3_500_050, "EUR")).replace("\xa0", " ") == money
        assert day_in_words(date(2027, 3, 2)) == day


def test_an_amount_keeps_its_currencys_decimals_and_stripes_units():
    with translation.override("uk"):
        written = [str(Money(150_000, "UAH")), Money(150_000, "UAH").short, Money(150_050, "UAH").short]
        assert [each.replace("\xa0", " ") for each in written] == ["1 500,00 ₴", "1 500 ₴", "1 500,50 ₴"]
        assert "," not in str(Money(1500, "JPY"))
    assert Money(150_000, "UAH").is_chargeable and Money(150_000, "UAH").stripe_amount == 150_000


@pytest.mark.parametrize(
    ("language", "zone", "words"),
    [
        ("en", "UTC", "31 January 2027, 23:05 UTC"),
        ("en", "Europe/London", "31 January 2027, 23:05 (London, UTC)"),
        ("en", "Etc/GMT-10", "1 February 2027, 09:05 UTC+10"),
        ("en", "America/St_Johns", "31 January 2027, 19:35 (St. John’s, UTC-3:30)"),
        ("uk", "Europe/Kyiv", "1 лютого 2027, 01:05 (Київ, UTC+2)"),
    ],
)
def test_a_time_names_its_zone(language, zone, words):
    with translation.override(language), timezone.override(zone):
        assert moment_in_words(MOMENT) == words


def test_a_calendar_date_does_not_move_with_the_zone_but_a_moments_date_does():
    with timezone.override("Pacific/Auckland"):
        assert [day_in_words(MOMENT.date()), day_in_words(MOMENT)] == ["31 January 2027", "1 February 2027"]


def test_a_page_gets_a_time_element_and_mail_gets_words():
    element = '<time datetime="2027-01-31T23:05:00+00:00">31 January 2027, 23:05 UTC</time>'
    context = Context({"at": MOMENT, "moments": [MOMENT] * 2, "text": f"<b> by {moment_in_words(MOMENT)}"})
    assert Template("{{ at|moment }}").render(context) == element
    assert Template("{{ text|with_moments:moments }}").render(context) == f"&lt;b&gt; by {element}"
    mail = Template("{% autoescape off %}{{ at|moment }}{% endautoescape %}")
    assert mail.render(context) == "31 January 2027, 23:05 UTC"


def test_a_digest_is_the_same_in_every_language():
    facts = [Money(150_000, "EUR"), translation.gettext_lazy("Total")]
    with translation.override("de"):
        in_german = digest(facts)
    assert in_german == digest(facts)


def test_an_address_has_one_language_and_so_has_where_it_leads():
    assert in_language("?q=a+b&lang=de", "uk") == "?q=a+b&lang=uk"
    assert in_language("?next=/a/%3Flang%3Dde", "uk") == "?next=%2Fa%2F&lang=uk"
    assert in_language("https://shop.example/?lang=de", None) == "https://shop.example/"
