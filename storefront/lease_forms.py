from django import forms
from django.utils.translation import gettext_lazy as _

from fulfillment.dns.hosts import parse_nameservers


class InstalmentForm(forms.Form):
    # The one that the page showed as next.
    instalment = forms.IntegerField()
    pay_off = forms.BooleanField(required=False)


class NameserversForm(forms.Form):
    nameservers = forms.CharField(
        label=_("Nameservers, one on each line"),
        help_text=_("Your web host or DNS provider tells you which. The seller approves them first."),
        max_length=4000,
        widget=forms.Textarea({"rows": 3, "spellcheck": "false", "autocapitalize": "none"}),
    )

    def clean_nameservers(self) -> tuple[str, ...]:
        return parse_nameservers(self.cleaned_data["nameservers"])
