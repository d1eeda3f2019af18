from typing import Any

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from core.money import CURRENCIES, Money
from core.submissions.editing import CheckedForm
from fulfillment.models import Transfer
from fulfillment.registrars.directory import KNOWN
from orders.models import PaymentMethod
from seller.lease_terms import LONGEST_LEASE
from storefront.models import BillingDetails

OTHER = "other"


class BuyForm(forms.Form):
    form_key = forms.UUIDField()
    amount_minor = forms.IntegerField(min_value=1, max_value=10**15)
    currency = forms.ChoiceField(choices=[(code, code) for code in CURRENCIES])
    discount_code = forms.CharField(required=False, max_length=40)
    payment_method = forms.ChoiceField(choices=PaymentMethod.choices, required=False)
    months = forms.IntegerField(min_value=1, max_value=LONGEST_LEASE, required=False)
    terms = forms.BooleanField(required=False)

    @property
    def choices(self) -> dict[str, Any]:
        """What the buyer chose, as fields of an `OrderRequest`."""
        chosen = self.cleaned_data
        return {
            "discount_code": chosen["discount_code"],
            "months": chosen["months"] or 1,
            "payment_method": PaymentMethod(chosen["payment_method"] or PaymentMethod.CARD),
        }

    @property
    def price_seen(self) -> Money:
        return Money(self.cleaned_data["amount_minor"], self.cleaned_data["currency"])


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
