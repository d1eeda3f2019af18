"""The rules that a name's amounts keep, whether a form, the API or a file sets them."""

from collections.abc import Iterator, Mapping
from itertools import chain
from typing import Any

from core.money import CURRENCIES, Money

LIMITS = ("min_offer_minor", "floor_minor")
ASKING = ("price_minor", *LIMITS)
CURRENCY_OF = {
    **dict.fromkeys(ASKING, "currency"),
    "cost_minor": "cost_currency",
    "sale_price_minor": "sale_currency",
    "commission_minor": "sale_currency",
}
FIELDS = (*CURRENCY_OF, "currency", "offer_currency", "cost_currency", "sale_currency")

_AT_MOST = [
    ("min_offer_minor", "floor_minor", "The minimum offer, {}, cannot be above the floor, {}."),
    ("floor_minor", "price_minor", "The floor, {}, cannot be above the price, {}."),
    ("min_offer_minor", "price_minor", "The minimum offer, {}, cannot be above the price, {}."),
    ("commission_minor", "sale_price_minor", "The commission, {}, cannot be above the price, {}."),
]
_TOO_MUCH = 10**13


class AmountError(ValueError):
    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field


def amounts_after(stored: Mapping[str, Any], stated: Mapping[str, Any]) -> dict[str, Any]:
    """All of FIELDS, once the stated ones are set. A stated `currency` is that of the limits too."""
    old_currency = stored["currency"] or stored["offer_currency"]
    new = {field: stated.get(field, stored[field]) for field in FIELDS}
    new["currency"] = stated.get("currency") or old_currency
    left_behind = any(stored[field] and field not in stated for field in ASKING)
    if new["currency"] != old_currency and left_behind and any(new[field] for field in LIMITS):
        message = f"Price, minimum offer and floor share a currency, now {old_currency}. Change them all."
        raise AmountError("currency", message)
    for error in chain(_errors(new, stated), _rescaled(stored, new, stated)):
        raise error
    return new | {
        "offer_currency": _if_used(new, "currency", *LIMITS),
        "currency": _if_used(new, "currency", "price_minor"),
        "cost_currency": _if_used(new, "cost_currency", "cost_minor"),
        "sale_currency": _if_used(new, "sale_currency", "sale_price_minor"),
    }


def _errors(new: Mapping[str, Any], stated: Mapping[str, Any]) -> Iterator[AmountError]:
    if new["commission_minor"] is not None and new["sale_price_minor"] is None:
        yield AmountError("sale_price_minor", "Give the price on which the commission was paid.")
    for field, currency_field in CURRENCY_OF.items():
        if (minor := new[field]) is None:
            continue
        if (currency := new[currency_field]) not in CURRENCIES:
            yield AmountError(currency_field, f"Choose a currency: one of {', '.join(CURRENCIES)}.")
        elif not 0 <= minor < _TOO_MUCH * 10 ** CURRENCIES[currency].decimals:
            yield AmountError(field, "This is out of range for an amount of money.")
        elif field in ASKING and minor < (least := CURRENCIES[currency].minimum_minor):
            yield AmountError(field, f"Stripe cannot charge less than {Money(least, currency)}.")
    for lower, upper, message in _AT_MOST:
        if None not in (new[lower], new[upper]) and new[lower] > new[upper]:
            shown = (Money(new[field], new[CURRENCY_OF[field]]) for field in (lower, upper))
            yield AmountError(lower if lower in stated else upper, message.format(*shown))


def _rescaled(
    stored: Mapping[str, Any], new: Mapping[str, Any], stated: Mapping[str, Any]
) -> Iterator[AmountError]:
    """The minor units of £980 are those of ¥98,000."""
    for field, currency_field in CURRENCY_OF.items():
        old, currency = stored[currency_field], new[currency_field]
        is_left_behind = stored[field] and old and field not in stated
        if is_left_behind and CURRENCIES[old].decimals != CURRENCIES[currency].decimals:
            was, would_be = Money(stored[field], old), Money(stored[field], currency)
            yield AmountError(currency_field, f"{was} would become {would_be}. Give the amount too.")


def _if_used(values: Mapping[str, Any], currency: str, *amounts: str) -> str:
    return values[currency] if any(values[amount] is not None for amount in amounts) else ""
