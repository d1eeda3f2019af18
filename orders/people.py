"""A person is an e-mail address, spelled one way. Limits count their mailbox and their network."""

import re
import unicodedata
from ipaddress import IPv6Address, IPv6Network, ip_address
from typing import Any

import idna
from django import forms
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.core.validators import EmailValidator

_SAME_HOST = {"googlemail.com": "gmail.com", "me.com": "icloud.com", "mac.com": "icloud.com"}
_IGNORED_MARKS = {
    "gmail.com": ".",
    **dict.fromkeys(["proton.me", "protonmail.com", "protonmail.ch", "pm.me"], ".-_"),
}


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


def mailbox_of(address: str) -> str:
    """The plainest address that reaches the same inbox. It is a guess, so it counts and never identifies."""
    local, _, host = address.lower().rpartition("@")
    if fastmail := re.fullmatch(r"([^.]+)\.(fastmail\.(?:com|fm))", host):
        local, host = fastmail.groups()
    host = _SAME_HOST.get(host, host)
    ignored = '"\\' + _IGNORED_MARKS.get(host, "")
    return "".join(each for each in local.partition("+")[0] if each not in ignored) + f"@{host}"


def network_of(ip: str, *, whole_site: bool = False) -> str:
    """One IPv6 device has a /64 to choose from, and one home or office up to a /48."""
    address = ip_address(ip)
    if isinstance(address, IPv6Address):
        return str(address.ipv4_mapped or IPv6Network((int(address), 48 if whole_site else 64), strict=False))
    return str(address)
