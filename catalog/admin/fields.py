"""Amounts as a seller types them."""

import re
from decimal import ROUND_HALF_UP, Decimal
from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from catalog.prices import PriceError, parse_price
from core.money import CURRENCIES, Money

CURRENCY_CHOICES = [("", "—"), *((code, code) for code in CURRENCIES)]
LEASE_HELP = "Up to 60, or 0 for no lease. Leave it empty to follow the shop's settings."
COMMISSION_HELP = "What the venue kept: an amount, or a percentage such as 15%."


def amount_field(label: Any, help_text: Any = "") -> forms.CharField:
    return forms.CharField(label=label, help_text=help_text, required=False)


def currency_field(help_text: Any = "") -> forms.ChoiceField:
    return forms.ChoiceField(label="Currency", choices=CURRENCY_CHOICES, required=False, help_text=help_text)


def as_typed(amount: Money | None) -> str:
    return str(amount.decimal) if amount else ""


def money_in(cleaned: dict[str, Any], field: str, currency: str = "currency", **how: Any) -> Money | None:
    written = cleaned.get(field, "")
    try:
        money = parse_price(written, stated_currencies=[cleaned.get(currency, "")], **how)
    except PriceError as error:
        raise ValidationError({field: str(error)}) from error
    if written and not money and how.get("is_charged", True):
        raise ValidationError({field: "Enter more than zero, or leave this empty."})
    return money


def percentage_in(cleaned: dict[str, Any], field: str) -> Decimal | None:
    """None unless the field ends in a percent sign."""
    if not (written := cleaned.get(field, "")).endswith("%"):
        return None
    number = written[:-1].strip().replace(",", ".")
    if not re.fullmatch(r"[0-9]{1,3}(\.[0-9]{1,2})?", number) or not 0 < Decimal(number) <= 100:
        raise ValidationError({field: "Write a percentage above 0 and up to 100, like 15%."})
    return Decimal(number)


def commission_in(cleaned: dict[str, Any], price: Money | None) -> int | None:
    if not cleaned.get("commission"):
        return None
    if price is None:
        raise ValidationError({"sale_price": "Give the price on which the commission was paid."})
    if percent := percentage_in(cleaned, "commission"):
        return int((price.minor * percent / 100).to_integral_value(ROUND_HALF_UP))
    commission = money_in(cleaned | {"currency": price.currency}, "commission", is_charged=False)
    return commission.minor if commission else 0


def show_errors(form: forms.BaseForm, refusal: ValidationError) -> None:
    """A use case's, each at the field that it is about, unless that field has an error of its own."""
    for name, messages in refusal.message_dict.items():
        if (field := name.removesuffix("_minor")) not in form.errors:
            form.add_error(field if field in form.fields else None, ValidationError(messages))
