"""The rate at which tax is stated in the seller's own currency.

The VAT Directive allows the European Central Bank's latest at the time of the payment (article 91).
"""

import csv
import re
from collections import defaultdict
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import ROUND_HALF_UP, Decimal
from typing import NamedTuple
from zoneinfo import ZoneInfo

import httpx
from django.conf import settings

from accounting.invoices.models import ExchangeRate
from core import bulkhead
from core.money import Money
from core.outbox.errors import Hopeless, Outage
from seller import countries
from seller.settings import shop_settings

ADDRESS = "https://data-api.ecb.europa.eu/service"
TIMEOUT = 20
PUBLISHED_AT, FRANKFURT = timedelta(hours=16), ZoneInfo("Europe/Berlin")
# Longer than any run of holidays.
LOOK_BACK = timedelta(days=7)
# Always published, so an answer without it says nothing about another currency.
WITNESS = "USD"


@dataclass(frozen=True)
class Rate:
    home_currency: str
    value: Decimal
    day: date
    # Empty for the European Central Bank.
    source: str = ""

    def convert(self, amount: Money) -> int:
        exact = amount.decimal * self.value / Money(1, self.home_currency).decimal
        return int(exact.to_integral_value(ROUND_HALF_UP))


class Days(NamedTuple):
    in_shop: date
    # The latest for which a rate can have been published.
    of_rate: date


def days_of(paid_at: datetime) -> Days:
    at_the_bank = paid_at.astimezone(FRANKFURT) - PUBLISHED_AT
    return Days(paid_at.astimezone(shop_settings().zone).date(), at_the_bank.date())


def rate_for(currency: str, seller_country: str, paid_at: datetime) -> Rate | None:
    """None if no conversion is needed, or if none is published and the seller is outside the EU."""
    day, last_day = days_of(paid_at)
    home = countries.currency_of(seller_country, day)
    if home in ("", currency):
        return None
    if own := ExchangeRate.objects.filter(day=day, currency=currency).first():
        return Rate(home, own.rate, day, own.source)
    for published_on, per_euro in sorted(_published({currency, home}, last_day).items(), reverse=True):
        if {currency, home} <= per_euro.keys():
            return Rate(home, round(per_euro[home] / per_euro[currency], 10), published_on)
    if seller_country not in countries.EU:
        return None
    raise Hopeless(
        f"The invoice must state its tax in {home}, and the European Central Bank has no rate for "
        f"{currency}. An owner adds one for {day} under Exchange rates. Then try again."
    )


def _published(currencies: set[str], last_day: date) -> dict[date, dict[str, Decimal]]:
    address = f"{settings.STAND_IN_URL}/ecb" if settings.STAND_IN_URL and not settings.LIVE else ADDRESS
    series = "+".join(sorted({WITNESS, *currencies} - {"EUR"}))
    query = {"startPeriod": str(last_day - LOOK_BACK), "endPeriod": str(last_day), "format": "csvdata"}
    days: defaultdict[date, dict[str, Decimal]] = defaultdict(lambda: {"EUR": Decimal(1)})
    try:
        with bulkhead.calling("The European Central Bank"):
            response = httpx.get(f"{address}/data/EXR/D.{series}.EUR.SP00.A", params=query, timeout=TIMEOUT)
        for row in csv.DictReader(response.raise_for_status().text.splitlines(), restval=""):
            # A day without a rate can have a row that is empty, or says NaN.
            if row["OBS_VALUE"] in ("", "NaN"):
                continue
            if row["CURRENCY"] not in series.split("+") or not re.fullmatch(r"\d+(\.\d+)?", row["OBS_VALUE"]):
                raise ValueError
            if value := Decimal(row["OBS_VALUE"]):
                days[date.fromisoformat(row["TIME_PERIOD"])][row["CURRENCY"]] = value
    except (httpx.HTTPError, csv.Error, KeyError, ValueError) as error:
        raise Outage(f"The European Central Bank gave no rates ({type(error).__name__}).") from error
    if not any(WITNESS in rates for rates in days.values()):
        raise Outage("The European Central Bank's answer has no rates for that week.")
    return days
