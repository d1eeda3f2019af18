"""The form for an account at a registrar or a marketplace. Credentials go in, and never come out again."""

import json
from contextlib import suppress
from typing import Any, ClassVar

from django import forms
from django.conf import settings

from catalog.models import RegistrarAccount
from core import encryption
from fulfillment.custody.accounts import is_of_other_mode
from fulfillment.registrars.base import Registrar

LABELS = {"account_id": "Account ID", "api_key": "API key", "api_secret": "API secret"}


class NameField(forms.SlugField):
    def to_python(self, value: Any) -> str:
        return "-".join((super().to_python(value) or "").split())


class AccountForm(forms.ModelForm[RegistrarAccount]):
    adapter: ClassVar[type[Registrar]]

    # A form that comes back with an error cannot show the credentials, so it carries them encrypted.
    carried = forms.CharField(required=False, widget=forms.HiddenInput)

    class Meta:
        field_classes = {"name": NameField}
        help_texts = {"name": "A space becomes a hyphen."}
        error_messages = {"name": {"invalid": "Use only Latin letters, digits, spaces and hyphens."}}

    def clean_carried(self) -> dict[str, str]:
        with suppress(encryption.Unreadable, ValueError):
            return dict(json.loads(encryption.decrypt(self.cleaned_data["carried"])))
        return {}

    def clean(self) -> None:
        super().clean()
        carried = self.cleaned_data.get("carried", {})
        given = {
            name: self.cleaned_data[name] or carried.get(name, "")
            for name in self.adapter.credential_fields
            if name not in self.errors
        }
        if self.instance.pk and not any(given.values()):
            return
        self._carry(given)
        for name, value in given.items():
            if not value and name not in self.adapter.optional_fields:
                self.add_error(name, "This field is required.")
        if given.get("api_key") and is_of_other_mode(self.adapter, given["api_key"]):
            live = "The shop is live, so it needs a key that does not start with %s."
            test = "The shop is in test mode, so it needs a sandbox key, which starts with %s."
            self.add_error("api_key", (live if settings.LIVE else test) % self.adapter.sandbox_key_prefix)
        if not self.instance.pk:
            self.instance.registrar, self.instance.live = self.adapter.key, settings.LIVE
        self.instance.credentials = given

    def _carry(self, given: dict[str, str]) -> None:
        self.data = {**dict(self.data.items()), "carried": encryption.encrypt(json.dumps(given))}
        for name in filter(given.get, given):
            self.fields[name].widget.attrs["placeholder"] = "Kept as you entered it"


def form_for(adapter: type[Registrar]) -> type[AccountForm]:
    fields: dict[str, forms.Field] = {
        name: forms.RegexField(
            r"\A[!-~]+\Z",  # They travel in HTTP headers.
            label=LABELS.get(name),
            required=False,
            strip=True,
            max_length=2000,
            widget=forms.PasswordInput({"autocomplete": "new-password", "class": "vTextField"}),
            help_text="Optional." if name in adapter.optional_fields else "",
            error_messages={"invalid": "Use Latin letters, digits and punctuation, without spaces."},
        )
        for name in adapter.credential_fields
    }
    if "client_ip" in fields:
        fields["client_ip"] = forms.GenericIPAddressField(
            protocol="IPv4",
            label="This server's address",
            required=False,
            help_text="Its public IPv4 address. Add it to the API's allow-list at the registrar too.",
        )
    return type("AccountForm", (AccountForm,), {"adapter": adapter, **fields})
