"""What a user was given ends with their status, and does not come back with it."""

from collections.abc import Callable
from typing import Any

from django.contrib.auth import SESSION_KEY
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.db.models.signals import pre_save
from django.dispatch import receiver
from django.utils import timezone


@receiver(pre_save, sender=User)
def end_access_with_status(instance: User, update_fields: frozenset[str] | None, **_: Any) -> None:
    """Runs before a user is saved, so that the admin, the commands and the shell all have one effect."""
    if update_fields is not None and update_fields.isdisjoint({"is_active", "is_staff", "is_superuser"}):
        return
    before = User.objects.filter(pk=instance.pk).first()
    if before is None:
        return
    left_staff = before.is_staff and not instance.is_staff
    if left_staff or (before.is_superuser and not instance.is_superuser):
        instance.api_tokens.filter(manage=True, revoked_at=None).update(revoked_at=timezone.now())
    if left_staff:
        instance.api_tokens.update(staff=False)
    # On the way back too: that ends what slipped in meanwhile, and what an older release left.
    if before.is_active != instance.is_active:
        now = timezone.now()
        instance.api_tokens.filter(revoked_at=None).update(revoked_at=now)
        instance.sign_in_codes.update(expires_at=now)
        _end_sessions_and_invitation(instance)


def sessions_where(is_theirs: Callable[[dict[str, Any]], bool]) -> list[str]:
    """Django keeps no list of a user's sessions, so all are read."""
    return [session.pk for session in Session.objects.iterator() if is_theirs(session.get_decoded())]


def _end_sessions_and_invitation(user: User) -> None:
    if user.has_usable_password():
        # Only staff have a password.
        theirs = sessions_where(lambda held: held.get(SESSION_KEY) == str(user.pk))
        Session.objects.filter(pk__in=theirs).delete()
    else:
        # Both are signed with the random text that stands in for a password.
        user.set_unusable_password()
        User.objects.filter(pk=user.pk).update(password=user.password)
