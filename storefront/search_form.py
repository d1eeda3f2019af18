import re
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from catalog import search
from catalog.names import MAX_LENGTH


class _PriceBound(forms.DecimalField):
    def __init__(self, label: Any) -> None:
        super().__init__(label=label, required=False, min_value=0, max_digits=14, decimal_places=2)

    def to_python(self, value: Any) -> Any:
        """No price has three decimals, so 35.000 is written as the Spanish and German pages write it."""
        is_grouped = re.fullmatch(r"[1-9][0-9]{0,2}([.,\s][0-9]{3})+", value or "")
        return super().to_python(re.sub(r"\D", "", value) if is_grouped else value)


class SearchForm(forms.Form):
    """Its fields are arguments of `search.search`. The template draws them, far quicker than widgets do."""

    q = forms.CharField(label=_("Search names"), required=False, max_length=search.MAX_QUERY)
    min_price = _PriceBound(_("Price from"))
    max_price = _PriceBound(_("Price to"))
    currency = forms.CharField(label=_("Currency"), required=False, max_length=3)
    ending = forms.CharField(label=_("Ending"), required=False, max_length=MAX_LENGTH)
    max_length = forms.IntegerField(label=_("Letters, at most"), required=False, min_value=1, max_value=63)
    sort = forms.ChoiceField(label=_("Sort"), required=False, choices=search.Sort.choices)

    @property
    def is_filtered(self) -> bool:
        """Whether any of the fields that are folded away is set."""
        chosen = (self.data.get(name) for name in self.fields if name != "q")
        return any(value and value != search.Sort.NAME for value in chosen)
