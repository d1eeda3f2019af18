"""Staff get their password through a link that an owner sends. A mailbox alone never opens the admin."""

from typing import Any
from uuid import uuid4

from allauth.account.models import EmailAddress
from django.contrib.auth.models import User
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.db import transaction
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

from orders import mail
from storefront.jobs import SendInvitation


class _Tokens(PasswordResetTokenGenerator):
    def _make_hash_value(self, user: Any, timestamp: int) -> str:
        """Django's own also ends with any sign-in, and an invitee may well try an e-mail code first."""
        return f"{user.pk}{user.password}{timestamp}{user.email}"


tokens = _Tokens()


def make_staff(user: User, password: str | None) -> None:
    user.is_staff = user.is_active = True
    user.set_password(password)
    user.save()
    EmailAddress.objects.update_or_create(
        user=user, email=user.email, defaults={"verified": True, "primary": True}
    )


@transaction.atomic
def invite(user: User) -> None:
    """Make the user staff and mail the link. Any earlier password, link and session stops working."""
    make_staff(user, password=None)
    cause = f"invitation:{uuid4()}"
    SendInvitation(user.pk, cause).enqueue(cause)


def send_invitation_mail(user_id: int, cause: str) -> None:
    user = User.objects.filter(pk=user_id, is_staff=True, is_active=True).first()
    if user and not user.has_usable_password():
        # Made here, so that the outbox never holds it.
        token = tokens.make_token(user)
        path = reverse("invitation", args=[urlsafe_base64_encode(str(user.pk).encode()), token])
        mail.send("mail/invitation.txt", {"path": path}, [user.email], cause)
