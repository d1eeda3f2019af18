"""Amounts as whole ISO 4217 minor units, and the currencies that the shop accepts."""

from dataclasses import dataclass
from decimal import Decimal
from functools import cache, lru_cache

from babel import Locale
from babel.numbers import NumberPattern, format_currency, get_currency_symbol, parse_pattern

from core.languages.active import active_language


@dataclass(frozen=True)
class Currency:
    decimals: int
    minimum_minor: int
    # Stripe wants a few currencies that have no decimals as if they had two.
    stripe_factor: int = 1


CURRENCIES = {
    "AUD": Currency(2, 50),
    "BRL": Currency(2, 50),
    "CAD": Currency(2, 50),
    "CHF": Currency(2, 50),
    "CZK": Currency(2, 1500),
    "DKK": Currency(2, 250),
    "EUR": Currency(2, 50),
    "GBP": Currency(2, 30),
    "HKD": Currency(2, 400),
    "HUF": Currency(2, 17500),
    "INR": Currency(2, 50),
    "ISK": Currency(0, 100, stripe_factor=100),
    "JPY": Currency(0, 50),
    "KRW": Currency(0, 1000),
    "MXN": Currency(2, 1000),
    "NOK": Currency(2, 300),
    "NZD": Currency(2, 50),
    "PLN": Currency(2, 200),
    "RON": Currency(2, 200),
    "SEK": Currency(2, 300),
    "SGD": Currency(2, 50),
    # The shop's own minimum: a charge must be worth Stripe's minimum in the seller's currency.
    "UAH": Currency(2, 5000),
    "USD": Currency(2, 50),
}

# A payment that we never asked for can come in any currency, and must still be shown rightly.
_OTHER_CURRENCIES = {
    **dict.fromkeys(
        ["BIF", "CLP", "DJF", "GNF", "KMF", "MGA", "PYG", "RWF", "VND", "VUV", "XAF", "XOF", "XPF"],
        Currency(0, 0),
    ),
    **dict.fromkeys(["BHD", "JOD", "KWD", "OMR", "TND"], Currency(3, 0)),
    "UGX": Currency(0, 0, stripe_factor=100),
}

CHECKOUT_CEILING = 99_999_999
"""The most that Stripe Checkout takes, in Stripe's units."""


class MoneyError(ValueError):
    pass


def _rules(currency: str) -> Currency:
    return CURRENCIES.get(currency) or _OTHER_CURRENCIES.get(currency, Currency(2, 0))


@dataclass(frozen=True)
class Money:
    minor: int
    currency: str

    @classmethod
    def from_decimal(cls, amount: Decimal, currency: str) -> "Money":
        """Take an amount that a person gave. Nothing is rounded."""
        if currency not in CURRENCIES:
            raise MoneyError(f"{currency!r} is not a supported currency. Use one of {', '.join(CURRENCIES)}.")
        if not amount.is_finite() or not 0 <= amount < 10**13:
            raise MoneyError(f"{amount} is out of range for an amount of money.")
        decimals = CURRENCIES[currency].decimals
        if amount != round(amount, decimals):
            raise MoneyError(f"{amount} has more decimals than {currency} has ({decimals}).")
        return cls(int(amount.scaleb(decimals)), currency)

    @classmethod
    def from_stripe(cls, amount: int, currency: str) -> "Money":
        code = currency.upper()
        return cls(amount // _rules(code).stripe_factor, code)

    @property
    def stripe_amount(self) -> int:
        return self.minor * _rules(self.currency).stripe_factor

    @property
    def decimal(self) -> Decimal:
        return Decimal(self.minor).scaleb(-_rules(self.currency).decimals)

    @property
    def is_chargeable(self) -> bool:
        """Whether one Checkout Session can take this amount."""
        rules = CURRENCIES.get(self.currency)
        return (
            rules is not None and rules.minimum_minor <= self.minor and self.stripe_amount <= CHECKOUT_CEILING
        )

    def __str__(self) -> str:
        """As the active language writes it, so never store or compare this."""
        return _written(self, active_language(), _rules(self.currency).decimals)

    @property
    def short(self) -> str:
        """Without decimals that are all zero."""
        return str(self) if self.decimal % 1 else _written(self, active_language(), 0)


@lru_cache(maxsize=2048)  # Prices repeat, and Babel takes a sixth of a list's time to write them.
def _written(amount: Money, language: str, decimals: int) -> str:
    locale, pattern = _style(language, amount.currency, decimals)
    return format_currency(amount.decimal, amount.currency, pattern, locale=locale, currency_digits=False)


@cache
def _style(language: str, currency: str, decimals: int) -> tuple[Locale, NumberPattern]:
    locale = Locale.parse(language, sep="-")
    pattern = locale.currency_formats["standard"].pattern
    # Where a language has only the code, as Ukrainian has for the euro, the English sign is shorter.
    if get_currency_symbol(currency, locale) == currency != (sign := get_currency_symbol(currency, "en")):
        pattern = pattern.replace("¤", sign)
    return locale, parse_pattern(pattern.replace(".00", "." + "0" * decimals if decimals else ""))
