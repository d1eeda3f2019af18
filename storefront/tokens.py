"""Giving and revoking API tokens, for the command, the admin and the API."""

from django.contrib.admin.models import CHANGE, LogEntry
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from orders.people import user_for
from storefront.models.tokens import ApiToken


def holder(email: str) -> User:
    """The user to whom a token for this address can be issued. One is made if need be."""
    try:
        user = user_for(email)
    except ValidationError as error:
        raise ValidationError(f"{email!r} is not an e-mail address. {error.messages[0]}") from error
    if not user.is_active:
        raise ValidationError(f"{user.email} is deactivated, so a token would not work.")
    return user


@transaction.atomic
def revoke(tokens: QuerySet[ApiToken], by: User) -> int:
    live = list(tokens.filter(revoked_at=None))
    ApiToken.objects.filter(pk__in=[token.pk for token in live]).update(revoked_at=timezone.now())
    LogEntry.objects.log_actions(by.pk, live, CHANGE, "Revoked.")
    return len(live)
