from typing import Any

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from catalog import search
from catalog.names import MAX_LENGTH
from core.money import CURRENCIES, Money
from core.submissions.editing import CheckedForm
from fulfillment.models import Transfer
from fulfillment.registrars.directory import KNOWN
from orders.people import AddressField
from storefront.models import BillingDetails

OTHER = "other"


def _price_bound(label: Any) -> forms.DecimalField:
    return forms.DecimalField(label=label, required=False, min_value=0, max_digits=14, decimal_places=2)


class SearchForm(forms.Form):
    """Its fields are the arguments of `search.search`."""

    q = forms.CharField(
        label=_("Search names"),
        required=False,
        max_length=search.MAX_QUERY,
        widget=forms.SearchInput(
            {"placeholder": _("Search for a word"), "autocomplete": "off", "autocapitalize": "none"}
        ),
    )
    min_price = _price_bound(_("Price from"))
    max_price = _price_bound(_("Price to"))
    currency = forms.CharField(label=_("Currency"), required=False, max_length=3, widget=forms.Select)
    ending = forms.CharField(label=_("Ending"), required=False, max_length=MAX_LENGTH, widget=forms.Select)
    max_length = forms.IntegerField(label=_("Letters, at most"), required=False, min_value=1, max_value=63)
    sort = forms.ChoiceField(label=_("Sort"), required=False, choices=search.Sort.choices)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        anything = ("", gettext("Any"))
        currencies = search.currencies()
        unneeded = {"q"} if len(currencies) > 1 else {"q", "currency"}
        self.filters = [self[name] for name in self.fields if name not in unneeded]
        self.fields["ending"].widget.choices = [anything, *((each, f".{each}") for each in search.endings())]
        self.fields["currency"].widget.choices = [anything, *((each, each) for each in currencies)]

    @property
    def is_filtered(self) -> bool:
        return any(field.data and field.data != search.Sort.NAME for field in self.filters)


class BuyForm(forms.Form):
    form_key = forms.UUIDField()
    amount_minor = forms.IntegerField(min_value=1, max_value=10**15)
    currency = forms.ChoiceField(choices=[(code, code) for code in CURRENCIES])
    discount_code = forms.CharField(required=False, max_length=40)
    terms = forms.BooleanField(required=False)

    @property
    def price_seen(self) -> Money:
        return Money(self.cleaned_data["amount_minor"], self.cleaned_data["currency"])


class EnquiryForm(forms.Form):
    email = AddressField(label=_("Your e-mail"))
    message = forms.CharField(
        label=_("Your question or offer"), max_length=2000, widget=forms.Textarea({"rows": 4})
    )


class DestinationForm(forms.Form):
    other = forms.CharField(label=_("Name of the other registrar"), required=False, max_length=200)
    recipient = forms.CharField(required=False, max_length=200)

    def __init__(self, transfer: Transfer, data: Any = None) -> None:
        super().__init__(data)
        self.registrars = {key: known.label for key, known in KNOWN.items()}
        if transfer.holder:
            self.registrars[transfer.holder] = transfer.holder_label
        self.registrars[OTHER] = gettext("Another registrar")
        self.fields["registrar"] = forms.ChoiceField(choices=list(self.registrars.items()))
        recipient = self.fields["recipient"]
        recipient.label = gettext("Your account at %s") % transfer.holder_label
        recipient.help_text = (
            gettext(
                "Only if you chose %s, where the name is now. Give the account ID, user name or e-mail "
                "that it asks for when a name is sent to you. Check it: sending cannot be undone."
            )
            % transfer.holder_label
        )

    @property
    def destination(self) -> str:
        chosen: str = self.cleaned_data["registrar"]
        return str(self.cleaned_data["other"]) if chosen == OTHER else chosen


class ProblemForm(forms.Form):
    problem = forms.CharField(
        label=_("What happened?"),
        help_text=_("Copy any message that your registrar showed. Leave out the code itself."),
        max_length=2000,
        widget=forms.Textarea({"rows": 3}),
    )


class BillingForm(CheckedForm):
    class Meta:
        model = BillingDetails
        fields = ("company", "address", "tax_id")
        widgets = {"address": forms.Textarea({"rows": 3})}
