"""Amounts as Stripe reads them. Kept apart from the shop's own table, so that a mistake there shows here."""

from decimal import Decimal

from babel.numbers import format_currency

ZERO_DECIMAL = {
    "bif",
    "clp",
    "djf",
    "gnf",
    "jpy",
    "kmf",
    "krw",
    "mga",
    "pyg",
    "rwf",
    "vnd",
    "vuv",
    "xaf",
    "xof",
    "xpf",
}


def display(amount: int, currency: str) -> str:
    major = Decimal(amount) / (1 if currency in ZERO_DECIMAL else 100)
    return format_currency(major, currency.upper(), locale="en")
