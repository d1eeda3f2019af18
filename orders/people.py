"""A person is an e-mail address, spelled one way."""

import unicodedata
from typing import Any

import idna
from django import forms
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.core.validators import EmailValidator


class AddressField(forms.EmailField):
    def __init__(self, **options: Any) -> None:
        # The address is also the user name, which has this limit.
        super().__init__(max_length=150, widget=forms.EmailInput({"autocomplete": "email"}), **options)

    def to_python(self, value: Any) -> str:
        """Copied text brings invisible marks along, and Django would send mail for faß.de to fass.de."""
        visible = "".join(
            each for each in super().to_python(value) or "" if unicodedata.category(each) != "Cf"
        )
        mailbox, at, host = visible.strip().rpartition("@")
        try:
            return f"{mailbox}@{idna.encode(host, uts46=True).decode()}".lower() if at else visible
        except UnicodeError:
            raise forms.ValidationError(EmailValidator.message, "invalid") from None


def user_for(email: str) -> User:
    """The address is the identity: it is also the user name, which the database keeps unique."""
    address = AddressField().clean(email)
    user, _ = User.objects.get_or_create(
        username=address, defaults={"email": address, "password": make_password(None)}
    )
    return user
