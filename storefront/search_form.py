from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from catalog import search
from catalog.names import MAX_LENGTH


def _price_bound(label: Any) -> forms.DecimalField:
    return forms.DecimalField(label=label, required=False, min_value=0, max_digits=14, decimal_places=2)


class SearchForm(forms.Form):
    """Its fields are arguments of `search.search`. The template draws them, far quicker than widgets do."""

    q = forms.CharField(label=_("Search names"), required=False, max_length=search.MAX_QUERY)
    min_price = _price_bound(_("Price from"))
    max_price = _price_bound(_("Price to"))
    currency = forms.CharField(label=_("Currency"), required=False, max_length=3)
    ending = forms.CharField(label=_("Ending"), required=False, max_length=MAX_LENGTH)
    max_length = forms.IntegerField(label=_("Letters, at most"), required=False, min_value=1, max_value=63)
    sort = forms.ChoiceField(label=_("Sort"), required=False, choices=search.Sort.choices)

    @property
    def is_filtered(self) -> bool:
        """Whether any of the fields that are folded away is set."""
        chosen = (self.data.get(name) for name in self.fields if name != "q")
        return any(value and value != search.Sort.NAME for value in chosen)
