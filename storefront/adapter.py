"""How allauth behaves in this shop."""

from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.authentication import get_authentication_records
from allauth.mfa.adapter import DefaultMFAAdapter
from django.contrib.auth.models import User
from django.contrib.messages import SUCCESS
from django.core.exceptions import ValidationError
from django.http import HttpRequest
from django.utils.http import url_has_allowed_host_and_scheme

from core import encryption
from orders.limits import hits
from orders.limits.models import Limit
from seller.settings import shop_settings
from storefront.views.limits import network_behind

WITHOUT_PASSWORD = "signed_in_without_password"  # noqa: S105
ENROLLED_HERE = "enrolled_authenticator"


def proved_by(request: HttpRequest, user: User, method: str) -> bool:
    return any(record["method"] == method for record in get_authentication_records(request, user))


class AccountAdapter(DefaultAccountAdapter):  # type: ignore[misc]
    def login(self, request: HttpRequest, user: User) -> None:
        without_password = not proved_by(request, user, "password")
        super().login(request, user)
        request.session[WITHOUT_PASSWORD] = without_password
        request.session.pop(ENROLLED_HERE, None)

    def pre_authenticate(self, request: HttpRequest, **credentials: Any) -> None:
        """Wrong passwords count for an address in one network, or a stranger's would lock its owner out."""
        network = network_behind(request)
        try:
            super().pre_authenticate(request, email=f"{credentials.get('email')} {network}")
        except ValidationError:
            hits.note(Limit.PAGE_RATE, network)
            raise

    def is_safe_url(self, url: str) -> bool:
        """allauth's own raises an error on an address such as `//[`."""
        return url_has_allowed_host_and_scheme(url, self.request.get_host())

    def add_message(self, request: HttpRequest, level: int, *args: Any, **kwargs: Any) -> None:
        """Of allauth's messages keep the warnings. The next page makes each success plain."""
        if level > SUCCESS:
            super().add_message(request, level, *args, **kwargs)


class SecondFactorAdapter(DefaultMFAAdapter):  # type: ignore[misc]
    """A copy of the database must not be enough to make a staff member's codes."""

    def get_totp_issuer(self) -> str:
        return shop_settings().name

    def encrypt(self, text: str) -> str:
        return encryption.encrypt(text)

    def decrypt(self, encrypted_text: str) -> str:
        return encryption.decrypt(encrypted_text)
