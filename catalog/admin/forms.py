from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from catalog.admin.fields import (
    COMMISSION_HELP,
    LEASE_HELP,
    amount_field,
    as_typed,
    commission_in,
    currency_field,
    money_in,
    show_errors,
)
from catalog.editing import CONFIRMATIONS, EDITABLE, revised
from catalog.models import MAX_CATEGORIES, DiscountCode, Domain

_ASKING = ("price", "min_offer", "floor")


class DomainForm(forms.ModelForm[Domain]):
    """Turns what was typed into `values` for `catalog.editing`, which judges them."""

    price = amount_field("Price", "Like 2400 or 2400.50. Leave empty for “price on request”.")
    currency = currency_field("Of the price, the minimum offer and the floor.")
    min_offer = amount_field("Minimum offer", "The least that a buyer may offer.")
    floor = amount_field("Floor", "The least that you would take. Buyers never see it.")
    categories = forms.CharField(
        required=False,
        widget=forms.TextInput({"class": "vTextField"}),
        help_text=f"Up to {MAX_CATEGORIES}, with commas between them. Buyers browse by them.",
    )
    cost = amount_field("Cost", "What you paid for the name. Buyers never see it.")
    cost_currency = currency_field("Leave empty if it is the price's.")
    sale_price = amount_field("Sold for")
    sale_currency = currency_field("Leave empty if it is the price's.")
    commission = amount_field("Commission", COMMISSION_HELP)
    still_mine = forms.BooleanField(
        label="I have checked that this name is mine to sell",
        help_text="Needed to change the status of a sold or withheld name.",
        required=False,
    )
    stop_sale = forms.BooleanField(
        label="Stop the sale to the buyer who has paid",
        help_text="Needed to withhold it or mark it as sold. Putting the status back lets the sale go on.",
        required=False,
    )

    class Meta:
        model = Domain
        fields = ("name", "status", "status_note", "description")
        widgets = {"status_note": forms.Textarea({"rows": 2}), "description": forms.Textarea({"rows": 4})}
        help_texts = {
            "featured": "Shown first in the shop.",
            "max_lease_months": LEASE_HELP,
            "venue": "Such as Afternic or Sedo.",
            "sold_on": "If you leave it empty, the day on which you mark it as sold.",
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        domain = self.instance
        for name in (*_ASKING, "cost", "sale_price", "commission"):
            self.initial[name] = as_typed(getattr(domain, name))
        self.initial["currency"] = domain.currency or domain.offer_currency
        self.initial["categories"] = ", ".join(domain.categories)

    def clean(self) -> dict[str, Any]:
        cleaned = self.cleaned_data
        touched = set(self.changed_data if self.instance.pk else cleaned)
        self.values = {name: cleaned[name] for name in touched & EDITABLE | CONFIRMATIONS if name in cleaned}
        if "categories" in self.values:
            self.values["categories"] = [cleaned["categories"]]
        for fields, read in (
            ({*_ASKING, "currency"}, self._asking),
            ({"cost", "cost_currency"}, self._cost),
            ({"sale_price", "commission", "sale_currency"}, self._sale),
        ):
            try:
                self.values |= read(cleaned) if touched & fields else {}
            except ValidationError as error:
                show_errors(self, error)
                self.values = {name: self.values[name] for name in self.values.keys() - fields}
        try:
            revised(self.instance if self.instance.pk else Domain(name=cleaned.get("name", "")), self.values)
        except ValidationError as error:
            show_errors(self, error)
        return cleaned

    def _post_clean(self) -> None:
        """The instance stays as it is stored."""

    def _asking(self, cleaned: dict[str, Any]) -> dict[str, Any]:
        values = {"currency": cleaned.get("currency", "")}
        for field in _ASKING:
            values[f"{field}_minor"] = None
            if money := money_in(cleaned | values, field):
                values |= {f"{field}_minor": money.minor, "currency": money.currency}
        return values

    def _cost(self, cleaned: dict[str, Any]) -> dict[str, Any]:
        default = self.values.get("currency") or cleaned.get("currency", "")
        cost = money_in(cleaned, "cost", "cost_currency", default_currency=default, is_charged=False)
        return {"cost_minor": cost and cost.minor, "cost_currency": cost.currency if cost else ""}

    def _sale(self, cleaned: dict[str, Any]) -> dict[str, Any]:
        default = cleaned.get("currency", "")
        price = money_in(cleaned, "sale_price", "sale_currency", default_currency=default, is_charged=False)
        return {
            "sale_price_minor": price and price.minor,
            "sale_currency": price.currency if price else "",
            "commission_minor": commission_in(cleaned, price),
        }


class DiscountForm(forms.ModelForm[DiscountCode]):
    percent_off = forms.IntegerField(label="Percent off", min_value=1, max_value=99, required=False)
    amount_off = amount_field("Or amount off")
    currency = currency_field("The code applies only to prices in it. A percentage needs none.")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["amount_off"] = as_typed(self.instance.amount_off)
        for field in self.fields.values():
            if isinstance(field.widget, forms.SplitDateTimeWidget):  # Django labels neither half.
                for half, part in zip(field.widget.widgets, ("date", "time"), strict=True):
                    half.attrs["aria-label"] = f"{field.label}, {part}"

    def clean(self) -> dict[str, Any]:
        super().clean()
        cleaned = self.cleaned_data
        amount = money_in(cleaned, "amount_off")
        if "percent_off" in cleaned and bool(amount) == bool(cleaned["percent_off"]):
            raise ValidationError("Give either a percentage or an amount.")
        self.instance.amount_off_minor = amount.minor if amount else None
        if amount:
            cleaned["currency"] = amount.currency
        return cleaned
