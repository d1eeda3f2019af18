from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from catalog.models import DiscountCode, Domain
from catalog.prices import PriceError, parse_price
from core.money import CURRENCIES, Money

CURRENCY_CHOICES = [("", "—"), *((code, code) for code in CURRENCIES)]


def _amount_field(label: Any, help_text: Any = "") -> forms.CharField:
    widget = forms.TextInput({"inputmode": "decimal"})
    return forms.CharField(label=label, help_text=help_text, required=False, widget=widget)


def currency_field(help_text: Any = "") -> forms.ChoiceField:
    return forms.ChoiceField(
        label=_("Currency"), choices=CURRENCY_CHOICES, required=False, help_text=help_text
    )


def _as_typed(amount: Money | None) -> str:
    return str(amount.decimal) if amount else ""


def _money(cleaned: dict[str, Any], field: str) -> Money | None:
    written = cleaned.get(field, "")
    try:
        money = parse_price(written, stated_currencies=[cleaned.get("currency", "")])
    except PriceError as error:
        raise ValidationError({field: str(error)}) from error
    if written and not money:
        raise ValidationError({field: gettext("Enter more than zero, or leave this empty.")})
    return money


class DomainForm(forms.ModelForm[Domain]):
    price = _amount_field(_("Price"), _("Like 2400 or 2400.50. Leave empty for “price on request”."))
    currency = currency_field()
    still_mine = forms.BooleanField(
        label=_("I have checked that this name is mine to sell"),
        help_text=_("Needed to change the status of a sold or withheld name."),
        required=False,
    )
    stop_sale = forms.BooleanField(
        label=_("Stop the sale to the buyer who has paid"),
        help_text=_("Needed to withhold it or mark it as sold. Putting the status back lets the sale go on."),
        required=False,
    )

    class Meta:
        model = Domain
        fields = ("name", "currency", "status", "status_note", "description")
        widgets = {"status_note": forms.Textarea({"rows": 2}), "description": forms.Textarea({"rows": 4})}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["price"] = _as_typed(self.instance.price)

    def clean(self) -> dict[str, Any]:
        cleaned = self.cleaned_data
        if self.instance.pk and cleaned.get("status", self.instance.status) != self.instance.status:
            self._check_status_change(cleaned["status"])
        price = _money(cleaned, "price")
        self.instance.price_minor = price.minor if price else None
        cleaned["currency"] = price.currency if price else ""
        return cleaned

    def _check_status_change(self, status: str) -> None:
        stored, this = self.instance.status, Domain.objects.filter(pk=self.instance.pk)
        stops_sale = (
            status not in Domain.ON_OFFER and stored != Domain.Status.SOLD and this.paid_for().exists()
        )
        if this.handed_over().exists():
            self.add_error("status", gettext("The shop has handed this name over, so it stays sold."))
        elif stops_sale and not self.cleaned_data.get("stop_sale"):
            message = gettext("A buyer has paid for this name here. To stop that sale, confirm it below.")
            self.add_error("status", message)
        elif (
            stored not in Domain.ON_OFFER
            and status != Domain.Status.SOLD
            and not self.cleaned_data.get("still_mine")
        ):
            message = gettext("This name is %s. To change that, confirm below that it is yours to sell.")
            self.add_error("status", message % self.instance.get_status_display().lower())
        if "status_note" not in self.changed_data:
            self.cleaned_data["status_note"] = ""  # it explained the old status


class DiscountForm(forms.ModelForm[DiscountCode]):
    percent_off = forms.IntegerField(label=_("Percent off"), min_value=1, max_value=99, required=False)
    amount_off = _amount_field(_("Or amount off"))
    currency = currency_field(_("The code applies only to prices in it. A percentage needs none."))

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["amount_off"] = _as_typed(self.instance.amount_off)

    def clean(self) -> dict[str, Any]:
        super().clean()
        cleaned = self.cleaned_data
        amount = _money(cleaned, "amount_off")
        if "percent_off" in cleaned and bool(amount) == bool(cleaned["percent_off"]):
            raise ValidationError(gettext("Give either a percentage or an amount."))
        self.instance.amount_off_minor = amount.minor if amount else None
        if amount:
            cleaned["currency"] = amount.currency
        return cleaned


class RepriceForm(forms.Form):
    price = _amount_field(_("New price"))
    currency = currency_field()
    percent = forms.DecimalField(
        label=_("Or change by percent"),
        help_text=_("-10 takes a tenth off. Results are rounded to whole units of each name's currency."),
        min_value=-90,
        max_value=900,
        decimal_places=2,
        required=False,
    )
    on_request = forms.BooleanField(label=_("Or show “price on request”"), required=False)

    def clean(self) -> dict[str, Any]:
        cleaned = self.cleaned_data
        cleaned["price"] = _money(cleaned, "price")
        if not self.errors and sum(bool(cleaned[field]) for field in ("price", "percent", "on_request")) != 1:
            raise ValidationError(gettext("Choose exactly one of the three."))
        return cleaned
