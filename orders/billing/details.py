"""What a buyer says of themselves. The page, the API and a correction all go through these forms."""

import unicodedata
from dataclasses import dataclass, field
from typing import Any

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from core.languages.active import active_language
from core.writing_systems import UNPRINTABLE
from orders.billing.vies import VatCheck
from orders.models.billing import VatStatus
from seller import countries, vat_ids

LONGEST_NAME, LONGEST_ADDRESS, LONGEST_VAT_ID, MOST_LINES = 200, 500, 30, 8


@dataclass(frozen=True)
class Details:
    name: str = ""
    address: str = ""
    country: str = ""
    vat_id: str = ""
    check: VatCheck = field(default_factory=VatCheck)

    @property
    def given(self) -> list[str]:
        return [self.name, self.address, self.country, self.vat_id]

    @property
    def is_in_eu(self) -> bool:
        return countries.for_vat(self.country) in countries.EU

    @property
    def is_business(self) -> bool:
        """Outside the EU there is no register to ask, so a well-formed id is taken at its word."""
        return self.check.status == VatStatus.VALID if self.is_in_eu else bool(self.vat_id)

    @property
    def doubt(self) -> str:
        """Why the VAT id does not count, if it was checked and does not."""
        if self.check.status == VatStatus.UNKNOWN:
            return gettext("The EU's register of VAT IDs (VIES) does not know this one.")
        if self.check.status == VatStatus.CANNOT_TELL:
            return gettext("The EU's register of VAT IDs (VIES) cannot check this one just now.")
        return ""


class _Printed(forms.CharField):
    def to_python(self, value: Any) -> str:
        lines = unicodedata.normalize("NFC", super().to_python(value) or "").splitlines()
        return "\n".join(" ".join(line.split()) for line in lines if line.strip())

    def validate(self, value: str) -> None:
        super().validate(value)
        if UNPRINTABLE.search(value):
            raise forms.ValidationError(_("An invoice cannot show some of these signs. Use Latin letters."))


class AddresseeForm(forms.Form):
    name = _Printed(
        label=_("Name or company"),
        max_length=LONGEST_NAME,
        widget=forms.TextInput({"autocomplete": "billing name"}),
    )
    address = _Printed(
        label=_("Postal address"),
        max_length=LONGEST_ADDRESS,
        widget=forms.Textarea({"rows": 3, "autocomplete": "billing street-address"}),
    )

    def clean_name(self) -> str:
        return " ".join(self.cleaned_data["name"].split("\n"))

    def clean_address(self) -> str:
        lines = self.cleaned_data["address"].split("\n")
        return (", " if len(lines) > MOST_LINES else "\n").join(lines)


class DetailsForm(AddresseeForm):
    country = forms.ChoiceField(
        label=_("Country"),
        choices=lambda: [("", ""), *countries.choices(active_language())],
        widget=forms.Select({"autocomplete": "billing country"}),
    )
    vat_id = forms.CharField(
        label=_("VAT ID, if you buy as a business"), required=False, max_length=LONGEST_VAT_ID
    )

    def clean_vat_id(self) -> str:
        typed, country = self.cleaned_data["vat_id"], self.cleaned_data.get("country")
        if not (typed and country):
            return ""
        if vat_id := vat_ids.well_formed(typed, country):
            return vat_id
        raise forms.ValidationError(_("This is not a VAT ID of that country. Check it, or leave it empty."))

    @property
    def details(self) -> Details:
        return Details(**self.cleaned_data)
