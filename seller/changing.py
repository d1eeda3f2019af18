"""The one way to change the settings, for the page and the API."""

from collections.abc import Mapping

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from core import locks
from seller.models import SETTINGS, SettingChange, ShopSettings
from seller.settings import from_environment, read_again


def locked_settings() -> ShopSettings:
    """A copy of one's own, which nobody else can change until the transaction ends."""
    locks.lock_subject("shop settings")
    return ShopSettings.objects.first() or from_environment()


@transaction.atomic
def change_settings(values: Mapping[str, object], by: User, *, through_api: bool = False) -> list[str]:
    """Gives the names of the settings that changed, or raises `ValidationError` and changes none."""
    row, now = locked_settings(), timezone.now()
    before = {name: getattr(row, name) for name in values}
    for name, value in values.items():
        setattr(row, name, value)
    row.full_clean(exclude=set(SETTINGS) - set(values), validate_unique=False)
    changed = [name for name, old in before.items() if getattr(row, name) != old]
    row.save()
    SettingChange.objects.bulk_create(
        SettingChange(
            at=now, by=by, through_api=through_api, setting=name, old=before[name], new=getattr(row, name)
        )
        for name in changed
    )
    read_again()
    return changed
