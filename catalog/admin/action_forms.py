"""What the bulk actions ask."""

from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from catalog.admin.fields import (
    COMMISSION_HELP,
    LEASE_HELP,
    amount_field,
    commission_in,
    currency_field,
    money_in,
    percentage_in,
)
from catalog.categories import CategoryError, parse_categories
from catalog.models import MAX_REGISTRAR
from core.money import Money
from seller.lease_terms import longest_term


class RepriceForm(forms.Form):
    price = amount_field("New price")
    currency = currency_field()
    percent = forms.DecimalField(
        label="Or change by percent",
        help_text="-10 takes a tenth off. Results are rounded to whole units of each name's currency.",
        min_value=-90,
        max_value=900,
        decimal_places=2,
        required=False,
    )
    on_request = forms.BooleanField(label="Or show “price on request”", required=False)

    def clean(self) -> dict[str, Any]:
        cleaned = self.cleaned_data
        cleaned["price"] = money_in(cleaned, "price")
        if not self.errors and sum(bool(cleaned[field]) for field in ("price", "percent", "on_request")) != 1:
            raise ValidationError("Choose exactly one of the three.")
        return cleaned


class LimitsForm(forms.Form):
    min_offer = amount_field("Minimum offer", "An amount, or a share of each price like 25%. Empty keeps it.")
    floor = amount_field("Floor", "An amount, or a share like 70%. Empty keeps it. Buyers never see it.")
    currency = currency_field("For an amount.")
    no_min_offer = forms.BooleanField(label="Or remove the minimum offer", required=False)
    no_floor = forms.BooleanField(label="Or remove the floor", required=False)

    def clean(self) -> dict[str, Any]:
        cleaned, limits = self.cleaned_data, {}
        for field in ("min_offer", "floor"):
            limit = percentage_in(cleaned, field) or money_in(cleaned, field)
            if limit and cleaned[f"no_{field}"]:
                raise ValidationError({field: "Either set it or remove it."})
            if limit or cleaned[f"no_{field}"]:
                limits[f"{field}_minor"] = limit
            if isinstance(limit, Money):
                cleaned["currency"] = limit.currency
        if not limits and not self.errors:
            raise ValidationError("Set or remove at least one of the two.")
        return limits


class LeaseForm(forms.Form):
    months = forms.IntegerField(
        label="Longest lease, in months", required=False, validators=[longest_term], help_text=LEASE_HELP
    )


class CategoryForm(forms.Form):
    category = forms.CharField()

    def clean_category(self) -> str:
        try:
            found = parse_categories([self.cleaned_data["category"]])
        except CategoryError as error:
            raise ValidationError(str(error)) from error
        if len(found) != 1:
            raise ValidationError("Give one category.")
        return found[0]


class SaleForm(forms.Form):
    sale_price = amount_field("Sold for", "For each name. You can leave all this empty, and add it later.")
    sale_currency = currency_field()
    commission = amount_field("Commission", COMMISSION_HELP)
    venue = forms.CharField(max_length=MAX_REGISTRAR, required=False, help_text="Such as Afternic or Sedo.")
    sold_on = forms.DateField(
        required=False, widget=forms.DateInput({"type": "date"}), help_text="Today, if you leave it empty."
    )

    def clean(self) -> dict[str, Any]:
        cleaned = self.cleaned_data
        price = money_in(cleaned, "sale_price", "sale_currency", is_charged=False)
        return {
            "price": price,
            "commission_minor": commission_in(cleaned, price),
            "venue": cleaned.get("venue"),
            "sold_on": cleaned.get("sold_on"),
        }
