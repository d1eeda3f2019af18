"""How allauth behaves in this shop."""

from pathlib import PurePosixPath
from typing import Any
from uuid import uuid4

from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.authentication import get_authentication_records
from allauth.mfa.adapter import DefaultMFAAdapter
from django.contrib.auth.models import User
from django.contrib.messages import SUCCESS
from django.http import HttpRequest

from orders import mail, vault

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

    def send_mail(self, template_prefix: str, email: str, context: dict[str, Any]) -> None:
        """Sent at once: somebody is waiting for it, and the outbox must not hold a sign-in code."""
        mail.send(f"mail/{PurePosixPath(template_prefix).name}.txt", context, [email], str(uuid4()))

    def add_message(self, request: HttpRequest, level: int, *args: Any, **kwargs: Any) -> None:
        """Of allauth's messages keep the warnings. The next page makes each success plain."""
        if level > SUCCESS:
            super().add_message(request, level, *args, **kwargs)


class SecondFactorAdapter(DefaultMFAAdapter):  # type: ignore[misc]
    """A copy of the database must not be enough to make a staff member's codes."""

    def encrypt(self, text: str) -> str:
        return vault.encrypt(text)

    def decrypt(self, encrypted_text: str) -> str:
        return vault.decrypt(encrypted_text)
